import { readFileSync, writeFileSync } from 'node:fs';
import { hostile } from '../hostile.mjs';
import { execute, built, milliseconds, ratio, reloop, scratch } from '../measure.mjs';

const SIZES = [10_000, 100_000];
const OTHER_COMMANDS = [
  ...['wat', 'cfg'].map((form) => ['compile', '--emit', form]),
  ...['plan', 'shapes', 'js', 'dot'].map((form) => ['structure', '--emit', form]),
  ...['order', 'dominators', 'loops'].map((name) => ['analyze', '--show', name]),
];

export const title = 'Growth on hard programs';
export const method = 'One run on one thread, in milliseconds, at 10,000 and at 100,000 blocks, lines or functions. The first ' +
  'columns are the whole `compile -O2`, whose output V8 then validates. The slowest pass is from a run with every pass named, and ' +
  'the slowest other command is of `compile`, `structure` and `analyze` with each output that is linear in size.';

function passNames() {
  const { stdout } = execute('sh', ['-c', '"$0" compile - --passes "?" 2>&1; true', built('reloop')], { input: '' });
  return stdout.match(/the passes are (.*)/)[1].split(', ');
}

const atBothSizes = ([command, ...options]) =>
  SIZES.map((size) => reloop(command, scratch(`hostile.${size}`), '-o', scratch('hostile.out'), '--jobs', '1', ...options));

/** Of [name, small time, large time], the one with the greatest large time. */
function slowest(entries) {
  const [name, small, large] = entries.reduce((worst, next) => (next[2] > worst[2] ? next : worst));
  return `${name}: ${milliseconds(large)}, ${ratio(large, small)}`;
}

export function measure() {
  const passes = passNames();
  return Object.entries(hostile).map(([name, make]) => {
    for (const size of SIZES) writeFileSync(scratch(`hostile.${size}`), make(size));
    const [small, large] = atBothSizes(['compile', '-O2']);
    if (!WebAssembly.validate(readFileSync(scratch('hostile.out')))) throw new Error(`V8 refuses the output for ${name}`);
    const named = atBothSizes(['compile', '--passes', passes.join()]);
    return {
      program: name,
      '10,000': milliseconds(small.ms),
      '100,000': milliseconds(large.ms),
      step: ratio(large.ms, small.ms),
      MB: `${small.megabytes} → ${large.megabytes}`,
      'slowest pass, and its step': slowest(passes.map((pass) => [pass, ...named.map(({ stats }) => stats.pass_ms[pass])])),
      'slowest other command': slowest(OTHER_COMMANDS.map((words) => [`${words[0]} ${words[2]}`, ...atBothSizes(words).map(({ ms }) => ms)])),
    };
  });
}
