// What the text cases of the loop and call passes cannot show: tail calls, tables, limits and remarks.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { parseFunctions } from './passes/notation.mjs';
import { compile } from './programs/configurations.mjs';
import { generateModule } from './programs/generate.mjs';
import { instantiate, run } from './reloop.mjs';

const range = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const asCfg = (module, flags) => String(compile(module, [...flags, '--emit', 'cfg']));

function remarks(module, ...flags) {
  const { status, stderr } = run(['compile', '-', '-o', '-', '--remarks', ...flags], module);
  assert.equal(status, 0, stderr);
  return stderr;
}

/** A table of six functions that multiply by 0 to 5, and an unused one before them that makes all move up. */
function withTable(lines, table = {}) {
  const times = range(6, (k) => [`private func times${k}(x: i32) -> i32`, `  b0: y = i32.mul x ${k}; return y`]);
  return {
    functions: parseFunctions(['private func unused()', '  b0: return', ...times.flat(), ...lines]),
    tables: [{ name: 't', type: 'funcref', min: 7, ...table }],
    elements: [{ offset: 0, functions: range(6, (k) => `times${k}`) }],
  };
}

test('the random programs make every loop and call pass act, and refuse', () => {
  const passes = 'promote-indirect,inline,fission,licm,single-backedge,lift-loops';
  const said = [0, 1].map((seed) => remarks(generateModule(seed), '--passes', passes)).join('');
  const expected = [
    /single-backedge: merged/, /licm: values hoisted to the preheader: [1-9]/,
    /licm: .* may trap/, /licm: .* may write/, /fission: split into/, /fission: not split/, /lift-loops: lifted/,
    /inline: inlined/, /promote-indirect: now a direct/, /promote-indirect: added a guarded/, /several entries/,
  ];
  assert.deepEqual(expected.filter((pattern) => !pattern.test(said)), []);
});

test('a remark names the function, the block and the pass, and changes no output', () => {
  const lines = ['func f(a: i32)', '  b0: goto top', '  top: x = i32.clz a; if x then top else end', '  end: return'];
  assert.equal(
    remarks({ functions: parseFunctions(lines) }, '--passes', 'licm'),
    "remark: function 'f', block 'top': licm: values hoisted to the preheader: 1\n",
  );
  assert.deepEqual(compile(generateModule(2), ['-O2', '--remarks']), compile(generateModule(2), ['-O2']));
});

test('a chain of tail calls still needs no stack after inlining', () => {
  const parity = (name, other, result) => ({
    name,
    params: ['n: i32'],
    results: ['i32'],
    blocks: [
      { id: 0, if: 'n', then: 1, else: 2 },
      { id: 1, code: ['m = i32.sub n 1'], tail_call: `call ${other} m` },
      { id: 2, return: [result] },
    ],
  });
  const main = parseFunctions(['func f(n: i32) -> i32', '  b0: x = call even n; y = i32.add x 10; return y']);
  const module = { functions: [parity('even', 'odd', 1), parity('odd', 'even', 0), ...main] };
  assert.match(remarks(module, '--passes', 'inline'), /'f'.*inlined 'even'/);
  const { f } = instantiate(compile(module, ['--passes', 'inline']));
  assert.deepEqual([0, 1, 2, 3_000_001].map((n) => f(n)), [11, 10, 11, 10]);
});

test('a closure is inlined with the function that calls it', () => {
  const module = withTable([
    'private func sum(n: i32, g: i32) -> i32',
    '  b0: goto b1(n, 0)',
    '  b1(i, s): x = call_indirect (param i32) (result i32) i g; t = i32.add s x; ' +
      'j = i32.sub i 1; if j then b1(j, t) else b2',
    '  b2: return t',
    'func f(n: i32) -> i32 i32',
    '  b0: a = call sum n 3; b = call sum n 5; return a b',
  ]);
  assert.doesNotMatch(asCfg(module, ['-O2']), /call/);
  assert.deepEqual(instantiate(compile(module, ['-O2'])).f(4), [30, 50]);
});

const LIKELY = [
  'func f(i: i32) -> i32',
  '  b0: x = call_indirect likely=times4 likely=times2 (param i32) (result i32) 10 i; return x',
];

test('likely targets are tried first, and the other slots behave as before', () => {
  const module = withTable(LIKELY);
  assert.match(asCfg(module, ['-O1']), /call_indirect likely=times4 likely=times2 /);
  assert.match(remarks(module, '-O2'), /guarded direct call of 'times4', 'times2'/);
  const { f } = instantiate(compile(module, ['-O2']));
  assert.deepEqual(range(6, (i) => f(i)), [0, 10, 20, 30, 40, 50]);
  assert.throws(() => f(6), /null function|signature mismatch/);
  assert.throws(() => f(7), /out of bounds/);
});

test('a likely target must be a function, and there are two at most', () => {
  for (const [hints, message] of [['likely=tims4', /'tims4'/], ['likely=0 likely=1 likely=2', /at most two/]]) {
    const { status, stderr } = run(['compile', '-'], withTable([LIKELY[0], LIKELY[1].replace(/likely.*?2/, hints)]));
    assert.equal(status, 1);
    assert.match(stderr, message);
  }
});

test('a later segment overrides an earlier one, and the host may change an exported table', () => {
  const caller = ['func f() -> i32', '  b0: x = call_indirect (param i32) (result i32) 10 1; return x'];
  const overridden = withTable(caller);
  overridden.elements.push({ offset: 1, functions: ['times5'] });
  assert.equal(instantiate(compile(overridden, ['-O2'])).f(), 50);
  const { f, t } = instantiate(compile(withTable(caller, { export: true }), ['-O2']));
  t.set(1, t.get(3));
  assert.equal(f(), 30);
});

test('fission splits a loop over many arrays into as many as the registers need', () => {
  const sums = (count, distance) => {
    const names = range(count, (k) => `s${k}`);
    const steps = names.map((name, k) => `x = i32.load8_u offset=${k * distance} n; ${name} = i32.add ${name} x`);
    const functions = parseFunctions([
      `func f(n: i32) -> ${names.map(() => 'i32').join(' ')}`,
      '  b0: goto b1',
      `  b1: ${steps.join('; ')}; n = i32.sub n 1; if n then b1 else b2`,
      `  b2: return ${names.join(' ')}`,
    ]);
    const data = range(count, (k) => ({ offset: k * distance + 1, text: `${k}` }));
    return { functions, memories: [{ min: 2 }], data };
  };
  assert.match(remarks(sums(6, 4096), '--passes=fission'), /fission: split into 2 loops/);
  assert.match(remarks(sums(32, 4096), '--passes=fission'), /fission: split into 4 loops/);
  const [split, whole] = ['--passes=fission', '-O0'].map((level) => instantiate(compile(sums(32, 4096), [level])).f(9));
  assert.deepEqual(split, whole);
});

test('a loop may call in a module without memory, and no load leaves a loop over a shared one', () => {
  const loop = (line, rest) => ({
    functions: parseFunctions([
      'func f(n: i32) -> i32 i32',
      '  b0: goto b1',
      `  b1: x = ${line}; s = i32.add s x; y = ${line}; t = i32.add t y; n = i32.sub n 1; if n then b1 else b2`,
      '  b2: return s t',
      'func one() -> i32',
      '  b0: return 1',
    ]),
    ...rest,
  });
  const flags = ['--passes', 'fission,licm'];
  const isChanged = (module) => asCfg(module, flags) !== asCfg(module, ['-O0']);
  assert.deepEqual(instantiate(compile(loop('call one'), flags)).f(3), [3, 3]);
  assert.ok(isChanged(loop('i32.load 0', { memories: [{ min: 1, max: 1 }] })));
  assert.ok(!isChanged(loop('i32.load 0', { memories: [{ min: 1, max: 1, shared: true }] })));
});

test('a loop with more inputs than a function may have parameters is not lifted', () => {
  const loop = (count) => ({
    functions: parseFunctions([
      'func f(a: i32) -> i32',
      `  b0: ${range(count, (k) => `x${k} = i32.add a ${k}`).join('; ')}; goto b1`,
      `  b1: ${range(count, (k) => `s = i32.xor s x${k}`).join('; ')}; if s then b1 else b2`,
      '  b2: return s',
    ]),
  });
  assert.match(remarks(loop(999), '--passes', 'lift-loops'), /lifted into/);
  assert.match(remarks(loop(1000), '--passes', 'lift-loops'), /too many values/);
});

test('inlining a tree of calls does not grow exponentially', () => {
  const levels = range(60, (k) => [`private func f${k + 1}()`, `  b0: call f${k}; call f${k}; return`]);
  const ends = ['func f0()', '  b0: global.set g 1; return', 'func main()', '  b0: call f60; return'];
  const functions = parseFunctions([...ends, ...levels.flat()]);
  const module = { functions, globals: [{ name: 'g', type: 'i32', mutable: true }] };
  assert.ok(compile(module, ['--passes', 'inline']).length < 50_000);
});

test('a guarded tail call stays a tail call', () => {
  const blocks = [
    { id: 0, if: 'n', then: 1, else: 2 },
    { id: 1, code: ['n = i32.sub n 1', 'slot = i32.and n 1'], tail_call: 'call_indirect likely=count (param i32) (result i32) n slot' },
    { id: 2, return: [7] },
  ];
  const functions = ['count', 'other'].map((name) => ({ name, export: true, params: ['n: i32'], results: ['i32'], blocks }));
  const module = { functions, tables: [{ min: 2 }], elements: [{ offset: 0, functions: ['count', 'other'] }] };
  assert.match(remarks(module, '--passes', 'promote-indirect'), /guarded direct call of 'count'/);
  assert.equal(instantiate(compile(module, ['--passes', 'promote-indirect'])).count(1_000_000), 7);
});

test('at -O2, a loop is lifted from a huge function if it is hot', () => {
  const withWeight = (weight) => ({
    params: ['n: i32'],
    results: ['i32'],
    blocks: [
      { id: 'start', code: ['x = 1', ...range(12_000, () => 'x = i32.rotl x n'), 'i = n'], goto: 'top' },
      { id: 'top', code: ['x = i32.add x i', 'i = i32.sub i 1'], if: 'i', then: { to: 'top', weight }, else: 'done' },
      { id: 'done', return: ['x'] },
    ],
  });
  assert.match(remarks(withWeight(2), '-O2'), /not lifted: neither an inner loop nor weights/);
  assert.match(remarks(withWeight(1000), '-O2'), /lifted into/);
  assert.equal(instantiate(compile(withWeight(1000), ['-O2'])).main(32), 1 + (32 * 33) / 2);
});
