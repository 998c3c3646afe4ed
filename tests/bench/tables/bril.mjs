import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathOf } from '../../cli/reloop.mjs';
import { TIERS, built, codeBytes, execute, ratio, scratch, sum, wasmOpt } from '../measure.mjs';

export const title = "Bril's benchmarks against wasm-opt -O3";
export const method = 'Each NAME.json under a folder goes through bril2wasm, and runs with NAME.args under TurboFan. ' +
  'The speed is a geometric mean of least CPU times.';
export const needsFolder = '.json';

const BUILDS = ['-O0, then wasm-opt -O3', '-O0', '-O1', '-O2'];

function build(source, id) {
  const levels = BUILDS.slice(1).map((level) => {
    execute(built('bril2wasm'), [source, '-o', scratch(`${id}${level}.wasm`), level]);
    return scratch(`${id}${level}.wasm`);
  });
  return { source, builds: [wasmOpt(levels[0], ['-O3'], scratch(`${id}.wasm`)).output, ...levels] };
}

export function measure([folder]) {
  if (folder === undefined) throw new Error('name a folder of Bril programs: ./dev bench bril FOLDER');
  const sources = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.json')).sort();
  const programs = sources.map((name, id) => build(join(folder, name), id));
  writeFileSync(scratch('bril.json'), JSON.stringify(programs));
  const script = pathOf('tests/bench/passes/time-bril.mjs');
  const times = JSON.parse(execute(process.execPath, [...TIERS.TurboFan, script, scratch('bril.json')]).stdout);
  return BUILDS.map((name, i) => ({
    build: `\`${name}\``,
    'code bytes': sum(programs.map(({ builds }) => codeBytes(builds[i]))),
    speed: ratio(Math.exp(sum(times.map((ms) => Math.log(ms[0] / ms[i]))) / times.length), 1, 3),
  }));
}
