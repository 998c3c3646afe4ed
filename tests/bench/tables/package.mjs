import { readFileSync, writeFileSync } from 'node:fs';
import { gzippedBytes } from '../../../web/tests/size.mjs';
import { pathOf } from '../../cli/reloop.mjs';
import { families } from '../families.mjs';
import { optimizedModules, withCode } from '../graphs.mjs';
import { execute, milliseconds, ratio, reloop, scratch } from '../measure.mjs';

export const title = 'The npm package';
export const method = 'Size: its Wasm and JavaScript, gzipped. Loading: `import` and `load()`, in a new Node ' +
  'process. Compiling: at `-O1` on one thread, against the whole native command; the first call runs code that V8 has ' +
  'not yet optimised. Times are the fastest of 9, taken in turn.';

const RUNS = 9;

/** Runs a script that prints milliseconds, where the package and binaryen.js are installed. */
const inNewProcess = (script) => () =>
  Number(execute(process.execPath, ['--input-type=module', '-e', script], { cwd: pathOf('web') }).stdout);

/** The least time of each. They take turns, so that a slow spell of the machine falls on all. */
function race(...timers) {
  const rounds = Array.from({ length: RUNS }, () => timers.map((timer) => timer()));
  return timers.map((_, i) => Math.min(...rounds.map((round) => round[i])));
}

const timed = (code) => `const start = performance.now(); ${code}; console.log(performance.now() - start);`;
const LOAD = "const reloop = await (await import('reloop')).load()";

const row = (measure, ours, peer, theirs, spell = milliseconds) =>
  ({ measure, package: spell(ours), peer, "peer's": spell(theirs), "package / peer's": ratio(ours, theirs, 3) });

async function compileRows(name, path) {
  const { compile } = await (await import('../../../web/package/dist/index.js')).load();
  const input = readFileSync(path);
  const [native, first, later] = race(
    () => reloop('compile', path, '--jobs', '1', '-o', '/dev/null').ms,
    inNewProcess(`${LOAD}; const input = (await import('node:fs')).readFileSync(${JSON.stringify(path)}); ${timed('reloop.compile(input)')}`),
    () => {
      const start = performance.now();
      compile(input);
      return performance.now() - start;
    },
  );
  return [row(`${name}, first call, ms`, first, 'native', native), row(`${name}, later calls, ms`, later, 'native', native)];
}

export async function measure() {
  execute(pathOf('dev'), ['web']);
  writeFileSync(scratch('family.json'), withCode([families['if after if'](100_000)]));
  const sizes = [gzippedBytes(pathOf('web/package/dist')), gzippedBytes(pathOf('web/node_modules/binaryen'), /^index\.js$/)];
  const loadRow = (measure, ...scripts) => {
    const [ours, theirs] = race(...scripts.map(timed).map(inNewProcess));
    return row(measure, ours, 'binaryen.js', theirs);
  };
  return [
    row('size, KB', sizes[0], 'binaryen.js', sizes[1], (bytes) => Math.round(bytes / 1000)),
    loadRow('loading, ms', LOAD, "await import('binaryen')"),
    loadRow('loading and a first module, ms', `${LOAD}; reloop.compile({ blocks: [{ id: 0, return: [] }] })`,
      "new (await import('binaryen')).default.Module().emitBinary()"),
    ...await compileRows(...optimizedModules[0]),
    ...await compileRows('100,000 blocks of JSON', scratch('family.json')),
  ];
}
