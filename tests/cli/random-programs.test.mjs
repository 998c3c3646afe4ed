// Random programs, run as Wasm, against a direct walk of their graphs. SEEDS=1000 tries more of them, and FIRST_SEED
// others.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { PASSES, compile, passConfigurations } from './programs/configurations.mjs';
import { generateModule } from './programs/generate.mjs';
import { observeInterpreted, observeWasm } from './programs/observe.mjs';
import { Random } from './programs/random.mjs';
import { run } from './reloop.mjs';

const SEEDS = Array.from({ length: Number(process.env.SEEDS ?? 16) }, (_, i) => Number(process.env.FIRST_SEED ?? 0) + i);

const program = (seed, options) => generateModule(seed, {
  count: 14, mostBlocks: seed % 2 === 0 ? 8 : 24, exceptions: seed % 4 >= 2, objects: seed % 3 === 1, addresses: seed % 5 >= 3, ...options,
});

function check(seed, module, configurations) {
  const expected = observeInterpreted(module);
  for (const flags of configurations) {
    const place = `seed ${seed}, ${flags.join(' ')}`;
    const { status, stdout, stderr } = run(['compile', '-', '--verify-each', ...flags], module);
    assert.equal(status, 0, `${place}:\n${stderr}`);
    const actual = observeWasm(module, stdout);
    const at = expected.findIndex((line, i) => line !== actual[i]);
    assert.equal(actual[at], expected[at], `${place}:\n${actual[at]}\nshould be\n${expected[at]}`);
  }
}

test('every algorithm and way with irreducible loops runs as the graph does', () => {
  const configurations = ['linear', 'classic'].flatMap((algorithm) =>
    ['auto', 'dispatch', 'split'].map((way) => ['-O0', '--algorithm', algorithm, '--irreducible', way]),
  );
  for (const seed of SEEDS) check(seed, program(seed, { mostBlocks: 10 }), configurations);
});

test('every level keeps behaviour, also in huge functions', () => {
  for (const seed of SEEDS) check(seed, program(seed, { huge: seed % 8 === 0 }), [['-O1'], ['-O2'], ...(seed % 2 === 1 ? [['-Oz']] : [])]);
});

test('each pass alone and random orders of passes keep behaviour', () => {
  for (const seed of SEEDS) check(seed, program(seed), passConfigurations(new Random(seed), 4));
});

test('the programs give every pass something to do', () => {
  const modules = [0, 1, 2, 3].map((seed) => program(seed));
  const print = (module, flags) => compile(module, [...flags, '--emit', 'cfg']).toString();
  const before = modules.map((module) => print(module, ['-O0']));
  const idle = PASSES.filter((pass) => modules.every((module, i) => print(module, ['--passes', pass]) === before[i]));
  assert.deepEqual(idle, []);
});

test('the programs are large enough for the passes that act only above some size', () => {
  const remarks = (module, ...flags) => run(['compile', '-', '--remarks', ...flags], module).stderr;
  let missing = [/lift-loops: lifted/, /the caller would be too large/, /thread-jumps: threaded/];
  for (let seed = 0; seed < 64 && missing.length > 0; seed += 8) {
    const said = remarks(program(seed, { huge: true }), '-O2');
    missing = missing.filter((pattern) => !pattern.test(said));
  }
  assert.deepEqual(missing, []);
  assert.match(remarks(program(0), '--passes', 'fission'), /split into [3-8] loops/);
});

test('most runs of the programs return, and the others trap in many ways', () => {
  const runs = Array.from({ length: 16 }, (_, seed) => observeInterpreted(program(seed))).flat();
  const traps = runs.flatMap((line) => line.match(/-> trap: [^;]*/) ?? []);
  assert.ok(traps.length < runs.length / 3, `${traps.length} of ${runs.length} runs trap`);
  assert.ok(new Set(traps).size >= 5, [...new Set(traps)].join(', '));
});
