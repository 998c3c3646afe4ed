// What the interpreter of the random programs makes of exceptions, against results worked out by hand.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Interpreter, Thrown } from './programs/interpret.mjs';
import { Trap } from './programs/operations.mjs';

/** Runs blocks in which `call fail N` throws the tag `failure` with N, or for 0 an exception of the host's. */
function run(...blocks) {
  const module = {
    tags: [{ name: 'failure', params: ['i32'] }, { name: 'other', params: [] }],
    functions: [
      { name: 'fail', import: ['env', 'fail'], params: ['i32'] },
      { name: 'f', results: ['i32', 'i32'], locals: ['a: i32', 'b: i32', 'e: exnref'], blocks },
    ],
  };
  const fail = (_, [code]) => {
    throw code === 0n ? new Thrown() : new Thrown('failure', [code]);
  };
  try {
    return new Interpreter(module, fail).call('f', []).join(' ');
  } catch (error) {
    if (error instanceof Thrown) return `throws ${error.tag} ${error.values}`;
    if (error instanceof Trap) return error.message;
    throw error;
  }
}

const DONE = { id: 'done', return: ['a', 'b'] };
const throwing = (code, ...clauses) => ({ id: 0, code: ['a = 1', `call fail ${code}`, 'a = 2'], goto: 'done', catch: clauses });

test('a handler sees variables as they were at the throw, and gets its arguments before the values', () => {
  assert.equal(run(throwing(5, { to: 'done' }), DONE), '1 0');
  const handler = { id: 'h', params: ['b', 'a'], goto: 'done' };
  assert.equal(run(throwing(5, { tag: 'failure', to: 'h', args: ['a'] }), handler, DONE), '5 1');
});

test('the first clause that matches wins, and only one without a tag takes what the host throws', () => {
  const clauses = [{ tag: 'other', to: 'h', args: ['10'] }, { tag: 'failure', to: 'h' }, { to: 'h', args: ['30'] }];
  const handler = { id: 'h', params: ['b'], goto: 'done' };
  assert.equal(run(throwing(20, ...clauses), handler, DONE), '1 20');
  assert.equal(run(throwing(0, ...clauses), handler, DONE), '1 30');
  assert.equal(run(throwing(20, clauses[0]), handler, DONE), 'throws failure 20');
});

test('a caught exception can be thrown again, and a null one traps', () => {
  const handler = { id: 'h', params: ['b', 'e'], throw_ref: 'e' };
  assert.equal(run(throwing(5, { tag: 'failure', to: 'h', ref: true }), handler, DONE), 'throws failure 5');
  assert.equal(run({ id: 0, throw_ref: 'e', catch: [{ to: 'done' }] }, DONE), 'null exception');
});

test('handlers cover a throw, but neither a tail call nor a trap', () => {
  const covered = (rest) => run({ id: 0, catch: [{ to: 'done' }], ...rest }, DONE);
  assert.equal(covered({ throw: 'failure 3' }), '0 0');
  assert.equal(covered({ tail_call: 'call fail 3' }), 'throws failure 3');
  assert.equal(covered({ unreachable: true }), 'unreachable');
});
