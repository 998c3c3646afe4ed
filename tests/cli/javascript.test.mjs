// What `reloop structure --emit js` makes of the user's own names and text.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { runInThisContext } from 'node:vm';
import { instantiate, output, pathOf, run } from './reloop.mjs';

const load = (text) => runInThisContext(`'use strict'; (${text})`);
const asJs = (document) => load(output('structure', document, '--emit', 'js'));

test('a statement ends with its line, unless the line leaves it open', () => {
  for (const [code, expected] of [
    [['n = 1 // first n = 0;'], 1],
    [['n = "//".length', '[n] = [n + 1]'], 3],
    [['n = 4', '(() => n++)()', '`${n++}`.length', '/[/"]/.test(n++)'], 7],
    [['if (n) {', 'n = 1', '}', 'else {', 'n = 2', '}'], 1],
    [['if (!n)', 'n = 1', 'else', 'n = 2'], 2],
    [['if (!n)', '{', 'n = 1', '}'], 10],
    [['do {', 'n--', '}', '// down to three', 'while (n > 3)'], 3],
    [['for (var i = 0;', 'i < 3;', 'i++)', 'n += i'], 13],
    [['try {', 'throw 5', '}', 'catch (e) {', 'n = e', '}', 'finally {', 'n++', '}'], 6],
    [['n = Math.max(', '1,', '2', ')'], 2],
    [['n = n +', '1', '- 2', '/ 2', '* 3'], 8],
    [['n = [1, 2, 3]', '.map((x) => {', 'x++', 'return x', '})', '.at(-1)'], 4],
    [['n = n', '? 1', ': 2'], 1],
    [['var o = {', 'a: {', 'if: 1', '},', 'b: 2', '}', '[n] = [o.a.if + o.b]'], 3],
    [['switch (n) {', 'case 10:', 'n = 1', 'break', 'default:', 'n = 2', '}'], 1],
    [['/* n = (', 'not code */ n = 6 /* ; */', ''], 6],
    [['n = `{${`${n}`}//`.length'], 5],
    [['const twice = (x) =>', 'x * 2', 'n = twice(n)', '++n'], 21],
  ]) {
    const blocks = [{ id: 0, code, goto: { to: 1, args: ['n // kept', "'//'"] } }, { id: 1, params: ['a', 'b'], return: ['b.length === 2 && a'] }];
    assert.equal(asJs({ params: ['n: i32'], blocks })(10), expected, code.join('\n'));
  }
});

test('cases mean what they mean to compile', () => {
  const narrow = [0, 1, -1, 2 ** 31, -(2 ** 31), 2 ** 32 - 1, 2 ** 32 + 1, true];
  const wide = [0n, 1n, -1n, 2n ** 32n - 1n, 2n ** 53n, 2n ** 53n + 1n, 2n ** 63n, 2n ** 64n - 1n, 2n ** 64n + 1n];
  for (const [type, values, keys] of [
    ['i32', narrow, ['0xffffffff', '1', '2147483648']],
    ['i32', narrow, ['-1', '0']],
    ['i64', wide, ['0xffffffff', '1']],
    ['i64', wide, ['-1', '0xffffffff']],
    ['i64', wide, ['9007199254740993', '0x8000000000000000', '18446744073709551615']],
  ]) {
    // The type of `x` is declared, and that of `y` is not.
    for (const selector of ['x', 'y']) {
      const exits = [...keys, 'other'].map((id, i) => ({ id, return: [i] }));
      const document = (copy) => ({
        params: [`x: ${type}`], results: ['i32'],
        blocks: [{ id: 'start', code: [copy], switch: selector, cases: Object.fromEntries(keys.map((key) => [key, key])), default: 'other' }, ...exits],
      });
      const compiled = instantiate(output('compile', document('y = x'))).main;
      assert.deepEqual(values.map(asJs(document('var y = x'))), values.map((value) => compiled(value)), `${selector} ${keys}`);
    }
  }
});

test('an i64 starts as a BigInt, and an integer that is given to one becomes one', () => {
  const blocks = [{ id: 0, goto: { to: 1, args: ['9007199254740993'] } }, { id: 1, params: ['a: i64'], return: ['a + sum', -1] }];
  assert.deepEqual(asJs({ locals: ['sum: i64'], results: ['i64', 'i64'], blocks })(), [9007199254740993n, -1n]);
});

test('names may have letters of other scripts', () => {
  const blocks = [{ id: 0, code: ['größe += 数'], return: ['größe'] }];
  const written = asJs({ name: 'λ', params: [' 数 : i32'], locals: ['größe: i32'], blocks });
  assert.deepEqual([written.name, written(3), written(3)], ['λ', 3, 3]);
});

test('what cannot be carried over is refused with its place', () => {
  const withCode = (...code) => ({ blocks: [{ id: 0, code, goto: 1 }, { id: 1, return: ['t'] }] });
  const withValue = (value) => ({ blocks: [{ id: 0, return: [value] }] });
  for (const [document, message] of [
    ...['do', '%a.1', 'a→b', '1st'].map((name) => [{ ...withCode(), locals: [`${name}: i32`] }, /cannot name a variable/]),
    [{ ...withCode(), params: ['i32', '$0: i32'] }, /'\$0' is declared twice/],
    [{ blocks: [{ id: 0, goto: { to: 1, args: [1] } }, { id: 1, params: ['new'], return: [] }] }, /block '1': 'new' cannot name/],
    [withCode('$label = 1'), /'\$label' is taken/],
    [withCode('if (x) {'), /block '0': this '{' is not closed/],
    [withCode('}'), /closes no '{'/],
    [withCode('x = "open'), /a string must end/],
    [withCode('x = `one', 'two`'), /a template literal must end/],
    [withCode('x /* open'), /this comment has no/],
    [withCode('x ='), /middle of a statement/],
    [withCode('if (x)'), /middle of a statement/],
    [withCode('else x = 1'), /cannot start with 'else'/],
    [withCode('%a = 1'), /cannot start with '%'/],
    [withCode('if (x) break'), /'break' has no loop/],
    [withCode('let s = 1, t = 2'), /block '1': 't' is declared in block '0'/],
    [withValue('a; b'), /one expression/],
    [withValue('a) + (b'), /closes no '\('/],
    [withValue('// nothing'), /the value is empty/],
    [{ params: ['x: i32'], blocks: [{ id: 0, switch: 'x', cases: { '-1': 0, '0xffffffff': 0 }, default: 0 }] }, /the same value/],
  ]) {
    const { status, stderr } = run(['structure', '-', '--emit', 'js'], document);
    assert.match(stderr, /error: line 1, column \d+, function 'main'/);
    assert.match(stderr, message);
    assert.equal(status, 1);
  }
});

test('code in another language becomes a sketch, which parses and gives no value', () => {
  const source = readFileSync(pathOf('examples/irreducible.json'));
  assert.match(run(['structure', '-', '--emit', 'js'], source).stderr, /warning: line 7.*'i32.and n 1' is not JavaScript/);
  for (const input of [source, output('compile', source)]) {
    const sketch = asJs(input);
    assert.match(String(sketch), /for \(;;\)[^]*"\S+ = i32.mul/);
    assert.throws(() => sketch(7), /not JavaScript/);
  }
});
