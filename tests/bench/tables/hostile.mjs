import { readFileSync, writeFileSync } from 'node:fs';
import { PASSES } from '../../cli/programs/configurations.mjs';
import { hostile } from '../hostile.mjs';
import { milliseconds, ratio, reloop, scratch } from '../measure.mjs';

const SIZES = [5_000, 50_000];
const OTHER_COMMANDS = [
  ...['wat', 'cfg'].map((form) => ['compile', '--emit', form]),
  ...['plan', 'shapes', 'js', 'dot'].map((form) => ['structure', '--emit', form]),
  ...['order', 'dominators', 'loops'].map((name) => ['analyze', '--show', name]),
];

export const title = 'Growth on hard programs';
export const method = 'One run on one thread, in milliseconds, at 5,000 and at 50,000 blocks, lines or functions. ' +
  'The first columns are the whole `compile -O2`, whose output V8 then validates. The slowest pass is from a run ' +
  'that names every pass. The other commands are `compile`, `structure` and `analyze`, with each output that is ' +
  'linear in size.';

function atBothSizes([command, ...options]) {
  return SIZES.map((size) => reloop(command, scratch(`in.${size}`), '-o', scratch('out'), '--jobs', '1', ...options));
}

/** Of [name, small time, large time], the one with the greatest large time. */
function slowest(entries) {
  const [name, small, large] = entries.reduce((worst, next) => (next[2] > worst[2] ? next : worst));
  return `${name}: ${milliseconds(large)}, ${ratio(large, small)}`;
}

export function measure() {
  return Object.entries(hostile).map(([name, make]) => {
    for (const size of SIZES) writeFileSync(scratch(`in.${size}`), make(size));
    const [small, large] = atBothSizes(['compile', '-O2']);
    if (!WebAssembly.validate(readFileSync(scratch('out')))) throw new Error(`V8 refuses the output for ${name}`);
    const named = atBothSizes(['compile', '--passes', PASSES.join()]);
    const passes = PASSES.map((pass) => [pass, ...named.map(({ stats }) => stats.pass_ms[pass])]);
    const others = OTHER_COMMANDS.map((words) => [words.join(' '), ...atBothSizes(words).map(({ ms }) => ms)]);
    return {
      program: name,
      '5,000': milliseconds(small.ms),
      '50,000': milliseconds(large.ms),
      step: ratio(large.ms, small.ms),
      MB: `${small.megabytes} → ${large.megabytes}`,
      'slowest pass, and its step': slowest(passes),
      'slowest other command': slowest(others),
    };
  });
}
