// Runs a CFG JSON module by walking its graphs. It shares nothing with the compiler, and takes the part of the
// format that generate.mjs writes, in which every variable is declared and every table is named.
//
// A funcref is the function's entry in the module, an exnref is a Thrown, and an externref is whatever the host gives.
import { Places } from './addresses.mjs';
import { evaluateOnObjects, initialObject } from './objects.mjs';
import { ACCESSES, OPERATIONS, Trap, load, parseLiteral, store, zeroOf } from './operations.mjs';
import { VECTOR_ACCESSES, VECTOR_OPERATIONS, parseVector } from './vectors.mjs';

export const PAGE_BYTES = 65536;
const isLiteral = (word) => /^[-+\d]/.test(word);
const unsigned = (i32) => Number(BigInt.asUintN(32, i32));

/** An exception. One of the host's own has no tag. */
export class Thrown {
  constructor(tag, values = []) {
    this.tag = tag;
    this.values = values;
  }
}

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
    this.values = new Map(declared.map(([name, type], i) => [name, args[i] ?? zeroOf(type)]));
  }

  read(word, type) {
    return isLiteral(word) ? parseLiteral(type, word) : this.values.get(word);
  }

  readAll(words, types) {
    return words.map((word, i) => this.read(word, types[i]));
  }

  index(word) {
    return unsigned(this.read(word, 'i32'));
  }

  assign(names, values) {
    names.forEach((name, i) => this.values.set(name, values[i]));
  }

  /** Gives a block's parameters the arguments of an edge, and then the values that a handler gets. */
  enter({ params = [] }, { args = [] }, caught = []) {
    this.assign(params, [...this.readAll(args, params.map((param) => this.types.get(param))), ...caught]);
  }
}

/** Returns `start` if the memory or table has `count` items from there on. */
function checked(items, start, count) {
  if (start + count > items.length) throw new Trap(Array.isArray(items) ? 'outside the table' : 'outside the memory');
  return start;
}

function fill(items, start, value, count) {
  items.fill(value, checked(items, start, count), start + count);
}

function copy(target, source, [to, from, count]) {
  const copied = source.slice(checked(source, from, count), from + count);
  checked(target, to, count);
  copied.forEach((item, i) => (target[to + i] = item));
}

export class Interpreter {
  /** `host(name, args)` stands for every imported function. It returns a list of results, or throws a Thrown. */
  constructor(module, host) {
    const byName = (list, make) => new Map((list ?? []).map((entry) => [entry.name, make(entry)]));
    this.host = host;
    this.functions = byName(module.functions, (func) => func);
    this.tags = byName(module.tags, ({ params }) => params);
    const initial = (type, init) => (Array.isArray(init) ? initialObject(init) : parseLiteral(type, init));
    this.globals = byName(module.globals, ({ type, init }) => ({ type, value: init ? initial(type, init) : zeroOf(type) }));
    this.tables = byName(module.tables, ({ min, max }) => ({ max, items: Array(min).fill(null) }));
    const declaredBytes = (module.memories?.[0].min ?? 0) * PAGE_BYTES;
    this.memory = new Uint8Array(declaredBytes + (module.statics ? PAGE_BYTES : 0));
    this.view = new DataView(this.memory.buffer);
    for (const { table, offset, functions } of module.elements ?? []) {
      this.tables.get(table).items.splice(offset, functions.length, ...functions.map((name) => this.functions.get(name)));
    }
    for (const { offset, base64 } of module.data ?? []) this.memory.set(Buffer.from(base64, 'base64'), offset);
    this.places = new Places(this, module.statics ?? [], declaredBytes);
  }

  /** Returns a list of results, or throws a Trap or a Thrown. */
  call(name, args) {
    const func = this.functions.get(name);
    if (func.import) return this.host(name, args);
    const { top } = this.places;
    try {
      return this.#walk(func, new Frame(func, args));
    } finally {
      this.places.top = top;
    }
  }

  #walk(func, frame) {
    const blocks = new Map(func.blocks.map((block) => [block.id, block]));
    for (let block = func.blocks[0]; ;) {
      const { clause, caught } = this.#runCovered(frame, block);
      if (!clause && block.return) return frame.readAll(block.return, func.results ?? []);
      if (!clause && block.tail_call) return this.#evaluate(frame, block.tail_call);
      const edge = clause ?? chooseEdge(frame, block);
      block = blocks.get(edge.to ?? edge);
      frame.enter(block, edge, caught);
    }
  }

  /** Runs the part of a block that its handlers cover. If one catches, returns its clause and what it has caught. */
  #runCovered(frame, block) {
    try {
      for (const line of block.code ?? []) this.#runLine(frame, line);
      if (block.unreachable) throw new Trap('unreachable');
      if (block.throw_ref) throw frame.read(block.throw_ref) ?? new Trap('null exception');
      if (!block.throw) return {};
      const [tag, ...words] = block.throw.split(' ');
      throw new Thrown(tag, frame.readAll(words, this.tags.get(tag)));
    } catch (error) {
      const clause = error instanceof Thrown && block.catch?.find(({ tag }) => !tag || tag === error.tag);
      if (!clause) throw error;
      return { clause, caught: [...(clause.tag ? error.values : []), ...(clause.ref ? [error] : [])] };
    }
  }

  #runLine(frame, line) {
    const [left, right] = line.includes(' = ') ? line.split(' = ') : ['', line];
    const names = left.split(/[ ,]+/).filter(Boolean);
    frame.assign(names, this.#evaluate(frame, right, frame.types.get(names[0])) ?? []);
  }

  /** Returns the results of an instruction, if it has any. `type` is that of its destination. */
  #evaluate(frame, text, type) {
    const [op, ...words] = text.split(' ');
    const operation = OPERATIONS.get(op) ?? VECTOR_OPERATIONS.get(op);
    if (operation) {
      const lanes = words.splice(0, operation.lanes?.length ?? 0).map(Number);
      return [operation.run(...frame.readAll(words, operation.params), ...lanes)];
    }
    if (ACCESSES.has(op) || VECTOR_ACCESSES.has(op)) return [this.#access(frame, op, words)];
    if (op.startsWith('table.')) return this.#useTable(frame, op, this.tables.get(words.shift()), words);
    const indices = () => words.map((word) => frame.index(word));
    switch (op) {
      case 'select':
        return [frame.read(words[frame.index(words[2]) === 0 ? 1 : 0], type)];
      case 'v128.const':
        return [parseVector(words)];
      case 'ref.null':
        return [null];
      case 'ref.func':
        return [this.functions.get(words[0])];
      case 'ref.is_null':
        return [BigInt(frame.read(words[0]) === null)];
      case 'global.get':
        return [this.globals.get(words[0]).value];
      case 'global.set':
        this.globals.get(words[0]).value = frame.read(words[1], this.globals.get(words[0]).type);
        return [];
      case 'memory.fill':
        return fill(this.memory, ...indices());
      case 'memory.copy':
        return copy(this.memory, this.memory, indices());
      case 'call':
        return this.#callWith(frame, this.functions.get(words[0]), words.slice(1));
      case 'call_ref':
        return this.#callWith(frame, frame.read(words.at(-1)), words.slice(1, -1));
      case 'call_indirect': {
        const [, signature, operands] = text.match(/(\(.*\)) (.*)$/);
        const { items } = this.tables.get(words[0]);
        const callee = items[checked(items, frame.index(words.at(-1)), 1)];
        if (!callee || signatureOf(callee) !== signature) throw new Trap('wrong function');
        return this.#callWith(frame, callee, operands.split(' ').slice(0, -1));
      }
      default:
        return this.places.evaluate(frame, op, words) ?? evaluateOnObjects(frame, op, words) ?? [frame.read(op, type)];
    }
  }

  #callWith(frame, callee, words) {
    return this.call(callee.name, frame.readAll(words, paramTypes(callee)));
  }

  #useTable(frame, op, { items, max }, words) {
    switch (op) {
      case 'table.get':
        return [items[checked(items, frame.index(words[0]), 1)]];
      case 'table.set':
        return fill(items, frame.index(words[0]), frame.read(words[1]), 1);
      case 'table.fill':
        return fill(items, frame.index(words[0]), frame.read(words[1]), frame.index(words[2]));
      case 'table.copy':
        return copy(items, this.tables.get(words[0]).items, words.slice(1).map((word) => frame.index(word)));
      case 'table.size':
        return [BigInt(items.length)];
      case 'table.grow': {
        const [before, count] = [items.length, frame.index(words[1])];
        if (before + count > max) return [-1n];
        items.push(...Array(count).fill(frame.read(words[0])));
        return [BigInt(before)];
      }
      default:
        throw new Error(`the interpreter lacks ${op}`);
    }
  }

  #access(frame, op, words) {
    const access = ACCESSES.get(op) ?? VECTOR_ACCESSES.get(op);
    const offset = words[0].startsWith('offset=') ? Number(words.shift().slice('offset='.length)) : 0;
    const [lane] = words.splice(0, access.lanes?.length ?? 0).map(Number);
    const address = checked(this.memory, frame.index(words[0]) + offset, access.bytes);
    const value = words.length > 1 ? frame.read(words[1], access.type) : undefined;
    if (access.run) return access.run(this.view, address, value, lane);
    return words.length > 1 ? store(this.view, address, access, value) : load(this.view, address, access);
  }
}

function chooseEdge(frame, block) {
  if ('goto' in block) return block.goto;
  if ('if' in block) return frame.read(block.if, 'i32') === 0n ? block.else : block.then;
  const type = frame.types.get(block.switch) ?? 'i32';
  const value = frame.read(block.switch, type);
  return Object.entries(block.cases).find(([key]) => parseLiteral(type, key) === value)?.[1] ?? block.default;
}
