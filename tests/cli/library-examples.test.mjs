// The programs in examples/ do what they say, and the guide shows them as they are.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';

const inProject = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const program = (name) => join(dirname(process.env.RELOOP ?? 'build/release/bin/reloop'), name);
const exportsOf = (wasm) => new WebAssembly.Instance(new WebAssembly.Module(wasm)).exports;
const folder = mkdtempSync(join(tmpdir(), 'reloop-examples-'));
const wasm = join(folder, 'out.wasm');
after(() => rmSync(folder, { recursive: true }));

for (const name of ['build_gcd', 'build_gcd_c', 'binaryen_gcd']) {
  test(`${name} writes Euclid's algorithm`, () => {
    const { gcd } = exportsOf(execFileSync(program(name)));
    assert.deepEqual([gcd(1071, 462), gcd(5, 0), gcd(0, 5)], [21, 5, 5]);
  });
}

test('build_lists maps a closure over a list, and catches a list that is too short', () => {
  const { nth_scaled: nthScaled } = exportsOf(execFileSync(program('build_lists')));
  assert.deepEqual([nthScaled(5, 3, 0), nthScaled(1000, 7, 999), nthScaled(5, 3, 8), nthScaled(0, 1, 0)], [3, 7000, -4, -1]);
});

test('build_catch_c counts calls until one throws, and cleans up after any other exception', () => {
  const module = new WebAssembly.Module(execFileSync(program('build_catch_c')));
  const log = [];
  const run = (thrown) => {
    let left = 3;
    const { exports } = new WebAssembly.Instance(module, { env: {
      next() { if (left-- === 0) throw thrown(exports.end); },
      close: () => log.push('closed'),
    } });
    return exports.count();
  };
  assert.equal(run((tag) => new WebAssembly.Exception(tag, [40])), 43);
  assert.deepEqual(log, []);
  assert.throws(() => run(() => new Error('other')), /other/);
  assert.deepEqual(log, ['closed']);
});

test('emit_plan writes text that counts Collatz steps', () => {
  execFileSync('wat2wasm', ['-', '-o', wasm], { input: execFileSync(program('emit_plan')) });
  const { collatz } = exportsOf(readFileSync(wasm));
  assert.deepEqual([collatz(1), collatz(6), collatz(27)], [0, 8, 111]);
});

test('emit_handlers writes text that retries, gives up and cleans up', async () => {
  const { default: binaryen } = await import('binaryen');
  const text = execFileSync(program('emit_handlers'), { encoding: 'utf8' });
  const features = binaryen.Features.ExceptionHandling | binaryen.Features.ReferenceTypes;
  const module = new WebAssembly.Module(binaryen.parseText(text, features).emitBinary());
  const busy = new WebAssembly.Tag({ parameters: ['i32'] });
  /** Runs `fetch` on a host whose calls of `open` and `read` throw the listed values in turn. */
  const run = (...failures) => {
    const calls = [];
    const call = (name) => (...args) => {
      calls.push([name, ...args].join(' '));
      const failure = name === 'open' || name === 'read' ? failures.shift() : undefined;
      if (failure !== undefined) throw typeof failure === 'number' ? new WebAssembly.Exception(busy, [failure]) : failure;
      return 42;
    };
    const host = { busy, open: call('open'), read: call('read'), wait: call('wait'), close: call('close') };
    try {
      calls.push(new WebAssembly.Instance(module, { host }).exports.fetch());
    } catch (error) {
      calls.push(error.message);
    }
    return calls.join(', ');
  };
  assert.equal(run(), 'open, read, 42');
  assert.equal(run(5, undefined, 7), 'open, wait 5, open, read, wait 7, open, read, 42');
  assert.equal(run(0), 'open, -1');
  assert.equal(run(undefined, new Error('broken')), 'open, read, close, broken');
});

for (const level of ['-O0', '-O1', '-O2']) {
  test(`bril2wasm ${level} compiles its sample, with all 64 bits of each constant`, () => {
    const sample = inProject('examples/bril2wasm/sample.json');
    execFileSync(program('bril2wasm'), [sample, '-o', wasm, level]);
    let state = 1n;
    const lines = [0, 1, 2, 3].map((i) => {
      state = BigInt.asIntN(64, state * 6364136223846793005n + 1442695040888963407n);
      return `${i} → ${state} ${state < 0n}\n`;
    });
    const printed = execFileSync(process.execPath, [inProject('examples/bril2wasm/run.mjs'), sample, wasm, '4']);
    assert.equal(`${printed}`, `${lines.join('')}0.06250000000000000 ${0x3fbn << 52n}\n`);
  });
}

test('bril2wasm names the place of a mistake', () => {
  const mistakes = [
    [{ op: 'jmp', labels: ['away'] }, /function 'main': unknown label 'away'/],
    [{ op: 'fadd', dest: 'y', type: 'float', args: ['x', 'x'] }, /function 'main', block 'top': f64.add needs f64/],
  ];
  for (const [instruction, message] of mistakes) {
    const main = { name: 'main', args: [{ name: 'x', type: 'int' }], instrs: [{ label: 'top' }, instruction] };
    writeFileSync(join(folder, 'bad.json'), JSON.stringify({ functions: [main] }));
    const run = spawnSync(program('bril2wasm'), [join(folder, 'bad.json'), '-o', wasm], { encoding: 'utf8' });
    assert.equal(run.status, 1);
    assert.match(run.stderr, message);
  }
});

test('each program in the guide is the example that it links to', () => {
  const guide = readFileSync(inProject('docs/library.md'), 'utf8');
  const shown = [...guide.matchAll(/\]\(\.\.\/(examples\/[^)]+)\):\n\n```(?:c|cpp)\n(.*?)```/gs)];
  assert.equal(shown.length, 4);
  for (const [, path, text] of shown) assert.equal(text, readFileSync(inProject(path), 'utf8'), path);
});
