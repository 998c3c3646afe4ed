// Graphs to measure: files of CFG JSON, and Binaryen's time on them.
import { basename } from 'node:path';
import { readGraphs as readBranches } from '../binaryen/client.mjs';
import { packages } from '../cli/packages/workloads.mjs';
import { built, execute, reloop, scratch } from './measure.mjs';

/** The packages whose modules have been through wasm-opt, as [name, path]. esbuild's comes straight from Go. */
export const optimizedModules = ['sql.js', 'wasmoon', 'brotli-wasm'].map((name) => [name, packages[name].wasm]);
export const allModules = Object.entries(packages).map(([name, { wasm }]) => [name, wasm]);

/** The caller's files, or else the optimized modules as CFG JSON, as [name, path]. */
export function graphFiles(files) {
  if (files.length > 0) return files.map((path) => [basename(path, '.json'), path]);
  return optimizedModules.map(([name, wasm]) => {
    reloop('compile', wasm, '-O0', '--emit', 'cfg', '-o', scratch(`${name}.json`));
    return [name, scratch(`${name}.json`)];
  });
}

/** For each function in a file, the distinct successors of each block, with the entry first. */
export function readGraphs(path) {
  return readBranches(path).map((blocks) => blocks.map(({ branches = [] }) => branches.map(({ to }) => to)));
}

/** CFG JSON for such graphs, with a call and a running total in each block, so that no pass can remove one. */
export function withCode(graphs) {
  const exit = (to) => {
    if (to.length === 0) return { return: ['total'] };
    if (to.length === 1) return { goto: to[0] };
    return to.length === 2 ? { if: 'next', then: to[0], else: to[1] } : { switch: 'next', cases: to.slice(1), default: to[0] };
  };
  const block = (to, id) => ({ id, code: [`next = call step ${id}`, 'total = i32.add total next'], ...exit(to) });
  const functions = graphs.map((graph, i) => ({ name: `f${i}`, export: true, results: ['i32'], blocks: graph.map(block) }));
  const step = { name: 'step', import: ['host', 'step'], params: ['i32'], results: ['i32'] };
  return JSON.stringify({ functions: [step, ...functions] });
}

/** The milliseconds that Binaryen's Relooper takes on such graphs, or null after `timeout`. */
export function timeRelooper(graphs, timeout) {
  const input = graphs.map((graph) => [graph.length, ...graph.map((to) => [to.length, ...to].join(' '))].join('\n')).join('\n');
  // It recurses, so it gets all the stack there is.
  const result = execute('sh', ['-c', 'ulimit -s "$(ulimit -Hs)"; exec "$0"', built('relooper_peer')], { input, timeout });
  return result && Number(result.stdout);
}
