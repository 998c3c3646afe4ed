import { readFileSync } from 'node:fs';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { pathOf } from '../../cli/reloop.mjs';
import { optimizedModules } from '../graphs.mjs';
import { PUBLISHED_FEATURES, compiled, execute, scratch, sections, sum } from '../measure.mjs';

export const title = 'The size of rewritten modules';
export const method = "Whole files without custom sections, as ratios to the input's size: gzipped at level 9, under Brotli at " +
  "quality 11, and raw. The peer is npm's Binaryen, at the version that `package.json` pins.";

const installed = (path) => pathOf(`node_modules/${path}`);
const MODULES = [
  ...optimizedModules,
  ['harfbuzzjs', installed('harfbuzzjs/dist/harfbuzz.wasm')],
  ['web-tree-sitter', installed('web-tree-sitter/web-tree-sitter.wasm')],
  ['@dprint/json', installed('@dprint/json/plugin.wasm')],
  ['@bokuweb/zstd-wasm', installed('@bokuweb/zstd-wasm/dist/web/zstd.wasm')],
];

function byWasmOpt(wasm) {
  execute(process.execPath, [installed('binaryen/bin/wasm-opt'), wasm, ...PUBLISHED_FEATURES, '-Oz', '-o', scratch('peer.wasm')]);
  return scratch('peer.wasm');
}

const BUILDS = { '`-O1`': (wasm) => compiled(wasm, '-O1'), '`-Oz`': (wasm) => compiled(wasm, '-Oz'), '`wasm-opt -Oz`': byWasmOpt };

function sizes(path) {
  const file = readFileSync(path);
  const bytes = Buffer.concat([file.subarray(0, 8), ...sections(file).filter(({ id }) => id !== 0).map(({ whole }) => whole)]);
  return [gzipSync(bytes, { level: 9 }).length, brotliCompressSync(bytes).length, bytes.length];
}

export function measure() {
  const rows = MODULES.map(([module, wasm]) => {
    const input = sizes(wasm);
    return { module, gzipped: input[0], ratios: Object.values(BUILDS).map((build) => sizes(build(wasm)).map((size, i) => size / input[i])) };
  });
  const mean = (build, kind) => Math.exp(sum(rows.map(({ ratios }) => Math.log(ratios[build][kind]))) / rows.length);
  const means = rows[0].ratios.map((kinds, build) => kinds.map((_, kind) => mean(build, kind)));
  return [...rows, { module: 'geometric mean', gzipped: '', ratios: means }].map(({ module, gzipped, ratios }) => ({
    module,
    'input, gzipped': gzipped,
    ...Object.fromEntries(Object.keys(BUILDS).map((name, i) => [`${name}: gzip, Brotli, raw`, ratios[i].map((r) => r.toFixed(3)).join(', ')])),
  }));
}
