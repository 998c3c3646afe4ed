import { optimizedModules } from '../graphs.mjs';
import { codeBytes, compiled, ratio, scratch, wasmOpt } from '../measure.mjs';

export const title = 'The size of naive code, optimized';
export const method = 'Bytes in the code section. The input is each module after `wasm-opt --flatten`, which puts every value in a local.';

export function measure() {
  return optimizedModules.map(([module, wasm]) => {
    const flat = wasmOpt(wasm, ['--flatten'], scratch('flat.wasm')).output;
    const ours = codeBytes(compiled(flat, '-O1'));
    const [first, second] = ['-O1', '-O2'].map((level) => codeBytes(wasmOpt(flat, [level]).output));
    return {
      module,
      input: codeBytes(flat),
      'reloop -O1': ours,
      'wasm-opt -O1': first,
      'wasm-opt -O2': second,
      'to its -O1': ratio(ours, first, 3),
      'to its -O2': ratio(ours, second, 3),
    };
  });
}
