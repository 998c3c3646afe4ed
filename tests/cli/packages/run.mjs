// usage: run.mjs PACKAGE MODULE.wasm ROUNDS [INPUT]. The process behind runWorkload.
import { packages } from './workloads.mjs';

const [name, wasm, rounds, input] = process.argv.slice(2);
const work = await packages[name].load(wasm, input);
let result;
let ms = Infinity;
for (let round = 0; round < Number(rounds); round++) {
  const start = performance.now();
  result = await work();
  ms = Math.min(ms, performance.now() - start);
}
process.stdout.write(JSON.stringify({ result, ms }), () => process.exit());
