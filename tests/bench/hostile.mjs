// Programs that make compilers slow. Each takes a size, which is about its number of blocks, lines or functions, and
// returns CFG JSON or a binary module. Most call the import `step`, so that no pass can remove their work.
import { families } from './families.mjs';

export const times = (count, make) => Array.from({ length: count }, (_, i) => make(i)).flat();
export const leave = (id, code = []) => ({ id, code, return: ['n'] });
export const oneBlock = (code) => oneFunction([leave(0, code)]);
export const oneFunction = (blocks) => moduleOf([main(blocks)]);

const main = (blocks) => ({ name: 'main', export: true, params: ['n: i32'], results: ['i32'], blocks });
const helper = (i, code, isExported) => ({ ...main([leave(0, code)]), name: `f${i}`, export: isExported });
const useAll = (count) => leave('end', times(count, (i) => `n = i32.xor n x${i}`));

function moduleOf(functions, rest) {
  const step = { name: 'step', import: ['host', 'step'], params: ['i32'], results: ['i32'] };
  return JSON.stringify({ functions: [step, ...functions], memories: [{ min: 1 }], ...rest });
}

/** `count` times: the line `test(i)` sets c, which decides whether the lines `arm(i)` run. Then comes `last`. */
function skippable(count, arm, last, test = () => 'c = call step n') {
  return times(count, (i) => {
    const next = i + 1 < count ? i + 1 : last;
    const branch = { id: i, code: [test(i)], if: 'c', then: `arm${i}`, else: next };
    return [branch, { id: `arm${i}`, code: arm(i), goto: next }];
  });
}

/** Loop in loop. `latch(i)` is the code and condition that end level i; it goes round to the block `i + skip`. */
function nestedLoops(depth, head, latch, skip) {
  const inside = (i) => (i < depth ? i : `latch${depth - 1}`);
  return oneFunction([
    ...times(depth, (i) => ({ id: i, code: head(i), goto: inside(i + 1) })),
    ...times(depth, (i) => ({ id: `latch${i}`, ...latch(i), then: inside(i + skip), else: `latch${i - 1}` })),
    leave('latch-1'),
  ]);
}

/** A graph whose blocks have three parameters, which every edge permutes. */
const permuting = (family) => (size) => {
  const orders = ['abc', 'bac', 'bca', 'cba', 'cab'].map((order) => [...order]);
  const blocks = family(size).map((successors, id) => {
    const [first, ...rest] = successors.map((to, i) => ({ to, args: orders[(id + 2 * i) % orders.length] }));
    const block = { id, params: orders[0], code: ['n = call step a'] };
    if (first === undefined) return { ...block, return: ['n'] };
    if (rest.length === 1) return { ...block, if: 'n', then: first, else: rest[0] };
    return { ...block, switch: 'n', cases: rest, default: first };
  });
  return oneFunction([{ id: 'entry', goto: { to: 0, args: ['n', 1, 2] } }, ...blocks]);
};

/** A switch on `type` that returns `step(i % targets)` for the value `key(i)`, and else its second argument. */
export function hugeSwitch(count, type, key, targets = count) {
  const cases = Object.fromEntries(Array.from({ length: count }, (_, i) => [key(i), i % targets]));
  const arms = times(targets, (i) => leave(i, [`n = call step ${i}`]));
  const blocks = [{ id: 'entry', switch: 'v', cases, default: 'other' }, leave('other'), ...arms];
  return moduleOf([{ ...main(blocks), params: [`v: ${type}`, 'n: i32'] }]);
}

function leb(number) {
  const bytes = [];
  for (; number >= 128; number >>>= 7) bytes.push((number % 128) + 128);
  return [...bytes, number];
}

const [BLOCK, LOOP, IF, ELSE, END, BR_IF, DROP, VOID, I32] = [0x02, 0x03, 0x04, 0x05, 0x0b, 0x0d, 0x1a, 0x40, 0x7f];
const [GET_N, SET_N, ONE] = [[0x20, 0], [0x21, 0], [0x41, 1]];
const STEP = [...GET_N, 0x10, 0, 0x22, 0]; // n = step(n), which stays on the stack

/** A binary module with one function like `step`, whose code is `open(i)` for each level and then `close(i)`. */
function nested(depth, open, close) {
  const sized = (bytes) => [...leb(bytes.length), ...bytes];
  const name = (text) => sized([...Buffer.from(text)]);
  const section = (id, item) => [id, ...sized([1, ...item])];
  return Buffer.from([
    ...Buffer.from('\0asm\x01\0\0\0'),
    ...section(1, [0x60, 1, I32, 1, I32]),
    ...section(2, [...name('host'), ...name('step'), 0, 0]),
    ...section(3, [0]),
    ...section(7, [...name('main'), 0, 1]),
    ...section(10, sized([0, ...times(depth, open), ...times(depth, (i) => close(depth - 1 - i)), ...GET_N, END])),
  ]);
}

const temporary = (i) => [`x${i} = call step n`, `n = i32.mul x${i} x${i}`];

const variables = {
  'short-lived variables': (size) => oneFunction([...skippable(size / 2, temporary, 'end'), leave('end')]),
  'long-lived variables': (size) =>
    oneFunction([...skippable(size / 4, (i) => [`x${i} = call step n`], 'end'), useAll(size / 4)]),
  'variables carried round a loop': (size) => oneFunction([
    ...skippable(size / 4, (i) => [`x${i} = call step x${i}`], 'latch'),
    { id: 'latch', if: 'c', then: 0, else: 'end' },
    useAll(size / 4),
  ]),
  'a variable for each case': (size) => oneFunction([
    { id: 'head', code: ['c = call step n'], switch: 'c', cases: times(size / 10, (i) => i), default: 'end' },
    ...times(size / 10, (i) => ({ id: i, code: [`x${i} = call step x${i}`], goto: 'head' })),
    useAll(size / 10),
  ]),
  'a variable for each early exit': (size) => oneFunction([
    ...times(size / 10, (i) => ({ id: i, code: [`x${i} = call step n`], if: `x${i}`, then: i + 1, else: 'end' })),
    { id: size / 10, goto: 'end' },
    useAll(size / 10),
  ]),
  'a counter for each nested loop': (size) => {
    const countDown = (i) => ({ code: [`x${i} = i32.sub x${i} 1`], if: `x${i}` });
    return nestedLoops(size / 4, (i) => [`x${i} = call step n`], countDown, 1);
  },
};

const workForPasses = {
  'a state variable in a loop': (size) => oneFunction([
    { id: 'head', switch: 'state', cases: times(size / 2, (i) => i), default: 'end' },
    ...times(size / 2, (i) => [
      { id: i, code: ['n = call step n', `state = ${i + 1}`], if: 'n', then: 'head', else: `jump${i}` },
      { id: `jump${i}`, code: [`state = ${(i * 7919) % (size / 2)}`], goto: 'head' },
    ]),
    leave('end'),
  ]),
  'a flag after each branch': (size) => oneFunction([
    ...times(size / 4, (i) => [
      { id: i, code: ['n = call step n', 'flag = 0'], if: 'n', then: `set${i}`, else: `test${i}` },
      { id: `set${i}`, code: ['n = call step 1', 'flag = 1'], goto: `test${i}` },
      { id: `test${i}`, if: 'flag', then: `act${i}`, else: i + 1 },
      { id: `act${i}`, code: ['n = call step 2'], goto: i + 1 },
    ]),
    leave(size / 4),
  ]),
  'a row of tests of one variable': (size) =>
    oneFunction([...skippable(size / 2, () => ['n = i32.add n 3'], 'end', (i) => `c = i32.and n ${1 << i % 8}`), leave('end')]),
  'a row of calls until one fails': (size) =>
    oneFunction([...skippable(size / 2, (i) => [`n = call step ${i}`], 'end', () => 'c = i32.eqz n'), leave('end')]),
  'memory in branches': (size) => {
    const move = (i) => [`x = i32.load offset=${4 * i} 0`, `i32.store offset=${4 * i + 8} 0 x`];
    return oneFunction([...skippable(size / 2, move, 'end', (i) => `c = i32.load ${4 * (i % 100)}`), leave('end')]);
  },
  'invariants in nested loops': (size) =>
    nestedLoops(size / 4, (i) => [`x = i32.mul n ${i}`, 'i32.store x x'], () => ({ if: 'i32.load n' }), 0),
  'loop after loop, each with two sums': (size) => {
    const code = ['i = i32.add i 1', 'x0 = i32.add x0 i', 'x1 = i32.mul x1 i'];
    const loops = times(size / 4, (id) => ({ id, code, if: 'i32.and i n', then: id, else: id + 1 }));
    return oneFunction([...loops, { id: size / 4, goto: 'end' }, useAll(2)]);
  },
};

const hugeBlocks = {
  'one block: temporaries': (size) => oneBlock(times(size / 2, temporary)),
  'one block: one expression': (size) =>
    oneBlock(times(size, (i) => `n = ${['i32.add', 'i32.xor', 'i32.mul'][i % 3]} n ${i | 1}`)),
  'one block: memory': (size) =>
    oneBlock(times(size / 2, (i) => [`x = i32.load offset=${(i * 52) % 60_000} n`, `i32.store offset=${4 * i} n x`])),
  'one block: a loop': (size) => {
    const code = [...times(size / 4, (i) => [`y = i32.mul n ${i}`, `x${i} = i32.add x${i} y`]), 'i = i32.add i 1'];
    return oneFunction([{ id: 0, code, if: 'i32.lt_u i n', then: 0, else: 'end' }, useAll(size / 4)]);
  },
  'dense switch': (size) => hugeSwitch(size, 'i32', (i) => i),
  'sparse switch': (size) => hugeSwitch(size, 'i64', (i) => i * i * 31),
};

const manyFunctions = {
  'functions: a chain of calls': (size) => moduleOf(times(size / 2, (i) =>
    helper(i, [`n = i32.add n ${i}`, `n = call ${i === 0 ? 'step' : `f${i - 1}`} n`], i === size / 2 - 1))),
  'functions: many alike, with one caller': (size) => moduleOf([
    ...times(size / 2, (i) => helper(i, [`n = call ${i < 2 ? 'step' : `f${i >> 1}`} n`, 'n = i32.mul n n'], false)),
    main([leave(0, times(size / 2, (i) => `n = call f${i} n`))]),
  ]),
  'functions: two equal chains, with two equal callers of all': (size) => {
    const count = size / 8;
    const link = (i) => helper(i, [`n = call ${i < 2 ? 'step' : `f${i - 2}`} n`, 'n = i32.mul n n'], false);
    const caller = (side) => helper(2 * count + side, times(count, (i) => `n = call f${2 * i + side} n`), true);
    return moduleOf([...times(2 * count, link), caller(0), caller(1)]);
  },
  'functions: a table and its callers': (size) => moduleOf(
    times(size / 2, (i) => helper(i, [`n = call_indirect (param i32) (result i32) ${i} n`], i === 0)),
    {
      tables: [{ type: 'funcref', min: size / 2 }],
      elements: [{ offset: 0, functions: times(size / 2, (i) => `f${i}`) }],
    },
  ),
};

const binaryModules = {
  '.wasm: nested blocks': (size) =>
    nested(size / 2, (i) => [BLOCK, VOID, ...STEP, BR_IF, ...leb(i >> 1)], () => [END, ...STEP, DROP]),
  '.wasm: nested loops': (size) =>
    nested(size / 2, () => [LOOP, VOID, ...STEP, DROP], (i) => [...STEP, BR_IF, i % 2, END]),
  '.wasm: nested ifs with results': (size) =>
    nested(size / 2, () => [...STEP, IF, I32], () => [...STEP, ELSE, ...ONE, END, ...SET_N]),
};

export const hostile = {
  ...Object.fromEntries(Object.keys(families).map((name) => [`${name}, with arguments`, permuting(families[name])])),
  ...variables,
  ...workForPasses,
  ...hugeBlocks,
  ...manyFunctions,
  ...binaryModules,
};
