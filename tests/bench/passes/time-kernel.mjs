// usage: time-kernel.mjs MODULE.wasm N ROUNDS. Prints the result of main(N), and the least CPU time of a round.
import { readFileSync } from 'node:fs';
import { cpuTime } from './cpu-time.mjs';

const [path, n, rounds] = process.argv.slice(2);
const { main } = new WebAssembly.Instance(new WebAssembly.Module(readFileSync(path))).exports;
let result;
const times = Array.from({ length: Number(rounds) }, () => cpuTime(() => (result = main(Number(n)))));
process.stdout.write(JSON.stringify({ result, ms: Math.min(...times) }), () => process.exit());
