// Checks that each folder of src/ includes only the folders before it, and that public headers include none;
// that no folder has a `catch` or a destructor which the npm package would ignore; and that no switch over terminators has
// a `default`, which would keep the compiler from asking for a case when a terminator is added.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';

const LAYERS = ['support', 'graph', 'structure', 'ir', 'dataflow', 'passes', 'wasm', 'formats', 'service',
  'builder', 'cli', 'capi', 'binaryen', 'browser'];
// Within a layer, the folders that each folder may not include.
const APART = {
  'wasm': ['wasm/read', 'wasm/codegen', 'wasm/write'],
  'wasm/read': ['wasm/codegen', 'wasm/write'],
  'wasm/codegen': ['wasm/read', 'wasm/write'],
  'wasm/write': ['wasm/read'],
  'formats': ['formats/read', 'formats/write'],
  'formats/read': ['formats/write'],
};
// Folders of other projects' headers, and who may include them.
const LIBRARIES = { nlohmann: ['formats', 'service'], CLI: ['cli'] };
// Compiled without landing pads for the package: see cmake/Emscripten.cmake.
const NEVER_CATCH = ['ir', 'dataflow', 'passes', 'wasm', 'formats', 'service', 'browser'];

const sourcesIn = (folder) => readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
  const path = `${folder}/${entry.name}`;
  return entry.isDirectory() ? sourcesIn(path) : /\.(h|cpp)$/.test(path) ? [path] : [];
});

/** `layer` is undefined for the public headers. */
function mistakesIn(path, layer) {
  const allowed = ['reloop', ...LAYERS.slice(0, LAYERS.indexOf(layer) + 1)];
  const apart = APART[dirname(path).replace('src/', '')] ?? [];
  const isAllowed = (quote, header, top) => (quote === '"'
    ? allowed.includes(top) && !apart.includes(dirname(header))
    : LIBRARIES[top]?.includes(layer) ?? true);
  return [...readFileSync(path, 'utf8').matchAll(/^#include (["<])(([^/\n]+)\/[^">]*).*$/gm)]
    .filter(([, quote, header, top]) => !isAllowed(quote, header, top))
    .map(([line]) => `${path} may not have ${line}`);
}

const mistakes = [
  ...sourcesIn('include/reloop').flatMap((path) => mistakesIn(path)),
  ...readdirSync('src').flatMap((layer) => (LAYERS.includes(layer)
    ? sourcesIn(`src/${layer}`).flatMap((path) => mistakesIn(path, layer))
    : [`src/${layer} is not in the list of layers`])),
  ...NEVER_CATCH.flatMap((layer) => sourcesIn(`src/${layer}`))
    .filter((path) => /^[^"\n]*\bcatch \(/m.test(readFileSync(path, 'utf8')))
    .map((path) => `${path} may catch only through support/failure.h`),
  ...NEVER_CATCH.flatMap((layer) => sourcesIn(`src/${layer}`))
    .filter((path) => /~[A-Z]\w*\(\)[^;{\n]*\{/.test(readFileSync(path, 'utf8')))
    .map((path) => `${path} may not have a destructor with a body, which the package would skip while an exception passes`),
  ...sourcesIn('src')
    .filter((path) => /^( +)case (ir::)?Exit::.*\n(\1.*\n)*?\1default:/m.test(readFileSync(path, 'utf8')))
    .map((path) => `${path} may not have a default in a switch over terminators`),
];
for (const mistake of mistakes) console.error(mistake);
process.exitCode = mistakes.length > 0 ? 1 : 0;
