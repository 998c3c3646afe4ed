// A lexer as a generator writes it: one block per state of the automaton, and the end of a token leads straight
// into the first state of the next.
import { codesOf, onEach, seeded } from './machine.mjs';

const LETTERS = 'abcdefghijklmnopqrstuvwxyz_';
const DIGITS = '0123456789';
const STARTS = { word: LETTERS, number: DIGITS, space: ' \n', operator: '+-*=<>', mark: '(){};,.', slash: '/', string: '"' };

// For each state, the characters that continue its token. Any other ends the token, unless `rest` takes it.
const AUTOMATON = {
  space: { next: { space: ' \n' } },
  word: { next: { word: LETTERS + DIGITS } },
  number: { next: { number: DIGITS, fraction: '.' } },
  fraction: { next: { fraction: DIGITS } },
  operator: { next: { mark: '=' } },
  mark: { next: {} },
  slash: { next: { comment: '/' } },
  comment: { next: { space: '\n' }, rest: 'comment' },
  string: { next: { mark: '"', escape: '\\' }, rest: 'string' },
  escape: { next: {}, rest: 'string' },
};

function stateBlocks([id, { next, rest }], kind) {
  const cases = {};
  if (!rest) for (const [to, text] of Object.entries(STARTS)) Object.assign(cases, onEach(text, `${id} then ${to}`));
  for (const [to, text] of Object.entries(next)) Object.assign(cases, onEach(text, to));
  const used = new Set(Object.values(cases));
  const count = ['sum = i32.rotl sum 5', `sum = i32.add sum ${kind + 1}`];
  return [
    { id, code: ['c = i32.load8_u p', 'p = i32.add p 1'], switch: 'c', cases: { ...cases, 0: 'done' }, default: rest ?? 'done' },
    ...Object.keys(STARTS)
      .map((to) => ({ id: `${id} then ${to}`, code: count, goto: to }))
      .filter((block) => used.has(block.id)),
  ];
}

function input(size) {
  const random = seeded(1);
  const pick = (list) => list[random(list.length)];
  const name = () => pick(['i', 'n', 'x1', 'count', 'value', 'next_node', 'result', 'size']);
  const lines = [
    () => `${name()} = ${name()} + ${random(1000)};`,
    () => `if (${name()} <= ${name()}.${name()}) {`,
    () => `${name()}(${name()}, "a \\"text\\"", ${random(10)}.5);`,
    () => `for (i = 0; i < ${name()}; i += 1) {`,
    () => `} // end of ${name()}`,
  ];
  let text = '';
  while (text.length < size) text += `  ${pick(lines)()}\n`;
  return [...codesOf(text), 0];
}

export default {
  name: 'lexer',
  blocks: [
    { id: 'start', code: ['sum = 0'], goto: 'space' },
    ...Object.entries(AUTOMATON).flatMap(stateBlocks),
    { id: 'done', return: ['sum'] },
  ],
  states: Object.keys(AUTOMATON),
  input,
};
