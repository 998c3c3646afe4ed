// Binary modules in, binary and text out.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import test from 'node:test';
import { instantiate, output, pathOf, run } from './reloop.mjs';
import { assemble, customSection, disassemble, moduleOf, section } from './wabt.mjs';

/** Rewrites a module, and checks that the text format describes the same one. */
function rewrite(input) {
  const binary = output('compile', input, '-O0');
  const text = output('compile', input, '-O0', '--emit', 'wat');
  assert.equal(disassemble(assemble(text), '--no-debug-names'), disassemble(binary, '--no-debug-names'));
  return binary;
}

test('each instruction with a fixed signature has the types and encoding that WABT gives it', () => {
  const TYPES = { i: 'i32', l: 'i64', f: 'f32', d: 'f64', v: 'v128', r: 'funcref' };
  const IMMEDIATES = {
    I32: '-77', I64: '-9223372036854775808', F32: '-nan:0x1234', F64: '0.1', V128: 'i32x4 1 2 3 -4', Lane: '1',
    Shuffle: '31 1 2 3 4 5 6 7 8 9 10 11 12 13 14 16', MemArg: 'offset=300', MemArgLane: 'offset=4 align=1 1',
    Function: '0', Table: '1', TwoTables: '1 0', ElementTable: '1 0', Element: '0', DataMemory: '0', Data: '0',
  };
  const rows = readFileSync(pathOf('src/ir/opcodes.def'), 'utf8').matchAll(/"([\w.]+)", (?!0xff)\w+, \w+, (\w+), "(\w*):(\w?)"/g);
  // WABT has only a draft of relaxed SIMD.
  const functions = [...rows].filter(([, name]) => name !== 'nop' && !name.includes('relaxed')).map(([, name, immediate, params, result]) => `
    (func (param ${[...params].map((type) => TYPES[type]).join(' ')}) (result ${TYPES[result] ?? ''})
      ${[...params].map((_, i) => `local.get ${i}`).join(' ')} ${name} ${IMMEDIATES[immediate] ?? ''})`);
  assert.ok(functions.length > 450);
  const input = assemble(`(memory 1 1 shared) (table 1 funcref) (table 1 funcref) (elem func 0) (data "x") ${functions.join('')}`);
  const instructions = (bytes) => disassemble(bytes).match(/(?<=^ {4})(?!local\.)[a-z][^)\n]*/gm);
  assert.deepEqual(instructions(rewrite(input)), instructions(input));
});

test('values flow through blocks, loops and branches as they did', () => {
  const input = assemble(`
    (func (export "loop") (param i32) (result i32)
      i32.const 0 local.get 0
      loop (param i32 i32) (result i32)
        local.tee 0 i32.add local.get 0 i32.const 1 i32.sub local.get 0 br_if 0 drop
      end)
    (func (export "table") (param i32) (result i32 i64)
      block (result i32 i64) block (result i32 i64)
        i32.const 5 i64.const 6 local.get 0 br_table 0 1 2 0 1
      end i64.const 10 i64.add end i64.const 100 i64.add)
    (func (export "if without else") (param i32) (result i32)
      local.get 0 local.get 0 i32.const 1 i32.and
      if (param i32) (result i32) i32.const 9 local.tee 0 i32.mul end
      local.get 0 i32.sub)
    (func (export "old value of a local") (param i32) (result i32)
      local.get 0
      block local.get 0 i32.eqz br_if 0 i32.const 3 local.set 0 end
      local.get 0 i32.sub)
    (func (export "dead code") (param i32) (result i32)
      block (result i32) local.get 0 br 0 select block loop br 1 end end i32.eqz end)`);
  const [before, after] = [input, rewrite(input)].map((bytes) => instantiate(bytes));
  for (const name of Object.keys(before)) {
    for (let argument = 0; argument < 7; argument++) assert.deepEqual(after[name](argument), before[name](argument), name);
  }
});

test('declarations and their names survive', () => {
  const input = assemble(`(module $whole
    (import "a" "g" (global $base i32)) (import "a" "f" (func $f)) (import "a" "r" (global $r externref))
    (table $t 4 8 funcref) (table $u 2 externref) (memory $m 1 2)
    (global $sum (mut i32) (i32.add (global.get $base) (i32.const 1)))
    (export "sum" (global $sum)) (export "m" (memory $m)) (start $f)
    (elem $a (i32.const 1) $f) (elem $b funcref (ref.null func) (ref.func $f)) (elem $c declare func $f)
    (elem $d (table $u) (global.get $base) externref (ref.null extern))
    (data $e (global.get $base) "\\00\\ff\\"") (data $p "passive"))`, '--debug-names');
  assert.equal(disassemble(rewrite(input)), disassemble(input));
  assert.match(disassemble(rewrite(assemble('(func $f (param $x i32))', '--debug-names'))), /func \$f .*param \$x/);
});

test('any name is safe in the text format', () => {
  const names = ['a b', 'a_b', '";)\n(;', 'ü', '$', '\\'];
  const functions = names.map((name) => ({ name, export: true, blocks: [{ id: name, code: ['call 0'], return: [] }] }));
  assert.deepEqual(Object.keys(instantiate(rewrite({ functions }))), names);
});

test('custom sections keep their places, and those with code offsets go with a warning', () => {
  const [first, middle, last] = ['first', 'middle', 'last'].map((name) => customSection(name, 'content'));
  const kept = [first, section(5, [1, 0, 1]), middle, section(11, [1, 1, 0]), last];
  const { stdout, stderr } = run(['compile', '-', '-O0'], moduleOf(...kept, customSection('.debug_line', 'x')));
  assert.deepEqual(stdout, moduleOf(...kept));
  assert.match(stderr, /warning.*\.debug_line/);
});

test('billions of declared locals cost nothing', () => {
  const body = [1, 0xff, 0xff, 0xff, 0xff, 0x0f, 0x7f, 0x20, 0xfe, 0xff, 0xff, 0xff, 0x0f, 0x0b];
  const input = moduleOf(section(1, [1, 0x60, 0, 1, 0x7f]), section(3, [1, 0]), section(7, [1, 1], 'f', [0, 0]),
    section(10, [1, body.length], body));
  assert.equal(instantiate(rewrite(input)).f(), 0);
});

test('tables, indirect calls and computed initialisers survive the text format and CFG JSON', () => {
  const input = assemble(`(module
    (import "host" "base" (global $base i32))
    (global $slot i32 (i32.add (global.get $base) (i32.const 1)))
    (table $from 1 funcref) (table $to 3 funcref)
    (elem (table $from) (i32.const 0) func $answer)
    (func $answer (result i32) (i32.const 42))
    (func (export "run") (result i32)
      (table.copy $to $from (global.get $slot) (i32.const 0) (i32.const 1))
      (call_indirect $to (result i32) (i32.const 2))))`);
  for (const wasm of [rewrite(input), output('compile', output('compile', input, '-O0', '--emit', 'cfg'), '-O0')]) {
    assert.equal(disassemble(wasm, '--no-debug-names'), disassemble(input));
  }
});

test('a function that only code refers to gets declared', () => {
  const functions = [
    { name: 'answer', results: ['i32'], blocks: [{ id: 0, return: [42] }] },
    { name: 'get', export: true, results: ['funcref'], blocks: [{ id: 0, code: ['f = ref.func answer'], return: ['f'] }] },
  ];
  assert.equal(instantiate(rewrite({ functions })).get()(), 42);
});
