// Runs the reloop program, for the tests of the formats and the command line.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const pathOf = (relative) => fileURLToPath(new URL(`../../${relative}`, import.meta.url));
export const program = process.env.RELOOP ?? pathOf('build/release/bin/reloop');

/** `input` is text, bytes, or an object to send as JSON. */
export function run(args, input = '') {
  const isRaw = typeof input === 'string' || input instanceof Uint8Array;
  const { error, status, stdout, stderr } = spawnSync(program, args, {
    input: isRaw ? input : JSON.stringify(input),
    maxBuffer: Infinity,
  });
  assert.notEqual(error?.code, 'ENOENT', `${program} is missing: run ./dev build, or name another build in RELOOP`);
  return { status, stdout, stderr: String(stderr) };
}

export function output(command, input, ...options) {
  const { status, stdout, stderr } = run([command, '-', '--verify-each', ...options], input);
  assert.equal(status, 0, stderr);
  return stdout;
}

export const instantiate = (bytes, imports) => new WebAssembly.Instance(new WebAssembly.Module(bytes), imports).exports;

/** The responses of `reloop serve` to lines of text or objects. */
export function serve(requests, ...options) {
  const lines = requests.map((request) => (typeof request === 'string' ? request : JSON.stringify(request)));
  const { status, stdout, stderr } = run(['serve', ...options], lines.join('\n'));
  assert.equal(status, 0, stderr);
  return String(stdout).trimEnd().split('\n').map((line) => JSON.parse(line));
}
