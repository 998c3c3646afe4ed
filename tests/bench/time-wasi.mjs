// time-wasi.mjs PROGRAM.wasm   runs a program under WASI. Its output is the program's; the milliseconds of CPU
// time that it took, once compiled, go to standard error.
import { readFileSync } from 'node:fs';
import { WASI } from 'node:wasi';

const wasi = new WASI({ version: 'preview1', returnOnExit: true });
const instance = new WebAssembly.Instance(new WebAssembly.Module(readFileSync(process.argv[2])), wasi.getImportObject());
const start = process.threadCpuUsage();
process.exitCode = wasi.start(instance);
const { user, system } = process.threadCpuUsage(start);
console.error((user + system) / 1000);
