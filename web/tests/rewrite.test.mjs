// C++ with exceptions in their older encoding, from Emscripten: a small program, and reloop itself.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { instantiate, pathOf, run } from '../../tests/cli/reloop.mjs';
import { load } from '../package/dist/index.js';

const folder = mkdtempSync(join(tmpdir(), 'reloop-rewrite-'));
after(() => rmSync(folder, { recursive: true }));

/** The module at -O0, -O1 and -O2. */
function rewrites(bytes) {
  const all = ['-O0', '-O1', '-O2'].map((level) => {
    const { status, stdout, stderr } = run(['compile', '-', level, '--enable', 'exnref'], bytes);
    assert.equal(status, 0, stderr);
    return stdout;
  });
  assert.ok(all[1].length <= bytes.length, `${bytes.length} bytes became ${all[1].length}`);
  return all;
}

test('destructors and nested handlers run in the same order after a rewrite', () => {
  const wasm = join(folder, 'unwinding.wasm');
  const flags = ['-O2', '-fwasm-exceptions', '--no-entry', '-sSTANDALONE_WASM', '-sEXPORTED_FUNCTIONS=_run'];
  execFileSync('em++', [...flags, pathOf('web/tests/programs/unwinding.cpp'), '-o', wasm],
    { env: { NODE_PATH: '/usr/share/nodejs', ...process.env } });
  const trace = (bytes) => {
    const unused = new Proxy({}, { get: (_, name) => () => assert.fail(`the program called ${name}`) });
    const exports = instantiate(bytes, { env: unused, wasi_snapshot_preview1: unused });
    exports._initialize();
    return [1, 35, 400].map((count) => exports.run(count));
  };
  const original = readFileSync(wasm);
  for (const bytes of rewrites(original)) assert.deepEqual(trace(bytes), trace(original));
});

test('a rewritten reloop.wasm compiles, and reports mistakes, as the original does', async () => {
  const example = readFileSync(pathOf('examples/interpreter.json'), 'utf8');
  const behaviour = async (wasm) => {
    const reloop = await load({ wasm });
    return [example.replace('i32.add', 'i32.ad'), '{"blocks": [', example].map((input) => {
      try {
        return reloop.compile(input, { O: 2 });
      } catch (error) {
        return error.message;
      }
    });
  };
  const original = readFileSync(pathOf('web/package/dist/reloop.wasm'));
  const expected = await behaviour(original);
  assert.match(expected[0], /unknown instruction/);
  for (const bytes of rewrites(original)) assert.deepEqual(await behaviour(bytes), expected);
});
