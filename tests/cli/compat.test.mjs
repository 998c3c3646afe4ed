// The clients in tests/compat/, which every later release must compile and pass unchanged.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { test } from 'node:test';

const run = (name) => execFileSync(join(dirname(process.env.RELOOP ?? 'build/release/bin/reloop'), name));

test('engine_v1 finds the plans that it expects', () => {
  assert.doesNotThrow(() => run('compat_engine_v1'));
});

for (const client of ['builder_v1', 'c_v1']) {
  test(`the module of ${client} runs`, () => {
    const logged = [];
    const env = { log: (digit) => logged.push(digit) };
    const { exports } = new WebAssembly.Instance(new WebAssembly.Module(run(`compat_${client}`)), { env });
    exports.digits(2075);
    assert.deepEqual(logged, [5, 7, 0, 2]);
    assert.deepEqual([-1n, 7n, 2n ** 63n - 1n].map((key) => exports.pick(key)), [0.5, 200, 2 * 'i'.charCodeAt(0)]);
    assert.throws(() => exports.pick(2n ** 32n - 1n), WebAssembly.RuntimeError);
    assert.equal(exports.memory.grow(1), 1);
    assert.throws(() => exports.memory.grow(1), RangeError);
  });
}
