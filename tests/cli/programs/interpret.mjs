// Runs a CFG JSON module by walking its graphs. It shares nothing with the compiler, and takes the part of the
// format that generate.mjs writes: scalar code, with every variable declared.
import { ACCESSES, OPERATIONS, Trap, load, parseLiteral, store } from './operations.mjs';

const PAGE_BYTES = 65536;
const isLiteral = (word) => /^[-+\d]/.test(word);

/** `"name: type"` or `"type"` as `[name, type]`. */
export function parseDeclaration(text) {
  const words = text.split(/:\s*/);
  return words.length === 2 ? words : [undefined, text];
}

export const paramTypes = (func) => (func.params ?? []).map((param) => parseDeclaration(param)[1]);
export const signatureOf = (func) => `(param ${paramTypes(func).join(' ')}) (result ${(func.results ?? []).join(' ')})`;

/** One running call. */
class Frame {
  constructor(func, args) {
    const declared = [...(func.params ?? []), ...(func.locals ?? [])].map(parseDeclaration);
    this.types = new Map(declared);
    this.values = new Map(declared.map(([name, type], i) => [name, args[i] ?? parseLiteral(type, 0)]));
  }

  read(word, type) {
    return isLiteral(word) ? parseLiteral(type, word) : this.values.get(word);
  }

  readAll(words, types) {
    return words.map((word, i) => this.read(word, types[i]));
  }

  assign(names, values) {
    names.forEach((name, i) => this.values.set(name, values[i]));
  }
}

export class Interpreter {
  /** `host(name, args)` stands for every imported function, and returns a list of results. */
  constructor(module, host) {
    this.host = host;
    this.functions = new Map(module.functions.map((func) => [func.name, func]));
    this.globals = new Map(
      module.globals.map(({ name, type, init }) => [name, { type, value: parseLiteral(type, init ?? 0) }]),
    );
    this.memory = new Uint8Array(module.memories[0].min * PAGE_BYTES);
    this.view = new DataView(this.memory.buffer);
    this.table = Array(module.tables[0].min).fill(null);
    for (const { offset, functions } of module.elements) this.table.splice(offset, functions.length, ...functions);
    for (const { offset, base64 } of module.data) this.memory.set(Buffer.from(base64, 'base64'), offset);
  }

  /** Returns a list of results, or throws a Trap. */
  call(name, args) {
    const func = this.functions.get(name);
    if (func.import) return this.host(name, args);
    const frame = new Frame(func, args);
    const blocks = new Map(func.blocks.map((block) => [block.id, block]));
    for (let block = func.blocks[0]; ;) {
      for (const line of block.code ?? []) this.#runLine(frame, line);
      if (block.unreachable) throw new Trap('unreachable');
      if (block.return) return frame.readAll(block.return, func.results ?? []);
      const edge = chooseEdge(frame, block);
      block = blocks.get(edge.to ?? edge);
      const params = block.params ?? [];
      frame.assign(
        params,
        frame.readAll(
          edge.args ?? [],
          params.map((param) => frame.types.get(param)),
        ),
      );
    }
  }

  #runLine(frame, line) {
    const [left, right] = line.includes(' = ') ? line.split(' = ') : ['', line];
    const names = left.split(/[ ,]+/).filter(Boolean);
    frame.assign(names, this.#evaluate(frame, right, frame.types.get(names[0])));
  }

  #evaluate(frame, text, type) {
    const [op, ...words] = text.split(' ');
    if (OPERATIONS.has(op)) {
      const { params, run } = OPERATIONS.get(op);
      return [run(...frame.readAll(words, params))];
    }
    if (ACCESSES.has(op)) return this.#access(frame, ACCESSES.get(op), words);
    switch (op) {
      case 'select':
        return [frame.read(words[frame.read(words[2], 'i32') === 0n ? 1 : 0], type)];
      case 'global.get':
        return [this.globals.get(words[0]).value];
      case 'global.set':
        this.globals.get(words[0]).value = frame.read(words[1], this.globals.get(words[0]).type);
        return [];
      case 'memory.fill': {
        const [start, byte, count] = words.map((word) => unsigned(frame.read(word, 'i32')));
        this.memory.fill(byte, this.#checked(start, count), start + count);
        return [];
      }
      case 'call':
        return this.#callWith(frame, words[0], words.slice(1));
      case 'call_indirect': {
        const [, signature, operands] = text.match(/(\(.*\)) (.*)$/);
        const callee = this.table[unsigned(frame.read(words.at(-1), 'i32'))];
        if (!callee || signatureOf(this.functions.get(callee)) !== signature) throw new Trap('bad table entry');
        return this.#callWith(frame, callee, operands.split(' ').slice(0, -1));
      }
      default:
        return [frame.read(op, type)];
    }
  }

  #callWith(frame, callee, words) {
    return this.call(callee, frame.readAll(words, paramTypes(this.functions.get(callee))));
  }

  #checked(address, bytes) {
    if (address + bytes > this.memory.length) throw new Trap('out of bounds');
    return address;
  }

  #access(frame, access, words) {
    const offset = words[0].startsWith('offset=') ? Number(words.shift().slice('offset='.length)) : 0;
    const address = this.#checked(unsigned(frame.read(words[0], 'i32')) + offset, access.bytes);
    if (words.length === 1) return [load(this.view, address, access)];
    store(this.view, address, access, frame.read(words[1], access.type));
    return [];
  }
}

function unsigned(i32) {
  return Number(BigInt.asUintN(32, i32));
}

function chooseEdge(frame, block) {
  if ('goto' in block) return block.goto;
  if ('if' in block) return frame.read(block.if, 'i32') === 0n ? block.else : block.then;
  const type = frame.types.get(block.switch) ?? 'i32';
  const value = frame.read(block.switch, type);
  return Object.entries(block.cases).find(([key]) => parseLiteral(type, key) === value)?.[1] ?? block.default;
}
