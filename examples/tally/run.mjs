// usage: node run.mjs PROGRAM.wasm
// Runs a WASI program. If it traps, PROGRAM.wasm.map says on which lines.
import { readFileSync } from 'node:fs';
import { SourceMap } from 'node:module';
import { WASI } from 'node:wasi';

const [path] = process.argv.slice(2);
const wasi = new WASI({ version: 'preview1' });
const { instance } = await WebAssembly.instantiate(readFileSync(path), wasi.getImportObject());
try {
  process.exitCode = wasi.start(instance);
} catch (error) {
  if (!(error instanceof WebAssembly.RuntimeError)) throw error;
  const map = new SourceMap(JSON.parse(readFileSync(`${path}.map`, 'utf8')));
  console.error(error.message);
  for (const [, offset] of error.stack.matchAll(/wasm-function\[\d+\]:(0x\w+)/g)) {
    const { originalSource, originalLine, originalColumn } = map.findEntry(0, Number(offset));
    if (originalSource?.endsWith('.tally')) console.error(`  at ${originalSource}:${originalLine + 1}:${originalColumn + 1}`);
  }
  process.exitCode = 1;
}
