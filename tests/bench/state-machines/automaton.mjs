// State machines with no pattern to them. In the first, each state has two arbitrary successors, one much the likelier.
// It comes in two forms: with one way in, and resumable in every state. In the last, each state has a table.
import { seeded } from './machine.mjs';
import { resumable } from './resumable.mjs';

const COUNT = 24;
const random = seeded(5);
const states = Array.from({ length: COUNT }, (_, i) => `state ${i}`);
const steps = states.map((id, i) => ({
  code: ['sum = i32.rotl sum 1', `sum = i32.add sum ${i}`],
  if: 'i32.gt_u c 1',
  then: states[(i + 1 + random(3)) % COUNT],
  else: `${id} turns`,
}));
const others = [
  ...states.map((id) => ({ id: `${id} turns`, if: 'c', then: states[random(COUNT)], else: 'done' })),
  { id: 'done', return: ['sum'] },
];

function input(size) {
  const next = seeded(6);
  return [...Array.from({ length: size }, () => 1 + next(100)), 0];
}

const READ = ['c = i32.load8_u p', 'p = i32.add p 1'];

export const automaton = {
  name: 'automaton',
  blocks: [
    { id: 'start', code: ['sum = 0'], goto: states[0] },
    ...steps.map((step, i) => ({ ...step, id: states[i], code: [...READ, ...step.code] })),
    ...others,
  ],
  states,
  input,
};

export const resumableAutomaton = {
  name: 'resumable-automaton',
  ...resumable(['sum'], Object.fromEntries(steps.map((step, i) => [states[i], step])), others),
  input,
};

const SYMBOLS = 8;

// It resumes in any state, and its input is noise, so nearly every jump is mispredicted.
export const tables = {
  name: 'tables',
  ...resumable(['sum'], Object.fromEntries(steps.map(({ code }, i) => [
    states[i],
    { code, switch: 'c', cases: Array.from({ length: SYMBOLS }, () => states[random(COUNT)]), default: 'fail' },
  ])), []),
  input(size) {
    const next = seeded(7);
    return Array.from({ length: size }, () => next(SYMBOLS));
  },
};
