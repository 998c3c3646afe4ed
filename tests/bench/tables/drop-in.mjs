import { checkModule, readGraphs, runClient } from '../../binaryen/client.mjs';
import { graphFiles } from '../graphs.mjs';
import { built, fastest, milliseconds, ratio, sum } from '../measure.mjs';

const RUNS = 3;
const WALKS = 10;

export const title = "The drop-in against Binaryen's Relooper";
export const method = `One program, built against each, gives every block a call. The time runs from RelooperCreate to \
RelooperRenderAndDispose, building the IR included, and is the least of ${RUNS} runs. The size is the whole module's, with \
no Binaryen pass run. Both modules are run, and compared with ${WALKS} random walks of each graph.`;
export const takesGraphs = true;

function run(program, graphs) {
  const { ms, wasm } = fastest(RUNS, () => runClient(built(program), graphs, { validate: false }));
  checkModule(wasm, graphs, WALKS);
  return [ms, wasm.length];
}

const row = (name, [theirMs, theirBytes, ourMs, ourBytes]) => ({
  graphs: name,
  'Binaryen, ms': milliseconds(theirMs),
  'drop-in, ms': milliseconds(ourMs),
  'times as fast': ratio(theirMs, ourMs),
  'Binaryen, bytes': theirBytes,
  'drop-in, bytes': ourBytes,
  size: ratio(ourBytes, theirBytes, 2),
});

export function measure(files) {
  const results = graphFiles(files).map(([name, path]) => {
    const graphs = readGraphs(path);
    return [name, [...run('relooper_original', graphs), ...run('relooper_drop_in', graphs)]];
  });
  const totals = results[0][1].map((_, column) => sum(results.map(([, figures]) => figures[column])));
  return [...results, ['all', totals]].map(([name, figures]) => row(name, figures));
}
