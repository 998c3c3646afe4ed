import { graphFiles, readGraphs, timeRelooper } from '../graphs.mjs';
import { leastInTurn, milliseconds, ratio, reloop, sum } from '../measure.mjs';

export const title = "The engine against Binaryen's Relooper";
export const method = "One thread, the fastest of 15 runs each, in turn. reloop's time is `ms.structure`; Binaryen's is from " +
  '`RelooperCreate` to `RelooperRenderAndDispose`.';
export const takesGraphs = true;

export function measure(files) {
  const rows = graphFiles(files).map(([name, path]) => {
    const graphs = readGraphs(path);
    const [ours, theirs] = leastInTurn(15, [
      () => reloop('structure', path, '--jobs', '1', '-o', '/dev/null').stats.ms.structure,
      () => timeRelooper(graphs),
    ]);
    return { name, blocks: sum(graphs.map(({ length }) => length)), ours, theirs };
  });
  const total = (key) => sum(rows.map((row) => row[key]));
  rows.push({ name: 'all', blocks: total('blocks'), ours: total('ours'), theirs: total('theirs') });
  return rows.map(({ name, blocks, ours, theirs }) => ({
    graphs: name,
    blocks,
    'reloop, ms': milliseconds(ours),
    'ns a block': Math.round((1e6 * ours) / blocks),
    'Binaryen, ms': milliseconds(theirs),
    faster: ratio(theirs, ours, 0),
  }));
}
