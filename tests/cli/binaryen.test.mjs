// The drop-in for Binaryen's Relooper: its modules pass Binaryen's validator, and run as their graphs say.
import assert from 'node:assert/strict';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { CONDITIONS, RETURN, RUNS_OFF, SWITCH, TRAP, checkModule, runClient, seeded } from '../binaryen/client.mjs';

const programs = dirname(process.env.RELOOP ?? 'build/release/bin/reloop');
const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));

function check(program, graphs, options) {
  const { wasm } = runClient(join(programs, program), graphs, options);
  checkModule(wasm, graphs, 20);
  return wasm;
}

// What Binaryen gets right: one branch to each target, conditions that exclude each other, small cases.
function plainGraph(random, size) {
  return times(size, (id) => {
    if (random(8) === 0) return { kind: random(3) ? RETURN : TRAP };
    const kind = random(5) ? CONDITIONS : SWITCH;
    const targets = [...new Set(times(1 + random(kind === SWITCH ? 5 : 3), () => random(size)))];
    const values = (i) => (kind === SWITCH ? [i, i + 6] : [1 << i]);
    const note = (i) => (random(4) ? 0 : 10 * id + i + 1);
    return { kind, branches: targets.map((to, i) => ({ to, note: note(i), values: i === 0 ? [] : values(i) })) };
  });
}

function wildGraph(random, size) {
  const CLUSTERS = [0, 0, 3, -4, 40, 1000, 70000, -(2 ** 31), 2 ** 31 - 3];
  const someCase = () => (CLUSTERS[random(CLUSTERS.length)] + random(6)) | 0;
  return times(size, (id) => {
    const branch = (to, i, values) => ({ to, note: random(3) ? 0 : 100 * id + i + 1, values });
    if (random(8) === 0) return { kind: [RETURN, TRAP, RUNS_OFF][random(3)] };
    if (random(6) === 0 && id + 1 < size) {
      return { kind: CONDITIONS, empty: true, branches: [branch(id + 1 + random(size - id - 1), 0)] };
    }
    const kind = random(3) ? CONDITIONS : SWITCH;
    const values = () => (kind === SWITCH ? times(1 + random(3), someCase) : [random(8)]);
    const branches = times(random(kind === SWITCH ? 9 : 4), (i) => branch(random(size), i, values()));
    if (random(10) || branches.length === 0) branches.splice(random(branches.length + 1), 0, branch(random(size), 50));
    return { kind, branches };
  });
}

test('one client behaves the same with either Relooper, and is smaller with the drop-in', () => {
  const random = seeded(1);
  const graphs = times(300, (i) => plainGraph(random, 1 + (i % 20)));
  assert.ok(check('relooper_drop_in', graphs).length < check('relooper_original', graphs).length);
});

test('overlapping conditions, parallel branches, empty blocks, sparse and negative cases', () => {
  const random = seeded(2);
  check('relooper_drop_in', times(1000, (i) => wildGraph(random, 1 + (i % 16))));
});

test('code on both branches of a path through an empty block', () => {
  const branches = [{ to: 1, note: 1, values: [1] }, { to: 2, note: 2 }];
  const empty = { kind: CONDITIONS, empty: true, branches: [{ to: 2, note: 3 }] };
  check('relooper_drop_in', [[{ kind: CONDITIONS, branches }, empty, { kind: RETURN }]]);
});

test('a switch with more cases than a table may hold', () => {
  const cases = (rest) => times(35_000, (i) => 2 * i + rest);
  const branches = [{ to: 1, values: cases(0) }, { to: 2, values: cases(1) }, { to: 3 }];
  check('relooper_drop_in', [[{ kind: SWITCH, branches }, { kind: RETURN }, { kind: RETURN }, { kind: TRAP }]]);
});

test('the documented depth: 20,000 loops, each inside the one before', () => {
  const DEPTH = 20_000;
  const heads = times(DEPTH, (i) => ({ kind: CONDITIONS, branches: [{ to: i + 1 }] }));
  const latch = (i) => [{ to: DEPTH - 1 - i, values: [1] }, { to: DEPTH + i + 1 }];
  const latches = times(DEPTH, (i) => ({ kind: CONDITIONS, branches: latch(i) }));
  check('relooper_drop_in', [[...heads, ...latches, { kind: RETURN }]], { validate: false });
});
