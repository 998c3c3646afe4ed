// The back end for LLVM's bitcode, against LLVM's own and against BigInt.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import test from 'node:test';
import { cases } from './llvm/integers.mjs';
import { instantiate, pathOf, program } from './reloop.mjs';
import { clang, runWasi, scratch, tool } from './wasi.mjs';

const backEnd = join(dirname(program), 'llvm2wasm');
const skip = !existsSync(backEnd) && "llvm2wasm is built only where LLVM 19's headers are";

function written(name, input, ...options) {
  const path = scratch('.o');
  tool(name, input, '-o', path, ...options);
  return path;
}
const bitcodeOf = (source, ...options) => clang('-w', '-emit-llvm', '-c', source, ...options);
const assembled = (text) => written('llvm-as-19', scratch('.ll', `target datalayout = "e-p:32:32-i64:64-n32:64-S128"
  target triple = "wasm32-unknown-wasi"\n${text}`));

test('a C program prints what it does when LLVM compiles it', { skip }, () => {
  const [source, otherSource] = ['language.c', 'other.c'].map((name) => pathOf(`tests/cli/llvm/${name}`));
  const other = clang('-O1', '-c', otherSource);
  const printed = (object) => runWasi(clang(object, other, '-lc-printscan-long-double'));
  const expected = printed(clang('-w', '-c', source));
  assert.match(expected, /^first\nsecond\n[^]*\nlast\n$/);
  for (const [front, backs] of [[['-O0'], ['-O0', '-O1']], [['-O2', '-g'], ['-O1', '-O2', '-Oz']]]) {
    const bitcode = bitcodeOf(source, ...front);
    for (const back of backs) assert.equal(printed(written(backEnd, bitcode, back)), expected, `clang ${front}, then ${back}`);
  }
});

test('every operation on integers is right at every width', { skip }, () => {
  const forCompilerRt = '@__stack_chk_guard = global i32 0\ndefine void @__stack_chk_fail() {\nunreachable\n}';
  const bitcode = assembled([forCompilerRt, ...cases.map(({ text }) => text)].join('\n'));
  for (const level of ['-O0', '-O1']) {
    const linked = clang(written(backEnd, bitcode, level), '-nostartfiles', '-Wl,--no-entry,--export-dynamic');
    const exports = instantiate(readFileSync(linked));
    const words = new BigUint64Array(exports.memory.buffer);
    for (const { name, code, operands, expected } of cases) {
      for (const [a, b] of operands.flatMap((x) => operands.map((y) => [x, y]))) {
        if (expected(a, b) === null) continue;
        words.set([a, b].flatMap((x) => [x, x >> 64n, x >> 128n, x >> 192n]));
        exports[name](0, 32, 64);
        const result = words.subarray(8, 13).reduceRight((high, word) => high << 64n | word);
        if (result !== expected(a, b)) assert.fail(`${level}, for ${a} and ${b}: ${code} gives ${result}, not ${expected(a, b)}`);
      }
    }
  }
});

test('lines of the source reach the line table', { skip }, () => {
  const source = scratch('.c', 'int get(int *p) {\n  p[1] = 7;\n\n  return p[2];\n}');
  const table = tool('llvm-dwarfdump-19', '--debug-line', written(backEnd, bitcodeOf(source, '-O1', '-g')));
  assert.match(table, /name: ".*\d+\.c"/);
  assert.match(table, /^0x\w+ +2 +8 [^]*^0x\w+ +4 +10 /m);
});

test('what it cannot translate is refused with the function and the instruction', { skip }, () => {
  const refused = [
    [assembled('define void @f(ptr %p) {\n%v = load <4 x i32>, ptr %p\nret void\n}'), /function 'f': cannot translate vectors:\n.*load <4 x i32>/],
    [assembled('define i256 @f(i256 %x) {\n%y = mul i256 %x, %x\nret i256 %y\n}'), /function 'f': .* more than 128 bits:\n.*mul i256/],
    [bitcodeOf(scratch('.c', 'void f(void) { __asm__("nop"); }')), /function 'f': cannot translate inline assembly:\n.*call void asm/],
    [bitcodeOf(scratch('.cpp', 'void g(); void f() { try { g(); } catch (...) {} }'), '-fwasm-exceptions'), /function '_Z1fv': cannot translate exceptions:\n.*invoke/],
    [bitcodeOf(scratch('.c', 'void f(void) {}'), '-matomics'), /function 'f': cannot translate code for threads/],
    [bitcodeOf(scratch('.c', 'int x;'), '--target=x86_64-linux'), /cannot translate bitcode for 'x86_64/],
    [scratch('.bc', 'not bitcode'), /error: .*bitcode/i],
  ];
  for (const [input, message] of refused) {
    assert.throws(() => written(backEnd, input), ({ status, stderr }) => status === 1 && !assert.match(String(stderr), message));
  }
});
