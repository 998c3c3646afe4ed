import { allModules, optimizedModules } from '../graphs.mjs';
import { codeBytes, compiled, ratio, sum } from '../measure.mjs';

export const title = 'The size of rewritten modules';
export const method = "Bytes in the code section, and their ratio to the input's. The first three inputs have been through wasm-opt.";

const LEVELS = ['-O0', '-O1', '-O2'];

export function measure() {
  const rows = allModules.map(([name, wasm]) => [name, codeBytes(wasm), ...LEVELS.map((level) => codeBytes(compiled(wasm, level)))]);
  const optimized = rows.slice(0, optimizedModules.length);
  rows.splice(optimized.length, 0, rows[0].map((_, i) => (i === 0 ? 'these three' : sum(optimized.map((row) => row[i])))));
  return rows.map(([module, input, ...sizes]) => ({
    module,
    input,
    ...Object.fromEntries(sizes.map((size, i) => [LEVELS[i], `${size.toLocaleString('en-US')} (${ratio(size, input, 3)})`])),
  }));
}
