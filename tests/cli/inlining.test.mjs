// When calls are kept: on request, and where inlining would keep hot code out of the optimising compiler.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { instantiate, output, run, serve } from './reloop.mjs';

const func = (name, code, rest) => ({ name, params: ['n: i32'], results: ['i32'], blocks: [{ id: 0, code, return: ['n'] }], ...rest });
const namesIn = (cfg) => JSON.parse(cfg).functions.map(({ name }) => name);
const namesAfter = (module, ...flags) => namesIn(output('compile', module, '--emit', 'cfg', ...flags));

const NAMES = ['Vec<T, A>::push', 'Vec<T, A>::pop', 'hash'];
const calls = (rest = {}) => ({
  functions: [
    ...NAMES.map((name, i) => func(name, [`n = i32.mul n ${2 * i + 3}`], rest[name])),
    func('main', NAMES.map((_, i) => `n = call ${i} n`), { export: true }),
  ],
});

test('--no-inline keeps the calls to the functions that any of its patterns match', () => {
  assert.deepEqual(namesAfter(calls()), ['main']);
  assert.deepEqual(namesAfter(calls(), '--no-inline', 'Vec<T, A>::*'), [NAMES[0], NAMES[1], 'main']);
  assert.deepEqual(namesAfter(calls(), '--no-inline', '*pop', '--no-inline', 'hash', '-O2'), [NAMES[1], 'hash', 'main']);
  assert.deepEqual(namesAfter(calls(), '--no-inline', 'has', '--passes', 'inline'), ['main']);
  assert.deepEqual(namesAfter(output('compile', calls(), '-O0'), '--no-inline', 'h*h'), ['hash', 'main']);
  assert.equal(instantiate(output('compile', calls(), '--no-inline', '*')).main(1), 105);
});

test('a request gives one pattern, or a list of them', () => {
  const request = (patterns) => ({ command: 'compile', input: calls(), options: { emit: 'cfg', 'no-inline': patterns } });
  const [one, list] = serve([request('hash'), request([NAMES[0], 'hash'])]);
  assert.deepEqual([one, list].map(({ output }) => namesIn(output)), [['hash', 'main'], [NAMES[0], 'hash', 'main']]);
});

test('"inline": false keeps the calls to a function, also through --emit cfg', () => {
  const module = calls({ hash: { inline: false }, [NAMES[0]]: { inline: true } });
  assert.deepEqual(namesAfter(module, '-O2'), ['hash', 'main']);
  assert.deepEqual(namesAfter(output('compile', module, '-O0', '--emit', 'cfg')), ['hash', 'main']);
  assert.match(run(['compile', '-'], calls({ hash: { inline: 'no' } })).stderr, /function 'hash'.*expected true or false/);
});

test('a twin that stands for a function with "inline": false is not inlined either', () => {
  const twins = [func('a', ['n = i32.mul n n']), func('b', ['n = i32.mul n n'], { inline: false })];
  const module = { functions: [...twins, func('main', ['n = call a n', 'n = call b n'], { export: true })] };
  assert.deepEqual(namesAfter(module, '--passes', 'merge-functions,inline'), ['a', 'main']);
});

test("--skip-passes runs the level's other passes", () => {
  const passesRun = (...flags) => Object.keys(JSON.parse(run(['compile', '-', '--stats', ...flags], calls()).stderr).pass_ms);
  const others = passesRun('-O2').filter((pass) => pass !== 'inline' && pass !== 'gvn');
  assert.deepEqual(passesRun('--skip-passes', 'inline,gvn', '-O2'), others);
  assert.deepEqual(namesAfter(calls(), '--skip-passes', 'inline'), [...NAMES, 'main']);
  const { status, stderr } = run(['compile', '-', '--skip-passes', 'inlnie'], calls());
  assert.equal(status, 2);
  assert.match(stderr, /--skip-passes: unknown pass 'inlnie'/);
});

const looping = (name, callee, rest) => func(name, [], {
  blocks: [
    { id: 0, code: [`call ${callee} n`, 'n = i32.sub n 1'], if: 'n', then: 0, else: 1 },
    { id: 1, return: ['n'] },
  ],
  ...rest,
});
const work = (lines) => func('step', [...Array(lines).fill('n = i32.rotl n n'), 'global.set g n']);
const withGlobal = (...functions) => ({ functions, globals: [{ name: 'g', type: 'i32', mutable: true, export: true }] });

test('only a very short function is inlined into a loop of a function that may run once', () => {
  for (const level of ['-O1', '-O2']) {
    const after = (lines) => namesAfter(withGlobal(work(lines), looping('main', 'step', { export: true })), level);
    assert.deepEqual([4, 30, 300].map(after), [['main'], ['step', 'main'], ['step', 'main']]);
  }
});

test('at -O2, a longer one is inlined into a loop of a function that is itself called in a loop', () => {
  const module = withGlobal(work(30), looping('row', 'step'), looping('main', 'row', { export: true }));
  assert.deepEqual(namesAfter(module, '-O2'), ['row', 'main']);
});

test('-O2 does not take a function that is called past the size that V8 inlines', () => {
  const after = (lines, ...others) => {
    const middle = func('middle', [...Array(lines).fill('n = i32.mul n n'), 'call step n'], { export: true });
    return namesAfter(withGlobal(work(40), middle, ...others), '-O2', '--no-inline', 'middle').includes('step');
  };
  const caller = func('main', ['n = call middle n'], { export: true });
  // A line takes about 5 bytes.
  assert.deepEqual([20, 80, 150].map((lines) => after(lines, caller)), [false, true, false]);
  assert.equal(after(80), false);
});
