// Modules from Binaryen's fuzzer behave after every pass as they did before. SEEDS=1000 tries more of them.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';

import { compile, passConfigurations } from './programs/configurations.mjs';
import { Random } from './programs/random.mjs';

const FEATURES = ['sign-ext', 'nontrapping-float-to-int', 'bulk-memory', 'multivalue', 'mutable-globals', 'tail-call'];

/** --denan keeps out NaNs, whose bits an engine may choose. */
function fuzzModule(random, folder) {
  const [noise, output] = [join(folder, 'noise'), join(folder, 'fuzz.wasm')];
  writeFileSync(noise, Buffer.from(random.list(30000, () => random.below(256))));
  execFileSync('wasm-opt', [noise, '-ttf', '--denan', ...FEATURES.map((name) => `--enable-${name}`), '-o', output], {
    stdio: 'pipe',
  });
  return readFileSync(output);
}

/** Calls every export, and lists what is logged, returned and left in memory. '3' converts to any number type. */
function observeExports(bytes) {
  const events = [];
  const log = (value) => events.push(value);
  const support = new Proxy({}, { get: () => log });
  const { exports } = new WebAssembly.Instance(new WebAssembly.Module(bytes), { 'fuzzing-support': support });
  for (const [name, item] of Object.entries(exports)) {
    if (typeof item !== 'function') continue;
    exports.hangLimitInitializer?.();
    try {
      events.push(name, item(...Array(item.length).fill('3')));
    } catch (error) {
      if (!(error instanceof WebAssembly.RuntimeError)) throw error;
      events.push(name, 'trap');
    }
  }
  if (exports.memory) events.push(createHash('sha1').update(new Uint8Array(exports.memory.buffer)).digest('hex'));
  return events;
}

test('modules from wasm-opt -ttf keep their behaviour', (t) => {
  const folder = mkdtempSync(join(tmpdir(), 'reloop-fuzz-'));
  t.after(() => rmSync(folder, { recursive: true }));
  for (let seed = 0; seed < Number(process.env.SEEDS ?? 6); seed++) {
    const random = new Random(seed);
    const original = fuzzModule(random, folder);
    const expected = observeExports(original);
    for (const flags of [['-O0'], ['-O1'], ['-O2'], ...passConfigurations(random, 3)]) {
      assert.deepEqual(observeExports(compile(original, flags)), expected, `seed ${seed}, ${flags.join(' ')}`);
    }
  }
});
