import { optimizedModules } from '../graphs.mjs';
import { fastest, milliseconds, ratio, reloop, wasmOpt } from '../measure.mjs';

export const title = 'Rewriting a module against wasm-opt';
export const method = 'The whole command on one thread, in milliseconds: the fastest of 7 runs of reloop, and of 2 runs of ' +
  '`wasm-opt --flatten --rereloop -O1`.';

export function measure() {
  return optimizedModules.map(([module, wasm]) => {
    const theirs = fastest(2, () => wasmOpt(wasm, ['--flatten', '--rereloop', '-O1'])).ms;
    const [plain, optimizing] = ['-O0', '-O1'].map((level) => fastest(7, () => reloop('compile', wasm, level, '--jobs', '1', '-o', '/dev/null')).ms);
    return {
      module,
      'wasm-opt': milliseconds(theirs),
      'reloop -O0': milliseconds(plain),
      '-O0 is faster': ratio(theirs, plain, 0),
      'reloop -O1': milliseconds(optimizing),
      '-O1 is faster': ratio(theirs, optimizing, 0),
    };
  });
}
