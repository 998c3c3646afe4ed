// Modules from Binaryen's fuzzer behave after every pass as they did before. SEEDS=1000 tries more of them, from
// FIRST_SEED on. WASM_OPT names a native wasm-opt of version 121 or later, which is quicker than npm's.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { setFlagsFromString } from 'node:v8';

import { compile, passConfigurations } from './programs/configurations.mjs';
import { Random } from './programs/random.mjs';
import { pathOf, run } from './reloop.mjs';

const SCALAR = ['sign-ext', 'nontrapping-float-to-int', 'bulk-memory', 'multivalue', 'mutable-globals', 'tail-call'];
const WASM_3 = [...SCALAR, 'reference-types', 'gc', 'exception-handling', 'simd', 'memory64', 'multimemory', 'extended-const'];
const LEVELS = ['-O0', '-O1', '-O2', '-Oz'];
const RECENT = process.env.WASM_OPT ?? pathOf('node_modules/binaryen/bin/wasm-opt');

// Binaryen's fuzzer mixes the two encodings of exceptions.
setFlagsFromString('--wasm-allow-mixed-eh-for-testing');

const folder = mkdtempSync(join(tmpdir(), 'reloop-fuzz-'));
after(() => rmSync(folder, { recursive: true }));

/** --denan keeps out NaNs, whose bits an engine may choose. */
function fuzzModule(random, tool, features) {
  const [noise, output] = [join(folder, 'noise'), join(folder, 'fuzz.wasm')];
  writeFileSync(noise, Buffer.from(random.list(30000, () => random.below(256))));
  execFileSync(tool, [noise, '-ttf', '--denan', ...features.map((name) => `--enable-${name}`), '-o', output], { stdio: 'pipe' });
  return readFileSync(output);
}

const hashOf = (bytes) => createHash('sha1').update(bytes).digest('hex');
const shown = (value) => (Array.isArray(value) ? value.map(shown) : Object(value) === value ? typeof value : value);

/** Each imported function logs its arguments and gives 0, but for the one that is meant to throw. */
function importsOf(module, events, global) {
  const imports = {};
  for (const { module: from, name, kind } of WebAssembly.Module.imports(module)) {
    const call = (...values) => {
      events.push(name, shown(values));
      if (name === 'throw') throw new Error('from the host');
      return name === 'table-get' ? null : 0;
    };
    const tag = name === 'jstag' ? WebAssembly.JSTag : new WebAssembly.Tag({ parameters: ['i32'] });
    (imports[from] ??= {})[name] = { tag, function: call, global: name.startsWith('extern') ? name : global }[kind];
  }
  return imports;
}

/** The JS API does not tell the type of an imported global, so this tries a value of each kind. */
function instantiate(module, events, [global, ...others] = [3, 3n, null]) {
  try {
    return new WebAssembly.Instance(module, importsOf(module, events, global)).exports;
  } catch (error) {
    if (error instanceof WebAssembly.LinkError && others.length > 0) return instantiate(module, events, others);
    throw error;
  }
}

function outcomeOf(action) {
  try {
    return shown(action());
  } catch (error) {
    return error instanceof Error ? error.name : 'an exception';
  }
}

/** '3' converts to any number type, and null to most references. */
const callExport = (item) => ['3', null].map((argument) => outcomeOf(() => item(...Array(item.length).fill(argument))));

/** Calls every export, and lists what is logged, returned and left in memories and globals. */
function observeExports(bytes) {
  const events = [];
  const module = new WebAssembly.Module(bytes);
  let exports;
  try {
    exports = instantiate(module, events);
  } catch (error) {
    return [...events, error.name];
  }
  for (const [name, item] of Object.entries(exports)) {
    if (typeof item !== 'function') continue;
    exports.hangLimitInitializer?.();
    events.push(name, callExport(item));
  }
  for (const item of Object.values(exports)) {
    if (item instanceof WebAssembly.Memory) events.push(hashOf(new Uint8Array(item.buffer)));
    if (item instanceof WebAssembly.Global) events.push(outcomeOf(() => item.value));
  }
  return events;
}

function checkSeeds(t, count, tool, features, extra) {
  const first = Number(process.env.FIRST_SEED ?? 0);
  let ran = 0;
  for (let seed = first; seed < first + Number(process.env.SEEDS ?? count); seed++) {
    const random = new Random(seed);
    const original = fuzzModule(random, tool, features);
    if (!WebAssembly.validate(original)) {
      assert.equal(run(['compile', '-', ...extra], original).status, 1, `seed ${seed} is not valid`);
      continue;
    }
    const expected = observeExports(original);
    ran += expected.length > 1 ? 1 : 0;
    const seen = new Set(); // Many passes find nothing to do.
    for (const flags of [...LEVELS.map((level) => [level]), ...passConfigurations(random, 3)]) {
      const bytes = compile(original, [...flags, ...extra]);
      if (seen.has(hashOf(bytes))) continue;
      seen.add(hashOf(bytes));
      assert.deepEqual(observeExports(bytes), expected, `seed ${seed}, ${flags.join(' ')}`);
    }
    const asJson = compile(original, ['-O1', '--emit', 'cfg', ...extra]);
    assert.deepEqual(observeExports(compile(asJson, ['-O1'])), expected, `seed ${seed}, through CFG JSON`);
  }
  t.diagnostic(`${ran} modules ran`);
  assert.ok(ran > 0);
}

test('modules from wasm-opt -ttf keep their behaviour', (t) => checkSeeds(t, 6, 'wasm-opt', SCALAR, []));

test('so do those with all of WebAssembly 3.0', (t) => checkSeeds(t, 5, RECENT, WASM_3, ['--enable', 'exnref']));
