// The ways to compile a program that must all behave alike.
import { output, run } from '../reloop.mjs';

/** Compiles CFG JSON or Wasm bytes, with the IR verified after each pass. */
export const compile = (input, flags) => output('compile', input, ...flags);

/** Every pass, as the message about an unknown one lists them, so that a new pass is tested at once. */
export const PASSES = run(['compile', '-', '--passes', '?'])
  .stderr.match(/the passes are (.*)/)[1]
  .split(', ');

/** Each pass alone, and `count` random orders of passes. */
export function passConfigurations(random, count) {
  const orders = random.list(count, () => random.list(2 + random.below(12), () => random.pick(PASSES)).join(','));
  return [...PASSES, ...orders].map((passes) => ['--passes', passes]);
}
