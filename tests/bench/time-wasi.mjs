// time-wasi.mjs PROGRAM.wasm   runs a program under WASI. Its output is the program's; the milliseconds that it
// took, once compiled, go to standard error.
import { readFileSync } from 'node:fs';
import { WASI } from 'node:wasi';

const wasi = new WASI({ version: 'preview1', returnOnExit: true });
const instance = new WebAssembly.Instance(new WebAssembly.Module(readFileSync(process.argv[2])), wasi.getImportObject());
const start = performance.now();
process.exitCode = wasi.start(instance);
console.error(performance.now() - start);
