import { allModules } from '../graphs.mjs';
import { codeBytes, fastest, milliseconds, ratio, reloop } from '../measure.mjs';

export const title = 'Threads and memory';
export const method = 'The whole `reloop compile`, the fastest of 3 runs. Memory is the peak on two threads.';

export function measure() {
  return allModules.map(([module, wasm]) => {
    const [one, two] = ['1', '2'].map((jobs) => fastest(3, () => reloop('compile', wasm, '--jobs', jobs, '-o', '/dev/null')));
    return {
      module,
      'code bytes': codeBytes(wasm),
      'one thread, ms': milliseconds(one.ms),
      'ns a byte': Math.round((1e6 * one.ms) / codeBytes(wasm)),
      'two threads, ms': milliseconds(two.ms),
      faster: ratio(one.ms, two.ms, 2),
      MB: two.megabytes,
    };
  });
}
