// Programs at the limits of engines: their output loads in V8 and is right, or the error names the function.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setFlagsFromString } from 'node:v8';
import { hostile, hugeSwitch, leave, oneBlock, oneFunction, times } from '../bench/hostile.mjs';
import { instantiate, output, run } from './reloop.mjs';

// V8's optimising compiler takes minutes over such functions, and Node would wait for it.
setFlagsFromString('--no-wasm-dynamic-tiering');
setFlagsFromString('--no-wasm-tier-up');

const load = (input, step, ...options) => instantiate(output('compile', input, ...options), { host: { step } }).main;

test('a switch with more cases than a br_table may have', () => {
  const dense = load(hugeSwitch(70_000, 'i32', (i) => i, 7), (target) => target);
  for (const value of [0, 1, 65_515, 65_516, 65_520, 69_999]) assert.equal(dense(value, -1), value % 7);
  assert.equal(dense(70_000, -1), -1);
  const sparse = load(hugeSwitch(70_000, 'i64', (i) => i * i * 31, 7), (target) => target);
  for (const i of [0n, 1n, 40_000n, 69_999n]) {
    assert.deepEqual([sparse(i * i * 31n, -1), sparse(i * i * 31n + 1n, -1)], [Number(i % 7n), -1]);
  }
});

test('more temporaries than there may be locals', () => {
  let calls = 0;
  assert.equal(load(hostile['one block: temporaries'](120_000), () => ++calls % 1000 + 3)(0), 9);
  assert.equal(calls, 60_000);
});

test('passes do not keep more values than there may be locals', () => {
  const once = times(51_000, (i) => [`x = i32.mul n ${2 * i + 1}`, 'call step x']);
  let sum = 0;
  load(oneBlock([...once, ...once]), (x) => (sum += x), '-O2')(1);
  assert.equal(sum, 2 * 51_000 ** 2);
});

test('a function that no engine would take is refused by name', () => {
  const refusal = (code) => run(['compile', '-', '-o', '/dev/null', '-O0'], oneBlock(code));
  const uses = times(51_000, (i) => `call step x${i}`);
  const crowded = refusal([...times(51_000, (i) => `x${i} = call step n`), ...uses, ...uses]);
  assert.match(crowded.stderr, /function 'main'.*50000 locals/);
  const long = refusal(['v = v128.const i64x2 1 2', ...times(340_000, () => 'v128.store 0 v')]);
  assert.match(long.stderr, /function 'main'.*7654321/);
  assert.deepEqual([crowded.status, long.status], [1, 1]);
});

test('a function that is sure to be too long is refused before its code is generated', () => {
  const wide = { name: 'wide', import: ['host', 'wide'], params: times(39, () => 'i32') };
  const code = Array(100_000).fill(`call wide${' 0'.repeat(39)}`);
  const { stderr } = run(['compile', '-', '-O0'], { functions: [wide, { name: 'long', blocks: [{ id: 0, code, return: [] }] }] });
  assert.match(stderr, /function 'long': its code takes at least 7900000 bytes.*7654321/);
});

test('a module that V8 refuses for its size is written with a warning', () => {
  for (const count of [100_000, 100_001]) {
    const { status, stdout, stderr } = run(['compile', '-', '-O0'], { data: Array(count).fill({ mode: 'passive', text: '' }) });
    assert.deepEqual([status, WebAssembly.validate(stdout)], [0, count === 100_000]);
    assert.match(stderr, count === 100_000 ? /^$/ : /warning: the module has 100001 data segments/);
  }
});

for (const level of ['-O0', '-O2']) {
  test(`a thousand cases that each assign their own variable, at ${level}`, () => {
    const answers = [999, 0, 8, 999, 63, 64, 500, 1000].flatMap((one, i) => [one, 1 << i]);
    const asked = [];
    const main = load(hostile['a variable for each case'](10_000), (x) => answers[asked.push(x) - 1], level);
    assert.equal(main(0), 0b1111110);
    assert.deepEqual(asked.filter((_, i) => i % 2 === 1), [0, 0, 0, 1, 0, 0, 0]);
  });

  test(`a thousand exits that each follow their own variable, at ${level}`, () => {
    let answers;
    const main = load(hostile['a variable for each early exit'](10_000), () => answers.shift() ?? 0, level);
    for (const exit of [0, 7, 8, 513, 999]) {
      answers = times(exit, (i) => 3 * i + 1);
      const expected = answers.reduce((a, b) => a ^ b, 0);
      assert.equal(main(0), expected);
    }
  });
}

test('variables that meet almost everywhere are refused before they fill the memory', () => {
  const size = 1000;
  const skipping = (i) => ({ id: i, code: [`x${i} = call step n`], if: `x${i}`, then: i + 1, else: i + 2 });
  const ends = [size, size + 1].map((id) => leave(id, times(size, (i) => `call step x${i}`)));
  const input = oneFunction([...times(size, skipping), ...ends]);
  for (const form of [input, output('compile', input, '-O0')]) {
    const { status, stderr } = run(['compile', '-', '-o', '/dev/null', '--max-merges', '1000'], form);
    assert.equal(status, 1);
    assert.match(stderr, /function 'main'.*its variables meet in more than \d+ places.*--max-merges/);
  }
});

test('weights whose sum is too large for a float', () => {
  const cases = times(2, () => ({ to: 1, weight: 3e38 }));
  const input = oneFunction([{ id: 0, switch: 'n', cases, default: 2 }, leave(1, ['n = call step 5']), leave(2)]);
  for (const form of [input, output('compile', input, '--emit', 'cfg')]) {
    assert.deepEqual([0, 1, 2].map(load(form, (x) => x)), [5, 5, 2]);
  }
});

test('two tests that become one share out their weights, however far apart those are', () => {
  for (const always of [1e30, 1e-44, 7]) {
    const input = oneFunction([
      { id: 0, if: 'i32.eqz n', then: { to: 2, weight: 0 }, else: { to: 1, weight: 1000 } },
      { id: 1, if: 'i32.lt_s n 0', then: { to: 2, weight: 0 }, else: { to: 3, weight: always } },
      leave(2, ['n = call step 5']),
      leave(3),
    ]);
    assert.deepEqual([0, -1, 2].map(load(input, (x) => x)), [5, 5, 2]);
    const [first] = JSON.parse(output('compile', input, '--emit', 'cfg')).functions.at(-1).blocks;
    assert.deepEqual([first.then.weight, first.else.weight], [0, 1000]);
  }
});

test('a loop with more entries than a br_table may have', () => {
  // A list that is walked up to its top and then down, so that each block is the target of a retreating edge.
  const COUNT = 66_000;
  const block = (i) => ({
    id: i,
    code: [`sum = i32.add sum ${i % 61}`, ...(i === COUNT - 1 ? ['up = 0'] : [])],
    if: 'up',
    then: Math.min(i + 1, COUNT - 1),
    else: i === 0 ? 'done' : i - 1,
  });
  const blocks = [{ id: 'start', if: 'up', then: 0, else: COUNT - 1 }, ...times(COUNT, block), { id: 'done', return: ['sum'] }];
  const module = { params: ['up: i32'], results: ['i32'], blocks };
  const down = times(COUNT, (i) => i % 61).reduce((sum, term) => sum + term);
  const main = load(module, null, '-O0', '--irreducible', 'dispatch');
  assert.deepEqual([main(0), main(1)], [down, 2 * down - ((COUNT - 1) % 61)]);
});

test('many exits with many live variables, in a loop or not, need no copies', () => {
  const [VARIABLES, EXITS] = [1000, 2500];
  const variableOf = (i) => (i * 7919) % VARIABLES;
  const exit = (i) => [
    { id: i, if: 'i32.load 0', then: i + 1, else: `call${i}` },
    { id: `call${i}`, code: [`x${variableOf(i)} = call step n`], if: `x${variableOf(i)}`, then: i + 1, else: 'out' },
  ];
  const program = (isLoop) => oneFunction([
    { id: 'start', code: times(VARIABLES, (i) => `x${i} = call step ${i}`), goto: 0 },
    ...times(EXITS, exit),
    { id: EXITS, goto: 'out' },
    { id: 'out', ...(isLoop ? { if: 'i32.load 4', then: 0, else: 'end' } : { goto: 'end' }) },
    leave('end', times(VARIABLES, (i) => `n = i32.xor n x${i}`)),
  ]);
  const values = times(VARIABLES + 1777, (i) => 3 * i + 1).concat(0);
  const variables = values.slice(0, VARIABLES);
  values.slice(VARIABLES).forEach((value, i) => (variables[variableOf(i)] = value));
  for (const isLoop of [false, true]) {
    const bytes = output('compile', program(isLoop));
    // Written by hand, a variable takes 12 bytes and an exit 21.
    assert.ok(bytes.length < 1.1 * (12 * VARIABLES + 21 * EXITS), `${bytes.length} bytes`);
    let next = 0;
    assert.equal(instantiate(bytes, { host: { step: () => values[next++] } }).main(0), variables.reduce((a, b) => a ^ b));
  }
});
