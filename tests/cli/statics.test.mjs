// Statics, addresses and stack slots in a module that stands alone.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import test from 'node:test';
import { Random } from './programs/random.mjs';
import { instantiate, output, pathOf, run } from './reloop.mjs';

const straight = (name, params, code, result, more) => ({
  name, export: true, params: params.map((param) => `${param}: i32`), results: ['i32'], blocks: [{ id: 0, code, return: [result] }], ...more,
});
const POINTER = { name: '__stack_pointer', type: 'i32', mutable: true, export: true };
const HOST = { name: 'host', import: true, params: ['i32'] };

/** The module at each level, and by way of CFG JSON. */
function* builds(module, ...options) {
  for (const level of ['-O0', '-O1', '-O2']) yield output('compile', module, level, ...options);
  yield output('compile', output('compile', module, '-O2', '--emit', 'cfg'), ...options);
}

test("the manual's example", () => {
  const [, module] = readFileSync(pathOf('docs/linking.md'), 'utf8').match(/```json\n(.*?)```/s);
  for (const bytes of builds(module)) assert.equal(instantiate(bytes).run(), 101);
});

test('equal read-only statics are one, unused ones go, and zeros take no bytes', () => {
  const names = ['a', 'b', 'c', 'd', 'wide name'];
  const module = {
    statics: [
      { name: 'a', text: 'same', read_only: true }, { name: 'b', text: 'same', read_only: true, align: 64 },
      { name: 'c', text: 'same' }, { name: 'd', text: 'x', size: 3_000_000 }, { name: 'wide name', size: 8 },
      { name: 'unused', text: 'nobody reads this', pointers: { 0: 'unused' } },
      { name: 'shown', base64: 'BwAAAA==', export: true }, { name: 'given', import: true }, { name: '__heap_base', import: true },
    ],
    functions: [
      ...names.map((name, i) => straight(`at${i}`, [], [`p = address "${name}"+1`], 'p')),
      straight('imported', [], ['p = address given+4'], 'p'), straight('heap', [], ['p = address __heap_base'], 'p'),
    ],
  };
  for (const bytes of builds(module)) {
    const exports = instantiate(bytes, { env: { given: 40 } });
    const [a, b, c, d, wide] = names.map((_, i) => exports[`at${i}`]() - 1);
    const memory = Buffer.from(exports.memory.buffer);
    assert.deepEqual([a, a % 64, c === a], [b, 0, false]);
    assert.deepEqual([a, c, d].map((at) => memory.toString('latin1', at, at + 4)), ['same', 'same', 'x\0\0\0']);
    assert.deepEqual([memory.readInt32LE(exports.shown.value), exports.imported()], [7, 44]);
    assert.ok(Math.min(a, c, d, wide) > 0 && exports.heap() >= Math.max(d + 3_000_000, wide + 8) && exports.heap() <= memory.length);
    assert.ok(bytes.length < 600 && !bytes.includes('nobody'));
  }
});

test('declared pages, segments and slots are left alone, and a used memory is cleared', () => {
  const module = (memory) => ({
    memories: [{ min: 1, ...memory }], data: [{ offset: 100, text: 'mine' }], tables: [{ min: 3 }], statics: [{ name: 'zeros', size: 4 }],
    functions: [straight('place', [], ['s = stack 8', 'call host s', 'p = address zeros'], 'p'), straight('slot', [], ['f = address place'], 'f'), HOST],
  });
  const env = { host() {}, memory: new WebAssembly.Memory({ initial: 1 }) };
  const own = instantiate(output('compile', module({})), { env });
  assert.deepEqual([own.place(), own.slot()], [65536, 3]);
  const bytes = new Uint8Array(env.memory.buffer).fill(9);
  const place = instantiate(output('compile', module({ import: ['env', 'memory'] })), { env }).place();
  assert.deepEqual([place, ...bytes.subarray(place, place + 4)], [104, 0, 0, 0, 0]);
});

test('the passes that run before the layout leave it what it needs', () => {
  const near = (name, number) => straight(name, [], ['s = stack 4', `i32.store s ${number}`, 'call host s', 'x = i32.load s'], 'x');
  const module = {
    memories: [{ min: 1, max: 1 }], data: [{ offset: 0, text: 'mine'.padEnd(200, '\0') }], statics: [{ name: 'own', size: 4 }],
    functions: [HOST, near('one', 1), near('two', 2), straight('place', [], ['p = address own'], 'p')],
  };
  const { one, two, place } = instantiate(output('compile', module, '--passes', 'similar-functions,zeros,slots'), { env: { host() {} } });
  assert.deepEqual([one(), two(), place()], [1, 2, 200]);
});

test('each call has its own aligned slots, the same in each turn of a loop, and too many trap', () => {
  const module = { functions: [HOST, {
    name: 'sum', export: true, params: ['n: i32'], results: ['i32'],
    blocks: [
      { id: 0, code: ['turns = 2'], goto: 1 },
      { id: 1, code: ['s = stack 100 align=64', 'call host s', 'turns = i32.sub turns 1'], if: 'turns', then: 1, else: 2 },
      { id: 2, if: 'n', then: 3, else: 4 },
      { id: 3, code: ['i32.store s n', 'm = i32.sub n 1', 'r = call sum m', 'own = i32.load s', 'r = i32.add r own'], return: ['r'] },
      { id: 4, return: [0] },
    ],
  }] };
  for (const bytes of builds(module, '--stack-size', '4096')) {
    const seen = [];
    const { sum } = instantiate(bytes, { env: { host: (slot) => seen.push(slot) } });
    assert.deepEqual([sum(10), sum(10), seen.length, new Set(seen).size], [55, 55, 44, 11]);
    assert.throws(() => sum(40), /unreachable/);
    assert.ok(seen.every((slot) => slot > 0 && slot % 64 === 0));
  }
});

test('a stack that grows gives new bytes, takes them back, and traps when it is full', () => {
  const code = ['fixed = stack 4', 'call host fixed', 'mark = stack.save', 'a = stack.grow n', 'call host a', 'b = stack.grow n', 'call host b',
    'stack.restore mark', 'c = stack.grow n', 'call host c'];
  for (const bytes of builds({ globals: [POINTER], functions: [HOST, straight('grow', ['n'], code, 0)] })) {
    const seen = [];
    const exports = instantiate(bytes, { env: { host: (slot) => seen.push(slot) } }), top = exports.__stack_pointer.value;
    exports.grow(20);
    assert.deepEqual([...seen.map((slot) => top - slot), exports.__stack_pointer.value], [16, 48, 80, 48, top]);
    assert.throws(() => exports.grow(-16), /unreachable/);
  }
});

test('a frame is released by a return, a tail call, a throw, and an exception that passes', () => {
  const ways = [{ return: [] }, { tail_call: 'call host 0' }, { throw: 'failure' }, { code: ['call fail'], return: [] },
    { code: ['call host 1'], return: [] }, { code: ['call fail'], return: [], catch: [{ tag: 'other', to: 0 }] },
    { throw: 'failure', catch: [{ tag: 'other', to: 0 }] }];
  const module = {
    globals: [POINTER], tags: [{ name: 'failure' }, { name: 'other' }],
    functions: [HOST, { name: 'fail', blocks: [{ id: 0, throw: 'failure' }] }, ...ways.map((way, i) => ({
      name: `way${i}`, export: true, blocks: [{ id: 0, code: ['s = stack 32', 'call host s'], goto: 1 }, { id: 1, ...way }],
    }))],
  };
  const host = (number) => { if (number === 1) throw new Error('from the host'); };
  for (const bytes of builds(module)) {
    const exports = instantiate(bytes, { env: { host } }), top = exports.__stack_pointer.value;
    ways.forEach((_, i) => {
      if (i < 2) exports[`way${i}`](); else assert.throws(exports[`way${i}`]);
      assert.equal(exports.__stack_pointer.value, top, `way ${i}`);
    });
  }
});

test('only a module that has exceptions, or asks for them, gets a handler', () => {
  const module = { functions: [HOST, straight('f', [], ['s = stack 4', 'call host s'], 0)] };
  assert.doesNotMatch(String(output('compile', module, '--emit', 'wat')), /try_table/);
  assert.match(String(output('compile', module, '--emit', 'wat', '--enable', 'exnref')), /try_table/);
});

test('constructors run by priority, and then the start function', () => {
  const step = (name, number, priority) => ({ name, init_priority: priority, blocks: [{ id: 0, code: [`call host ${number}`], return: [] }] });
  for (const bytes of builds({ start: 'd', functions: [HOST, step('c', 3, 65535), step('d', 4), step('b', 2, 200), step('a', 1, 0)] })) {
    const seen = [];
    instantiate(bytes, { env: { host: (number) => seen.push(number) } });
    assert.deepEqual(seen, [1, 2, 3, 4]);
  }
});

const ACCESSES = [['store8', 'load8_s', 'Int8', 1], ['store8', 'load8_u', 'Uint8', 1], ['store16', 'load16_s', 'Int16', 2],
  ['store16', 'load16_u', 'Uint16', 2], ['store', 'load', 'Int32', 4]];

/** A loop of loads and stores in three slots, some of which overlap, and what it gives on a DataView. */
function slotProgram(random) {
  const steps = Array.from({ length: 6 }, () => [random.below(3), random.below(4) * 2, random.pick(ACCESSES), random.pick(['i32.add', 'address.add'])]);
  const at = ([slot, offset, , add]) => `p = ${add} s${slot} ${offset}`;
  const code = steps.flatMap((step) => [at(step), `v = i32.${step[2][1]} p`, 'x = i32.mul x 31337', 'x = i32.add x v', `i32.${step[2][0]} p x`]);
  const blocks = [
    { id: 0, code: ['s0 = stack 12', 's1 = stack 12', 's2 = stack 12', 'n = 3', ...steps.flatMap((step) => [at(step), `i32.${step[2][0]} p 0`])], goto: 1 },
    { id: 1, code: [...code, 'n = i32.sub n 1'], if: 'n', then: 1, else: 2 }, { id: 2, return: ['x'] },
  ];
  const view = new DataView(new ArrayBuffer(36));
  let x = 77;
  for (const [slot, offset, [, , type]] of [...steps, ...steps, ...steps]) {
    x = (Math.imul(x, 31337) + view[`get${type}`](slot * 12 + offset, true)) | 0;
    view[`set${type}`](slot * 12 + offset, x, true);
  }
  return { blocks, expected: x };
}

test('random accesses of slots give what they give in memory', () => {
  const programs = Array.from({ length: 100 }, (_, seed) => slotProgram(new Random(seed + 1)));
  const functions = programs.map(({ blocks }, i) => ({ name: `f${i}`, export: true, params: ['x: i32'], results: ['i32'], blocks }));
  for (const bytes of builds({ functions })) {
    const exports = instantiate(bytes);
    assert.deepEqual(programs.map((_, i) => exports[`f${i}`](77)), programs.map(({ expected }) => expected));
  }
});

test('a slot that is only loaded from and stored to takes no memory, also through a pointer in another', () => {
  const code = ['a = stack 8', 'b = stack 4', 'i32.store b a', 'p = i32.load b', 'i32.store offset=4 p x', 'y = i32.load offset=4 a'];
  assert.doesNotMatch(String(output('compile', { functions: [straight('f', ['x'], code, 'y')] }, '--emit', 'wat')), /load|store/);
});

test('variables may be called stack and address', () => {
  const bytes = output('compile', { functions: [straight('f', ['stack'], ['address = stack', 'x = address'], 'x')] });
  assert.deepEqual(Object.keys(instantiate(bytes)), ['f']);
});

test('mistakes name their place and their cause', () => {
  const using = (line, statics = [{ name: 'text', text: 'abc' }], more = {}) => ({ statics, functions: [straight('f', [], [line], 'p')], ...more });
  const holding = (item) => using('p = address s', [{ name: 's', size: 8, ...item }, { name: 'far', import: true }]);
  for (const [module, message] of [
    [using('p = address txet'), /line 1, column .*unknown static or function 'txet'.*text/s],
    [using('p = address text+4'), /line 1, column .*outside the static 'text'/],
    [using('p = address f+4'), /address of a function/],
    [using('p = stack 8 align=3'), /power of two/],
    [using('p = 0', [{ name: 'f', size: 1 }]), /both named 'f'/],
    [using('p = address s', [{ name: 's', size: 70000 }], { memories: [{ min: 1, max: 1 }] }), /need 70016 bytes/],
    [holding({ pointers: { 5: 's' } }), /line 1, column .*offset 5 lies outside/],
    [holding({ pointers: { 0: 's', 2: 's' } }), /overlap/],
    [holding({ pointers: { 0: 'nothing' } }), /unknown static or function 'nothing'/],
    [holding({ pointers: { 0: 'far' } }), /needs a linker/],
    [holding({ text: 'much too long' }), /its size is 8/],
    [holding({ export: 'f' }), /two exports/],
  ]) {
    const { status, stderr } = run(['compile', '-'], module);
    assert.equal(status, 1);
    assert.match(stderr, message);
  }
});

test('a constant that every edge adds moves past the parameter, into the offset', () => {
  const blocks = [
    { id: 0, code: ['a = address.add p 8', 'b = address.add q 8', 'c = address.add q 4'], if: 'n', then: { to: 1, args: ['a', 'a'] }, else: { to: 1, args: ['b', 'c'] } },
    { id: 1, params: ['x: i32', 'y: i32'], code: ['v = i32.load8_u x', 'w = i32.load8_u y', 'sum = i32.add sum v', 'sum = i32.add sum w', 'sum = i32.add sum x',
      'next = address.add x 8', 'more = i32.lt_u x 24'], if: 'more', then: { to: 1, args: ['next', 'x'] }, else: 2 },
    { id: 2, return: ['sum'] },
  ];
  const module = { memories: [{ name: 'memory', min: 1, export: true }], functions: [{ ...straight('f', ['p', 'q', 'n']), blocks }] };
  assert.match(String(output('compile', module, '--emit', 'wat')), /i32.load8_u offset=8/);
  for (const bytes of builds(module)) {
    const { f, memory } = instantiate(bytes);
    new Uint8Array(memory.buffer).set(Array.from({ length: 64 }, (_, i) => 100 + i));
    assert.deepEqual([f(8, 0, 1), f(0, 30, 0)], [116 + 116 + 16 + 124 + 116 + 24, 138 + 134 + 38]);
  }
});
