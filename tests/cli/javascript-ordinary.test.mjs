// Ordinary functions, given as graphs, come back as a person would have written them.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { output, pathOf } from './reloop.mjs';

const go = (id, code, to) => ({ id, code, goto: to });
const branch = (id, code, condition, then, otherwise) => ({ id, code, if: condition, then, else: otherwise });
const select = (id, code, value, cases, otherwise) => ({ id, code, switch: value, cases, default: otherwise });
const give = (id, code, ...results) => ({ id, code, return: results });
const covered = (clauses, ...blocks) => blocks.map((block) => ({ ...block, catch: clauses }));
const define = (name, params, locals, ...blocks) => ({ name, params, locals, blocks: blocks.flat() });

const FUNCTIONS = [
  define('gcd', ['a', 'b'], [], branch('test', [], 'b !== 0', 'step', 'done'), go('step', ['[a, b] = [b, a % b]'], 'test'), give('done', [], 'a')),
  define('digits', ['n'], ['count'], branch('step', ['count++', 'n = Math.floor(n / 10)'], 'n > 0', 'step', 'done'), give('done', [], 'count')),
  define('search', ['list', 'key'], ['low', 'high'],
    go('start', ['high = list.length'], 'test'),
    branch('test', [], 'low < high', 'probe', 'missing'),
    branch('probe', ['var middle = (low + high) >> 1'], 'list[middle] === key', 'found', 'compare'),
    branch('compare', [], 'list[middle] < key', 'right', 'left'),
    go('right', ['low = middle + 1'], 'test'), go('left', ['high = middle'], 'test'),
    give('found', [], 'middle'), give('missing', [], -1)),
  define('fizzBuzz', ['n'], [],
    branch(0, [], 'n % 15 === 0', 'both', 1), branch(1, [], 'n % 3 === 0', 'fizz', 2), branch(2, [], 'n % 5 === 0', 'buzz', 'plain'),
    ...['both', 'fizz', 'buzz', 'plain'].map((id) => go(id, [`var word = "${id}"`], 'done')), give('done', [], 'word')),
  define('isLeapYear', ['year'], [],
    branch(0, [], 'year % 4 === 0', 1, 2), branch(1, [], 'year % 100 !== 0', 'yes', 2), branch(2, [], 'year % 400 === 0', 'yes', 'no'),
    give('yes', [], 'true'), give('no', [], 'false')),
  define('daysIn', ['month: i32'], ['days'],
    select(0, [], 'month', { 2: 'short', 4: 'thirty', 6: 'thirty', 9: 'thirty', 11: 'thirty' }, 'long'),
    go('short', ['days = 28'], 'done'), go('thirty', ['days = 30'], 'done'), go('long', ['days = 31'], 'done'), give('done', [], 'days')),
  define('hashTail', ['bytes', 'left: i32'], ['hash'],
    select(0, [], 'left', { 1: 'one', 2: 'two', 3: 'three' }, 'done'),
    go('three', ['hash ^= bytes[2] << 16'], 'two'), go('two', ['hash ^= bytes[1] << 8'], 'one'), go('one', ['hash ^= bytes[0]'], 'done'),
    give('done', [], 'hash')),
  define('interpret', ['program', 'stack'], ['pc', 'op: i32'],
    select('fetch', ['op = program[pc++]'], 'op', ['push', 'add', 'jump'], 'halt'),
    go('push', ['stack.push(program[pc++])'], 'fetch'), go('add', ['stack.push(stack.pop() + stack.pop())'], 'fetch'),
    branch('jump', [], 'stack.pop()', 'taken', 'fetch'), go('taken', ['pc = 0'], 'fetch'), give('halt', [], 'stack.pop()')),
  define('insertionSort', ['list'], ['i', 'j'],
    branch('outer', [], '++i < list.length', 'take', 'done'),
    go('take', ['var item = list[i]', 'j = i'], 'inner'),
    branch('inner', [], 'j > 0', 'compare', 'put'), branch('compare', [], 'list[j - 1] > item', 'shift', 'put'),
    go('shift', ['list[j] = list[--j]'], 'inner'), go('put', ['list[j] = item'], 'outer'), give('done', [])),
  define('sumValid', ['rows'], ['i', 'sum'],
    branch('test', [], 'i < rows.length', 'row', 'done'),
    branch('row', ['var row = rows[i]'], 'row.isText', 'parse', 'add'),
    branch('parse', ['row = parse(row)'], 'row === null', 'next', 'add'),
    go('add', ['sum += row.value'], 'next'), go('next', ['i++'], 'test'), give('done', [], 'sum')),
  define('collatz', ['n'], ['steps'],
    branch('test', [], 'n > 1', 'parity', 'done'), branch('parity', [], 'n % 2', 'odd', 'even'),
    go('odd', ['n = 3 * n + 1'], 'count'), go('even', ['n /= 2'], 'count'),
    branch('count', [], '++steps === 1000', 'done', 'test'), give('done', [], 'steps')),
  define('contains', ['grid', 'key'], ['x', 'y'],
    branch('rows', [], 'y < grid.length', 'row', 'no'), go('row', ['x = 0'], 'cells'),
    branch('cells', [], 'x < grid[y].length', 'cell', 'nextRow'), branch('cell', [], 'grid[y][x++] === key', 'yes', 'cells'),
    go('nextRow', ['y++'], 'rows'), give('yes', [], 'true'), give('no', [], 'false')),
  define('sumAll', ['texts'], ['sum'],
    covered([{ to: 'failed', ref: true }],
      branch('test', [], 'texts.length > 0', 'add', 'done'), go('add', ['sum += JSON.parse(texts.pop())'], 'test')),
    { ...go('failed', ['report(error)'], 'done'), params: ['error'] }, give('done', [], 'sum')),
];

test('ordinary functions need no label', () => {
  const text = String(output('structure', { functions: FUNCTIONS }, '--emit', 'js'));
  assert.equal(text, readFileSync(pathOf('tests/cli/javascript-ordinary.txt'), 'utf8'));
  assert.doesNotMatch(text, /\$L/);
});

test('the manual shows what its example gives', () => {
  const [, input, expected] = /## js\n[^]*?```json\n([^]*?)```[^]*?```js\n([^]*?)```/.exec(readFileSync(pathOf('docs/outputs.md'), 'utf8'));
  assert.equal(String(output('structure', input, '--emit', 'js')), expected);
});

test('ids are comments on request, and change nothing else', () => {
  const [plain, commented] = [[], ['--block-ids']].map((options) => String(output('structure', { functions: FUNCTIONS }, '--emit', 'js', ...options)));
  assert.match(commented, /while \(\/\* "test" \*\/ b !== 0\) {\n {4}\/\/ "step"\n/);
  assert.equal(commented.replace(/ *\/\/ ".*\n|\/\* ".*?" \*\/ /g, ''), plain);
});
