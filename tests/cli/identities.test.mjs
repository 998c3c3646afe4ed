// Short chains of instructions with telling constants, which is where algebraic identities apply and where they
// go wrong. After `constants` each must give what the instructions' definitions give.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { randomLiteral } from './programs/code.mjs';
import { compile } from './programs/configurations.mjs';
import { OPERATIONS, Trap, isInteger, normalize, parseLiteral } from './programs/operations.mjs';
import { Random } from './programs/random.mjs';
import { instantiate } from './reloop.mjs';

const CHAINS = Number(process.env.SEEDS ?? 6) * 2000;
const onIntegers = [...OPERATIONS].filter(([, { params, result }]) => isInteger(params[0]) && isInteger(result));
const NAMES = Object.fromEntries(
  ['i32', 'i64'].map((type) => [type, onIntegers.filter(([, { params }]) => params[0] === type).map(([name]) => name)]),
);

/** Each step reads the one before it, and a constant, a parameter or an earlier step. */
function randomChain(random, type) {
  const values = [
    { name: 'y', type },
    { name: 'x', type },
  ];
  const favourite = randomLiteral(random, 'i32');
  return random.list(2 + random.below(2), (i) => {
    const last = values.at(-1);
    const op = random.pick(NAMES[last.type]);
    const { params, result } = OPERATIONS.get(op);
    const other = random.choose(
      [2, () => randomLiteral(random, last.type)],
      [2, () => favourite],
      [1, () => random.pick(values.filter((value) => value.type === last.type)).name],
    );
    values.push({ name: `t${i}`, type: result });
    const operands = params.length === 1 ? [last.name] : random.chance(80) ? [last.name, other] : [other, last.name];
    return { name: `t${i}`, op, operands, result };
  });
}

/** What a front end makes of arithmetic on bytes: each result is masked, and the last may be compared or extended. */
function maskedChain(random, type) {
  const number = () => String(random.pick([1, 8, 48, 127, 128, 200, 208, 246, 255, 256, 65535]));
  const mask = () => ['and', random.pick(['255', '255', '255', '254', '127', '65535'])];
  const steps = [
    mask(), [random.pick(['add', 'add', 'sub', 'mul', 'or', 'xor', 'shl', 'shr_u', 'shr_u']), random.chance(80) ? number() : 'y'], mask(),
    random.pick([['extend8_s'], ['extend16_s'], ['shl', random.pick(['1', '4', '8', '24'])], mask(), ...['lt_u', 'le_u', 'gt_u', 'ge_u', 'lt_s'].map((op) => [op, number()])]),
  ];
  return steps.map(([name, ...rest], i) => {
    const op = `${type}.${name}`;
    return { name: `t${i}`, op, operands: [i === 0 ? 'x' : `t${i - 1}`, ...rest], result: OPERATIONS.get(op).result };
  });
}

function outcome(run) {
  try {
    return BigInt(run());
  } catch (error) {
    if (error instanceof Trap || error instanceof WebAssembly.RuntimeError) return 'trap';
    throw error;
  }
}

function evaluate(chain, values) {
  for (const { name, op, operands } of chain) {
    const { params, run } = OPERATIONS.get(op);
    values[name] = run(...operands.map((word) => values[word] ?? parseLiteral(params[0], word)));
  }
  return values[chain.at(-1).name];
}

test('identities hold at the edges of every range', () => {
  const random = new Random(Number(process.env.FIRST_SEED ?? 0));
  const cases = random
    .list(CHAINS, (i) => ({ type: i % 2 === 0 ? 'i32' : 'i64' }))
    .map(({ type }) => ({ type, chain: (random.chance(20) ? maskedChain : randomChain)(random, type) }));
  const functions = cases.map(({ type, chain }, i) => ({
    name: `f${i}`,
    export: true,
    params: [`x: ${type}`, `y: ${type}`],
    results: [chain.at(-1).result],
    blocks: [
      {
        id: 0,
        code: chain.map(({ name, op, operands }) => `${name} = ${op} ${operands.join(' ')}`),
        return: [chain.at(-1).name],
      },
    ],
  }));
  const exports = instantiate(compile({ functions }, ['--passes', 'constants']));
  cases.forEach(({ type, chain }, i) => {
    for (let trial = 0; trial < 10; trial++) {
      const [x, y] = random.list(2, () =>
        normalize(type, parseLiteral(type, randomLiteral(random, type)) + BigInt(random.below(3) - 1)),
      );
      const actual = outcome(() => (type === 'i32' ? exports[`f${i}`](Number(x), Number(y)) : exports[`f${i}`](x, y)));
      const expected = outcome(() => evaluate(chain, { x, y }));
      if (actual !== expected)
        assert.fail(`${functions[i].blocks[0].code.join('; ')} of ${x}, ${y} is ${expected}, not ${actual}`);
    }
  });
});

test('a short copy or fill does what the instruction does, also where it overlaps or traps', () => {
  const lengths = Array.from({ length: 66 }, (_, length) => length);
  const functions = lengths.flatMap((length) => [`memory.copy to from ${length}`, `memory.fill to 421 ${length}`])
    .map((line) => ({ name: line.replaceAll(' ', '_'), export: true, params: ['to: i32', 'from: i32'], blocks: [{ id: 0, code: [line], return: [] }] }));
  const module = { functions, memories: [{ name: 'memory', min: 1, export: true }] };
  const builds = [['-O0'], ['--passes', 'short-copies']].map((flags) => instantiate(compile(module, flags)));
  const places = [65536 - 100, 65536 - 97, 65536 - 64, 65536 - 21, 65536 - 7, -4];
  for (const { name } of functions) {
    for (const [to, from] of places.flatMap((first) => places.map((second) => [first, second]))) {
      const [plain, expanded] = builds.map((exports) => {
        const end = new Uint8Array(exports.memory.buffer, 65536 - 100);
        end.forEach((_, i) => (end[i] = i));
        return `${outcome(() => exports[name](to, from) ?? 0)} ${end}`;
      });
      assert.equal(expanded, plain, `${name} of ${to}, ${from}`);
    }
  }
});
