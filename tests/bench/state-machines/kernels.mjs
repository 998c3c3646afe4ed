import { automaton, resumableAutomaton, tables } from './automaton.mjs';
import interpreter from './interpreter.mjs';
import lexer from './lexer.mjs';
import { INPUT, STATE } from './machine.mjs';
import { coroutine, parser } from './resumable.mjs';

export const KERNELS = [lexer, interpreter, coroutine, parser, automaton, resumableAutomaton, tables];
export const INPUT_BYTES = 500_000;
export const ROUNDS = 40;

/** Loads a compiled kernel with its input. Each call of the result does the whole work, and gives its checksum. */
export function prepare(kernel, wasm, size, imports = {}) {
  const { exports } = new WebAssembly.Instance(new WebAssembly.Module(wasm), imports);
  const input = kernel.input(size);
  const memory = new Uint8Array(exports.memory.buffer);
  memory.set(input, INPUT);
  const end = INPUT + input.length;
  const chunk = kernel.chunk ?? input.length;
  const work = () => {
    memory.fill(0, STATE, INPUT);
    let sum = 0;
    for (let p = INPUT; p < end; p += chunk) sum = exports.run(p, Math.min(p + chunk, end));
    return sum;
  };
  return Object.assign(work, { exports });
}
