// Paths that the other tests' programs seldom take.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { instantiate, output, run } from './reloop.mjs';
import { assemble, disassemble } from './wabt.mjs';

const returning = (id, value) => ({ id, return: [value] });
const switchOf = (cases) => ({
  params: ['n: i32'],
  results: ['i32'],
  blocks: [{ id: 's', switch: 'n', cases, default: 9 }, ...[0, 1, 2, 3, 4, 9].map((id) => returning(id, 10 * id))],
});

test('a case that is nearly always taken is tested before the table', () => {
  const input = switchOf([0, 1, { to: 2, weight: 1000 }, 3, 4]);
  assert.match(String(output('compile', input, '--emit', 'wat')), /i32\.(eq|ne)\b[^]*br_table/);
  const { main } = instantiate(output('compile', input));
  assert.deepEqual([-1, 0, 1, 2, 3, 4, 5].map(main), [90, 0, 10, 20, 30, 40, 90]);
});

test("a plan gives a switch's cases, and the edges that carry arguments", () => {
  const blocks = [
    { id: 's', switch: 'n', cases: { '-0x10': { to: 'a', args: ['x'] }, 7: 'b' }, default: 'b' },
    { id: 'a', params: ['p'], goto: 'b' },
    { id: 'b', return: [] },
  ];
  const plan = String(output('structure', { blocks }));
  assert.match(plan, /"cases": \["7", "-16"\], "depths": \[\d, \d, \d\]/);
  assert.match(plan, /"block": "s", "edge": 1, "to": "a"/);
});

test('--function takes a position, and suggests a name for a near miss', () => {
  const functions = ['first', 'second'].map((name) => ({ name, export: true, blocks: [{ id: 0, return: [] }] }));
  const shown = String(output('compile', { functions }, '-O0', '--emit', 'wat', '--function', '1'));
  assert.match(shown, /func \$second/);
  assert.doesNotMatch(shown, /first/);
  assert.match(run(['structure', '-', '--function', 'secnd'], { functions }).stderr, /did you mean 'second'/);
});

test('an inlined call in tail position keeps the tail calls of its callee', () => {
  const step = { params: ['n: i32'], results: ['i32'] };
  const functions = [
    { name: 'again', ...step, blocks: [{ id: 0, code: ['n = i32.sub n 1'], tail_call: 'call count n' }] },
    { name: 'count', export: true, ...step, blocks: [
      { id: 0, if: 'n', then: 1, else: 2 }, { id: 1, tail_call: 'call again n' }, returning(2, 7),
    ] },
  ];
  assert.equal(instantiate(output('compile', { functions }, '--passes', 'inline')).count(5_000_000), 7);
});

const inBlock = (block, rest) => ({ functions: [{ name: 'f', blocks: [{ id: 0, ...block }] }], ...rest });
const inLine = (line) => inBlock({ code: [line], return: [] }, { memories: [{ min: 1 }] });

for (const [input, cause] of [
  ['{"blocks" []}', /malformed JSON.*expected ':'/],
  ["{'blocks': []}", /straight double quotes/],
  [{ blocks: [], functions: [] }, /not both/],
  [{ memories: [{ min: 2, max: 1 }] }, /minimum size, 2, is greater than the maximum, 1/],
  [{ memories: [{ min: 65537 }] }, /at most 65536 pages/],
  [{ tables: [{ type: 'i32', min: 1 }] }, /holds references, not i32/],
  [{ memories: [{ min: 1 }], data: [{ text: 'a' }] }, /needs an 'offset'/],
  [inBlock({ return: [1] }), /wrong number of values/],
  [inBlock({ tail_call: 'i32.add 1 2' }), /is a call, a call_indirect or a call_ref/],
  [inLine('x ='), /a value after it/],
  [inLine('x = i32.load align=3 0'), /not a power of two/],
  [inLine('x = i32.load ofset=4 0'), /expected offset=N or align=N/],
  [inLine('x = v128.const i32x3 0 0 0'), /unknown vector shape 'i32x3'/],
  [inLine('x = v128.not 0'), /assign v128.const to a variable/],
  [inLine('return_call f'), /"tail_call"/],
]) {
  test(`a mistake is named: ${cause.source}`, () => {
    const { status, stderr } = run(['compile', '-'], input);
    assert.match(stderr, cause);
    assert.equal(status, 1);
  });
}

test('the size of a shared memory is read as often, and in the same order, as it was', () => {
  const input = (shared) => assemble(`(module (import "env" "m" (memory 1 9 ${shared}))
    (func (export "f") (result i32) (local i32) (local.set 0 (memory.size)) (i32.sub (memory.size) (local.get 0))))`);
  const code = (shared, level) => disassemble(output('compile', input(shared), level)).match(/memory\.size|local\.\w+|i32\.\w+/g);
  for (const level of ['-O0', '-O1', '-O2'])
    assert.deepEqual(code('shared', level), ['memory.size', 'local.set', 'memory.size', 'local.get', 'i32.sub']);
  assert.deepEqual(code('', '-O2'), ['i32.const']);
});

test('fission into three parts makes each call and store once', () => {
  const sums = Array.from({ length: 24 }, (_, i) => `s${i}`);
  const document = {
    memories: [{ min: 1, export: 'memory' }],
    functions: [{ name: 'note', import: ['env', 'note'], params: ['i32'] }, {
      name: 'f', export: true, params: ['n: i32'], results: ['i32'], blocks: [
        { id: 'turn', if: 'n', then: 'turn', else: 'out',
          code: [...sums.map((sum, i) => `${sum} = i32.add ${sum} ${i}`), 'k = i32.mul n 5', 'call note k', 'i32.store8 k 1', 'n = i32.sub n 1'] },
        { id: 'out', code: sums.map((sum) => `n = i32.add n ${sum}`), return: ['n'] }],
    }],
  };
  const { stdout, stderr } = run(['compile', '-', '--passes', 'fission', '--remarks', '--verify-each'], document);
  assert.match(stderr, /split into 3 loops/);
  const notes = [];
  const { f, memory } = instantiate(stdout, { env: { note: (k) => notes.push(k) } });
  assert.equal(f(2), 2 * 276);
  assert.deepEqual([notes, new Uint8Array(memory.buffer)[0]], [[10, 5], 0]);
});
