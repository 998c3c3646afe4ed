// The reader of modules answers a local.get with the value that it knows the local to hold. Random nests of
// scopes, with little in them but reads and writes of locals, must log what V8 logs for the original.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { compile } from './programs/configurations.mjs';
import { Random } from './programs/random.mjs';
import { instantiate } from './reloop.mjs';
import { moduleOf, section } from './wabt.mjs';

const [BLOCK, LOOP, IF, ELSE, END, BR, BR_IF, BR_TABLE, CALL, TRY_TABLE] = [2, 3, 4, 5, 11, 12, 13, 14, 16, 31];
const [GET, SET, CONST, ADD, I32, VOID, CATCH_ALL] = [0x20, 0x21, 0x41, 0x6a, 0x7f, 0x40, 2];
const LOCALS = 3;

const leb = (number) => (number < 128 ? [number] : [(number & 127) | 128, ...leb(number >> 7)]);
const sized = (bytes) => [...leb(bytes.length), ...bytes];

/** Code inside `depth` scopes. Each call of the one import logs a local, and gives a condition or throws. */
function statements(random, depth) {
  const local = () => random.below(LOCALS);
  const label = () => random.below(depth + 1);
  const ask = () => [GET, local(), CALL, 0];
  const inner = () => statements(random, depth + 1);
  const nests = depth < 5 ? 2 : 0;
  return random.list(1 + random.below(5), () => random.choose(
    [5, () => [GET, local(), CONST, 1 + random.below(60), ADD, SET, local()]],
    [5, () => [...ask(), BR_IF, label()]],
    [nests, () => [BLOCK, VOID, ...inner(), END]],
    [nests, () => [LOOP, VOID, ...inner(), END]],
    [nests, () => [...ask(), IF, VOID, ...inner(), ...(random.chance(50) ? [ELSE, ...inner()] : []), END]],
    [nests, () => [TRY_TABLE, VOID, 1, CATCH_ALL, label(), ...inner(), END]],
    [1, () => (random.chance(50) ? [...ask(), BR_TABLE, 1, label(), label()] : [...ask(), 0x1a, BR, label()])],
  )).flat();
}

function moduleWith(code) {
  const body = [1, LOCALS, I32, ...code, END];
  return moduleOf(
    section(1, [2, 0x60, 1, I32, 1, I32, 0x60, 0, 0]),
    section(2, [1, 1], 'h', [3], 'ask', [0, 0]),
    section(3, [1, 1]),
    section(7, [1, 1], 'f', [0, 1]),
    Buffer.from([10, ...sized([1, ...sized(body)])]),
  );
}

/** A catch_all cannot catch a trap, so the host ends a long run by one. */
function logsOf(bytes) {
  const trapping = moduleOf(section(1, [1, 0x60, 0, 0]), section(3, [1, 0]), section(7, [1, 1], 'f', [0, 0]), section(10, [1, 3, 0, 0, END]));
  const { f: trap } = instantiate(trapping);
  const answers = new Random(0);
  const log = [];
  let left;
  const ask = (value) => {
    log.push(value);
    if (--left < 0) trap();
    if (answers.chance(10)) throw new Error('from the host');
    return answers.chance(30) ? 1 : 0;
  };
  const { f } = instantiate(bytes, { h: { ask } });
  for (let run = 0; run < 30; run++) {
    left = 60;
    try {
      log.push(f());
    } catch (error) {
      log.push(error.name);
    }
  }
  return log;
}

test('a local.get reads the right assignment after branches, loops and catches', () => {
  for (let seed = 0; seed < 150; seed++) {
    const random = new Random(seed);
    const original = moduleWith([BLOCK, VOID, ...statements(random, 1), END, ...statements(random, 0)]);
    assert.deepEqual(logsOf(compile(original, ['-O0'])), logsOf(original), `seed ${seed}`);
  }
});
