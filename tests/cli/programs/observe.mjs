// Calls a generated module's exports, in the interpreter or as Wasm, and writes down all that a host can see.
import { createHash } from 'node:crypto';

import { randomLiteral } from './code.mjs';
import { Interpreter, paramTypes } from './interpret.mjs';
import { Trap, parseLiteral } from './operations.mjs';
import { Random } from './random.mjs';

const CALLS_PER_EXPORT = 4;

const show = (values) => values.map((value) => (Object.is(value, -0) ? '-0' : String(value))).join(' ');

/** `start(host)` gives a machine: `call(func, args)`, `global(name)` and `memory`. Returns a line for each call. */
function observe(module, start) {
  const random = new Random(0);
  const events = [];
  let counter = 0n;
  const machine = start((name, args) => {
    events.push(`${name}(${show(args)})`);
    return name === 'next' ? [counter++ % 5n] : [];
  });
  return module.functions
    .filter((func) => func.export)
    .flatMap((func) =>
      random.list(CALLS_PER_EXPORT, () => {
        const args = paramTypes(func).map((type) => parseLiteral(type, randomLiteral(random, type)));
        let outcome = 'trap';
        try {
          outcome = `[${show(machine.call(func, args))}]`;
        } catch (error) {
          if (!(error instanceof Trap || error instanceof WebAssembly.RuntimeError)) throw error;
        }
        const globals = show(module.globals.map(({ name }) => machine.global(name)));
        const memory = createHash('sha1').update(machine.memory).digest('hex').slice(0, 8);
        return `${func.name}(${show(args)}): ${events.splice(0).join(' ')} -> ${outcome}; globals ${globals}; memory ${memory}`;
      }),
    );
}

export function observeInterpreted(module) {
  return observe(module, (host) => {
    const interpreter = new Interpreter(module, host);
    return {
      call: (func, args) => interpreter.call(func.name, args),
      global: (name) => interpreter.globals.get(name).value,
      memory: interpreter.memory,
    };
  });
}

/** `bytes` is `module` compiled. */
export function observeWasm(module, bytes) {
  return observe(module, (host) => {
    const imports = module.functions.filter((func) => func.import);
    const env = Object.fromEntries(imports.map(({ name }) => [name, (...args) => Number(host(name, args)[0])]));
    const { exports } = new WebAssembly.Instance(new WebAssembly.Module(bytes), { env });
    return {
      call(func, args) {
        const types = paramTypes(func);
        return [exports[func.name](...args.map((arg, i) => (types[i] === 'i32' ? Number(arg) : arg))) ?? []].flat();
      },
      global: (name) => exports[name].value,
      memory: new Uint8Array(exports.memory.buffer),
    };
  });
}
