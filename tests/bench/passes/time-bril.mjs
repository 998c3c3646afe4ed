// usage: time-bril.mjs PROGRAMS.json, a list of {source, builds}. Prints each build's least CPU time for one run.
// Printing does nothing here, so that the time is that of the compiled code.
import { readFileSync } from 'node:fs';
import { cpuTime } from './cpu-time.mjs';

const PAGE_BYTES = 65536;
const LEAST_MS = 2;
const ROUNDS = 5;

function readArguments(source) {
  const words = readFileSync(source.replace(/json$/, 'args'), 'utf8').trim().split(/\s+/);
  const { args = [] } = JSON.parse(readFileSync(source, 'utf8')).functions.find(({ name }) => name === 'main');
  const parsers = { int: BigInt, float: Number, bool: (word) => word === 'true' };
  return args.map(({ type }, i) => parsers[type](words[i]));
}

/** Returns a function that runs the program so many times. */
function load(path, args) {
  let used, size = PAGE_BYTES;
  function alloc(cells) {
    const start = used;
    for (used += 8 * Number(cells); size < used; size += PAGE_BYTES) exports.memory.grow(1);
    return start;
  }
  const rt = new Proxy({ alloc }, { get: (known, name) => known[name] ?? (() => {}) });
  const { exports } = new WebAssembly.Instance(new WebAssembly.Module(readFileSync(path)), { rt });
  return (count) => {
    for (let i = 0; i < count; i++) {
      used = 8;
      exports.main(...args);
    }
  };
}

function time({ source, builds }) {
  const runners = builds.map((path) => load(path, readArguments(source)));
  for (const run of runners) run(1);
  let count = 1;
  while (cpuTime(() => runners[0](count)) < LEAST_MS) count *= 2;
  const rounds = Array.from({ length: ROUNDS }, () => runners.map((run) => cpuTime(() => run(count)) / count));
  return builds.map((_, i) => Math.min(...rounds.map((round) => round[i])));
}

console.log(JSON.stringify(JSON.parse(readFileSync(process.argv[2], 'utf8')).map(time)));
