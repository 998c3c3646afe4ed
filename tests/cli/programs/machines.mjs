// Random state machines in the forms that compilers write them: with jumps, or as a loop round a switch or a chain
// of tests; perhaps resumable, with a shared latch, or with code before the dispatch. And threaded code, and
// automata with a table in each state.
import { Random } from './random.mjs';

/** The interpreter branches on variables alone. */
function withPlainTest(block) {
  const key = 'if' in block ? 'if' : 'switch';
  if (!block[key]?.includes(' ')) return block;
  return { ...block, code: [...(block.code ?? []), `t = ${block[key]}`], [key]: 't' };
}

function machine(random, name) {
  const count = 2 + random.below(7);
  const first = random.pick([0, 0, 5, -2]);
  const any = () => random.below(count);
  const usesJumps = random.chance(30);
  const back = random.pick(['head', 'latch']);
  const shared = random.list(count, () => `state ${any()}`);

  const go = (id, to) => (usesJumps ? { id, goto: `state ${to}` } : { id, code: [`s = ${first + to}`], goto: back });
  const transition = (id) =>
    random.choose(
      [5, () => go(id, any())],
      [1, () => ({ id, goto: back })],
      [1, () => ({ id, code: ['c = i32.and a 1', `s = select ${first + any()} ${first + any()} c`], goto: back })],
      [1, () => ({ id, code: ['c = i32.and a 2', `s = select s ${first + any()} c`], goto: back })],
      [1, () => ({ id, code: [`s = i32.rem_u a ${count + 1}`], goto: back })],
      [usesJumps ? 5 : 0, () => ({ id, switch: `i32.rem_u a ${count + 1}`, cases: shared, default: 'done' })],
    );
  const state = (i) => [
    { id: `state ${i}`, code: ['fuel = i32.add fuel 1'], if: 'i32.gt_u fuel 40', then: 'done', else: `work ${i}` },
    {
      id: `work ${i}`,
      code: [`call log ${i}`, `a = i32.mul a ${2 * random.below(50) + 3}`, random.pick(['b = i32.add b s', 'b = a', 'a = i32.xor a b'])],
      if: `i32.and a ${16 << random.below(8)}`,
      then: `left ${i}`,
      else: `right ${i}`,
    },
    transition(`left ${i}`),
    transition(`right ${i}`),
  ];
  const cases = Object.fromEntries(random.list(count, (i) => [first + i, `state ${i}`]));
  const tests = random.list(count, (i) => ({
    id: i === 0 ? 'dispatch' : `test ${i}`,
    if: `i32.eq s ${first + i}`,
    then: `state ${i}`,
    else: i + 1 < count ? `test ${i + 1}` : 'done',
  }));
  const blocks = [
    { id: 'start', code: [random.pick([`s = ${first}`, `s = i32.rem_u a ${count + 2}`]), 'a = i32.or a 1'], goto: random.pick(['head', 'resume']) },
    { id: 'resume', switch: 's', cases, default: 'done' },
    { id: 'latch', code: random.pick([[], ['b = i32.rotl b 1']]), goto: 'head' },
    { id: 'head', ...random.pick([{ goto: 'dispatch' }, { code: ['b = i32.add b 1'], if: 'i32.eq b 7', then: 'done', else: 'dispatch' }]) },
    ...(random.chance(60) ? [{ id: 'dispatch', switch: 's', cases, default: 'done' }] : tests),
    ...random.list(count, state).flat(),
    { id: 'done', return: ['s', 'b'] },
  ];
  const locals = ['b', 'c', 's', 't', 'fuel'].map((local) => `${local}: i32`);
  return { name, export: true, params: ['a: i32'], results: ['i32', 'i32'], locals, blocks: blocks.map(withPlainTest) };
}

/** Handlers that end alike, or nearly, in one switch. */
function threaded(random, name) {
  const count = 2 + random.below(4);
  const variable = () => random.pick(['a', 'b', 'c', 's']);
  const operand = () => (random.chance(70) ? variable() : 1 + random.below(3));
  const line = () =>
    random.choose(
      [6, () => `${variable()} = i32.${random.pick(['add', 'sub', 'mul'])} ${variable()} ${operand()}`],
      [1, () => `${variable()} = ${operand()}`],
      [1, () => `call log ${variable()}`],
    );
  const varied = (text) => (random.chance(88) ? text : random.chance(60) ? text.replace(/\w+$/, operand()) : line());
  const tail = random.list(1 + random.below(5), line);
  const fetch = ['fuel = i32.add fuel 1', 't = i32.add a fuel', `t = i32.rem_u t ${count}`, 'over = i32.gt_u fuel 20', 't = select 9 t over'];
  const cases = random.list(count, (i) => `handler ${i}`);
  const handler = (id) => ({
    id,
    code: [...random.list(random.below(3), line), ...tail.map(varied), ...fetch],
    switch: 't',
    cases,
    default: 'done',
  });
  const blocks = [...['start', ...cases].map(handler), { id: 'done', return: [variable(), variable()] }];
  const locals = ['b', 'c', 's', 't', 'over', 'fuel'].map((local) => `${local}: i32`);
  return { name, export: true, params: ['a: i32'], results: ['i32', 'i32'], locals, blocks };
}

/** One or two automata in a row. Most states have a table of their own, and some edges have actions. */
function tabular(random, name) {
  const parts = random.list(1 + random.below(2), (part) => random.list(3 + random.below(5), (i) => `state ${part}.${i}`));
  const actions = [];
  const action = (goto) => {
    const code = [random.pick([`s = ${random.below(4)}`, 's = a', 'b = i32.add b s', 'w = i64.extend_i32_u b'])];
    actions.push({ id: `action ${actions.length}`, code, goto });
    return actions.at(-1).id;
  };
  const target = (part) => random.choose(
    [40, () => random.pick(parts[part])],
    [1, () => random.pick(parts.at(-1))],
    [1, () => random.pick(['done', 'again'])],
    [2, () => action(random.pick(parts[part]))],
    [actions.length > 0 ? 1 : 0, () => random.pick(actions).id],
  );
  const table = (part) => {
    const first = random.pick([0, 0, 0, 2, 5]);
    const cases = random.list(8 + random.below(4), (i) => [first + i, target(part)]).filter(() => random.chance(97));
    return { switch: 't', cases: Object.fromEntries(cases), default: random.chance(70) ? target(part) : action('done') };
  };
  const exit = (part) => (random.chance(80) ? table(part) : { if: 't', then: target(part), else: target(part) });
  const step = ['fuel = i32.add fuel 1', 'over = i32.gt_u fuel 60', 'a = i32.add a fuel', 't = i32.rem_u a 13'];
  const state = (part) => (id, i) => ({
    id,
    code: [`call log ${10 * part + i}`, `a = i32.mul a ${2 * random.below(50) + 3}`, random.pick(['b = i32.add b s', 's = 7', 'b = a']),
      ...step],
    ...exit(part),
  });
  const fuelled = (block) => [{ id: block.id, if: 'over', then: 'done', else: `${block.id} runs` }, { ...block, id: `${block.id} runs` }];
  const blocks = [
    { id: 'start', goto: 'again' },
    ...fuelled({ id: 'again', code: step, ...exit(0) }),
    ...parts.flatMap((states, part) => states.map(state(part)).flatMap(fuelled)),
  ];
  const done = { id: 'done', code: ['t = i32.wrap_i64 w', 'b = i32.add b t'], return: ['s', 'b'] };
  const locals = [...['b', 's', 't', 'over', 'fuel'].map((local) => `${local}: i32`), 'w: i64'];
  return { name, export: true, params: ['a: i32'], results: ['i32', 'i32'], locals, blocks: [...blocks, ...actions, done] };
}

export function generateMachines(seed, count) {
  const random = new Random(seed);
  return {
    functions: [
      { name: 'log', import: ['env', 'log'], params: ['i32'] },
      ...random.list(count, (i) => [machine, machine, threaded, tabular][i % 4](random, `f${i}`)),
    ],
    memories: [{ name: 'memory', min: 1, export: true }],
  };
}
