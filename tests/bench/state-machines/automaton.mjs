// A state machine with no pattern to it: each state has two arbitrary successors, one much the likelier.
import { seeded } from './machine.mjs';

const COUNT = 24;
const random = seeded(5);
const states = Array.from({ length: COUNT }, (_, i) => `state ${i}`);

const stateBlocks = (id, i) => [
  {
    id,
    code: ['c = i32.load8_u p', 'p = i32.add p 1', 'sum = i32.rotl sum 1', `sum = i32.add sum ${i}`],
    if: 'i32.gt_u c 1',
    then: states[(i + 1 + random(3)) % COUNT],
    else: `${id} turns`,
  },
  { id: `${id} turns`, if: 'c', then: states[random(COUNT)], else: 'done' },
];

export default {
  name: 'automaton',
  blocks: [{ id: 'start', code: ['sum = 0'], goto: states[0] }, ...states.flatMap(stateBlocks), { id: 'done', return: ['sum'] }],
  states,
  input(size) {
    const next = seeded(6);
    return [...Array.from({ length: size }, () => 1 + next(100)), 0];
  },
};
