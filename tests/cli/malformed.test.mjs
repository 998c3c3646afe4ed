// Modules that must be refused, and what the message must say.
import assert from 'node:assert/strict';
import test from 'node:test';
import { run } from './reloop.mjs';
import { assemble, customSection, moduleOf, section } from './wabt.mjs';

const unchecked = (text) => assemble(text, '--no-check', '--debug-names');
const withCode = (...code) =>
  moduleOf(section(1, [1, 0x60, 0, 0]), section(3, [1, 0]), section(10, [1, code.length + 2, 0, ...code, 0x0b]));

const REFUSALS = [
  [withCode(0x01, 0x06, 0x40, 0x0b), /function '0': .*older encoding of exceptions/],
  [withCode(0xe0, 0), /byte offset 23: .*stack switching/],
  [withCode(0xfc, 0x13), /wide arithmetic/],
  [withCode(0x27), /unknown opcode 0x27/],
  [withCode(0x41, 0x80, 0x80, 0x80, 0x80, 0x10, 0x1a), /does not fit in 32 bits/],
  [moduleOf(section(1, [1, 0x65, 0x5f, 0])), /byte offset 11: .*shared-everything/],
  [Buffer.from('\0asm\r\0\x01\0'), /component/],
  [moduleOf(customSection('linking', [2])), /object file with relocations/],
  [moduleOf(section(1, [0xff, 0xff, 0xff, 0xff, 0x0f])), /length of 4294967295/],
  [moduleOf(section(5, [0]), section(1, [0])), /out of order/],
  [unchecked('(func $sum i32.const 1 i64.const 2 i32.add drop)'), /function 'sum', byte offset \d+: .*needs i32, not i64/],
  [unchecked('(func (result i32))'), /needs 1 operand/],
  [unchecked('(func unreachable i64.const 0 i32.eqz drop)'), /needs i32, not i64/],
  [unchecked('(func ref.func 0 drop)'), /undeclared function reference/],
  [unchecked('(global i32 (i32.const 0)) (func i32.const 1 global.set 0)'), /immutable/],
  [unchecked('(func (export "f") (export "f"))'), /two exports have the name 'f'/],
];

for (const [input, message] of REFUSALS) {
  test(`refuses with ${message.source}`, () => {
    const { status, stderr } = run(['compile', '-'], input);
    assert.equal(status, 1, stderr);
    assert.match(stderr, message);
  });
}

test('a module with any one byte changed is accepted only if V8 accepts it, and the output too', () => {
  const original = assemble(`(memory 1) (table 1 funcref) (global (mut i32) (i32.const 1)) (elem (i32.const 0) 0)
    (func (export "f") (param i32) (result i32) (local i64)
      loop (result i32) local.get 0 if (result i32) global.get 0 else local.get 0 i32.load end local.get 0 br_if 0 end
      block (param i32) (result i32) local.get 0 br_table 0 1 end i32.const 0 call_indirect (type 0))
    (data (i32.const 0) "x")`);
  for (let at = 8; at < original.length; at++) {
    const changed = Buffer.from(original);
    changed[at] ^= 1 << (at % 3);
    const { status, stdout, stderr } = run(['compile', '-', '--verify-each'], changed);
    assert.equal(status, WebAssembly.validate(changed) ? 0 : 1, `byte ${at}: ${stderr}`);
    assert.equal(WebAssembly.validate(stdout), status === 0);
  }
});
