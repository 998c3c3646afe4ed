#!/usr/bin/env node
// Prints a table: one client of the Relooper's C calls, against Binaryen's own and against the drop-in. Both
// modules are run, and compared with a walk of the graphs.
//   bench.mjs FOLDER_OF_PROGRAMS GRAPHS.json...
import { basename, join } from 'node:path';
import { checkModule, readGraphs, runClient } from './client.mjs';

const RUNS = 3;
const WALKS = 10;
const [programs, ...files] = process.argv.slice(2);

function measure(program, graphs) {
  const runs = Array.from({ length: RUNS }, () => runClient(join(programs, program), graphs, { validate: false }));
  checkModule(runs[0].wasm, graphs, WALKS);
  return [Math.min(...runs.map(({ ms }) => ms)), runs[0].wasm.length];
}

function printRow(name, [theirMs, theirBytes, ourMs, ourBytes]) {
  const cells = [theirMs.toFixed(1), ourMs.toFixed(1), (theirMs / ourMs).toFixed(1), theirBytes, ourBytes];
  console.log(`| ${name} | ${cells.join(' | ')} | ${(ourBytes / theirBytes).toFixed(2)} |`);
}

console.log('| graphs | Binaryen, ms | drop-in, ms | times as fast | Binaryen, bytes | drop-in, bytes | size |');
console.log('| --- | ---: | ---: | ---: | ---: | ---: | ---: |');
let totals = [0, 0, 0, 0];
for (const file of files) {
  const graphs = readGraphs(file);
  const row = [...measure('relooper_original', graphs), ...measure('relooper_drop_in', graphs)];
  printRow(basename(file, '.json'), row);
  totals = totals.map((total, i) => total + row[i]);
}
printRow('all', totals);
