// The ways to compile a program that must all behave alike.
import { execFileSync, spawnSync } from 'node:child_process';

export const RELOOP = process.env.RELOOP ?? 'build/release/bin/reloop';

/** Compiles CFG JSON or Wasm bytes, with the IR verified after each pass. */
export function compile(input, flags) {
  const bytes = input instanceof Uint8Array ? input : JSON.stringify(input);
  return execFileSync(RELOOP, ['compile', '-', '-o', '-', '--verify-each', ...flags], { input: bytes, maxBuffer: 1 << 28 });
}

/** Every pass, as the message about an unknown one lists them, so that a new pass is tested at once. */
export const PASSES = spawnSync(RELOOP, ['compile', '-', '--passes', '?'], { encoding: 'utf8' })
  .stderr.match(/the passes are (.*)/)[1]
  .split(', ');

/** Both levels, each pass alone, and `count` random orders of passes. */
export function passConfigurations(random, count) {
  const orders = random.list(count, () => random.list(2 + random.below(12), () => random.pick(PASSES)).join(','));
  return [['-O1'], ['-O2'], ...[...PASSES, ...orders].map((passes) => ['--passes', passes])];
}
