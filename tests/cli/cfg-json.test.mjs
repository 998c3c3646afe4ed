// CFG JSON in and out: programs give their results, and mistakes their messages.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { instantiate, output, pathOf, run } from './reloop.mjs';

const gcd = readFileSync(pathOf('examples/gcd.json'), 'utf8');
const returning = (type, code, value = 'x') => ({ results: [type], blocks: [{ id: 'b', code, return: [value] }] });

test('each example computes what it says', () => {
  const calls = {
    'dead-end.json': ['minutes', [2, 5], 125],
    'diamond.json': ['distance', [3, 10], 7],
    'duffs-device.json': ['triangle', [100], 5050],
    'exceptions.json': ['sum_halves', [5], 12],
    'gcd.json': ['gcd', [84, 36], 12],
    'interpreter.json': ['factorial', [6], 720],
    'irreducible.json': ['collatz', [27], 111],
    'nested-loops.json': ['count_primes', [100], 25],
    'shapes.json': ['area', [4], 70],
  };
  assert.deepEqual(readdirSync(pathOf('examples')).filter((name) => name.endsWith('.json')).sort(), Object.keys(calls));
  for (const [file, [name, args, result]] of Object.entries(calls)) {
    for (const level of ['-O0', '-O2']) {
      const bytes = output('compile', readFileSync(pathOf(`examples/${file}`)), level);
      assert.equal(instantiate(bytes)[name](...args), result, file);
    }
  }
});

test('a version 1 module with every key runs, also after trips through CFG JSON', () => {
  const source = readFileSync(pathOf('tests/compat/v1/module.json'));
  const binary = output('compile', source, '-O0');
  const listed = [source, binary].map((input) => output('compile', input, '-O0', '--emit', 'cfg'));
  for (const bytes of [binary, ...listed.map((text) => output('compile', text))]) {
    const { began, method, mix, pick } = instantiate(bytes, { env: { base: 8, twice: (x) => 2 * x } });
    assert.equal(began.value, 9007199254740993n);
    assert.deepEqual([method(0), method(1)], [42, -1]);
    assert.deepEqual(mix(), [3, 2, 0xff006968 | 0, 0x6901, 4]);
    assert.deepEqual([pick(-1n), pick(1n << 32n)], [0.5, -Infinity]);
    assert.throws(() => pick(0n), WebAssembly.RuntimeError);
    const module = new WebAssembly.Module(bytes);
    assert.deepEqual(WebAssembly.Module.imports(module).map(({ name }) => name), ['base', 'twice']);
    assert.equal(String(Buffer.from(WebAssembly.Module.customSections(module, 'note')[0])), 'kept');
  }
});

test('literals are exact', () => {
  const bitsOf = (literal) => returning('i32', [`x = i32.reinterpret_f32 ${literal}`]);
  for (const [document, expected] of [
    [returning('i64', [], '18446744073709551615'), -1n],
    [returning('i64', [], '9007199254740993.0'), 9007199254740993n],
    [returning('i32', [], '-0x8000_0000'), -(2 ** 31)],
    [returning('i32', [], '1.5e3'), 1500],
    [returning('f64', [], '0x1.8p-1'), 0.75],
    [returning('f64', ['y = 1', 'y = 2.5', 'x = select y 3 1']), 2.5],
    [bitsOf('1.00000005960464477539062500001'), 0x3f800001], // through a double it would round down
    [bitsOf('-nan:0x1'), 0xff800001 | 0],
    [bitsOf('1e-45'), 1],
    [returning('i32', ['nop = 4', 'x = nop']), 4],
  ]) {
    for (const input of [document, output('compile', document, '-O0', '--emit', 'cfg')]) {
      assert.equal(instantiate(output('compile', input, '-O0')).main(), expected, JSON.stringify(document));
    }
  }
});

test('a file as people save it gives the same bytes', () => {
  const reversed = (key, value) => (value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value);
  for (const variant of [
    `\ufeff${gcd}`,
    gcd.replaceAll('\n', '\r\n').replaceAll('  ', '\t'),
    JSON.stringify(JSON.parse(gcd, reversed)),
    gcd.replace('{', '{"version": 1.0,').replace('t = i32.rem_u a b', 't\\t= i32.rem_u \\u0061, b'),
  ]) {
    assert.deepEqual(output('compile', variant), output('compile', gcd));
  }
});

test('a mistake gets its place and cause', () => {
  for (const [input, message] of [
    ['', /the input is empty/],
    [gcd.slice(0, 150), /ends too early/],
    [`// note\n${gcd}`, /line 1, column 1: JSON has no comments/],
    [gcd.replace('["i32"]', '["i32",]'), /line 5, column 21: .*trailing comma/],
    [Buffer.from(`\ufeff${gcd}`, 'utf16le'), /UTF-16/],
    [`${gcd}\0x`, /zero byte/],
    [gcd.replace('"name"', 'name'), /line 3, column 3: a key or a string needs double quotes/],
    [gcd.replace('"gcd",', '"gcd"'), /line 4, column 3: a comma or a colon is missing/],
    [gcd.replace(' "gcd"', '\u00a0"gcd"'), /no-break space/],
    [gcd.replace('["a"]', '[-Infinity]'), /JSON has no NaN or Infinity/],
    [gcd.replace('["a"]', '[0xff]'), /JSON has no hexadecimal/],
    [gcd.replace('["a"]', '[True]'), /in lower case/],
    [gcd.replace('["a"]', '[null]'), /expected a string or a number, not null/],
    [returning('i32', ['x\u00a0= 1'], 0), /no-break space/],
    ['(module)', /text format/],
    ['['.repeat(100_000), /--max-depth/],
    ['{"version": 2, "later": 1}', /version 2/],
    [gcd.replace('"goto"', '"goto": "done", "goto"'), /block 'step': the key 'goto' is given twice/],
    [gcd.replace('"code"', '"cdoe"'), /unknown key 'cdoe' in a block; did you mean 'code'/],
    [gcd.replace('"else": "done"', '"else": "dnoe"'), /function 'gcd', block 'test': .*did you mean 'done'/],
    [gcd.replace('["a"]', '"a"'), /expected a list for 'return'/],
    [returning('i32', ['x=1'], 0), /'=' in 'x=1' must be a word by itself/],
    [returning('i32', ['x = 4294967296']), /'4294967296' is out of range for i32/],
    [returning('i32', ['x = 1.5']), /'1.5' is not an integer/],
    [returning('f32', ['x = 1e39']), /out of range for f32/],
    [returning('f32', ['x = inf']), /did you mean '\+inf'/],
    [returning('i32', ['x = i64.const 1']), /type mismatch: 'x' is i64, but here it would be i32/],
    [returning('i32', ['x = i32.add 1']), /takes 2, and the line gives 1/],
    [returning('i32', ['x, y = i32.add 1 2']), /wrong number of destinations/],
    [returning('i32', ['x = i32.load 0']), /needs a memory/],
    [returning('i32', ['x = local.get 0']), /not allowed in a line/],
    [returning('i32', ['x = ref.is_null x']), /needs a reference/],
    [returning('i32', ['x = call mian']), /unknown function 'mian'; did you mean 'main'/],
    [{ results: ['i32', 'i32'], blocks: [{ id: 0, code: ['x, x = call 0'], unreachable: true }] }, /assigns 'x' twice/],
    [{ blocks: [{ id: 0, switch: 1, cases: { '-1': 0, 4294967295: 0 }, default: 0 }] }, /are the same value/],
    [{ blocks: [{ id: 0, params: ['x'], return: [] }] }, /entry block cannot have 'params'/],
  ]) {
    const { status, stdout, stderr } = run(['compile', '-'], input);
    assert.match(stderr, message);
    assert.deepEqual([status, stdout.length], [1, 0]);
  }
});

test('one run reports several mistakes, each with a caret under its word', () => {
  const lines = run(['compile', '-'], gcd.replace('rem_u', 'rem').replace('["a"]', '["é"]')).stderr.split('\n');
  const marked = (at) => lines[at].slice(lines[at + 1].indexOf('^'), lines[at + 1].length);
  assert.deepEqual([marked(1), marked(4)], ['i32.rem', 'é']);
});

test('exports keep their order through CFG JSON', () => {
  const exportsOf = (input) => WebAssembly.Module.exports(new WebAssembly.Module(output('compile', input))).map(({ name }) => name);
  const input = {
    functions: [{ export: ['f', 'g'], blocks: [{ id: 0, return: [] }] }],
    memories: [{ export: 'm' }],
    tables: [{ export: 't' }],
    globals: [{ type: 'i32', export: 'v' }],
  };
  assert.doesNotMatch(String(output('compile', input, '--emit', 'cfg')), /export_order/);
  for (const [first, all] of [['', 'fgmtv'], ['vg', 'vgfmt'], ['fgt', 'fgtmv']]) {
    const binary = output('compile', { ...input, export_order: [...first] });
    assert.deepEqual(exportsOf(output('compile', binary, '--emit', 'cfg')), [...all]);
  }
  assert.match(run(['compile', '-'], { ...input, export_order: ['x'] }).stderr, /no export is named 'x'/);
  assert.match(run(['compile', '-'], { ...input, export_order: ['f', 'f'] }).stderr, /lists 'f' twice/);
});

test('each limit names the flag that raises it', () => {
  for (const [flag, ...words] of [
    ...['--max-input-bytes', '--max-depth', '--max-blocks', '--max-edges', '--max-lines'].map((flag) => [flag, 'compile']),
    ...['order', 'liveness'].map((name) => ['--max-listing-bytes', 'analyze', '--show', name]),
  ]) {
    const { status, stderr } = run([...words, '-', flag, '2'], gcd);
    assert.equal(status, 1);
    assert.ok(stderr.includes(`raise it with ${flag}`), stderr);
  }
});
