// Checks that each folder of src/ includes only the folders before it, and that public headers include none;
// and that no folder has a `catch` which the npm package would ignore.
import { readdirSync, readFileSync } from 'node:fs';

const LAYERS = ['support', 'graph', 'structure', 'ir', 'dataflow', 'passes', 'wasm', 'formats', 'service',
  'builder', 'cli', 'capi', 'binaryen', 'browser'];
// Folders of other projects' headers, and who may include them.
const LIBRARIES = { nlohmann: ['formats', 'service'], CLI: ['cli'] };
// Compiled without landing pads for the package: see cmake/Emscripten.cmake.
const NEVER_CATCH = ['ir', 'dataflow', 'passes', 'wasm', 'formats', 'service', 'browser'];

const sourcesIn = (folder) => readdirSync(folder).filter((name) => /\.(h|cpp)$/.test(name)).map((name) => `${folder}/${name}`);

/** `layer` is undefined for the public headers. */
function mistakesIn(folder, layer) {
  const allowed = ['reloop', ...LAYERS.slice(0, LAYERS.indexOf(layer) + 1)];
  return sourcesIn(folder).flatMap((path) =>
    [...readFileSync(path, 'utf8').matchAll(/^#include (["<])([^/\n]+)\/.*$/gm)]
      .filter(([, quote, top]) => !(quote === '"' ? allowed.includes(top) : LIBRARIES[top]?.includes(layer) ?? true))
      .map(([line]) => `${path} may not have ${line}`));
}

const mistakes = [
  ...mistakesIn('include/reloop'),
  ...readdirSync('src').flatMap((layer) =>
    LAYERS.includes(layer) ? mistakesIn(`src/${layer}`, layer) : [`src/${layer} is not in the list of layers`]),
  ...NEVER_CATCH.flatMap((layer) => sourcesIn(`src/${layer}`))
    .filter((path) => /\bcatch \(/.test(readFileSync(path, 'utf8')))
    .map((path) => `${path} may catch only through support/failure.h`),
];
for (const mistake of mistakes) console.error(mistake);
process.exitCode = mistakes.length > 0 ? 1 : 0;
