import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { profileOf } from '../../../examples/profile.mjs';
import { output, run } from '../../cli/reloop.mjs';
import { TIERS, codeBytes, execute, scratch } from '../measure.mjs';
import { INPUT_BYTES, KERNELS, ROUNDS, prepare } from '../state-machines/kernels.mjs';
import { asLoopAndSwitch, moduleOf } from '../state-machines/machine.mjs';
import { CLANG_FLAGS, asC, asNativeProgram, throughBinaryen } from '../state-machines/peers.mjs';

export const title = 'State machines';
export const method = 'Milliseconds for 500,000 steps in each tier of V8, and code bytes. A time is the fastest of 40 runs, ' +
  'taken in turn, in each of 5 processes. reloop runs at `-O2`, and `split` may copy 5,000 blocks. LLVM is `clang-19 -O2` on ' +
  'the same graph as C with `goto`, and "native" is that C compiled for the processor itself; Binaryen is its Relooper and ' +
  'then `-O2`, from npm. "As a switch" is `auto` on the machine as `loop { switch }`.';

const PROCESSES = 5;
const TIMER = fileURLToPath(new URL('../state-machines/time.mjs', import.meta.url));

function throughLlvm(blocks) {
  writeFileSync(scratch('kernel.c'), asC(blocks));
  // clang runs wasm-opt on its output if it finds one on the PATH.
  const tools = execute('clang-19', ['-print-prog-name=clang']).stdout.trim().replace(/\/clang$/, '');
  const args = [...CLANG_FLAGS, `-fuse-ld=${tools}/wasm-ld`, scratch('kernel.c'), '-o', '-'];
  return execute(`${tools}/clang`, args, { env: { PATH: tools }, encoding: 'buffer' }).stdout;
}

/** Returns a function that times the kernel as a native program. */
function nativeTimer(kernel, wasm) {
  writeFileSync(scratch('native.c'), asNativeProgram(kernel, ROUNDS));
  execute('clang-19', ['-O2', scratch('native.c'), '-o', scratch('native')]);
  const input = Uint8Array.from(kernel.input(INPUT_BYTES));
  const expected = prepare(kernel, wasm, INPUT_BYTES)();
  return () => {
    const [sum, ms] = JSON.parse(execute(scratch('native'), [], { input }).stdout);
    assert.equal(sum, expected);
    return ms;
  };
}

function profiled(kernel, module) {
  const work = prepare(kernel, output('compile', module, '--instrument'), 50_000);
  work();
  writeFileSync(scratch('profile.json'), profileOf(work));
  return output('compile', module, '-O2', '--profile', scratch('profile.json'));
}

function builds(kernel, binaryen) {
  const module = moduleOf(kernel.blocks);
  const split = run(['compile', '-', '-O2', '--irreducible', 'split', '--max-copied-blocks', '5000'], module);
  return {
    LLVM: throughLlvm(kernel.blocks),
    Binaryen: throughBinaryen(binaryen, kernel.blocks),
    dispatch: output('compile', module, '-O2', '--irreducible', 'dispatch'),
    split: split.status === 0 ? split.stdout : null,
    auto: output('compile', module, '-O2'),
    'auto, profiled': profiled(kernel, module),
    'as a switch': output('compile', moduleOf(asLoopAndSwitch(kernel)), '-O2'),
  };
}

export async function measure() {
  const { default: binaryen } = await import('binaryen');
  return KERNELS.flatMap((kernel) => {
    const all = Object.entries(builds(kernel, binaryen));
    const files = all.flatMap(([name, wasm]) => (wasm ? [scratch(`${name}.wasm`)] : []));
    for (const [name, wasm] of all) if (wasm) writeFileSync(scratch(`${name}.wasm`), wasm);
    const row = (what, cells) => ({
      kernel: `${kernel.name}, ${what}`,
      ...Object.fromEntries(all.map(([name, wasm]) => [name, wasm ? cells.shift() : 'over budget'])),
      native: cells.shift() ?? '',
    });
    const timeNative = nativeTimer(kernel, all[0][1]);
    const times = (flags) => {
      const runs = Array.from({ length: PROCESSES }, () => [
        ...JSON.parse(execute(process.execPath, [...flags, TIMER, kernel.name, ...files]).stdout),
        ...(flags === TIERS.TurboFan ? [timeNative()] : []),
      ]);
      return runs[0].map((_, i) => Math.min(...runs.map((run) => run[i])).toFixed(2));
    };
    return [...Object.entries(TIERS).map(([tier, flags]) => row(tier, times(flags))), row('bytes', files.map(codeBytes))];
  });
}
