// Irreducible loops at -O2: threaded jumps, shared tables, profiles and branch hints.
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';

import { profileOf } from '../../examples/profile.mjs';
import { KERNELS, prepare } from '../bench/state-machines/kernels.mjs';
import { asLoopAndSwitch, moduleOf, onEach } from '../bench/state-machines/machine.mjs';
import { compile } from './programs/configurations.mjs';
import { generateMachines } from './programs/machines.mjs';
import { observeInterpreted, observeWasm } from './programs/observe.mjs';
import { instantiate, run, serve } from './reloop.mjs';

const folder = mkdtempSync(join(tmpdir(), 'reloop-profile-'));
after(() => rmSync(folder, { recursive: true }));

const kernel = (name) => KERNELS.find((one) => one.name === name);
const text = (input, ...flags) => String(compile(input, [...flags, '--emit', 'wat']));
const occurrences = (wat, word) => wat.split(/\s+/).filter((one) => one === word).length;
const graphOf = (input, ...flags) => JSON.parse(compile(input, [...flags, '--emit', 'cfg'])).functions[0].blocks;
const hintsOf = (wasm) =>
  WebAssembly.Module.customSections(new WebAssembly.Module(wasm), 'metadata.code.branch_hint').map((one) => [...new Uint8Array(one)]);

test('random state machines run as their graphs do', () => {
  const configurations = [
    ['-O0', '--irreducible', 'dispatch'],
    ['-O0', '--growth-budget', '0.3'],
    ['--passes', 'thread-jumps'],
    ['--passes', 'constants,simplify-cfg,thread-jumps,thread-jumps', '--algorithm', 'classic'],
    ['-O1'],
    ['-O2'],
    ['-O2', '--irreducible', 'dispatch'],
    ['-O2', '--growth-budget', '3'],
  ];
  for (let seed = 0; seed < Number(process.env.SEEDS ?? 2); seed++) {
    const module = generateMachines(seed, 120);
    const expected = observeInterpreted(module);
    for (const flags of configurations) {
      assert.deepEqual(observeWasm(module, compile(module, flags)), expected, `seed ${seed}, ${flags.join(' ')}`);
    }
  }
});

for (const one of KERNELS) {
  test(`the ${one.name} as a loop round a switch loses its state, and gives the same`, () => {
    const looped = moduleOf(asLoopAndSwitch(one));
    const result = (module, ...flags) => prepare(one, compile(module, flags), 5000)();
    assert.equal(result(looped, '-O2'), result(looped, '-O0'));
    assert.equal(result(moduleOf(one.blocks), '-O2'), result(looped, '-O0'));
    const switches = (blocks) => blocks.filter((block) => 'switch' in block).length;
    assert.equal(switches(graphOf(looped, '--passes', 'thread-jumps')), switches(one.blocks));
  });
}

test('a flag that a loop sometimes computes is threaded only on request', () => {
  const module = moduleOf([
    { id: 'start', code: ['flag = i32.load 0'], goto: 'top' },
    { id: 'top', if: 'flag', then: 'hook', else: 'step' },
    { id: 'hook', code: ['i32.store 4 p'], goto: 'step' },
    { id: 'step', code: ['c = i32.load8_u p', 'p = i32.add p 1'], switch: 'c', cases: ['done', 'clear', 'reload'], default: 'top' },
    { id: 'clear', code: ['i32.store 8 p', 'flag = 0'], goto: 'top' },
    { id: 'reload', code: ['flag = i32.load p'], goto: 'top' },
    { id: 'done', return: ['p'] },
  ]);
  const remarks = (...flags) => run(['compile', '-', '--remarks', ...flags], module).stderr;
  assert.match(remarks('--passes', 'thread-jumps'), /threaded/);
  assert.doesNotMatch(remarks('-O2'), /threaded/);
});

test('threaded code, a resuming switch and states with tables of their own each need one br_table', () => {
  for (const name of ['interpreter', 'parser', 'resumable-automaton', 'tables']) {
    assert.equal(occurrences(text(moduleOf(kernel(name).blocks), '-O2', '--irreducible', 'dispatch'), 'br_table'), 1, name);
  }
});

test('handlers that share a switch also share the fetch before it', () => {
  assert.equal(occurrences(text(moduleOf(kernel('interpreter').blocks), '-O1'), 'i32.load8_u'), 2);
});

test('without weights, the side of a test for one value counts as cold', () => {
  const COUNT = 12;
  const state = (isFlipped) => (_, i) => {
    const [likely, unlikely] = [(i + 1) % COUNT, (i + 7) % COUNT];
    const exit = isFlipped ? { if: 'i32.ne n 77', then: likely, else: unlikely } : { if: 'i32.eq n 77', then: unlikely, else: likely };
    return { id: `${i}`, code: [`n = i32.mul n ${101 + 2 * i}`], ...exit };
  };
  for (const isFlipped of [false, true]) {
    const start = { id: 'start', switch: 'n', cases: [...Array(COUNT).keys()], default: 0 };
    const wat = text({ params: ['n: i32'], blocks: [start, ...Array.from({ length: COUNT }, state(isFlipped))] }, '-O2', '--irreducible', 'dispatch');
    const order = [...wat.matchAll(/i32\.const (1\d\d)/g)].map(([, factor]) => (factor - 101) / 2);
    assert.deepEqual(order, Array.from({ length: COUNT }, (_, i) => (order[0] + i) % COUNT));
  }
});

test('at -O2, classes of characters are told apart by tests, the widest first, and opcodes by a table', () => {
  const classes = ['_', '0123456789', ' \n', 'abcdefghijklmnopqrstuvwxyz', '(', ')', '+', '"'];
  const blocksOf = (cases) => [
    { id: 'start', switch: 'p', cases, default: 'other' },
    ...classes.map((_, i) => ({ id: `class ${i}`, code: [`kind = ${i}`], goto: 'token' })),
    { id: 'token', code: ['p = i32.load p'], if: 'end', then: 'start', else: 'done' },
    { id: 'done', return: ['kind'] },
    { id: 'other', return: [-1] },
  ];
  const lexer = moduleOf(blocksOf(Object.assign({}, ...classes.map((members, i) => onEach(members, `class ${i}`)))));
  const opcodes = moduleOf(blocksOf(classes.map((_, i) => `class ${i}`)));
  assert.equal(occurrences(text(lexer, '-O1'), 'br_table'), 1);
  assert.equal(occurrences(text(lexer, '-O2'), 'br_table'), 0);
  assert.equal(occurrences(text(opcodes, '-O2'), 'br_table'), 1);
  assert.equal(/i32\.const (\d+)/.exec(text(lexer, '-O2'))[1], '97');
  const { exports } = new WebAssembly.Instance(new WebAssembly.Module(compile(lexer, ['-O2'])));
  for (let c = -3; c < 260; c++) {
    assert.equal(exports.run(c, 0), classes.findIndex((members) => members.includes(String.fromCharCode(c))), `${c}`);
  }
});

test('a hot cycle gets a loop of its own, within the growth budget', () => {
  const COUNT = 12;
  const state = (_, i) => ({
    id: i,
    code: ['n = i32.mul n n', `n = i32.add n ${i}`],
    if: 'n',
    then: i < 2 ? { to: 1 - i, weight: 1000 } : (i + 1) % COUNT,
    else: (i + 5) % COUNT,
  });
  const start = { id: 'start', switch: 'n', cases: [...Array(COUNT).keys()], default: 0 };
  const module = { params: ['n: i32'], blocks: [start, ...Array.from({ length: COUNT }, state)] };
  const [plain, grown] = ['0', '0.15'].map((budget) => ['-O0', '--growth-budget', budget]);
  assert.equal(occurrences(text(module, ...plain), 'loop'), 1);
  assert.equal(occurrences(text(module, ...grown), 'loop'), 2);
  assert.ok(compile(module, grown).length < 1.15 * compile(module, plain).length);
});

test('tests and joined tables stay within the growth budget', () => {
  const COUNT = 300;
  const next = (i, j) => `s${(i * 31 + j * j * 57 + 11) % COUNT}`;
  // Four cases a state suit a chain of tests, and sixteen a joined table.
  for (const width of [4, 16]) {
    const state = (_, i) => [
      { id: `s${i}`, code: ['k = i32.sub k 1', 'x = i32.mul x 69069', `x = i32.add x ${i}`, 'c = i32.shr_u x 28'], if: 'k', then: `t${i}`, else: 'end' },
      { id: `t${i}`, switch: 'c', cases: Array.from({ length: width }, (_, j) => next(i, j)), default: next(i, width) },
    ];
    const start = { id: 'start', code: ['k = 50'], switch: 'x', cases: Array.from({ length: COUNT }, (_, i) => `s${i}`), default: 'end' };
    const blocks = [start, ...Array.from({ length: COUNT }, state).flat(), { id: 'end', return: ['x'] }];
    const module = { name: 'run', export: true, params: ['x: i32'], results: ['i32'], blocks };
    const plain = compile(module, ['-O0']);
    for (const budget of [0.01, 0.1, 0.3]) {
      const grown = compile(module, ['-O0', '--growth-budget', `${budget}`]);
      assert.ok(grown.length <= (1 + budget) * plain.length, `${width} cases, ${budget}: ${grown.length} bytes from ${plain.length}`);
      assert.equal(instantiate(grown).run(7), instantiate(plain).run(7));
    }
  }
});

const countdown = (step) => ({
  name: 'run',
  params: ['n: i32'],
  blocks: [
    { id: 'loop', code: [`n = i32.sub n ${step}`], if: 'n', then: 'loop', else: 'done' },
    { id: 'done', return: [] },
  ],
});

function profileOfCountdown() {
  const exports = instantiate(compile(countdown(1), ['--instrument', '-O2']));
  exports.run(100);
  return profileOf({ exports });
}

test('a profile counts each edge, and comes back as weights', () => {
  const profile = profileOfCountdown();
  assert.deepEqual(JSON.parse(profile).counts, [99, 1]);
  writeFileSync(join(folder, 'profile.json'), profile);
  const branch = graphOf(countdown(1), '--profile', join(folder, 'profile.json')).find((block) => 'if' in block);
  assert.equal(branch.then.weight, 99);
  const [{ output }] = serve([{ command: 'compile', input: countdown(1), options: { profile } }]);
  assert.equal(hintsOf(Buffer.from(output, 'base64')).length, 1);
});

test('a profile with more counts than one getter holds is read whole', () => {
  const blocks = Array.from({ length: 2500 }, (_, i) => ({ id: i, if: `i32.eq n ${i}`, then: 2500, else: i + 1 }));
  const exports = instantiate(compile({ params: ['n: i32'], blocks: [...blocks, { id: 2500, return: [] }] }, ['--instrument']));
  exports.main(2499);
  assert.deepEqual(JSON.parse(profileOf({ exports })).counts, [...Array(2499).fill([0, 1]).flat(), 1, 0]);
});

test('a profile from other code, or a broken one, is refused', () => {
  const refusal = (input, profile) => {
    writeFileSync(join(folder, 'other.json'), profile);
    const { status, stderr } = run(['compile', '-', '--profile', join(folder, 'other.json')], input);
    assert.equal(status, 1);
    return stderr;
  };
  assert.match(refusal(countdown(2), profileOfCountdown()), /from other code/);
  assert.match(refusal(countdown(1), '{"fingerprint": "1",\n"counts": [-1]}'), /in the profile, line 2.*'-1'/);
});

test('branch hints are written from weights, point at the branch, and survive a rewrite', () => {
  assert.deepEqual(hintsOf(compile(countdown(1), [])), []);
  for (const [side, hint] of [['then', 1], ['else', 0]]) {
    const weighted = countdown(1);
    weighted.blocks[0][side] = { to: weighted.blocks[0][side], weight: 100 };
    const wasm = compile(weighted, []);
    // No locals, `loop`, local.get, i32.const, i32.sub and local.tee come before the br_if.
    assert.deepEqual(hintsOf(wasm), [[1, 0, 1, 10, 1, hint]]);
    assert.deepEqual(hintsOf(compile(wasm, [])), hintsOf(wasm));
  }
});
