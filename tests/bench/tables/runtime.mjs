import { copyFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { packages } from '../../cli/packages/workloads.mjs';
import { compiled, execute, milliseconds, ratio, scratch } from '../measure.mjs';

export const title = 'The run time of rewritten modules';
export const method = "Queries in sql.js and a script in Lua, under Node. The builds take turns in one process; the figure is the median " +
  "ratio to the original's time in the same round, over 30 rounds in each of 5 processes.";

const LEVELS = ['-O0', '-O1', '-O2'];
const TIMER = fileURLToPath(new URL('../in-turn.mjs', import.meta.url));

const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];

export function measure() {
  return ['sql.js', 'wasmoon'].map((name) => {
    const { wasm } = packages[name];
    for (const level of LEVELS) copyFileSync(compiled(wasm, level), scratch(`${level}.wasm`));
    const args = [TIMER, name, wasm, ...LEVELS.map((level) => scratch(`${level}.wasm`))];
    const rounds = Array.from({ length: 5 }, () => JSON.parse(execute(process.execPath, args).stdout)).flat();
    const ratios = LEVELS.map((level, i) => [level, ratio(median(rounds.map((ms) => ms[i + 1] / ms[0])), 1, 3)]);
    return { module: name, 'original, ms': milliseconds(median(rounds.map((ms) => ms[0]))), ...Object.fromEntries(ratios) };
  });
}
