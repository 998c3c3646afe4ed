import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';

import { compile } from './programs/configurations.mjs';
import { Random } from './programs/random.mjs';
import { run } from './reloop.mjs';

const analyze = (input, show) => JSON.parse(run(['analyze', '-', '--show', show, '--json'], input).stdout).functions;
const byId = (items, key) => Object.fromEntries(items.map((item) => [item.id, item[key]]));

function graph(successors) {
  const exit = (targets) =>
    targets.length === 0
      ? { return: [] }
      : { switch: 'any text', cases: targets.slice(0, -1), default: targets.at(-1) };
  return { blocks: Object.entries(successors).map(([id, targets]) => ({ id, ...exit(targets) })) };
}

const IRREDUCIBLE = {
  params: ['p: i32', 'c: i32'],
  results: ['i32'],
  blocks: [
    { id: 'in', code: ['x = i32.add p 1', 'y = i32.load p'], if: 'c', then: 'a', else: { to: 'b', args: ['x'] } },
    { id: 'a', code: ['i32.store c x'], goto: { to: 'b', args: [5] } },
    { id: 'b', params: ['k'], code: ['y = i32.mul k k'], if: 'y', then: 'a', else: 'out' },
    { id: 'out', return: ['x'] },
  ],
};
const MODULE = { functions: [{ name: 'f', ...IRREDUCIBLE }], memories: [{ name: 'm', min: 1 }] };

test('liveness, reaching definitions and available expressions in an irreducible loop', () => {
  const inflow = (show) => byId(analyze(MODULE, show)[0].blocks, 'in');
  assert.deepEqual(inflow('liveness'), { in: ['p', 'c'], a: ['c', 'x'], b: ['c', 'x'], out: ['x'] });
  const always = ['p@(parameter)', 'c@(parameter)'];
  const inLoop = [...always, 'x@in', 'y@in', 'k@b', 'y@b'];
  assert.deepEqual(inflow('reaching'), { in: always, a: inLoop, b: inLoop, out: [...always, 'x@in', 'k@b', 'y@b'] });
  const sum = 'i32.add p 1';
  assert.deepEqual(inflow('available'), { in: [], a: [sum], b: [sum], out: [sum, 'i32.mul k k'] });
});

test('loops: nesting, entries, back edges, exits, and why one is irreducible', () => {
  const [{ loops, unreachable }] = analyze(
    graph({ s: ['h'], h: ['a', 'b'], a: ['b', 'e'], b: ['a', 'h'], e: [], dead: ['a'] }),
    'loops',
  );
  assert.deepEqual(unreachable, ['dead']);
  assert.deepEqual(loops, [
    {
      id: 'loop 1',
      parent: null,
      depth: 1,
      entries: ['h'],
      blocks: ['h'],
      entry_edges: [['s', 'h']],
      back_edges: [['b', 'h']],
      exits: [['a', 'e']],
    },
    {
      id: 'loop 2',
      parent: 'loop 1',
      depth: 2,
      entries: ['b', 'a'],
      blocks: ['b', 'a'],
      entry_edges: [
        ['h', 'a'],
        ['h', 'b'],
      ],
      back_edges: [['a', 'b']],
      exits: [
        ['b', 'h'],
        ['a', 'e'],
      ],
      irreducible: "it is entered at 'a' from 'h' and at 'b' from 'h', so no block of it dominates the rest",
    },
  ]);
});

test('on random graphs, a dominator cuts off its children, and the loops hold exactly the blocks on cycles', () => {
  const random = new Random(1);
  const graphs = random.list(200, () =>
    random.list(8, () => random.list(random.below(4), () => String(random.below(8)))),
  );
  const module = { functions: graphs.map((successors, i) => ({ name: `f${i}`, ...graph(successors) })) };
  const [dominators, loops] = ['dominators', 'loops'].map((show) => analyze(module, show));
  graphs.forEach((successors, i) => {
    const reach = (starts, without) => {
      const seen = new Set(starts.filter((block) => block !== without));
      for (const block of seen) for (const next of successors[block]) if (next !== without) seen.add(next);
      return seen;
    };
    const live = [...reach(['0'])];
    for (const { id, idom, depth } of dominators[i].blocks.slice(1)) {
      const above = live.filter((other) => other !== id && !reach(['0'], other).has(id));
      assert.ok(above.includes(idom) && above.length === depth, `graph ${i}, block ${id}`);
    }
    const onCycles = live.filter((block) => reach(successors[block]).has(block));
    assert.deepEqual(loops[i].loops.flatMap(({ blocks }) => blocks).sort(), onCycles.sort(), `graph ${i}`);
  });
});

test('the text is what the manual shows', () => {
  const manual = readFileSync(new URL('../../docs/analyze.md', import.meta.url), 'utf8');
  const gcd = JSON.parse(readFileSync(new URL('../../examples/gcd.json', import.meta.url)));
  assert.equal(
    run(['analyze', '-', '--show', 'liveness'], gcd).stdout.toString(),
    manual.match(/--show liveness\n([^`]*)/)[1],
  );
});

test('odd names stay text', () => {
  const odd = 'a, "b"\n\u001b[2J';
  const input = graph({ [odd]: [odd] });
  assert.deepEqual(analyze(input, 'order')[0].blocks[0].successors, [odd]);
  assert.ok(run(['analyze', '-', '--show', 'order'], input).stdout.includes(`successors: ${JSON.stringify(odd)}`));
});

test('a binary module is analysed too', () => {
  const bytes = compile(MODULE, ['-O0', '--irreducible', 'dispatch']);
  assert.equal(analyze(bytes, 'loops')[0].loops.length, 1);
  // Other variables share the local of `p`, so it has no name.
  assert.deepEqual(analyze(bytes, 'liveness')[0].blocks[0].in.slice(0, 2), ['local0', 'c']);
});

test('an unknown analysis is a wrong call, and a broken graph is bad input', () => {
  const wrong = run(['analyze', '-', '--show', 'livness'], MODULE);
  assert.equal(wrong.status, 2);
  assert.match(wrong.stderr, /liveness/);
  const broken = run(['analyze', '-', '--show', 'order'], graph({ a: ['nowhere'] }));
  assert.equal(broken.status, 1);
  assert.match(broken.stderr, /nowhere/);
});
