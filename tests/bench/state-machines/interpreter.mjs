// A threaded interpreter: every handler ends in its own jump on the next opcode. An instruction is two bytes.
import { STATE, seeded } from './machine.mjs';

const HANDLERS = {
  constant: ['a = x'],
  add: ['a = i32.add a x'],
  multiply: ['a = i32.mul a x'],
  shift: ['t = i32.shr_u a x', 'a = i32.xor a t'],
  swap: ['t = a', 'a = b', 'b = t'],
  mix: ['b = i32.add b a'],
  load: ['t = i32.shl x 2', `t = i32.load offset=${STATE} t`, 'a = i32.add a t'],
  store: ['t = i32.shl x 2', `i32.store offset=${STATE} t a`],
  count: ['n = x'],
};
const OPCODES = [...Object.keys(HANDLERS), 'repeat'];

const next = (id, code) => ({
  id,
  code: [...code, 'op = i32.load8_u p', 'x = i32.load8_u offset=1 p', 'p = i32.add p 2'],
  switch: 'op',
  cases: OPCODES,
  default: 'done',
});

// Loop after loop, each of a few instructions and 60 rounds.
function input(size) {
  const random = seeded(2);
  const bytes = [];
  for (let executed = 0; executed < size; ) {
    const length = 4 + random(12);
    bytes.push(OPCODES.indexOf('count'), 60);
    for (let i = 0; i < length; i++) bytes.push(random(OPCODES.indexOf('count')), 1 + random(30));
    bytes.push(OPCODES.indexOf('repeat'), 2 * length + 2);
    executed += 60 * length;
  }
  return [...bytes, OPCODES.length, 0];
}

export default {
  name: 'interpreter',
  blocks: [
    next('start', ['a = 1', 'b = 0', 'n = 0']),
    ...Object.entries(HANDLERS).map(([id, code]) => next(id, code)),
    { id: 'repeat', code: ['n = i32.sub n 1'], if: 'n', then: 'again', else: 'onward' },
    next('again', ['p = i32.sub p x']),
    next('onward', []),
    { id: 'done', code: ['a = i32.xor a b'], return: ['a'] },
  ],
  states: OPCODES,
  input,
};
