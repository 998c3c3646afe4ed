import { optimizedModules } from '../graphs.mjs';
import { TIERS, execute, fastest, milliseconds, ratio, reloop, wasmOpt } from '../measure.mjs';

export const title = 'Rewriting a module against wasm-opt';
export const method = 'The whole command on one thread, in milliseconds: the fastest of 7 runs of reloop, and of 2 runs of ' +
  '`wasm-opt`. "Rereloop" is `wasm-opt --flatten --rereloop -O1`, which also takes each function apart. Liftoff is the time ' +
  "that V8's one-pass compiler takes to make machine code of the module.";

const COMPILE = `const bytes = require('fs').readFileSync(process.argv[1]), start = performance.now();
  new WebAssembly.Module(bytes);
  console.log(performance.now() - start);`;

function liftoff(wasm) {
  const flags = [...TIERS.Liftoff, '--no-wasm-lazy-compilation', '--wasm-num-compilation-tasks=0'];
  return parseFloat(execute(process.execPath, [...flags, '-e', COMPILE, wasm]).stdout);
}

export function measure() {
  return optimizedModules.map(([module, wasm]) => {
    const ours = ['-O0', '-O1', '-O2'].map((level) => fastest(7, () => reloop('compile', wasm, level, '--jobs', '1', '-o', '/dev/null')).ms);
    const theirs = [['--flatten', '--rereloop', '-O1'], ['-O2']].map((options) => fastest(2, () => wasmOpt(wasm, options)).ms);
    return {
      module,
      '`-O0`': milliseconds(ours[0]),
      '`-O1`': milliseconds(ours[1]),
      rereloop: milliseconds(theirs[0]),
      '`-O1` is faster': ratio(theirs[0], ours[1], 0),
      '`-O2`': milliseconds(ours[2]),
      '`wasm-opt -O2`': milliseconds(theirs[1]),
      '`-O2` is faster': ratio(theirs[1], ours[2], 0),
      Liftoff: milliseconds(fastest(7, () => liftoff(wasm), Number)),
    };
  });
}
