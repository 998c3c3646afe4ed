import { statSync } from 'node:fs';
import { optimizedModules } from '../graphs.mjs';
import { fastest, milliseconds, ratio, reloop, scratch, wasmOpt } from '../measure.mjs';

export const title = 'The cost of -O2';
export const method =
  'The whole command on one thread, in milliseconds: the fastest of 5 runs of `reloop compile -O2`, and of 2 ' +
  "runs of `wasm-opt -O2`. The size is a ratio to the input's.";

export function measure() {
  return optimizedModules.map(([module, wasm]) => {
    const theirs = fastest(2, () => wasmOpt(wasm, ['-O2'])).ms;
    const ours = fastest(5, () => reloop('compile', wasm, '-O2', '--jobs', '1', '-o', scratch('fast.wasm'))).ms;
    const size = ratio(statSync(scratch('fast.wasm')).size, statSync(wasm).size, 3);
    const times = { 'wasm-opt': milliseconds(theirs), reloop: milliseconds(ours) };
    return { module, ...times, 'reloop is faster': ratio(theirs, ours), size };
  });
}
