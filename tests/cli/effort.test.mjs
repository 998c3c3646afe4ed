// Where -O1 spares itself a pass, and where it must not.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { parseFunctions } from './passes/notation.mjs';
import { compile } from './programs/configurations.mjs';
import { instantiate, output } from './reloop.mjs';

const numbers = (count) => [...Array(count).keys()];

/** Code of `size` instructions, in which no pass finds anything to do. It differs from seed to seed. */
const tight = (seed, size) => numbers(size).map((i) => (i % 2 ? 'a = i32.rotl a b' : `a = i32.mul a ${2 * (seed + i) + 1001}`)).join('; ');
/** Code that `gvn` leaves with one xor, and no other pass changes. */
const REPEAT = ['rotr', 'rotl'].map((op) => `x = i32.mul b 1000003; x = i32.xor x 777777; a = i32.${op} x a`).join('; ');

const func = (name, code) => [`func ${name}(a: i32, b: i32) -> i32`, `  b0: ${code}; return a`];
const moduleOf = (...functions) => ({ functions: parseFunctions(functions.flat()) });
/** Functions of many sizes. Those for which `repeats` holds end with the repeat. */
const many = (repeats = () => false) => numbers(120).flatMap((i) => func(`f${i}`, tight(i, 20 + i) + (repeats(i) ? `; ${REPEAT}` : '')));

/** How many functions still compute the repeat twice. They must all give what they do at -O0. */
function repeatsLeft(module, ...flags) {
  const results = (...options) => Object.values(instantiate(compile(module, options))).map((f) => f(3, 4));
  assert.deepEqual(results(...flags), results('-O0'));
  const { functions } = JSON.parse(compile(module, [...flags, '--emit', 'cfg']));
  return functions.filter(({ blocks }) => JSON.stringify(blocks).split('i32.xor').length > 2).length;
}

// No sample has this function's size.
const stray = func('stray', `${tight(0, 40)}; ${REPEAT}`);

test('-O1 leaves out a pass that finds nothing in a sample, and no other level does', () => {
  const module = moduleOf(many(), stray);
  assert.equal(repeatsLeft(module), 1);
  for (const flags of [['-Oz'], ['-O2'], ['--passes', 'gvn']]) assert.equal(repeatsLeft(module, ...flags), 0);
});

test('a pass that is of use in the sample runs everywhere', () => {
  for (const repeats of [() => true, (i) => i % 2 === 0, (i) => i % 2 === 1]) assert.equal(repeatsLeft(moduleOf(many(repeats), stray)), 0);
});

test('functions of a few sizes make no sample, however many they are', () => {
  const uniform = numbers(400).flatMap((i) => func(`f${i}`, tight(i, 20 + (i % 16))));
  assert.equal(repeatsLeft(moduleOf(uniform, stray)), 0);
});

test('the sample does not speak for a function that is larger, or that the passes have reworked', () => {
  const unfolded = numbers(10).map((i) => `k = i32.add ${i} 2; a = i32.rotl a k`).join('; ');
  const callee = ['private func once(a: i32) -> i32', '  b0: a = i32.clz a; return a'];
  const functions = [`${tight(1, 3000)}; ${REPEAT}`, `${unfolded}; ${REPEAT}`, `a = call once a; ${tight(0, 39)}; ${REPEAT}`];
  assert.equal(repeatsLeft(moduleOf(many(), callee, ...functions.map((code, i) => func(`g${i}`, code)))), 0);
});

test('equal functions get the same passes, and so still merge', () => {
  const twins = numbers(16).flatMap((i) => func(`twin${i}`, `${tight(0, 40)}; ${REPEAT}`));
  const { functions } = JSON.parse(compile(moduleOf(many(), twins), ['--emit', 'cfg']));
  assert.equal(functions.filter(({ blocks }) => JSON.stringify(blocks).includes('i32.xor')).length, 1);
});

test('threads, and a look at the module after each pass, change none of these choices', () => {
  for (const period of [2, 5, 30]) {
    const module = moduleOf(many((i) => i % period === 1));
    const alone = output('compile', module, '--jobs', '1');
    assert.deepEqual(output('compile', module, '--jobs', '4'), alone);
    assert.deepEqual(output('compile', module, '--print-after', 'sink'), alone);
  }
});
