// The output needs no feature that the input did not, unless the user enables it. WABT is the judge.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { instantiate, output, run } from './reloop.mjs';
import { assemble, customSection, disassemble } from './wabt.mjs';

const isValidWithout = (flag, bytes) => spawnSync('wasm-validate', ['-', `--disable-${flag}`], { input: bytes }).status === 0;
const listing = (...names) => customSection('target_features',
  Buffer.concat([Buffer.from([names.length]), ...names.map((name) => Buffer.from([name.charCodeAt(0), name.length - 1, ...Buffer.from(name.slice(1))]))]));
const listed = (bytes) => String(Buffer.from(WebAssembly.Module.customSections(new WebAssembly.Module(bytes), 'target_features')[0]));

const extensions = assemble(`(module
  (func (export "half") (param i64) (result i64) (i64.shr_s (i64.shl (local.get 0) (i64.const 48)) (i64.const 48)))
  (func (export "word") (param i64) (result i64) (i64.extend_i32_s (i32.wrap_i64 (local.get 0)))))`);

test('a module of WebAssembly 1.0 stays one at every level', () => {
  for (const level of ['-O0', '-O1', '-O2']) {
    const bytes = output('compile', extensions, level);
    assert.ok(isValidWithout('sign-extension', bytes), level);
    assert.equal(instantiate(bytes).half(0x18000n), -0x8000n);
    assert.equal(instantiate(bytes).word(0x1_8000_0000n), -0x8000_0000n);
  }
});

test('a feature may be used once it is enabled, listed or in the input', () => {
  const uses = (bytes) => /i64\.extend16_s/.test(disassemble(bytes)) && /i64\.extend32_s/.test(disassemble(bytes));
  assert.ok(uses(output('compile', extensions, '--enable', 'tail-call,sign-ext')));
  assert.ok(uses(output('compile', Buffer.concat([extensions, listing('+fp16', '+sign-ext')]))));
  assert.ok(!uses(output('compile', Buffer.concat([extensions, listing('-sign-ext')]))));
  const json = output('compile', extensions, '-O0', '--emit', 'cfg');
  assert.ok(uses(output('compile', json)));
  assert.ok(!uses(output('compile', json, '--disable', 'sign-ext')));
});

test('target_features follows --enable and --disable, and keeps names that are unknown', () => {
  const input = Buffer.concat([extensions, listing('+fp16', '+simd128')]);
  assert.equal(listed(output('compile', input, '--enable', 'sign-ext', '--disable', 'simd128')), '\x02+\x04fp16+\x08sign-ext');
});

test('a loop with two results is lifted only where a function may have two', () => {
  const input = assemble(`(module (func (export "f") (param i32) (result i32) (local i32 i32)
    (loop (local.set 1 (i32.add (local.get 1) (i32.const 3))) (local.set 2 (i32.add (local.get 2) (local.get 1)))
      (br_if 0 (local.tee 0 (i32.sub (local.get 0) (i32.const 1)))))
    (i32.sub (local.get 2) (local.get 1))))`);
  const [plain, lifted] = [[], ['--enable', 'multivalue']].map((more) => output('compile', input, '--passes', 'lift-loops', ...more));
  assert.deepEqual([plain, lifted].map((bytes) => [isValidWithout('multi-value', bytes), instantiate(bytes).f(4)]), [[true, 18], [false, 18]]);
});

test('an input that needs a disabled feature is refused, with the feature and the place', () => {
  const cases = [
    ['sign-ext', '(func $f (export "f") (param i32) (result i32) (i32.extend8_s (local.get 0)))', /function 'f'.*i32\.extend8_s/],
    ['multivalue', '(func $f (import "a" "b") (result i32 i32))', /function 'f'.*several results/],
    ['bulk-memory', '(memory 1) (func $f (memory.fill (i32.const 0) (i32.const 0) (i32.const 0)))', /function 'f'.*memory\.fill/],
    ['bulk-memory', '(memory 1) (data $d "x")', /data segment.*passive/],
    ['simd128', '(global $g v128 (v128.const i64x2 0 0))', /global.*v128/],
    ['reference-types', '(table 1 funcref) (table 1 funcref)', /table 1.*second table/],
    ['mutable-globals', '(global (export "g") (mut i32) (i32.const 0))', /mutable global 'g'/],
    ['tail-call', '(func $f (return_call $f))', /function 'f'.*return_call/],
    ['atomics', '(memory 1 1 shared)', /memory 0.*shared/],
    ['extended-const', '(global i32 (i32.add (i32.const 1) (i32.const 2)))', /global 0.*arithmetic/],
  ];
  for (const [feature, text, place] of cases) {
    const { status, stderr } = run(['compile', '-', '--disable', feature], assemble(`(module ${text})`, '--debug-names'));
    assert.equal(status, 1, feature);
    assert.match(stderr, place);
    assert.ok(stderr.includes(`needs the feature '${feature}`), stderr);
  }
});

test('an unknown feature is a wrong call', () => {
  const { status, stderr } = run(['compile', '-', '--enable', 'signext'], extensions);
  assert.equal(status, 2);
  assert.match(stderr, /unknown feature 'signext'.*did you mean 'sign-ext'/);
});
