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
    .map(({ type }) => ({ type, chain: randomChain(random, type) }));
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
