// Calls a generated module's exports, in the interpreter or as Wasm, and writes down all that a host can see.
import { crc32 } from 'node:zlib';

import { randomLiteral } from './code.mjs';
import { Interpreter, PAGE_BYTES, Thrown, paramTypes } from './interpret.mjs';
import { Trap, parseLiteral } from './operations.mjs';
import { Random } from './random.mjs';

const CALLS_PER_EXPORT = 4;

/** The interpreter's kinds of trap, and V8's words for each. */
const TRAP_KINDS = Object.entries({
  unreachable: /^unreachable/,
  'division by zero': /(divide|remainder) by zero/,
  'division overflows': /divide result unrepresentable/,
  'float out of range': /float unrepresentable/,
  'outside the memory': /memory access out of bounds/,
  'outside the table': /table .*out of bounds/,
  'wrong function': /null function|signature mismatch/,
  'null exception': /rethrowing null/,
  'null reference': /dereferencing a null/,
  'outside the array': /array element access out of bounds/,
  'wrong cast': /illegal cast/,
});

/** The imports of a generated module, and the record of their calls. */
class Host {
  events = [];
  #counter = 0n;
  #functionNumbers = new Map();
  #left;

  /** `start(host)` gives a machine: `call(func, args)`, `global(name)`, `table(name)` and `memory`. */
  constructor(module, start) {
    this.module = module;
    this.machine = start((name, args) => this.#serve(name, args));
  }

  /** A function goes by the order in which the host first saw it, which shows whether two references are the same. */
  show(values) {
    const showOne = (value) => {
      if (value === null || !['function', 'object'].includes(typeof value)) return Object.is(value, -0) ? '-0' : String(value);
      if (!this.#functionNumbers.has(value)) this.#functionNumbers.set(value, this.#functionNumbers.size);
      return `function${this.#functionNumbers.get(value)}`;
    };
    return values.map(showOne).join(' ');
  }

  /** Calls an export, and says how that ended. */
  run(func, args) {
    this.#left = { recursions: 2, callbacks: 2, throws: 4 };
    try {
      return `[${this.show(this.machine.call(func, args))}]`;
    } catch (error) {
      if (error instanceof Trap) return `trap: ${error.message}`;
      if (error instanceof Thrown) return `throws ${error.tag ?? "the host's own"} [${this.show(error.values)}]`;
      throw error;
    }
  }

  #serve(name, args) {
    this.events.push(`${name}(${this.show(args)})`);
    if (name === 'next') return [this.#counter++ % 5n];
    if (name === 'may_recurse') return [BigInt(this.#left.recursions-- > 0)];
    if (name === 'call_back') return this.#left.callbacks-- > 0 ? this.#callBack(args) : [0n];
    if (name === 'may_throw' && BigInt(args[0]) % 3n === 1n && this.#left.throws-- > 0) {
      throw [new Thrown('tag0'), new Thrown('tag1', [7n]), new Thrown()][this.#counter++ % 3n];
    }
    return [];
  }

  /** An exception passes through the host. A trap ends here, as engines differ on who may catch it further up. */
  #callBack([value]) {
    try {
      return this.machine.call(this.module.functions.find((func) => func.export === 'callback'), [BigInt(value)]);
    } catch (error) {
      if (!(error instanceof Trap)) throw error;
      this.events.push(`the callback traps: ${error.message}`);
      return [-1n];
    }
  }
}

function randomArgument(random, type) {
  if (type === 'funcref') return null;
  return type === 'externref' ? random.pick([null, 'apple', 'pear']) : parseLiteral(type, randomLiteral(random, type));
}

/** Returns a line for each call. */
function observe(module, start) {
  const random = new Random(0);
  const host = new Host(module, start);
  const { machine } = host;
  const exported = (list) => (list ?? []).filter((entry) => entry.export);
  return exported(module.functions).flatMap((func) =>
    random.list(CALLS_PER_EXPORT, () => {
      const args = paramTypes(func).map((type) => randomArgument(random, type));
      const outcome = host.run(func, args);
      return [
        `${func.name}(${host.show(args)}): ${host.events.splice(0).join(' ')} -> ${outcome}`,
        `globals ${host.show(exported(module.globals).map(({ name }) => machine.global(name)))}`,
        ...exported(module.tables).map(({ name }) => `${name} ${host.show(machine.table(name))}`),
        `memory ${crc32(machine.memory.subarray(0, module.memories[0].min * PAGE_BYTES))}`,
      ].join('; ');
    }),
  );
}

export function observeInterpreted(module) {
  return observe(module, (serve) => {
    const interpreter = new Interpreter(module, serve);
    return {
      call: (func, args) => interpreter.call(func.name, args),
      global: (name) => interpreter.globals.get(name).value,
      table: (name) => interpreter.tables.get(name).items,
      memory: interpreter.memory,
    };
  });
}

/** An instance of a compiled module, which takes and throws what the interpreter does. */
class WasmMachine {
  constructor(module, bytes, serve, onTrap) {
    this.onTrap = onTrap;
    const imports = module.functions.filter((func) => func.import);
    const env = Object.fromEntries(imports.map(({ name }) => [name, (...args) => this.#callImport(serve, name, args)]));
    this.tags = new Map((module.tags ?? []).map(({ name, params }) => [name, params]));
    this.exports = new WebAssembly.Instance(new WebAssembly.Module(bytes), { env }).exports;
    this.memory = new Uint8Array(this.exports.memory.buffer);
  }

  call(func, args) {
    try {
      const result = this.exports[func.export === true ? func.name : func.export](...toJavaScript(args, paramTypes(func)));
      return result === undefined ? [] : [result].flat();
    } catch (error) {
      throw this.#fromEngine(error);
    }
  }

  global(name) {
    return this.exports[name].value;
  }

  table(name) {
    return Array.from({ length: this.exports[name].length }, (_, i) => this.exports[name].get(i));
  }

  #callImport(serve, name, args) {
    try {
      return Number(serve(name, args)[0]);
    } catch (error) {
      if (!(error instanceof Thrown && error.tag)) throw error;
      throw new WebAssembly.Exception(this.exports[error.tag], toJavaScript(error.values, this.tags.get(error.tag)));
    }
  }

  #fromEngine(error) {
    if (error instanceof WebAssembly.RuntimeError) {
      this.onTrap?.(error);
      return new Trap(TRAP_KINDS.find(([, words]) => words.test(error.message))?.[0] ?? error.message);
    }
    if (!(error instanceof WebAssembly.Exception)) return error;
    const [tag, params] = [...this.tags].find(([name]) => error.is(this.exports[name]));
    return new Thrown(tag, params.map((_, i) => error.getArg(this.exports[tag], i)));
  }
}

const toJavaScript = (values, types) => values.map((value, i) => (types[i] === 'i32' ? Number(value) : value));

/** `bytes` is `module` compiled. `onTrap`, if given, sees the error of each trap. */
export const observeWasm = (module, bytes, onTrap) => observe(module, (serve) => new WasmMachine(module, bytes, serve, onTrap));
