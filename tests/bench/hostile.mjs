// Programs that make compilers slow. Each takes a size, which is about its number of blocks, lines or functions, and
// returns CFG JSON or a binary module. They call the import `step`, so that no pass can remove their work.
import { families } from './families.mjs';

export const times = (count, make) => Array.from({ length: Math.floor(count) }, (_, i) => make(i));
const step = { name: 'step', import: ['host', 'step'], params: ['i32'], results: ['i32'] };
export const moduleOf = (functions, rest) => JSON.stringify({ functions: [step, ...functions], memories: [{ min: 1 }], ...rest });
export const main = (blocks) => ({ name: 'main', export: true, params: ['n: i32'], results: ['i32'], blocks });
export const leave = (id, code = []) => ({ id, code, return: ['n'] });
const useAll = (count) => times(count, (i) => `n = i32.xor n x${i}`);
export const oneBlock = (code) => moduleOf([main([leave(0, code)])]);

/** `count` times: a test, and an arm with the lines `arm(i)` that it may skip. The last block leads to `next`. */
const skippable = (count, arm, next) => times(count, (i) => [
  { id: i, code: ['c = call step n'], if: 'c', then: `arm${i}`, else: i + 1 < count ? i + 1 : next },
  { id: `arm${i}`, code: arm(i), goto: i + 1 < count ? i + 1 : next },
]).flat();

/** A graph whose blocks have three parameters, which every edge permutes. */
function permuting(graph) {
  const orders = [['a', 'b', 'c'], ['b', 'a', 'c'], ['b', 'c', 'a'], ['c', 'b', 'a'], ['c', 'a', 'b']];
  const blocks = graph.map((successors, id) => {
    const [first, ...rest] = successors.map((to, i) => ({ to, args: orders[(id + 2 * i) % orders.length] }));
    const block = { id, params: orders[0], code: ['n = call step a'] };
    if (first === undefined) return { ...block, return: ['n'] };
    return { ...block, ...(rest.length === 1 ? { if: 'n', then: first, else: rest[0] } : { switch: 'n', cases: rest, default: first }) };
  });
  return moduleOf([main([{ id: 'entry', goto: { to: 0, args: ['n', 1, 2] } }, ...blocks])]);
}

/** A switch on `type` that returns `step(i % targets)` for the value `key(i)`, and else its argument. */
export function hugeSwitch(count, type, key, targets = count) {
  const cases = Object.fromEntries(times(count, (i) => [key(i), i % targets]));
  const blocks = [{ id: 'entry', switch: 'v', cases, default: 'other' }, leave('other'), ...times(targets, (i) => leave(i, [`n = call step ${i}`]))];
  return moduleOf([{ ...main(blocks), params: [`v: ${type}`, 'n: i32'] }]);
}

function leb(number) {
  const bytes = [];
  for (; number >= 128; number >>>= 7) bytes.push((number % 128) + 128);
  return [...bytes, number];
}

/** A binary module with one function like `step`, whose code is `open(i)` for each level and then `close(i)`. */
function nested(depth, open, close) {
  const sized = (bytes) => [...leb(bytes.length), ...bytes];
  const body = [0, ...times(depth, open).flat(), ...times(depth, (i) => close(depth - 1 - i)).flat(), 0x20, 0, 0x0b];
  const name = (text) => sized([...Buffer.from(text)]);
  const sections = { 1: [0x60, 1, 0x7f, 1, 0x7f], 2: [...name('host'), ...name('step'), 0, 0], 3: [0], 7: [...name('main'), 0, 1], 10: sized(body) };
  return Buffer.from([0, 97, 115, 109, 1, 0, 0, 0, ...Object.entries(sections).flatMap(([id, item]) => [Number(id), ...sized([1, ...item])])]);
}
const [BLOCK, LOOP, IF, ELSE, END, BR_IF, VOID] = [0x02, 0x03, 0x04, 0x05, 0x0b, 0x0d, 0x40];
const STEP = [0x20, 0, 0x10, 0, 0x22, 0]; // n = step(n), which stays on the stack

export const hostile = {
  ...Object.fromEntries(Object.entries(families).map(([name, family]) => [`${name}, with arguments`, (size) => permuting(family(size))])),

  'short-lived variables': (size) =>
    moduleOf([main([...skippable(size / 2, (i) => [`x${i} = call step n`, `n = i32.mul x${i} x${i}`], 'end'), leave('end')])]),
  'long-lived variables': (size) =>
    moduleOf([main([...skippable(size / 4, (i) => [`x${i} = call step n`], 'end'), leave('end', useAll(size / 4))])]),
  'variables carried round a loop': (size) => moduleOf([main([
    ...skippable(size / 4, (i) => [`x${i} = call step x${i}`], 'latch'),
    { id: 'latch', if: 'c', then: 0, else: 'end' },
    leave('end', useAll(size / 4)),
  ])]),
  'a variable for each case': (size) => moduleOf([main([
    { id: 'head', code: ['c = call step n'], switch: 'c', cases: times(size / 10, (i) => i), default: 'end' },
    ...times(size / 10, (i) => ({ id: i, code: [`x${i} = call step x${i}`], goto: 'head' })),
    leave('end', useAll(size / 10)),
  ])]),
  'a variable for each early exit': (size) => moduleOf([main([
    ...times(size / 10, (i) => ({ id: i, code: [`x${i} = call step n`], if: `x${i}`, then: i + 1, else: 'end' })),
    { id: size / 10, goto: 'end' },
    leave('end', useAll(size / 10)),
  ])]),
  'a counter for each nested loop': (size) => moduleOf([main([
    ...times(size / 4, (i) => ({ id: i, code: [`x${i} = call step n`], goto: i + 1 < size / 4 ? i + 1 : `latch${i}` })),
    ...times(size / 4, (i) => ({ id: `latch${i}`, code: [`x${i} = i32.sub x${i} 1`], if: `x${i}`, then: i + 1 < size / 4 ? i + 1 : `latch${i}`, else: `latch${i - 1}` })),
    leave('latch-1'),
  ])]),
  'a state variable in a loop': (size) => moduleOf([main([
    { id: 'head', switch: 'state', cases: times(size / 2, (i) => i), default: 'end' },
    ...times(size / 2, (i) => [
      { id: i, code: ['n = call step n', `state = ${i + 1}`], if: 'n', then: 'head', else: `jump${i}` },
      { id: `jump${i}`, code: [`state = ${(i * 7919) % (size / 2)}`], goto: 'head' },
    ]).flat(),
    leave('end'),
  ])]),
  'a flag after each branch': (size) => moduleOf([main([
    ...times(size / 4, (i) => [
      { id: i, code: ['n = call step n', 'flag = 0'], if: 'n', then: `set${i}`, else: `test${i}` },
      { id: `set${i}`, code: ['n = call step 1', 'flag = 1'], goto: `test${i}` },
      { id: `test${i}`, if: 'flag', then: `act${i}`, else: i + 1 },
      { id: `act${i}`, code: ['n = call step 2'], goto: i + 1 },
    ]).flat(),
    leave(size / 4),
  ])]),
  'memory in branches': (size) => moduleOf([main([
    ...skippable(size / 2, (i) => [`x = i32.load offset=${4 * i} 0`, `i32.store offset=${4 * i + 8} 0 x`], 'end')
      .map((block) => (block.if ? { ...block, code: [`c = i32.load offset=${4 * (block.id % 100)} 0`] } : block)),
    leave('end'),
  ])]),
  'invariants in nested loops': (size) => moduleOf([main([
    ...times(size / 4, (i) => ({ id: i, code: [`x = i32.mul n ${i}`, 'i32.store x x'], goto: i + 1 < size / 4 ? i + 1 : `latch${i}` })),
    ...times(size / 4, (i) => ({ id: `latch${i}`, if: 'i32.load n', then: i, else: `latch${i - 1}` })),
    leave('latch-1'),
  ])]),
  'loop after loop, each with two sums': (size) => moduleOf([main([
    ...times(size / 4, (i) => ({ id: i, code: ['i = i32.add i 1', 'x0 = i32.add x0 i', 'x1 = i32.mul x1 i'], if: 'i32.and i n', then: i, else: i + 1 })),
    leave(size / 4, useAll(2)),
  ])]),

  'one block: temporaries': (size) => oneBlock(times(size / 2, (i) => [`x${i} = call step n`, `n = i32.mul x${i} x${i}`]).flat()),
  'one block: one expression': (size) => oneBlock(times(size, (i) => `n = ${['i32.add', 'i32.xor', 'i32.mul'][i % 3]} n ${i | 1}`)),
  'one block: memory': (size) => oneBlock(times(size / 2, (i) => [`x = i32.load offset=${(i * 52) % 60_000} n`, `i32.store offset=${4 * i} n x`]).flat()),
  'one block: a loop': (size) => moduleOf([main([
    { id: 0, code: [...times(size / 4, (i) => [`y${i} = i32.mul n ${i}`, `x${i} = i32.add x${i} y${i}`]).flat(), 'i = i32.add i 1'], if: 'i32.lt_u i n', then: 0, else: 'end' },
    leave('end', useAll(size / 4)),
  ])]),

  'dense switch': (size) => hugeSwitch(size, 'i32', (i) => i),
  'sparse switch': (size) => hugeSwitch(size, 'i64', (i) => i * i * 31),

  'functions: a chain of calls': (size) => moduleOf(times(size / 2, (i) => ({
    ...main([leave(0, [`n = i32.add n ${i}`, `n = call ${i === 0 ? 'step' : `f${i - 1}`} n`])]), name: `f${i}`, export: i === size / 2 - 1,
  }))),
  'functions: all alike, with one caller': (size) => moduleOf([
    ...times(size / 2, (i) => ({ ...main([leave(0, [`n = call ${i < 2 ? 'step' : `f${i >> 1}`} n`, 'n = i32.mul n n'])]), name: `f${i}`, export: false })),
    main([leave(0, times(size / 2, (i) => `n = call f${i} n`))]),
  ]),
  'functions: a table and its callers': (size) => moduleOf(
    times(size / 2, (i) => ({ ...main([leave(0, [`n = call_indirect (param i32) (result i32) ${i} n`])]), name: `f${i}`, export: i === 0 })),
    { tables: [{ type: 'funcref', min: size / 2 }], elements: [{ offset: 0, functions: times(size / 2, (i) => `f${i}`) }] },
  ),

  '.wasm: nested blocks': (size) => nested(size / 2, (i) => [BLOCK, VOID, ...STEP, BR_IF, ...leb(i >> 1)], () => [END, ...STEP, 0x1a]),
  '.wasm: nested loops': (size) => nested(size / 2, () => [LOOP, VOID, ...STEP, 0x1a], (i) => [...STEP, BR_IF, ...leb(i % 2), END]),
  '.wasm: nested ifs with results': (size) => nested(size / 2, () => [...STEP, IF, 0x7f], () => [...STEP, ELSE, 0x41, 1, END, 0x21, 0]),
};
