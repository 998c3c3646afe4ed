// Checks that each folder of src/ includes only the folders before it, and that public headers include none.
import { readdirSync, readFileSync } from 'node:fs';

const LAYERS = ['support', 'graph', 'structure', 'ir', 'dataflow', 'passes', 'wasm', 'formats', 'service',
  'builder', 'cli', 'capi', 'binaryen', 'browser'];
// Folders of other projects' headers, and who may include them.
const LIBRARIES = { nlohmann: ['formats', 'service'], CLI: ['cli'] };

/** `layer` is undefined for the public headers. */
function mistakesIn(folder, layer) {
  const allowed = ['reloop', ...LAYERS.slice(0, LAYERS.indexOf(layer) + 1)];
  return readdirSync(folder).filter((name) => /\.(h|cpp)$/.test(name)).flatMap((name) =>
    [...readFileSync(`${folder}/${name}`, 'utf8').matchAll(/^#include (["<])([^/\n]+)\/.*$/gm)]
      .filter(([, quote, top]) => !(quote === '"' ? allowed.includes(top) : LIBRARIES[top]?.includes(layer) ?? true))
      .map(([line]) => `${folder}/${name} may not have ${line}`));
}

const mistakes = [
  ...mistakesIn('include/reloop'),
  ...readdirSync('src').flatMap((layer) =>
    LAYERS.includes(layer) ? mistakesIn(`src/${layer}`, layer) : [`src/${layer} is not in the list of layers`]),
];
for (const mistake of mistakes) console.error(mistake);
process.exitCode = mistakes.length > 0 ? 1 : 0;
