import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { pathOf } from '../../cli/reloop.mjs';
import { TIERS, built, codeBytes, execute, fastest, milliseconds, ratio, scratch, sum } from '../measure.mjs';

export const title = 'llvm2wasm against llc -O2';
export const method = 'Each NAME.bc in a folder is a whole program. It is compiled on one thread, linked with wasi-libc, and run ' +
  'under TurboFan. Times are CPU times, the least of 3 compiles and of 5 runs in turn. The ratios are to llc, and their mean is geometric.';
export const needsFolder = '.bc';

const ROUNDS = 5;
const LINK = ['--target=wasm32-wasi', '-lc-printscan-long-double', '-Wl,-z,stack-size=1048576,--compress-relocations,--strip-all'];
const COMPILERS = [['llc-19', '-O2', '-filetype=obj'], [built('llvm2wasm'), '-O1', '--jobs', '1'], [built('llvm2wasm'), '-O2', '--jobs', '1']];

// The shell reports CPU time to the millisecond, and /usr/bin/time only to ten.
function cpuTime(...command) {
  const { stderr } = execute('bash', ['-c', 'TIMEFORMAT="%U %S"; time "$@"', 'bash', ...command], { env: { ...process.env, LC_ALL: 'C' } });
  return { ms: 1000 * sum(stderr.trim().split('\n').at(-1).split(' ').map(Number)) };
}

function build(bitcode, [compiler, ...options], id) {
  const [object, wasm] = [scratch(`${id}.o`), scratch(`${id}.wasm`)];
  const { ms } = fastest(3, () => cpuTime(compiler, bitcode, '-o', object, ...options));
  execute('clang-19', [object, ...LINK, '-o', wasm]);
  return { wasm, compileMs: ms, bytes: codeBytes(wasm), runMs: Infinity };
}

function compare(bitcode) {
  const builds = COMPILERS.map((compiler, id) => build(bitcode, compiler, id));
  let expected;
  for (const one of Array(ROUNDS).fill(builds).flat()) {
    const flags = ['--no-warnings', '--no-wasm-lazy-compilation', ...TIERS.TurboFan];
    const { stdout, stderr } = execute(process.execPath, [...flags, pathOf('tests/bench/time-wasi.mjs'), one.wasm], { maxBuffer: Infinity });
    if (stdout !== (expected ??= stdout)) throw new Error(`${bitcode}: the builds print different things`);
    one.runMs = Math.min(one.runMs, Number(stderr.trim().split('\n').at(-1)));
  }
  return builds;
}

function row(name, level, programs) {
  const mean = (build, key) => Math.exp(sum(programs.map((builds) => Math.log(builds[build][key]))) / programs.length);
  const alone = (text) => (programs.length === 1 ? text : '');
  return {
    program: name,
    level: `\`-O${level}\``,
    "llc's compile, ms": alone(milliseconds(mean(0, 'compileMs'))),
    'as fast': ratio(mean(0, 'compileMs'), mean(level, 'compileMs')),
    "llc's code bytes": alone(Math.round(mean(0, 'bytes'))),
    size: ratio(mean(level, 'bytes'), mean(0, 'bytes'), 3),
    "llc's run, ms": alone(milliseconds(mean(0, 'runMs'))),
    'run time': ratio(mean(level, 'runMs'), mean(0, 'runMs'), 2),
  };
}

export function measure([folder]) {
  if (folder === undefined) throw new Error('name a folder of bitcode: ./dev bench llvm FOLDER');
  const names = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.bc')).sort();
  const programs = names.map((name) => compare(join(folder, name)));
  return [...names.map((name, i) => row(basename(name, '.bc'), 1, [programs[i]])), row('mean', 1, programs), row('mean', 2, programs)];
}
