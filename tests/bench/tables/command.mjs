import { statSync, writeFileSync } from 'node:fs';
import { graphFiles, readGraphs, withCode } from '../graphs.mjs';
import { fastest, milliseconds, reloop, scratch } from '../measure.mjs';

export const title = "Where the command's time goes";
export const method = '`reloop compile` on CFG JSON, with a call and an addition in each block of the graphs. ' +
  'One thread, the fastest of 5 runs, in milliseconds.';
export const takesGraphs = true;

export function measure(files) {
  return graphFiles(files).map(([name, path]) => {
    const input = scratch('program.json');
    writeFileSync(input, withCode(readGraphs(path)));
    const { ms, stats } = fastest(5, () => reloop('compile', input, '--jobs', '1', '-o', '/dev/null'));
    const phases = ['read', 'passes', 'structure', 'write'].map((phase) => [phase, milliseconds(stats.ms[phase])]);
    return { graphs: name, 'JSON bytes': statSync(input).size, ...Object.fromEntries(phases), 'whole command': milliseconds(ms) };
  });
}
