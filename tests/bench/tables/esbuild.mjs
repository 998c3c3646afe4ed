import assert from 'node:assert/strict';
import { packages, runWorkload } from '../../cli/packages/workloads.mjs';
import { TIERS, compiled, milliseconds, ratio } from '../measure.mjs';

export const title = "Go's dispatch loops: esbuild";
export const method = 'Milliseconds to minify its own `lib/browser.js`, of 133 KB, in each tier of V8: the fastest of 5 rounds in ' +
  'each of 2 processes, taken in turn. Both builds must give the same text.';

export async function measure() {
  const { wasm } = packages['esbuild-wasm'];
  const paths = [wasm, compiled(wasm, '-O2')];
  const rows = [];
  for (const [tier, flags] of Object.entries(TIERS)) {
    const runs = [];
    for (const path of [...paths, ...paths]) runs.push(await runWorkload('esbuild-wasm', path, 5, { flags, input: ['lib/browser.js'] }));
    assert.equal(runs[1].result, runs[0].result);
    const [original, rewritten] = [0, 1].map((i) => Math.min(runs[i].ms, runs[i + 2].ms));
    rows.push({ tier, original: milliseconds(original), '-O2': milliseconds(rewritten), faster: ratio(original, rewritten, 2) });
  }
  return rows;
}
