// Exceptions, run in V8. Binaryen is the independent reader of the text format, and writes the older encoding.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import binaryen from 'binaryen';
import { instantiate, output, pathOf, run } from './reloop.mjs';

const LEVELS = ['-O0', '-O1', '-O2'];
const range = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const { ExceptionHandling, ReferenceTypes, Multivalue, TailCall } = binaryen.Features;
const assemble = (text) => binaryen.parseText(text, ExceptionHandling | ReferenceTypes | Multivalue | TailCall).emitBinary();
const newTag = (...parameters) => new WebAssembly.Tag({ parameters });
const raise = (tag, ...values) => { throw new WebAssembly.Exception(tag, values); };
const wat = (input, ...options) => String(output('compile', input, '--emit', 'wat', ...options));

/** The module at each level: written directly, through CFG JSON, through the text format, and read again. */
const builds = (input, ...options) => LEVELS.flatMap((level) => {
  const bytes = output('compile', input, level, ...options);
  return [bytes, output('compile', output('compile', input, level, '--emit', 'cfg', ...options), '-O0'),
    assemble(wat(input, level, ...options)), output('compile', bytes)];
});

test('the example in the manual retries, gives up and cleans up', () => {
  const [, example] = readFileSync(pathOf('docs/format.md'), 'utf8').match(/## Exceptions\s+```json(.*?)```/s);
  const busy = newTag('i32');
  for (const bytes of builds(example)) {
    const log = [];
    const fetch = (...reads) => instantiate(bytes, { env: { busy, read: () => reads.shift()(), close: () => log.push('close') } }).fetch();
    assert.equal(fetch(() => raise(busy, 5), () => raise(busy, 5), () => 42), 42);
    assert.throws(() => fetch(() => raise(busy, 9), () => raise(busy, 2)), (error) => error.getArg(busy, 0) === 2);
    assert.deepEqual(log, []);
    assert.throws(() => fetch(() => { throw new Error('broken'); }), /broken/);
    assert.deepEqual(log, ['close']);
  }
});

const withHost = (blocks, more = []) => ({
  memories: [{ min: 1, export: 'memory' }],
  tags: [{ name: 'a', import: ['env', 'a'], params: ['i32', 'i64'] }, { name: 'b', import: ['env', 'b'], params: ['i32', 'i64'] }],
  functions: [{ name: 'host', import: ['env', 'host'], params: ['i32'], results: ['i32'] },
    { name: 'f', export: true, params: ['x: i32'], results: ['i32'], blocks }, ...more],
});
/** `host(n)` throws (n + 100, 1) for that n, and otherwise gives 1. */
function load(bytes, failing, sameTags = false) {
  const a = newTag('i32', 'i64');
  return instantiate(bytes, { env: { a, b: sameTags ? a : newTag('i32', 'i64'), host: (n) => (n === failing ? raise(a, n + 100, 1n) : 1) } });
}

test('a handler sees variables and memory as they were at the throw, in lines and in the terminator', () => {
  const module = withHost([
    { id: 'work', code: ['x = 10', 'i32.store 0 1', 'x = call host 1', 'i32.store 0 2', 'x = i32.add x 20'], if: 'call host 2', then: 'last', else: 'last',
      catch: [{ tag: 'a', to: 'caught', args: ['x'] }] },
    { id: 'last', code: ['i32.store 0 3'], return: [0] },
    { id: 'caught', params: ['seen', 'n', 'wide'], code: ['m = i32.load 0', 'm = i32.mul m 1000', 'n = i32.add n m', 'n = i32.add n seen'], return: ['n'] }]);
  for (const bytes of builds(module)) assert.deepEqual([1, 2, 3].map((failing) => load(bytes, failing).f(0)), [1111, 2123, 0]);
});

test('an inlined callee takes the handlers of its call, and the callee of a tail call those of no frame that has left', () => {
  const module = withHost([
    { id: 0, code: ['x = call inner x'], return: ['x'], catch: [{ to: 1 }] },
    { id: 1, return: [-1] }], [
    { name: 'inner', params: ['x: i32'], results: ['i32'], blocks: [
      { id: 0, code: ['call host 1'], goto: 1 },
      { id: 1, code: ['call host 2'], tail_call: 'call host 3', catch: [{ tag: 'a', to: 2 }] },
      { id: 2, params: ['n', 'wide'], return: ['n'] }] }]);
  for (const bytes of [...builds(module), output('compile', module, '--passes', 'inline')])
    assert.deepEqual([1, 2, 3, 4].map((failing) => load(bytes, failing).f(0)), [-1, 102, -1, 1]);
});

test('two imported tags may be one', () => {
  const module = withHost([
    { id: 0, throw: 'a x 0', catch: [{ tag: 'b', to: 1 }, { tag: 'a', to: 2 }] },
    { id: 1, params: ['n', 'wide'], return: [1] },
    { id: 2, params: ['n', 'wide'], return: [2] }]);
  for (const bytes of builds(module)) assert.deepEqual([true, false].map((same) => load(bytes, 0, same).f(0)), [1, 2]);
});

test('handlers that nothing can reach go, and a throw that is sure to be caught is a jump', () => {
  const module = withHost([
    { id: 0, code: ['x = call even x'], goto: 1, catch: [{ to: 3 }] },
    { id: 1, throw: 'a x 0', catch: [{ tag: 'a', to: 2 }] },
    { id: 2, params: ['n', 'wide'], return: ['n'] },
    { id: 3, return: [777] }], [
    { name: 'even', export: true, params: ['x: i32'], results: ['i32'], blocks: [
      { id: 0, if: 'x', then: 1, else: 2 }, { id: 1, code: ['x = i32.sub x 1', 'x = call even x', 'x = i32.eqz x'], return: ['x'] }, { id: 2, return: [1] }] }]);
  assert.doesNotMatch(wat(module), /try_table|throw|777/);
  assert.deepEqual([4, 7].map(load(output('compile', module)).f), [1, 0]);
});

test('one handler for 100 calls across branches and a loop is one try_table', () => {
  const program = (more) => withHost([
    ...range(25, (id) => ({ id, code: range(3, (k) => `call host ${4 * id + k}`), if: `call host ${4 * id + 3}`,
      then: id + 1, else: id === 20 ? 5 : Math.min(id + 2, 25), ...more })),
    { id: 25, return: [0] }, { id: 'caught', params: ['n: i32', 'wide: i64'], return: ['n'] }]);
  const handled = program({ catch: [{ tag: 'a', to: 'caught' }] });
  assert.equal(wat(handled).match(/try_table/g).length, 1);
  assert.ok(output('compile', handled).length - output('compile', program({})).length <= 30);
  assert.equal(load(output('compile', handled), 57).f(0), 157);
});

const older = assemble(`(module
  (import "env" "a" (tag $a (param i32 i64))) (import "env" "host" (func $host (param i32) (result i32)))
  (func (export "f") (param i32) (result i32)
    (try $outer (result i32)
      (do (try $middle
            (do (try (do (drop (call $host (i32.const 1)))) (delegate $outer))
                (drop (call $host (i32.const 2))))
            (catch_all (local.set 0 (i32.const 5)) (rethrow $middle)))
          (i32.const 0))
      (catch_all (i32.add (local.get 0) (i32.const 1))))))`);

test('the older encoding is converted, but only when that is asked for', () => {
  const { status, stderr } = run(['compile', '-'], older);
  assert.equal(status, 1);
  assert.match(stderr, /function '1'.*older encoding.*Chrome.*--enable exnref/);
  for (const bytes of [older, ...builds(older, '--enable', 'exnref')])
    assert.deepEqual([1, 2, 3].map((failing) => load(bytes, failing).f(0)), [1, 6, 0]);
});

test('a nest of handlers with a tag each gives code in proportion to it', () => {
  const nest = (depth) => assemble(`(module (import "env" "host" (func $host (param i32) (result i32)))
    ${range(depth, (i) => `(tag $t${i}) (export "t${i}" (tag $t${i}))`).join(' ')}
    (func (export "f") (result i32)
      ${range(depth, (i) => `block $b${i} try_table (catch $t${i} $b${i}) i32.const ${i} call $host drop`).join(' ')} i32.const -1 return
      ${range(depth, (i) => `end unreachable end i32.const ${depth - 1 - i} return`).join(' ')}))`);
  const bytes = output('compile', nest(200));
  assert.ok(bytes.length < 4 * nest(200).length, `${bytes.length}`);
  for (const thrown of [0, 17, 150, 199]) {
    const exports = instantiate(bytes, { env: { host: (n) => (n === 199 ? raise(exports[`t${thrown}`]) : 0) } });
    assert.equal(exports.f(), thrown);
  }
});

test('a mistake names its block and its cause', () => {
  const cases = [
    [{ catch: [{ tag: 'c', to: 'plain' }] }, /unknown tag 'c'/],
    [{ catch: [{ tag: 'a', to: 'plain' }] }, /handler 'plain' has 0 parameters, and the clause gives it 2/],
    [{ catch: [{ to: 'plain', ref: true }] }, /handler 'plain' has 0 parameters/],
    [{ catch: [{ tag: 'a', to: 'floats' }] }, /parameter 'p' of the handler 'floats' is f32, and the clause gives it i32/],
    [{ catch: [{ to: 'plain' }, { tag: 'a', to: 'floats' }] }, /the one before it has no 'tag'/],
    [{ catch: [{ tag: 'a' }] }, /'to'/],
    [{ code: ['throw a 1 2'] }, /'throw' ends a block/],
    [{ return: undefined, throw: 'a 1' }, /throw has the wrong number of operands/],
    [{ return: undefined, throw_ref: 'x' }, /'x' is i32, but here it would be exnref/],
  ];
  for (const [keys, cause] of cases) {
    const { status, stderr } = run(['compile', '-'], withHost([{ id: 'start', code: ['call host 1', 'call host 2'], return: [0], ...keys },
      { id: 'plain', return: [1] }, { id: 'floats', params: ['p: f32', 'q: f32'], return: [2] }]));
    assert.equal(status, 1, `${cause}`);
    assert.match(stderr, cause);
    assert.equal(stderr.match(/function 'f', block 'start'/g).length, 1, stderr);
  }
});
