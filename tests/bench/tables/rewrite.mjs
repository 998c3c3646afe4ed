import { optimizedModules } from '../graphs.mjs';
import { TIERS, execute, fastest, leastInTurn, milliseconds, ratio, reloop, wasmOpt } from '../measure.mjs';

export const title = 'Rewriting a module against wasm-opt';
export const method = 'The whole command on one thread, in milliseconds: the fastest of 12 runs of reloop, and of 4 runs of ' +
  '`wasm-opt`, in turn. "Rereloop" is `wasm-opt --flatten --rereloop -O1`, which also takes each function apart. Liftoff is the time ' +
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
    const atLevel = (level) => () => fastest(3, () => reloop('compile', wasm, level, '--jobs', '1', '-o', '/dev/null')).ms;
    const byPeer = (...options) => () => wasmOpt(wasm, options).ms;
    const [o0, o1, rereloop, o2, peerO2] = leastInTurn(4, [
      atLevel('-O0'), atLevel('-O1'), byPeer('--flatten', '--rereloop', '-O1'), atLevel('-O2'), byPeer('-O2'),
    ]);
    return {
      module,
      '`-O0`': milliseconds(o0),
      '`-O1`': milliseconds(o1),
      rereloop: milliseconds(rereloop),
      '`-O1` is faster': ratio(rereloop, o1, 0),
      '`-O2`': milliseconds(o2),
      '`wasm-opt -O2`': milliseconds(peerO2),
      '`-O2` is faster': ratio(peerO2, o2, 0),
      Liftoff: milliseconds(fastest(7, () => liftoff(wasm), Number)),
    };
  });
}
