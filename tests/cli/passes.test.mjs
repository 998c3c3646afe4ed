// passes/NAME.txt says what the pass NAME must do and must leave alone. A case is a `# title`, perhaps a line of
// `options` to use in place of `--passes NAME`, functions in the notation of passes/notation.mjs, and then either
// `becomes` with the result, or `stays`. `./dev expect` sets UPDATE, which writes the present results into the files.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';

import { parseFunctions, printFunction } from './passes/notation.mjs';
import { compile } from './programs/configurations.mjs';
import { instantiate, run } from './reloop.mjs';

const FOLDER = new URL('passes/', import.meta.url);

/** Every case may use these. */
const surroundings = (functions) => ({
  functions: [
    { name: 'log', import: ['env', 'log'], params: ['i32'] },
    { name: 'next', import: ['env', 'next'], results: ['i32'] },
    ...functions,
  ],
  memories: [{ name: 'memory', min: 1 }],
  tables: [{ name: 'shown', type: 'funcref', min: 1, export: true }, { name: 'fixed', type: 'funcref', min: 3 }],
  elements: [
    { table: 'shown', offset: 0, functions: ['log'] },
    { table: 'fixed', offset: 0, functions: ['log', 'next'] },
  ],
  globals: ['g', 'h'].map((name) => ({ name, type: 'i32', mutable: true })),
});

/** So may the cases on objects. The others are left without GC. */
function withObjects(module) {
  const fields = ['count: mut i32', 'fixed: i32'];
  return {
    ...module,
    types: [
      { name: 'cell', struct: fields },
      { name: 'big', extends: 'cell', struct: [...fields, 'small: mut i8'] },
      { name: 'holder', struct: ['held: mut anyref'] },
      { name: 'row', array: 'mut i32' },
      { name: 'text', array: 'i8' },
      { name: 'action', params: ['i32'] },
      { name: 'closure', struct: ['code: (ref action)', 'bound: i32'] },
    ],
    functions: [{ name: 'take', import: ['env', 'take'], params: ['(ref null cell)'] }, ...module.functions],
    globals: [...module.globals, { name: 'origin', type: '(ref cell)', init: ['i32.const 5', 'i32.const 6', 'struct.new cell'] }],
  };
}

function print(module, flags) {
  const { functions } = JSON.parse(compile(module, [...flags, '--emit', 'cfg']));
  return functions
    .filter((func) => func.blocks)
    .flatMap(printFunction)
    .join('\n');
}

/** The case as it should read. */
function runCase(pass, text) {
  const input = text.split(/\n(?:becomes|stays)\b/)[0];
  const lines = input.split('\n').slice(1);
  const flags = lines[0].startsWith('options ') ? lines.shift().split(' ').slice(1) : ['--passes', pass];
  const plain = surroundings(parseFunctions(lines));
  const module = /\(ref |struct\.|array\./.test(input) ? withObjects(plain) : plain;
  const after = print(module, flags);
  return `${input}\n${after === print(module, ['-O0']) ? 'stays' : `becomes\n${after}`}`;
}

for (const file of readdirSync(FOLDER).filter((name) => name.endsWith('.txt'))) {
  const pass = file.slice(0, -'.txt'.length);
  const cases = readFileSync(new URL(file, FOLDER), 'utf8').trimEnd().split('\n\n');
  if (process.env.UPDATE) {
    writeFileSync(new URL(file, FOLDER), `${cases.map((text) => runCase(pass, text)).join('\n\n')}\n`);
    continue;
  }
  for (const text of cases) test(`${pass} ${text.match(/# (.*)/)[1]}`, () => assert.equal(runCase(pass, text), text));
}

test('an unknown pass is a wrong call, and the message lists the names', () => {
  const { status, stderr } = run(['compile', '-', '--passes', 'copies,gnv']);
  assert.equal(status, 2);
  assert.match(stderr, /'gnv'.*simplify-cfg.*gvn/);
});

test('twins in a table merge only if the host cannot get at the table', () => {
  const twins = parseFunctions(['a', 'b'].flatMap((name) => [`private func ${name}() -> i32`, '  b0: return 1']));
  const withTable = (table) => ({
    functions: [...twins, ...parseFunctions(['func pick(i: i32) -> i32', '  b0: x = call_indirect t (result i32) i; return x'])],
    tables: [{ name: 't', type: 'funcref', min: 2, ...table }],
    elements: [{ offset: 0, functions: ['a', 'b'] }],
  });
  assert.equal(print(withTable({}), ['--passes', 'merge-functions']).match(/private func/g).length, 1);
  const { t } = instantiate(compile(withTable({ export: true }), ['-O1']));
  assert.notEqual(t.get(0), t.get(1));
});

test('two imported globals may be one', () => {
  const module = {
    functions: parseFunctions([
      'func f() -> i32',
      '  b0: global.set a 1; global.set b 2; x = global.get a; global.set b 3; return x',
    ]),
    globals: ['a', 'b'].map((name) => ({ name, import: ['env', name], type: 'i32', mutable: true })),
  };
  const shared = new WebAssembly.Global({ value: 'i32', mutable: true });
  const compiled = compile(module, ['--passes', 'dead-code,gvn']);
  assert.equal(instantiate(compiled, { env: { a: shared, b: shared } }).f(), 2);
});

test('gvn does not keep more values than a function may have locals', () => {
  const uses = Array.from({ length: 51000 }, (_, i) => `x = i32.add a ${100000 + i}; call log x`).join('; ');
  const module = surroundings(parseFunctions(['func f(a: i32)', `  b0: ${uses}; ${uses}; return`]));
  assert.ok(WebAssembly.validate(compile(module, ['--passes', 'gvn'])));
});

test('a switch whose targets each get a constant needs few locals', () => {
  const targets = Array.from({ length: 51000 }, (_, i) => ({ id: i, params: ['x'], return: ['x'] }));
  const cases = targets.map(({ id }) => ({ to: id, args: [id] }));
  const branch = (id) => ({ id, switch: 'a', cases, default: cases[0] });
  const blocks = [{ id: 'in', if: 'b', then: 'left', else: 'right' }, branch('left'), branch('right'), ...targets];
  assert.ok(WebAssembly.validate(compile({ params: ['a: i32', 'b: i32'], results: ['i32'], blocks }, ['-O0'])));
});

test('two equal chains of calls become one, however long, also within one recursion', () => {
  const LENGTH = 100;
  const link = (side, i) => [
    `private func ${side}${i}(n: i32) -> i32`,
    `  b0: x = call ${i === 0 ? 'main' : side + (i - 1)} n; y = i32.add x ${i % 3}; return y`,
  ];
  const chains = ['a', 'b'].flatMap((side) => Array.from({ length: LENGTH }, (_, i) => link(side, i)).flat());
  const main = [
    'func main(n: i32) -> i32',
    '  b0: if n then b1 else b2',
    `  b1: x = call a${LENGTH - 1} 0; y = call b${LENGTH - 1} 0; z = i32.add x y; return z`,
    '  b2: return 1',
  ];
  const module = { functions: parseFunctions([...chains, ...main]) };
  const flags = ['--passes', 'merge-functions'];
  assert.equal(print(module, flags).match(/func/g).length, LENGTH + 1);
  assert.equal(instantiate(compile(module, flags)).main(1), 200);
});
