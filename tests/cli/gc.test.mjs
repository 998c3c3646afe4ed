// WebAssembly 3.0's types, memories and tables. Binaryen assembles the inputs, and V8 runs them.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import binaryen from 'binaryen';

import { PASSES } from './programs/configurations.mjs';
import { instantiate, output, run } from './reloop.mjs';
import { moduleOf, section } from './wabt.mjs';

const { Features } = binaryen;
const WASM_3 = ['GC', 'ReferenceTypes', 'BulkMemory', 'BulkMemoryOpt', 'Memory64', 'MultiMemory', 'Multivalue', 'TailCall',
  'ExceptionHandling', 'SIMD128', 'RelaxedSIMD', 'MutableGlobals', 'ExtendedConst'].reduce((all, name) => all | Features[name], 0);

function assemble(text) {
  binaryen.setDebugInfo(true);
  const module = binaryen.parseText(text.startsWith('(module') ? text : `(module ${text})`, WASM_3);
  module.setFeatures(WASM_3);
  return module.emitBinary();
}

const compile = (input, ...options) => output('compile', input, ...options);
const outcome = (call) => {
  try {
    return call();
  } catch (error) {
    return error.name;
  }
};

/** The input after each level, through CFG JSON and the text format, and with `everyPass` after each pass alone. */
function* rewrites(input, everyPass) {
  for (const level of ['-O0', '-O1', '-O2', '-Oz']) yield [level, compile(input, level)];
  yield ['cfg', compile(compile(input, '--emit', 'cfg'))];
  yield ['wat', assemble(String(compile(input, '--emit', 'wat')))];
  for (const pass of everyPass ? PASSES : []) yield [pass, compile(input, '--passes', pass)];
}

/** Checks that the export `f` gives `expected` for 0, 1, 2 and so on. */
function check(source, expected, everyPass = false) {
  const input = typeof source === 'string' ? assemble(source) : source;
  const results = (bytes) => {
    const { f } = instantiate(bytes);
    return expected.map((_, i) => outcome(() => f(i)));
  };
  if (typeof source === 'string') assert.deepEqual(results(input), expected, 'the input');
  for (const [way, bytes] of rewrites(input, everyPass)) assert.deepEqual(results(bytes), expected, way);
}

const SHAPES = `(type $base (sub (struct (field $id (mut i32))))) (type $left (sub $base (struct (field $id (mut i32)) (field $more i8))))
  (type $right (sub $base (struct (field $id (mut i32)) (field $wide i64))))`;

test('two allocations stay two objects, in a loop too, and a store shows through every alias', () => check(`${SHAPES}
  (func (export "f") (param $n i32) (result i32) (local $a (ref null $base)) (local $last (ref null $base)) (local $same i32)
    (loop $again
      (local.set $a (struct.new $base (i32.const 1)))
      (local.set $same (i32.add (local.get $same) (ref.eq (local.get $a) (local.get $last))))
      (local.set $last (local.get $a))
      (br_if $again (i32.ge_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0))))
    (local.set $same (i32.add (local.get $same) (ref.eq (struct.new_default $base) (struct.new_default $base))))
    (local.set $same (i32.add (local.get $same) (struct.get $base $id (local.get $a))))
    (struct.set $base $id (local.get $last) (i32.const 100))
    (i32.add (local.get $same) (struct.get $base $id (local.get $a))))`, [101, 101, 101], true));

test('tails that end with different subtypes merge into their supertype', () => check(`${SHAPES}
  (global $kept (mut (ref null $base)) (ref.null none))
  (func $make (param i32) (result (ref $base)) (local $l (ref $left)) (local $r (ref $right))
    (local.set $l (struct.new $left (i32.const 1) (i32.const 2)))
    (local.set $r (struct.new $right (i32.const 3) (i64.const 4)))
    (if (local.get 0)
      (then (global.set $kept (struct.new $base (i32.const 1234567))) (return (local.get $l)))
      (else (global.set $kept (struct.new $base (i32.const 1234567))) (return (local.get $r))))
    (unreachable))
  (func (export "f") (param i32) (result i32) (ref.test (ref $left) (call $make (local.get 0))))`, [0, 1], true));

test('each branch on a reference goes the right way, with the type that it promises', () => check(`${SHAPES}
  (table $all 4 anyref)
  (elem (table $all) (i32.const 1) anyref (item (ref.i31 (i32.const 7))) (item (struct.new $left (i32.const 5) (i32.const -1)))
    (item (struct.new $right (i32.const 6) (i64.const 0))))
  (func (export "f") (param i32) (result i32)
    (block $null
      (return (i31.get_s (ref.cast (ref i31) (block $no_struct (result (ref any))
        (return (struct.get_s $left $more (block $is_left (result (ref $left))
          (return (struct.get $base $id (br_on_cast $is_left (ref $base) (ref $left)
            (br_on_cast_fail $no_struct (ref any) (ref $base) (br_on_null $null (table.get $all (local.get 0)))))))))))))))
    (i32.const 0))`, [0, 7, -1, 6, 'RuntimeError'], true));

test('types of one shape stay apart for casts, indirect calls and merged functions', () => check(`
  (rec (type $a (func (result i32))) (type $b (func (result i32))))
  (table 2 funcref) (elem (i32.const 0) $one $two)
  (func $one (type $a) (i32.const 9)) (func $two (type $b) (i32.const 9))
  (func (export "f") (param i32) (result i32)
    (if (i32.eq (local.get 0) (i32.const 2)) (then (return (call_indirect (type $a) (i32.const 1)))))
    (call_indirect (type $b) (local.get 0)))`, ['RuntimeError', 9, 'RuntimeError'], true));

test('memories and tables keep their identity, and 64-bit addresses do not wrap', () => check(`
  (memory $small 1) (memory $large i64 1) (data (memory $large) (i64.const 8) "\\2a")
  (type $get (func (result i32))) (table $calls i64 2 (ref $get) (ref.func $seven))
  (func $seven (type $get) (i32.const 7))
  (func (export "f") (param i32) (result i32)
    (i32.store $small (i32.const 8) (i32.const 1))
    (if (i32.eq (local.get 0) (i32.const 1)) (then (return (i32.load $large offset=4294967304 (i64.const 0)))))
    (if (i32.eq (local.get 0) (i32.const 2)) (then (return (call_indirect $calls (type $get) (i64.const 4294967296)))))
    (memory.fill $small (i32.const 100) (i32.const 42) (i32.const 1))
    (i32.add (i32.add (i32.load $large (i64.const 8)) (i32.load $small (i32.const 100)))
      (i32.add (i32.load $small (i32.const 8)) (call_indirect $calls (type $get) (i64.const 1)))))`, [92, 'RuntimeError', 'RuntimeError']));

test('arrays are made, filled and copied in every way', () => check(`
  (type $bytes (array (mut i8))) (type $calls (array (mut funcref))) (data $text "\\01\\02\\ff") (elem $both func $g $g)
  (func $g)
  (func (export "f") (param i32) (result i32) (local $a (ref $bytes)) (local $c (ref $calls))
    (local.set $a (array.new $bytes (i32.const 5) (i32.const 8)))
    (array.copy $bytes $bytes (local.get $a) (i32.const 0) (array.new_data $bytes $text (i32.const 0) (i32.const 3)) (i32.const 1) (i32.const 2))
    (array.init_data $bytes $text (local.get $a) (i32.const 2) (i32.const 0) (i32.const 1))
    (array.fill $bytes (local.get $a) (i32.const 3) (array.get_u $bytes (array.new_fixed $bytes 2 (i32.const 3) (i32.const 4)) (i32.const 1)) (i32.const 1))
    (local.set $c (array.new_default $calls (i32.const 3)))
    (array.init_elem $calls $both (local.get $c) (i32.const 0) (i32.const 0) (i32.const 2))
    (array.set $bytes (local.get $a) (i32.const 4) (i32.add (ref.is_null (array.get $calls (local.get $c) (i32.const 2)))
      (array.len (array.new_elem $calls $both (i32.const 0) (i32.const 2)))))
    (array.get_s $bytes (local.get $a) (local.get 0)))`, [2, -1, 1, 4, 3, 5, 5, 5, 'RuntimeError']));

test('segments, tables and globals that only objects use outlive the unused ones before them', () => check(`
  (type $bytes (array i8)) (type $box (struct (field i32))) (type $boxes (array (ref null $box)))
  (global $unused (ref $box) (struct.new $box (i32.const 1))) (global $inner (ref $box) (struct.new $box (i32.const 20)))
  (global $outer (ref $boxes) (array.new_fixed $boxes 2 (ref.null none) (global.get $inner)))
  (global $listed (mut i32) (i32.const 300)) (global $seed (ref $box) (struct.new $box (i32.const 4000)))
  (table $idle 1 funcref) (table $wide i64 2 (ref null $box))
  (data $no "x") (data $yes "\\05\\06") (elem $none (ref null $box) (item (global.get $unused)))
  (elem $some (ref null $box) (item (struct.new $box (i32.const 50000))) (item (global.get $inner)))
  (elem (table $wide) (i64.const 1) (ref null $box) (item (global.get $seed)))
  (func (export "f") (param $i i32) (result i32)
    (i32.add (i32.add (array.get_u $bytes (array.new_data $bytes $yes (i32.const 0) (i32.const 2)) (local.get $i)) (global.get $listed))
      (i32.add (struct.get $box 0 (array.get $boxes (array.new_elem $boxes $some (i32.const 0) (i32.const 2)) (local.get $i)))
        (i32.add (struct.get $box 0 (array.get $boxes (global.get $outer) (i32.const 1))) (struct.get $box 0 (table.get $wide (i64.const 1)))))))`,
[54325, 4346, 'RuntimeError'], true));

test('zeros are cut from the data of each memory by itself', () => {
  const gap = '\\00'.repeat(100);
  check(`(memory $a 1) (memory $b i64 1) (data (memory $a) (i32.const 0) "\\01${gap}\\02") (data (memory $b) (i64.const 0) "\\00\\03${gap}\\04")
    (func (export "f") (param $i i32) (result i32) (i32.add (i32.load16_u $a (i32.mul (local.get $i) (i32.const 101)))
      (i32.load16_u $b (i64.extend_i32_u (i32.mul (local.get $i) (i32.const 101))))))`, [769, 1026], true);
});

test('similar functions share their code only if their types and fields agree', () => {
  const make = (name, type, id) => `(func $${name} (param $o anyref) (result i32) (i32.add (ref.test (ref $${type}) (local.get $o))
    (i32.mul (struct.get $base $id (ref.cast (ref $base) (local.get $o))) (i32.const ${id}))))`;
  check(`${SHAPES} ${make('a', 'left', 10)} ${make('b', 'left', 100)} ${make('c', 'right', 1000)}
    (func (export "f") (param $i i32) (result i32) (local $o anyref) (local.set $o (struct.new $left (local.get $i) (i32.const 0)))
      (i32.add (call $a (local.get $o)) (i32.add (call $b (local.get $o)) (call $c (local.get $o)))))`, [2, 1112], true);
});

test('an imported function may have a subtype, and two imported globals may hold one object', () => {
  const types = '(type $any (sub (func))) (type $own (sub $any (func)))';
  const host = instantiate(assemble(`${types} (type $box (struct)) (func (export "given") (type $own))
    (global (export "box") (ref eq) (struct.new $box))`));
  const input = assemble(`${types} (import "m" "given" (func $given (type $any))) (elem declare func $given)
    (import "m" "box" (global $a (ref eq))) (import "m" "box" (global $b (ref eq)))
    (func (export "f") (result i32 i32) (ref.test (ref $own) (ref.func $given)) (ref.eq (global.get $a) (global.get $b)))`);
  for (const [way, bytes] of rewrites(input)) assert.deepEqual(instantiate(bytes, { m: host }).f(), [1, 1], way);
});

test('a closure over a boxed number costs no allocation at -O2', () => {
  const source = `(rec (type $code (func (param (ref $closure) anyref) (result anyref))) (type $closure (sub (struct (field (ref $code))))))
    (type $box (struct (field i32))) (type $adder (sub $closure (struct (field (ref $code)) (field anyref)))) (elem declare func $add)
    (func $open (param $x anyref) (result i32) (struct.get $box 0 (ref.cast (ref $box) (local.get $x))))
    (func $add (type $code) (param $self (ref $closure)) (param $x anyref) (result anyref)
      (struct.new $box (i32.add (call $open (local.get $x)) (call $open (struct.get $adder 1 (ref.cast (ref $adder) (local.get $self)))))))
    (func $apply (param $c (ref $closure)) (param $x anyref) (result anyref)
      (call_ref $code (local.get $c) (local.get $x) (struct.get $closure 0 (local.get $c))))
    (func (export "f") (param $n i32) (result i32) (local $c (ref $closure)) (local $sum anyref)
      (local.set $c (struct.new $adder (ref.func $add) (struct.new $box (local.get $n))))
      (local.set $sum (struct.new $box (i32.const 1)))
      (loop $again (local.set $sum (call $apply (local.get $c) (local.get $sum)))
        (br_if $again (i32.ge_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0))))
      (call $open (local.get $sum)))`;
  check(source, [1, 3, 7, 13]);
  assert.doesNotMatch(String(compile(assemble(source), '-O2', '--emit', 'wat')), /struct|ref\.|call/);
});

test('relaxed SIMD is read and written', () => check(`(func (export "f") (param i32) (result f32)
  (f32x4.extract_lane 0 (f32x4.relaxed_madd (f32x4.splat (f32.convert_i32_s (local.get 0))) (v128.const f32x4 2 2 2 2) (v128.const f32x4 1 1 1 1))))`, [1, 3]));

test('unused types go, groups stay whole, and names survive', () => {
  const input = {
    types: [{ name: 'unused', array: 'i16' }, { group: [{ name: 'point', struct: ['x: mut f64'] }, { name: 'partner', struct: [] }] }],
    functions: [{ name: 'f', export: true, results: ['anyref'], blocks: [{ id: 0, code: ['p = struct.new point 1'], return: ['p'] }] }],
  };
  const text = String(compile(compile(input), '--emit', 'wat'));
  assert.match(text, /\(rec\s+\(type \$point \(struct \(field \$x \(mut f64\)\)\)\)\s+\(type \$partner/);
  assert.doesNotMatch(text, /unused|array/);
});

test('a reference to a function brings in no typed references', () => {
  const blocks = [
    { id: 0, code: ['r = ref.func f', 'table.set 0 r', 'table.set 1 r'], if: 'n', then: 1, else: 2 },
    { id: 1, code: ['late = ref.func f'], goto: 2 },
    { id: 2, code: ['none = ref.is_null late'], return: ['none'] },
  ];
  const input = { tables: [{ min: 2 }], functions: [{ name: 'f', export: true, params: ['n: i32'], results: ['i32'], blocks }] };
  check(input, [1, 0]);
  assert.doesNotMatch(String(compile(input, '-O0', '--emit', 'wat')), /\(ref /);
});

const TYPES = [
  { name: 'node', struct: ['value: i32', 'next: (ref null list)'] },
  { name: 'list', struct: ['first: (ref node)'] },
  { name: 'leaf', extends: 'node', struct: ['value: i32', 'next: (ref null list)', 'flag: mut i8'] },
];
const withBlocks = (blocks, types = TYPES) => ({ types, functions: [{ name: 'f', export: true, params: ['n: i32'], results: ['i32'], blocks }] });

test('CFG JSON gives a variable the least type of all that it is assigned, in any order of blocks', () => check(withBlocks([
  { id: 0, code: ['none = ref.null none'], if: 'n', then: 2, else: 3 },
  { id: 1, code: ['sure = ref.as_non_null either', 'l = struct.new list sure', 'back = struct.get list first l', 'v = struct.get node value back'], return: ['v'] },
  { id: 2, code: ['a = struct.new leaf 1 none 0', 'either = a', 'struct.set leaf flag a 1'], goto: 1 },
  { id: 3, code: ['either = struct.new node 2 none'], goto: 1 },
]), [2, 1]));

test('a variable that cannot be null traps only when it is used before it is assigned', () => check(withBlocks([
  { id: 0, code: ['none = ref.null none'], if: 'i32.and n 1', then: 1, else: 2 },
  { id: 1, code: ['x = struct.new node 5 none'], goto: 2 },
  { id: 2, code: ['y = x'], if: 'i32.and n 2', then: 3, else: 4 },
  { id: 3, code: ['l = struct.new list y', 'x = struct.get list first l', 'v = struct.get node value x'], return: ['v'] },
  { id: 4, return: [0] },
]), [0, 0, 'RuntimeError', 5], true));

test('a reference that cannot be null lives through a loop with two entries', () => check(withBlocks([
  { id: 0, code: ['none = ref.null none'], if: 'i32.and n 1', then: 'odd', else: 'even' },
  { id: 'odd', code: ['x = struct.new node 1 none'], goto: 'a' },
  { id: 'even', code: ['y = struct.new node 2 none'], goto: 'b' },
  { id: 'a', code: ['l = struct.new list x', 'y = struct.new node n l', 'n = i32.sub n 1'], goto: 'b' },
  { id: 'b', code: ['l = struct.new list y', 'x = struct.new node 7 l'], if: 'i32.gt_s n 0', then: 'a', else: 'done' },
  { id: 'done', code: ['v = struct.get node value y'], return: ['v'] },
]), [2, 1, 1, 1]));

const line = (...code) => withBlocks([{ id: 0, code, return: [0] }]);
const declaring = (...types) => ({ types });
const chain = (length) => declaring(...Array.from({ length }, (_, i) => ({ struct: [], ...(i && { extends: i - 1 }) })));
for (const [input, message] of [
  [line('x = ref.null node', 'l = struct.new list x'), /line 1, column \d+, function 'f', block '0'.*'x' is \(ref null 'node'\).*\(ref 'node'\)/],
  [line('x = ref.null list', 'v = struct.get node value x'), /'x' is \(ref null 'list'\).*\(ref null 'node'\)/],
  [line('x = ref.null list', 'x = ref.null func'), /'x' is \(ref null 'list'\).*funcref/],
  [line('x = ref.null node', 'v = struct.get node valeu x'), /unknown field 'valeu'.*did you mean 'value'/s],
  [line('x = ref.null node', 'struct.set node value x 1'), /field 'value' of type 'node' is immutable/],
  [line('x = ref.null leaf', 'v = struct.get leaf flag x'), /i8, so it is read with get_s or get_u/],
  [line('x = struct.new_default list'), /no zero for the \(ref 'node'\)/],
  [line('x = array.new_default node 1'), /needs an array, and type 'node' is a struct/],
  [line('x: node = ref.null none'), /did you mean '\(ref node\)'/],
  [declaring({ name: 'a', struct: ['i32'] }, { name: 'b', extends: 'a', struct: ['f32'] }), /'b' cannot be a subtype of type 'a'.* f32.* i32/],
  [declaring({ name: 'a', struct: [], final: true }, { extends: 'a', struct: [] }), /is final/],
  [declaring({ name: 'any', struct: [] }), /cannot name a type/],
  [chain(65), /64 supertypes; engines allow at most 63/],
  [declaring({ struct: Array(10001).fill('i32') }), /10001 fields; engines allow at most 10000/],
  [{ ...declaring({ struct: [] }), globals: [{ type: '(ref 0)' }] }, /cannot be null, so it needs a value/],
  [moduleOf(section(1, [1, 0x60, 0, 0]), section(3, [1, 0]), section(10, [1, 8, 1, 1, 0x64, 0x6e, 0x20, 0, 0x1a, 0x0b])), /byte offset 26: uninitialized local 0/],
]) {
  test(`a mistake is named: ${message.source}`, () => {
    const { status, stderr } = run(['compile', '-'], input);
    assert.match(stderr, message);
    assert.equal(status, 1);
  });
}

test('each part of 3.0 is refused where its feature is disabled', () => {
  for (const [feature, input] of [
    ['gc', line('x = ref.i31 n')],
    ['gc', { blocks: [{ id: 0, code: ['x = ref.null none', 'y = ref.is_null x'], return: [] }] }],
    ['memory64', { memories: [{ address: 'i64' }] }],
    ['multimemory', { memories: [{}, {}] }],
    ['relaxed-simd', { params: ['v: v128'], blocks: [{ id: 0, code: ['f32x4.relaxed_min v v'], return: [] }] }],
  ]) {
    compile(input);
    assert.match(run(['compile', '-', '--disable', feature], input).stderr, new RegExp(`needs the feature '${feature}'`));
  }
});
