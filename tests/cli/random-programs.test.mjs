// Random programs, run as Wasm, against a direct walk of their graphs. SEEDS=1000 tries more of them, and FIRST_SEED
// others.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { PASSES, compile, passConfigurations } from './programs/configurations.mjs';
import { generateModule } from './programs/generate.mjs';
import { observeInterpreted, observeWasm } from './programs/observe.mjs';
import { Random } from './programs/random.mjs';

const SEEDS = Array.from({ length: Number(process.env.SEEDS ?? 6) }, (_, i) => Number(process.env.FIRST_SEED ?? 0) + i);

function check(seed, module, configurations) {
  const expected = observeInterpreted(module);
  for (const flags of configurations) {
    const actual = observeWasm(module, compile(module, flags));
    const at = expected.findIndex((line, i) => line !== actual[i]);
    assert.equal(
      actual[at],
      expected[at],
      `seed ${seed}, ${flags.join(' ')}:\n${actual[at]}\nshould be\n${expected[at]}`,
    );
  }
}

test('every algorithm and way with irreducible loops runs as the graph does', () => {
  const configurations = ['linear', 'classic'].flatMap((algorithm) =>
    ['auto', 'dispatch', 'split'].map((way) => ['-O0', '--algorithm', algorithm, '--irreducible', way]),
  );
  for (const seed of SEEDS) check(seed, generateModule(seed, { mostBlocks: 10 }), configurations);
});

test('every level, each pass alone and random orders of passes keep behaviour', () => {
  for (const seed of SEEDS) {
    const module = generateModule(seed, { mostBlocks: seed % 2 === 0 ? 8 : 24 });
    check(seed, module, passConfigurations(new Random(seed), 6));
  }
});

test('the programs give every pass something to do', () => {
  const modules = [0, 1].map((seed) => generateModule(seed));
  const print = (module, flags) => compile(module, [...flags, '--emit', 'cfg']).toString();
  const before = modules.map((module) => print(module, ['-O0']));
  const idle = PASSES.filter((pass) => modules.every((module, i) => print(module, ['--passes', pass]) === before[i]));
  assert.deepEqual(idle, []);
});

test('most runs of the programs return, and some trap', () => {
  const runs = SEEDS.flatMap((seed) => observeInterpreted(generateModule(seed, { count: 10 })));
  const traps = runs.filter((line) => line.includes('-> trap')).length;
  assert.ok(traps > 0 && traps < runs.length / 3, `${traps} of ${runs.length} runs trap`);
});
