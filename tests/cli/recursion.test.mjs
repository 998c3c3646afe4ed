// No level may make a recursion overflow the stack much sooner than -O0 does. Each program tempts one pass to keep many
// more values in a recursive function's frame.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setFlagsFromString } from 'node:v8';

import { instantiate, output } from './reloop.mjs';

// The depth must not depend on when the optimising compiler finishes.
setFlagsFromString('--no-wasm-dynamic-tiering');
setFlagsFromString('--no-wasm-tier-up');

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i)).flat();
const func = (name, blocks, rest) => ({ name, params: ['n: i32'], results: ['i32'], blocks, ...rest });
const straight = (name, code, rest) => func(name, [{ id: 0, code, return: ['n'] }], rest);
const SIGNATURE = '(param i32) (result i32)';

/** Lines that keep `count` values at once. */
const crowded = (count) => [...times(count, (i) => `x${i} = call tick ${i}`), ...times(count, (i) => `n = call pair x${i} n`)];
const products = times(150, (i) => [`t = i32.mul n ${100_001 + 2 * i}`, 't = i32.rotl t n', 'call tick t']);

/** Blocks that run from the first to `again`, and other functions. */
const TEMPTATIONS = {
  inline: { blocks: [{ id: 0, code: ['call big n'], goto: 'again' }], functions: [straight('big', crowded(200))] },
  'inline, of many counters': {
    blocks: [{ id: 0, code: times(100, (i) => `call count${i} n`), goto: 'again' }],
    functions: times(100, (i) => func(`count${i}`, [
      { id: 'start', code: ['call tick 0'], goto: 0 },
      { id: 0, code: ['c = call tick k', `k = i32.add k ${i + 1}`], if: 'c', then: 0, else: 1 },
      { id: 1, return: [0] },
    ])),
  },
  gvn: { blocks: [{ id: 0, code: [...products, ...products], goto: 'again' }] },
  literals: {
    blocks: [{ id: 0, code: times(3 * 32, (i) => `f64.store ${8 * i} ${(i % 32) + 0.1}`), goto: 'again' }],
  },
  licm: {
    blocks: [
      { id: 0, code: ['v = i32x4.splat n', 'w = i64.extend_i32_u n', 'k = 2'], goto: 1 },
      {
        id: 1,
        code: [
          ...times(12, (i) => [`u = i32x4.shl v ${i + 1}`, `v128.store offset=${16 * i} k u`]),
          ...times(12, (i) => [`z = i64.mul w ${2 * i + 3}`, `i64.store offset=${8 * i + 256} k z`]),
          'k = i32.sub k 1',
        ],
        if: 'k', then: 1, else: 'again',
      },
    ],
  },
  sink: {
    blocks: [
      {
        id: 0,
        code: times(30, (i) => [`s${i} = n`, ...times(8, () => ['a = call tick n', 'call tick a', `s${i} = i32.add s${i} a`])]),
        if: 'i32.lt_s n 0', then: 1, else: 'again',
      },
      { id: 1, code: times(30, (i) => `call tick s${i}`), goto: 'again' },
    ],
  },
};

/** How `walk` calls itself. */
const ROUTES = {
  directly: 'call walk m',
  'through another function': 'call bounce m',
  'through a table': `call_indirect ${SIGNATURE} m slot`,
  'through the host': 'call back m',
};

function moduleWith(functions) {
  const imports = Object.entries({ tick: 1, back: 1, pair: 2 })
    .map(([name, arity]) => ({ name, import: ['env', name], params: Array(arity).fill('i32'), results: ['i32'] }));
  return {
    functions: [...imports, ...functions],
    memories: [{ min: 1 }],
    globals: [{ name: 'depth', type: 'i32', mutable: true, export: true }],
    tables: [{ min: 1, export: 'table' }],
    elements: [{ offset: 0, functions: ['walk'] }],
  };
}

const COUNT = ['d = global.get depth', 'd = i32.add d 1', 'global.set depth d'];

function recursion({ blocks, functions = [] }, call) {
  const again = { id: 'again', code: [...COUNT, 'm = i32.add n 1', 'slot = 0', `r = ${call}`, 'r = call tick r'], return: ['r'] };
  const bounce = straight('bounce', ['n = call walk n', 'n = call tick n'], { export: true });
  return moduleWith([func('walk', [...blocks, again], { export: true }), bounce, ...functions]);
}

function depthAt(module, ...flags) {
  const env = { tick: () => 0, pair: () => 0, back: (n) => exports.walk(n) };
  const exports = instantiate(output('compile', module, ...flags), { env });
  assert.throws(() => exports.walk(1), RangeError);
  return exports.depth.value;
}

function check(module, label) {
  const [plain, ...optimised] = ['-O0', '-O1', '-O2'].map((level) => depthAt(module, level));
  assert.ok(optimised.every((depth) => 2 * depth >= plain), `${label}: ${plain} calls deep at -O0, then ${optimised}`);
}

for (const [pass, temptation] of Object.entries(TEMPTATIONS)) {
  test(`a recursion keeps half its depth after ${pass}`, () => {
    for (const [route, call] of Object.entries(ROUTES)) check(recursion(temptation, call), route);
  });
}

test('a recursion keeps half its depth when inlining is the first pass to run', () => {
  const earlier = 'unreachable,dead-code,short-copies,slots,thread-jumps,copies,references,constants,simplify-cfg';
  const module = recursion(TEMPTATIONS.inline, Object.values(ROUTES)[0]);
  assert.ok(2 * depthAt(module, '-O2', '--skip-passes', earlier) >= depthAt(module, '-O0'));
});

test('a large frame that a tail call gives up does not come to stay on the stack', () => {
  const walk = func('walk', [{ id: 0, code: [...COUNT, ...crowded(200)], tail_call: 'call small n' }], { export: true });
  check(moduleWith([walk, straight('small', ['n = call walk n', 'n = call tick n'])]), 'by a tail call');
});
