// What the tables share: running programs, timing them, and spelling the results.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { program as reloopPath } from '../cli/reloop.mjs';

/** A program that is built beside reloop. */
export const built = (name) => join(dirname(reloopPath), name);

const folder = mkdtempSync(join(tmpdir(), 'reloop-bench-'));
process.on('exit', () => rmSync(folder, { recursive: true }));
process.on('SIGINT', () => process.exit(130));
export const scratch = (name) => join(folder, name);

/** Runs a program that must succeed. Returns its output and its wall time in `ms`, or null after a `timeout`. */
export function execute(program, args, options = {}) {
  const start = performance.now();
  const { error, status, stdout, stderr } = spawnSync(program, args, { encoding: 'utf8', ...options });
  if (error?.code === 'ETIMEDOUT') return null;
  if (status !== 0) throw new Error(`${program} ${args.join(' ')} failed: ${error?.message ?? stderr}`);
  return { stdout, stderr, ms: performance.now() - start };
}

/** Runs reloop. Returns its wall time in `ms`, its peak memory in `megabytes`, and its `stats`. */
export function reloop(...args) {
  const { ms, stderr } = execute('/usr/bin/time', ['-f', '%M', reloopPath, ...args, '--stats']);
  const [stats, kilobytes] = stderr.trim().split('\n').slice(-2).map((line) => JSON.parse(line));
  return { ms, stats, megabytes: Math.round(kilobytes / 1024) };
}

/** Compiles a file, and returns the path of the output, which the next call replaces. */
export function compiled(input, ...options) {
  reloop('compile', input, '-o', scratch('compiled.wasm'), ...options);
  return scratch('compiled.wasm');
}

/** The flags of wasm-opt for the features that published modules use. */
export const PUBLISHED_FEATURES = ['bulk-memory', 'sign-ext', 'nontrapping-float-to-int', 'mutable-globals', 'multivalue', 'simd',
  'reference-types'].map((feature) => `--enable-${feature}`);

export const WASM_OPT = process.env.WASM_OPT ?? 'wasm-opt';

/** Runs wasm-opt on one thread. Returns its `ms` and `output`. */
export function wasmOpt(input, options, output = scratch('optimized.wasm')) {
  const args = [input, ...PUBLISHED_FEATURES, ...options, '-o', output];
  return { output, ms: execute(WASM_OPT, args, { env: { ...process.env, BINARYEN_CORES: '1' } }).ms };
}

/** The least number that each of `measures` gives. They take turns, so that a slow spell of the machine meets them all. */
export function leastInTurn(rounds, measures) {
  const results = Array.from({ length: rounds }, () => measures.map((measure) => measure()));
  return measures.map((_, i) => Math.min(...results.map((round) => round[i])));
}

/** Of several runs of `measure`, the result with the least `key`. */
export function fastest(runs, measure, key = ({ ms }) => ms) {
  return Array.from({ length: runs }, measure).reduce((best, next) => (key(next) < key(best) ? next : best));
}

/** The sections of a module: each one's `id`, the `size` of its content, and its `whole` bytes. */
export function sections(bytes) {
  const found = [];
  for (let at = 8; at < bytes.length;) {
    const start = at++;
    let size = 0;
    for (let scale = 1, more = true; more; scale *= 128) {
      size += (bytes[at] % 128) * scale;
      more = bytes[at++] >= 128;
    }
    at += size;
    found.push({ id: bytes[start], size, whole: bytes.subarray(start, at) });
  }
  return found;
}

/** The size of a module's code section. */
export function codeBytes(path) {
  const CODE_SECTION = 10;
  return sections(readFileSync(path)).find(({ id }) => id === CODE_SECTION)?.size ?? 0;
}

export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
export const milliseconds = (ms) => (ms < 100 ? ms.toPrecision(3) : Math.round(ms));
export const ratio = (a, b, digits = 1) => `${(a / b).toFixed(digits)}×`;

/** The flags that leave V8 one compiler. */
export const TIERS = { TurboFan: ['--no-liftoff'], Liftoff: ['--liftoff', '--no-wasm-tier-up', '--no-wasm-dynamic-tiering'] };
