// time.mjs KERNEL FILE.wasm...   prints the best milliseconds of each, as JSON. It is a process of its own so
// that V8's flags can pick the tier. The modules take turns, so that noise falls on all alike.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { INPUT_BYTES, KERNELS, ROUNDS, prepare } from './kernels.mjs';

const [name, ...files] = process.argv.slice(2);
const kernel = KERNELS.find((one) => one.name === name);
const works = files.map((file) => prepare(kernel, readFileSync(file), INPUT_BYTES));
const expected = works[0]();
const best = works.map(() => Infinity);
for (let round = 0; round < ROUNDS; round++) {
  works.forEach((work, i) => {
    const start = performance.now();
    const sum = work();
    best[i] = Math.min(best[i], performance.now() - start);
    assert.equal(sum, expected, files[i]);
  });
}
console.log(JSON.stringify(best));
