import { copyFileSync } from 'node:fs';
import { packages, runWorkload } from '../../cli/packages/workloads.mjs';
import { compiled, milliseconds, ratio, scratch } from '../measure.mjs';

export const title = 'The run time of rewritten modules';
export const method = "Queries in sql.js and a script in Lua, under Node: the fastest of 30 rounds in each of 5 processes, " +
  "taken in turn, as a ratio to the original's.";

const LEVELS = ['-O0', '-O1', '-O2'];

export async function measure() {
  const rows = [];
  for (const name of ['sql.js', 'wasmoon']) {
    const { wasm } = packages[name];
    for (const level of LEVELS) copyFileSync(compiled(wasm, level), scratch(`${level}.wasm`));
    const builds = [wasm, ...LEVELS.map((level) => scratch(`${level}.wasm`))].map((path) => ({ path, ms: Infinity }));
    for (let turn = 0; turn < 5; turn++) {
      for (const build of builds) build.ms = Math.min(build.ms, (await runWorkload(name, build.path, 30)).ms);
    }
    const [original, ...rewritten] = builds.map(({ ms }) => ms);
    const ratios = rewritten.map((ms, i) => [LEVELS[i], ratio(ms, original, 3)]);
    rows.push({ module: name, 'original, ms': milliseconds(original), ...Object.fromEntries(ratios) });
  }
  return rows;
}
