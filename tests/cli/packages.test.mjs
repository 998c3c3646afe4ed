// Published packages do real work with rewritten modules, and must give the results that their own modules give.
import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import test from 'node:test';
import { packages, runWorkload } from './packages/workloads.mjs';
import { output } from './reloop.mjs';

const throughJson = (bytes) => output('compile', output('compile', bytes, '-O0', '--emit', 'cfg'));
const ROUTES = [
  ...['-O0', '-O1', '-O2'].map((level) => [level, (bytes) => output('compile', bytes, level)]),
  ['through CFG JSON', throughJson],
];

for (const [name, { wasm }] of Object.entries(packages)) {
  test(name, async (t) => {
    const folder = mkdtempSync(join(tmpdir(), 'reloop-package-'));
    t.after(() => rmSync(folder, { recursive: true }));
    const expected = (await runWorkload(name, wasm)).result;
    assert.ok(JSON.stringify(expected).length > 100);
    // esbuild is ten times the size of the others, so it takes only the route that has every stage.
    for (const [route, rewrite] of name === 'esbuild-wasm' ? ROUTES.slice(-1) : ROUTES) {
      await t.test(route, async () => {
        const path = join(folder, 'rewritten.wasm');
        writeFileSync(path, rewrite(readFileSync(wasm)));
        assert.deepEqual((await runWorkload(name, path)).result, expected);
      });
    }
  });
}
