import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { pathOf } from '../../cli/reloop.mjs';
import { TIERS, compiled, execute, fastest, milliseconds, ratio, scratch } from '../measure.mjs';
import { kernels } from '../passes/kernels.mjs';

export const title = 'Kernels with and without a loop or call pass';
export const method =
  'Milliseconds of CPU time under Node at -O0, and how many times as fast the pass alone makes the kernel. ' +
  'With one compiler, the fastest of 7 rounds; "tiering" is the first run under V8\'s defaults, compiling included, ' +
  'in the fastest of 3 processes.';

const SETUPS = [
  { tier: 'Liftoff', flags: TIERS.Liftoff, rounds: 7, processes: 1 },
  { tier: 'TurboFan', flags: TIERS.TurboFan, rounds: 7, processes: 1 },
  { tier: 'tiering', flags: [], rounds: 1, processes: 3 },
];

function timeInEachTier(wasm, n) {
  const script = pathOf('tests/bench/passes/time-kernel.mjs');
  return SETUPS.map(({ flags, rounds, processes }) =>
    fastest(processes, () => JSON.parse(execute(process.execPath, [...flags, script, wasm, n, rounds]).stdout)));
}

export function measure() {
  return kernels.map(({ pass, about, n, module }) => {
    writeFileSync(scratch('kernel.json'), JSON.stringify(module));
    const [plain, passed] = [['-O0'], ['--passes', pass]]
      .map((flags) => timeInEachTier(compiled(scratch('kernel.json'), ...flags), n));
    const cells = SETUPS.map(({ tier }, i) => {
      assert.equal(passed[i].result, plain[i].result, pass);
      return [tier, `${milliseconds(plain[i].ms)}, ${ratio(plain[i].ms, passed[i].ms, 2)}`];
    });
    return { pass: `\`${pass}\``, kernel: about, ...Object.fromEntries(cells) };
  });
}
