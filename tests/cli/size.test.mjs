// What the levels do for the size of a whole module: declarations that nothing uses, data, and functions that are alike.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';

import { parseFunctions } from './passes/notation.mjs';
import { compile } from './programs/configurations.mjs';
import { Random } from './programs/random.mjs';
import { instantiate } from './reloop.mjs';

const rewritten = (module, ...flags) => JSON.parse(compile(module, [...flags, '--emit', 'cfg']));
const names = (list = []) => list.map(({ name }) => name);
const base64 = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part))).toString('base64');

test('what nothing uses goes, with the functions that only it leads to', () => {
  const module = {
    functions: parseFunctions([
      'func get() -> i32', '  b0: global.set written 1; x = global.get constant; y = global.get counter; z = i32.add x y; return z',
      'func set(a: i32)', '  b0: global.set counter a; return',
      'private func in_table()', '  b0: return',
    ]),
    globals: ['unused', 'written', 'constant', 'counter'].map((name) => ({ name, type: 'i32', mutable: true, init: 5 })),
    tables: [{ name: 'unused', type: 'funcref', min: 1 }],
    elements: [{ offset: 0, functions: ['in_table'] }],
    memories: [{ min: 1 }],
    data: [{ offset: 0, text: 'nothing reads this memory' }, { mode: 'passive', text: 'nor this segment' }],
  };
  const after = rewritten(module);
  assert.deepEqual([names(after.functions), names(after.globals)], [['get', 'set'], ['counter']]);
  assert.deepEqual([after.tables, after.elements, after.data], [undefined, undefined, undefined]);
  const { get, set } = instantiate(compile(module, []));
  set(2);
  assert.equal(get(), 7);
});

test('an unused segment stays if it traps, or if the host sees it', () => {
  const functions = parseFunctions(['private func f() -> i32', '  b0: return 7']);
  const elements = [{ offset: 1, functions: ['f'] }];
  for (const module of [
    { functions, elements, tables: [{ type: 'funcref', min: 1 }] },
    { functions, memories: [{ min: 1 }], data: [{ offset: 65535, base64: base64([0, 0]) }] },
  ]) assert.throws(() => instantiate(compile(module, [])), WebAssembly.RuntimeError);

  const table = new WebAssembly.Table({ element: 'anyfunc', initial: 2 });
  const imported = { functions, elements, tables: [{ import: ['env', 'table'], type: 'funcref', min: 2 }] };
  instantiate(compile(imported, ['--remove-unused-imports']), { env: { table } });
  assert.equal(table.get(1)(), 7);
});

test('unused imports go only on request', () => {
  const module = {
    functions: [...['unused', 'log'].map((name) => ({ name, import: ['env', name] })), ...parseFunctions(['func f()', '  b0: call log; return'])],
    globals: [{ name: 'g', import: ['env', 'g'], type: 'i32' }],
  };
  const imports = (...flags) => names(WebAssembly.Module.imports(new WebAssembly.Module(compile(module, flags))));
  assert.deepEqual(imports('-Oz').sort(), ['g', 'log', 'unused']);
  assert.deepEqual(imports('--remove-unused-imports'), ['log']);
});

test('zeros leave the data only where the memory is known to be zero', () => {
  const sparse = { offset: 16, base64: base64(new Uint8Array(9), 'first', new Uint8Array(20000), 'second', new Uint8Array(30)) };
  const functions = parseFunctions(['func f()', '  b0: return']);
  const own = { functions, memories: [{ name: 'memory', min: 1, export: true }] };
  const contents = (module, level) => Buffer.from(instantiate(compile(module, [level])).memory.buffer);
  for (const level of ['-O1', '-Oz']) assert.ok(compile({ ...own, data: [sparse] }, [level]).length < 200);
  for (const data of [[sparse], [{ offset: 1000, text: 'overwritten' }, sparse]])
    assert.deepEqual(contents({ ...own, data }, '-Oz'), contents({ ...own, data }, '-O0'));

  const memory = new WebAssembly.Memory({ initial: 1 });
  new Uint8Array(memory.buffer).fill(1);
  instantiate(compile({ functions, memories: [{ import: ['env', 'memory'], min: 1 }], data: [sparse] }, ['-Oz']), { env: { memory } });
  assert.equal(new Uint8Array(memory.buffer)[1000], 0);
});

test('functions that are alike stand together, and the file compresses better', () => {
  const random = new Random(1);
  const operators = ['add', 'sub', 'mul', 'xor', 'rotl', 'rotr'];
  const shapes = random.list(60, () => random.list(200, () => `x = i32.load offset=${random.below(4000)} b; a = i32.${random.pick(operators)} a x`));
  const copy = (last) => shapes.flatMap((lines, i) => [`func ${last}${i}(a: i32, b: i32) -> i32`, `  b0: ${lines.join('; ')}; a = i32.${last} a b; return a`]);
  const module = { functions: parseFunctions([...copy('add'), ...copy('sub')]), memories: [{ min: 1 }], data: [{ offset: 0, base64: base64(random.list(4008, () => random.below(256))) }] };
  const [ordered, plain] = [[], ['--skip-passes', 'order-functions']].map((flags) => compile(module, flags));
  assert.ok(gzipSync(ordered).length < 0.7 * gzipSync(plain).length);
  const results = (bytes) => Object.entries(instantiate(bytes)).map(([name, f]) => [name, f(3, 4)]);
  assert.deepEqual(results(ordered), results(plain));
});

test('-Os is -O1 and -O3 is -O2; -Oz also does what only saves raw bytes', () => {
  const module = {
    functions: [
      { name: 'log', import: ['env', 'log'], params: ['i32'] },
      ...parseFunctions(['func f()', `  b0: ${'call log 305419896; '.repeat(5)}return`]),
    ],
  };
  const at = (level) => compile(module, [`-O${level}`]);
  assert.deepEqual([at('s'), at(3)], [at(1), at(2)]);
  assert.ok(at('z').length < at(1).length);
});

test('in a large module, equal tails are left to the compressor, but for -Oz', () => {
  const tail = `${'x = i32.mul x x; call log x; '.repeat(4)}x = i32.rotl x a; call log x; return`;
  const withTails = ['func f(a: i32)', '  b0: if a then b1 else b2', `  b1: call log 1; x = i32.load a; ${tail}`, `  b2: x = i32.clz a; ${tail}`];
  const tailsAt = (level, otherCalls) => {
    const others = ['func g()', `  b0: ${'call log 2; '.repeat(otherCalls)}return`];
    const functions = [{ name: 'log', import: ['env', 'log'], params: ['i32'] }, ...parseFunctions([...withTails, ...others])];
    return String(compile({ functions, memories: [{ min: 1 }] }, [level, '--emit', 'wat'])).match(/i32\.rotl/g).length;
  };
  assert.deepEqual([tailsAt('-O1', 10), tailsAt('-O1', 9000), tailsAt('-Oz', 9000)], [1, 2, 1]);
});

test('cases that fall through into each other have no br between them', () => {
  const chain = (name) => [1, 2, 3].map((i) => `  ${name}${i}: r = i32.rotl r ${name === 'a' ? i : 10 + i}; r = i32.mul r r; goto ${i < 3 ? name + (i + 1) : 'end'}`);
  const [header] = parseFunctions(['func f(x: i32, r: i32) -> i32', ...chain('a'), ...chain('b'), '  end: r = i32.rotl r x; r = i32.mul r r; return r']);
  header.blocks.unshift({ id: 'top', switch: 'x', cases: ['a1', 'b1', 'a2', 'b2', 'a3', 'b3'], default: 'end' });
  const text = String(compile(header, ['--emit', 'wat', '--skip-passes', 'merge-tails']));
  assert.equal(text.match(/^ *br \S/gm).length, 1, text);
});
