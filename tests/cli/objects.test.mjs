// Objects, linked with C by wasm-ld.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import test from 'node:test';
import { instantiate, output, run } from './reloop.mjs';
import { clang, runWasi, scratch, tool } from './wasi.mjs';

const objectOf = (module, ...options) => scratch('.o', output('compile', module, '--emit', 'object', ...options));
const straight = (name, params, code, result, more) => ({
  name, export: true, params: params.map((param) => `${param}: i32`), results: ['i32'], blocks: [{ id: 0, code, return: [result] }], ...more,
});
const imported = (name, count, more) => ({ name, import: true, params: Array(count).fill('i32'), results: ['i32'], ...more });

const LIBRARY = {
  statics: [
    { name: 'format', text: '%s %d\n\0', read_only: true }, { name: 'counter', size: 4, export: true },
    { name: 'methods', size: 16, export: true, pointers: { 0: 'twice', 4: 'format+3', 8: 'from_c+1', 12: 'triple' } },
    { name: 'from_c', import: true }, { name: 'absent', import: true, weak: true },
    { name: 'dropped_data', text: 'nobody reads this', export: true },
  ],
  globals: [{ name: 'calls', type: 'i32', mutable: true, init: 5 }],
  functions: [
    imported('printf', 2), imported('triple', 1), imported('yield', 0, { import: ['wasi_snapshot_preview1', 'sched_yield'] }),
    straight('twice', ['x'], ['y = i32.add x x'], 'y', { export: false }),
    straight('get_twice', [], ['f = address twice'], 'f'),
    straight('apply', ['f', 'x'], ['y = call_indirect (param i32) (result i32) x f'], 'y'),
    straight('report', ['x'], ['args = stack 8', 'text = address from_c+2', 'i32.store args text', 'i32.store offset=4 args x',
      'f = address format', 'n = call printf f args', 'e = call yield'], 'e'),
    straight('choice', [], [], 1, { weak: true }), straight('same_as_choice', [], [], 1),
    straight('choose', [], ['x = call choice', 'p = address absent', 'g = global.get calls', 'x = i32.add x p', 'x = i32.add x g'], 'x'),
    straight('dropped_code', [], [], 123456789), straight('shown', [], [], 7, { visibility: 'exported' }),
    { name: 'set_up', init_priority: 200, blocks: [{ id: 0, code: ['p = address counter', 'x = i32.load p', 'x = i32.mul x 10', 'i32.store p x'], return: [] }] },
  ],
};

const MAIN = `
  #include <stdio.h>
  typedef int (*Method)(int);
  extern int counter;
  extern struct { Method twice; const char *format, *text; Method triple; } methods;
  Method get_twice(void);
  int apply(Method, int), report(int), choose(void);
  char from_c[] = "a string";
  int triple(int x) { return 3 * x; }
  int choice(void) { return 100; }
  __attribute__((constructor(101))) static void early(void) { counter += 4; }
  int main(void) {
    printf("%d %d %d %d%s\\n", counter, methods.twice(4), apply(triple, 5), choose(), methods.text);
    printf(methods.format, methods.twice == get_twice() && methods.triple == triple);
    return report(9);
  }`;

test('C and an object call each other, and share data and function pointers', () => {
  const main = clang('-c', scratch('.c', MAIN));
  for (const options of [['-O0'], ['-O1'], ['-O2'], ['--disable', 'reference-types']]) {
    const object = objectOf(LIBRARY, ...options);
    assert.match(tool('llvm-objdump-19', '-dr', object), /R_WASM_MEMORY_ADDR_SLEB\s+from_c\+2/);
    const program = clang(main, object, '-Wl,--fatal-warnings,--strip-debug');
    assert.equal(runWasi(program), '40 8 15 105 string\n1\nstring 9\n');
    const bytes = readFileSync(program);
    assert.ok(!bytes.includes('nobody') && !bytes.includes('dropped_code'));
    assert.deepEqual(WebAssembly.Module.exports(new WebAssembly.Module(bytes)).map(({ name }) => name).sort(), ['_start', 'memory', 'shown']);
  }
});

test('an object keeps its meaning through CFG JSON', () => {
  const symbols = (module) => tool('llvm-nm-19', objectOf(module, '-O0'));
  assert.equal(symbols(output('compile', LIBRARY, '-O0', '--emit', 'cfg')), symbols(LIBRARY));
  assert.match(symbols(LIBRARY), /w absent\n.* T apply\n.* W choice\n.* t twice/s);
});

test('a function that catches puts back the stack pointer that a frame of C has left', () => {
  const module = {
    tags: [{ name: 'failure', params: ['i32', 'i32'] }],
    functions: [
      imported('through_c', 0), imported('where', 0),
      { name: 'fail', export: true, blocks: [{ id: 0, throw: 'failure 3 4' }] },
      { name: 'attempt', export: true, results: ['i32'], blocks: [
        { id: 0, code: ['before = call where', 'x = call through_c'], return: [0], catch: [{ tag: 'failure', to: 1 }] },
        { id: 1, params: ['a: i32', 'b: i32'], code: ['after = call where', 'x = i32.sub after before', 'x = i32.add x a', 'x = i32.mul x b'], return: ['x'] },
      ] },
    ],
  };
  const c = scratch('.c', 'void fail(void); int through_c(void) { volatile int a[9]; fail(); return a[0]; } int where(void) { int a; return (int)&a; }');
  const program = clang('-nostdlib', '-Wl,--no-entry,--export=attempt', c, objectOf(module));
  assert.equal(instantiate(readFileSync(program)).attempt(), 12);
});

test('what a linker cannot place is refused', () => {
  for (const [module, message, ...options] of [
    [{ data: [{ offset: 0, text: 'a' }] }, /use statics/],
    [{ functions: [straight('f', [], ['r = ref.func f', 'x = ref.is_null r'], 'x')] }, /function 'f'.*ref\.func/, '-O0'],
    [{ functions: [imported('f', 0, { export: true })] }, /which it imports/],
    [{ functions: [] }, /-z stack-size/, '--stack-size', '100'],
  ]) assert.match(run(['compile', '-', '--emit', 'object', ...options], module).stderr, message);
});
