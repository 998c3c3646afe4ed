// Segments, initial values, names and custom sections, from the input to the output.
import assert from 'node:assert/strict';
import test from 'node:test';
import { instantiate, output, run } from './reloop.mjs';
import { assemble, customSection, disassemble, moduleOf } from './wabt.mjs';

const warnings = (input, ...options) => {
  const { status, stderr } = run(['compile', '-', ...options], input);
  assert.equal(status, 0, stderr);
  return stderr;
};
const throughCfg = (input, ...options) => output('compile', output('compile', input, '--emit', 'cfg', ...options), ...options);
const sectionsOf = (bytes, name) => WebAssembly.Module.customSections(new WebAssembly.Module(bytes), name);

test('a segment gets a warning exactly if it keeps the module from being instantiated', () => {
  const functions = [{ name: 'f', blocks: [{ id: 0, return: [] }] }];
  const data = (memory, offset, text) => ({ memories: [memory], data: [{ offset, text }] });
  const elements = (table, offset) => ({ functions, tables: [{ min: 9 }, table], elements: [{ table: 1, offset, functions: ['f', 'f'] }] });
  const host = { import: ['host', 'memory'], min: 1, max: 2 };
  for (const document of [
    ...[65531, 65532, -1].map((offset) => data({ min: 1, max: 9 }, offset, 'hello')),
    ...[65536, 65537].map((offset) => data({ min: 1 }, offset, '')),
    ...[131067, 131068].map((offset) => data(host, offset, 'hello')),
    data({}, 0, 'x'), elements({ min: 3 }, 1), elements({ min: 3 }, 2), elements({}, 0),
  ]) {
    const wasm = output('compile', document);
    let fits = true;
    try {
      instantiate(wasm, { host: { memory: new WebAssembly.Memory({ initial: 2, maximum: 2 }) } });
    } catch {
      fits = false;
    }
    assert.match(warnings(document), fits ? /^$/ : /line 1, column \d+: \w+ segment 0 does not fit/, JSON.stringify(document));
    assert.match(warnings(wasm), fits ? /^$/ : /byte offset \d+: \w+ segment 0 does not fit/);
  }
});

test('segments that overlap get a warning', () => {
  const globals = [{ name: 'base', type: 'i32', import: ['a', 'b'] }];
  const placed = (...offsets) => warnings({ globals, memories: [{ min: 1 }], data: offsets.map((offset) => ({ offset, text: 'four' })) });
  const past = (count) => ['global.get base', count, 'i32.add'];
  assert.equal(placed(8, 0, 4, past(0), past(4)), '');
  assert.match(placed(8, 0, 5), /^.*data segment 0 overlaps data segment 2 in memory 0, from offset 8 on\n$/);
  assert.match(placed('global.get base', past(3)), /data segment 1 overlaps data segment 0/);
  assert.match(placed(...Array(100).fill(0)), /^(.*\n){20}.*79 more places\n$/);
});

test('an initial value may read the immutable globals before it', () => {
  const global = (name, init, more) => ({ name, type: 'i32', init, ...more });
  const document = {
    globals: [global('a', 5), global('b', ['global.get a', 'global.get host', 'i32.add']), global('host', undefined, { import: ['m', 'g'] })],
    memories: [{ min: 1 }], data: [{ offset: 'global.get b', text: 'x' }],
    functions: [{ name: 'f', export: true, results: ['i32'], blocks: [{ id: 0, code: ['p = global.get b', 'v = i32.load8_u p', 'v = i32.add v p'], return: ['v'] }] }],
  };
  const wasm = output('compile', document);
  for (const bytes of [wasm, output('compile', wasm, '-O2'), throughCfg(wasm)]) {
    assert.equal(instantiate(bytes, { m: { g: 2 } }).f(), 'x'.charCodeAt(0) + 7);
  }
  for (const [globals, message] of [
    [[global('a', 'global.get a')], /earlier ones/],
    [[global('a', 'global.get b'), global('b', 1)], /earlier ones/],
    [[global('a', 1, { mutable: true }), global('b', 'global.get a')], /immutable/],
  ]) assert.match(run(['compile', '-'], { globals }).stderr, message);
});

test('sections that describe the old bytes go, with a warning', () => {
  const stale = ['binaryen.removable.if.unused', 'build_id', 'signature', 'signature_delimiter', 'precompiled_wee8', 'metadata.code.call_targets'];
  const kept = ['dylink.0', 'signatures', 'producers'].map((name) => customSection(name, [0]));
  const input = moduleOf(...stale.map((name) => customSection(name, [0])), ...kept);
  assert.deepEqual(output('compile', input), moduleOf(...kept));
  assert.deepEqual(warnings(input).match(/(?<=[:,] ')[^']+/g), stale);
});

test("LLVM's lists of annotated functions follow the functions", () => {
  const name = 'llvm.func_attr.annotate.hot';
  const code = assemble('(func) (func (export "a")) (func (export "marked") (result i32) i32.const 7)');
  const input = Buffer.concat([code, customSection(name, [2, 0, 0, 0, 0, 0, 0, 0])]);
  const listed = (bytes) => [...new Uint32Array(sectionsOf(bytes, name)[0])];
  for (const bytes of [output('compile', input), throughCfg(input), output('compile', output('compile', input, '-O0', '--emit', 'cfg'))]) {
    // An exported function's name in JavaScript is its index.
    assert.deepEqual([listed(bytes), instantiate(bytes).marked.name], [[1], '1']);
  }
  assert.match(warnings(input), /annotate.hot' loses 1 of its functions/);
  assert.deepEqual(listed(output('compile', input, '-O0')), [2, 0]);
  const functions = [{ blocks: [{ id: 0, return: [] }] }, { import: ['a', 'b'] }];
  assert.deepEqual(listed(output('compile', { functions, custom_sections: [{ name, base64: 'AAAAAA==' }] }, '-O0')), [1]);
});

test('the name section comes before producers and target_features', () => {
  const code = assemble('(func (export "f") (param i32) (result i32) local.get 0)');
  const bytes = throughCfg(Buffer.concat([code, customSection('producers', [0]), customSection('target_features', [0])]));
  assert.deepEqual(bytes.toString('latin1').match(/name|producers|target_features/g), ['name', 'producers', 'target_features']);
});

test('a local has a name only if it holds one variable', () => {
  const code = ['a = call next', 'call use a a', 'b = call next', 'call use b b', 'c = f32.convert_i32_s b', 'c = f32.mul c c'];
  const functions = [
    { name: 'next', import: ['m', 'next'], results: ['i32'] }, { name: 'use', import: ['m', 'use'], params: ['i32', 'i32'] },
    { export: 'f', params: ['wide: i64', 'p: i32'], results: ['f32', 'i64'], blocks: [{ id: 0, code: ['call use p p', ...code], return: ['c', 'wide'] }] },
  ];
  const text = disassemble(output('compile', { functions }, '-O0'));
  assert.match(text, /\(param \$wide i64\) \(param i32\) \(result f32 i64\)\s+\(local \$c f32\)\n/);
});

test('imported functions keep the names of their parameters', () => {
  const input = assemble('(import "m" "f" (func $f (param i32) (param $size i64)))', '--debug-names');
  // WABT writes these names, but does not show them.
  assert.ok(input.includes('size'));
  for (const bytes of [output('compile', input), throughCfg(input)]) {
    assert.deepEqual(sectionsOf(bytes, 'name'), sectionsOf(input, 'name'));
  }
  assert.deepEqual(assemble(output('compile', input, '--emit', 'wat'), '--debug-names'), input);
});

test('the text format says which branch hints it leaves out', () => {
  const text = (weight) => String(output('compile', {
    params: ['n: i32'], blocks: [{ id: 0, code: ['n = i32.sub n 1'], if: 'n', then: { to: 0, weight }, else: 1 }, { id: 1, return: [] }],
  }, '--emit', 'wat'));
  assert.match(text(100), /br_if \$L0 +;; likely\n[^]*;; custom section "metadata.code.branch_hint" is left out/);
  assert.deepEqual(assemble(text(100)), assemble(text(1)));
  assert.doesNotMatch(text(1), /likely|hint/);
});

test('a line can name anything in quotes', () => {
  const names = ['Vec<T, A>::push', 'a = b', '0', 'say "hi" \\', '"x y"', '(param i32)'];
  const quoted = (name) => `"${name.replace(/["\\]/g, '\\$&')}"`;
  const calls = names.flatMap((name) => [`r = call ${quoted(name)}`, 's = i32.mul s 10', 's = i32.add s r']);
  const code = [...calls, 'global.set "a global" s', 'i32.store "m=1 x" offset=4 0 s', 'r = call_indirect "a table" likely="a = b" (result i32) 0'];
  const document = {
    globals: [{ name: 'a global', type: 'i32', mutable: true }], memories: [{ name: 'm=1 x', min: 1 }],
    tables: [{ name: 'a table', min: 1 }], elements: [{ offset: 0, functions: ['a = b'] }],
    functions: [
      { export: 'f', results: ['i32', 'i32'], blocks: [{ id: 0, code, return: ['s', 'r'] }] },
      ...names.map((name, i) => ({ name, results: ['i32'], blocks: [{ id: 0, return: [i + 1] }] })),
    ],
  };
  for (const bytes of [output('compile', document), throughCfg(document, '-O0')]) assert.deepEqual(instantiate(bytes).f(), [123456, 2]);
  assert.match(JSON.parse(output('compile', document, '-O0', '--emit', 'cfg')).functions[0].blocks[0].code[0], /= call "Vec<T, A>::push"$/);
  code[0] = 'r = call Vec<T, A>::push';
  assert.match(run(['compile', '-'], document).stderr, /did you mean '"Vec<T, A>::push"'/);
});

test('a word of a proposal that reloop lacks is called a missing feature', () => {
  for (const [line, feature] of [
    ['x: contref = ref.null func', 'stack switching'], ['x = ref.null string', 'strings'], ['x = i64.add128', 'wide arithmetic'],
    ['suspend 0', 'stack switching'],
  ]) {
    const { status, stderr } = run(['compile', '-'], { blocks: [{ id: 0, code: [line], return: [] }] });
    assert.match(stderr, new RegExp(`line 1, column \\d+.* needs ${feature}.*not supported\\n`));
    assert.equal(status, 1);
  }
  assert.match(run(['compile', '-'], { blocks: [{ id: 0, resume: 'r' }] }).stderr, /needs stack switching/);
});
