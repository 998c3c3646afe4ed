import { statSync, writeFileSync } from 'node:fs';
import { allModules, graphFiles, readGraphs, withCode } from '../graphs.mjs';
import { fastest, milliseconds, ratio, reloop, scratch } from '../measure.mjs';

export const title = 'Time, threads and memory';
export const method = 'The whole `reloop compile`, the fastest of 5 runs, in milliseconds. The phases are those of one thread, and ' +
  'memory is the peak on two. The CFG JSON has the graphs of sql.js, with a call and an addition in each block.';
export const takesGraphs = true;

function asProgram([name, path]) {
  writeFileSync(scratch(`${name}.program.json`), withCode(readGraphs(path)));
  return [`${name}, as CFG JSON`, scratch(`${name}.program.json`)];
}

export function measure(files) {
  const inputs = files.length > 0 ? graphFiles(files).map(asProgram) : [...allModules, asProgram(graphFiles([])[0])];
  return inputs.map(([input, path]) => {
    const [one, two] = ['1', '2'].map((jobs) => fastest(5, () => reloop('compile', path, '--jobs', jobs, '-o', '/dev/null')));
    return {
      input,
      bytes: statSync(path).size,
      ...Object.fromEntries(['read', 'passes', 'structure', 'write'].map((phase) => [phase, milliseconds(one.stats.ms[phase])])),
      'one thread': milliseconds(one.ms),
      'two threads': milliseconds(two.ms),
      faster: ratio(one.ms, two.ms, 2),
      MB: two.megabytes,
    };
  });
}
