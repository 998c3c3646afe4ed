// in-turn.mjs PACKAGE MODULE.wasm...   does the package's work with each module in turn, and prints the
// milliseconds of every round as JSON. Neighbouring runs meet the same noise, which separate processes do not.
import { packages } from '../cli/packages/workloads.mjs';

const WARM_UP = 10;
const ROUNDS = 30;

const [name, ...paths] = process.argv.slice(2);
const works = [];
for (const path of paths) works.push(await packages[name].load(path));
const rounds = [];
for (let round = 0; round < WARM_UP + ROUNDS; round++) {
  const times = [];
  for (let turn = 0; turn < works.length; turn++) {
    const i = (round + turn) % works.length;
    const start = performance.now();
    await works[i]();
    times[i] = performance.now() - start;
  }
  rounds.push(times);
}
process.stdout.write(JSON.stringify(rounds.slice(WARM_UP)), () => process.exit());
