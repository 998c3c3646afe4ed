// Structs, arrays, casts and calls of references: random code on them, and what the interpreter makes of that code.
import { Trap } from './operations.mjs';

const CELL_FIELDS = ['count: mut i32', 'fixed: i32', 'next: mut (ref null cell)'];

/** What a module with objects declares. Other functions see an object only through the globals and `bump`. */
export const OBJECT_PARTS = {
  types: [
    { name: 'cell', struct: CELL_FIELDS },
    { name: 'big', extends: 'cell', struct: [...CELL_FIELDS, 'small: mut i8'] },
    { name: 'row', array: 'mut i32' },
    { name: 'unary', params: ['i32'], results: ['i32'] },
    { name: 'closure', struct: ['code: (ref unary)', 'bound: i32'] },
    { name: 'text', array: 'i8' },
  ],
  globals: [
    { name: 'kept', type: '(ref null cell)', mutable: true },
    { name: 'origin', type: '(ref cell)', init: ['i32.const 5', 'i32.const 6', 'ref.null none', 'i32.const 200', 'struct.new big'] },
  ],
  functions: [
    { name: 'bump', params: ['c: (ref cell)'], locals: ['n: i32'], blocks: [
      { id: 0, code: ['n = struct.get cell count c', 'n = i32.add n 1', 'struct.set cell count c n'], return: [] },
    ] },
    { name: 'swap_kept', params: ['n: i32'], results: ['i32'], locals: ['c: (ref null cell)', 'old: i32', 'none: i32'], blocks: [
      { id: 0, code: ['c = global.get kept', 'none = ref.is_null c'], if: 'none', then: 2, else: 1 },
      { id: 1, code: ['old = struct.get cell count c', 'struct.set cell count c n'], goto: 2 },
      { id: 2, return: ['old'] },
    ] },
  ],
};

/** Writes the code on objects for one CodeWriter. */
export class ObjectWriter {
  hasStarted = false;

  constructor(code) {
    this.code = code;
    this.random = code.random;
    this.cells = this.random.list(2, () => code.declare('(ref cell)'));
    this.maybe = code.declare('(ref null cell)');
    this.row = code.declare('(ref row)');
    // These never leave the function, and `loose` holds only cells.
    this.own = this.random.list(2, () => code.declare('(ref big)'));
    this.ownRow = code.declare('(ref row)');
    this.loose = code.declare('anyref');
  }

  /** Assigns the variables that cannot be null. */
  start() {
    for (const cell of this.cells) this.code.emit(`${cell} = ${this.#fresh()}`);
    this.code.emit(`${this.row} = array.new_default row 4`);
    for (const own of this.own) this.code.emit(`${own} = ${this.#fresh('big')}`);
    this.code.emit(`${this.ownRow} = array.new_default row 3`);
    this.code.emit(`${this.loose} = ${this.cells[0]}`);
    this.hasStarted = true;
  }

  #number() {
    return this.code.value('i32', this.random.below(2));
  }

  #fresh(type = this.random.pick(['cell', 'big'])) {
    const next = this.random.pick([this.maybe, this.code.compute('nullref', 'ref.null none')]);
    const fields = [this.#number(), this.#number(), next, ...(type === 'big' ? [this.#number()] : [])];
    return this.code.compute(`(ref ${type})`, `struct.new ${type} ${fields.join(' ')}`);
  }

  /** An operand that is not null. */
  #cell() {
    const { random, code } = this;
    const orElse = (maybe) => {
      const either = code.compute('(ref null cell)', `select ${this.cells[0]} ${maybe} ${code.compute('i32', `ref.is_null ${maybe}`)}`);
      return code.compute('(ref cell)', `ref.as_non_null ${either}`);
    };
    return random.choose(
      [12, () => random.pick(this.cells)],
      [3, () => this.#fresh()],
      [1, () => code.compute('(ref cell)', `select ${this.#fresh('big')} ${random.pick(this.cells)} ${code.condition(1)}`)],
      [2, () => orElse(this.#nullable())],
      [2, () => code.compute('(ref cell)', `ref.cast (ref cell) ${this.loose}`)],
      [2, () => code.compute('(ref cell)', 'global.get origin')],
    );
  }

  #nullable() {
    return this.random.choose(
      [2, () => this.maybe],
      [2, () => this.code.compute('(ref null cell)', `struct.get cell next ${this.random.pick(this.cells)}`)],
      [1, () => this.code.compute('(ref null cell)', 'global.get kept')],
    );
  }

  /** An access through it seldom traps. */
  #target() {
    if (this.random.chance(20)) return this.random.pick(this.own);
    if (this.random.chance(2)) return this.code.compute('(ref cell)', `ref.as_non_null ${this.#nullable()}`);
    return this.random.chance(2) ? this.#nullable() : this.#cell();
  }

  #big() {
    if (this.random.chance(30)) return this.random.pick(this.own);
    const cell = this.#cell();
    const isBig = () => this.code.compute('i32', `ref.test (ref big) ${cell}`);
    const sure = this.random.chance(3) ? cell : this.code.compute('(ref cell)', `select ${cell} ${this.#fresh('big')} ${isBig()}`);
    return this.code.compute('(ref big)', `ref.cast (ref big) ${sure}`);
  }

  #index() {
    if (this.random.chance(60)) return this.random.below(3);
    return this.code.compute('i32', `i32.and ${this.code.variable('i32')} ${this.random.chance(95) ? 1 : 7}`);
  }

  #callClosure() {
    const { code } = this;
    const closure = code.compute('(ref closure)', `struct.new closure ${code.compute('(ref unary)', 'ref.func swap_kept')} ${this.#number()}`);
    const field = (type, name) => code.compute(type, `struct.get closure ${name} ${closure}`);
    return `call_ref unary ${field('i32', 'bound')} ${field('(ref unary)', 'code')}`;
  }

  #readText() {
    const text = this.code.compute('(ref text)', `array.new_fixed text 3 ${this.random.list(3, () => this.#number()).join(' ')}`);
    return `array.get_${this.random.pick(['s', 'u'])} text ${text} ${this.#index()}`;
  }

  /** An i32 that tells of objects. */
  value() {
    const { random, code } = this;
    const any = () => (random.chance(60) ? this.#cell() : this.#nullable());
    return code.compute('i32', random.choose(
      [8, () => `struct.get cell ${random.pick(['count', 'count', 'fixed'])} ${this.#target()}`],
      [2, () => `struct.get${random.pick([' big count', '_s big small', '_u big small'])} ${this.#big()}`],
      [2, () => `ref.test (ref ${random.pick(['big', 'null big', 'cell', 'row'])}) ${any()}`],
      [2, () => `ref.eq ${any()} ${any()}`],
      [1, () => `ref.is_null ${any()}`],
      [3, () => `array.get row ${this.row} ${this.#index()}`],
      [1, () => `array.len ${this.row}`],
      [1, () => `call_ref unary ${this.#number()} ${code.compute('(ref unary)', 'ref.func swap_kept')}`],
      [1, () => `array.get row ${this.ownRow} ${random.below(3)}`],
      [1, () => this.#callClosure()],
      [1, () => this.#readText()],
    ));
  }

  statement() {
    const { random, code } = this;
    code.emit(random.choose(
      [6, () => `struct.set cell count ${this.#target()} ${this.#number()}`],
      [2, () => `struct.set big ${random.pick(['count', 'small'])} ${this.#big()} ${this.#number()}`],
      [2, () => `struct.set cell next ${this.#target()} ${this.#cell()}`],
      [4, () => `${random.pick(this.cells)} = ${this.#cell()}`],
      [2, () => `${this.maybe} = ${random.chance(50) ? this.#cell() : this.#nullable()}`],
      [1, () => `global.set kept ${this.#cell()}`],
      [1, () => `call bump ${this.#cell()}`],
      [3, () => `array.set row ${this.row} ${this.#index()} ${this.#number()}`],
      [1, () => `array.fill row ${this.row} 1 ${this.#number()} 2`],
      [1, () => `${this.row} = array.new_fixed row 3 ${random.list(3, () => this.#number()).join(' ')}`],
      [1, () => `array.set row ${this.ownRow} ${random.below(3)} ${this.#number()}`],
      [2, () => `${this.own[0]} = ${random.chance(90) ? this.#fresh('big') : this.own[1]}`],
      [2, () => `${this.loose} = ${this.#cell()}`],
      [6, () => `call log_i32 ${this.value()}`],
    ));
  }
}

const POSITIONS = { count: 0, fixed: 1, next: 2, small: 3, code: 0, bound: 1 };

/** The object that a global's list of instructions makes: constants, and then one `struct.new`. */
export function initialObject(lines) {
  const operands = lines.map((line) => line.split(' ')[1]);
  return { type: operands.pop(), items: operands.map((word) => (word === 'none' ? null : BigInt(word))) };
}

const unpacked = (op, item) => (op.endsWith('.get') ? item : BigInt[op.endsWith('_s') ? 'asIntN' : 'asUintN'](8, item));

function notNull(reference) {
  if (reference === null) throw new Trap('null reference');
  return reference;
}

function inRow({ items }, start, count = 1) {
  if (start + count > items.length) throw new Trap('outside the array');
  return start;
}

/** `words` starts with those of a type, such as `(ref null big)`. */
function fits(reference, words) {
  const type = words.at(-2).slice(0, -1);
  return reference === null ? words[1] === 'null' : reference.type === type || (type === 'cell' && reference.type === 'big');
}

/** The results of an instruction on objects, or undefined for any other. An object has its `type` and its `items`. */
export function evaluateOnObjects(frame, op, words) {
  const read = (word) => frame.read(word, 'i32');
  const made = (items) => [{ type: words[0], items }];
  const field = () => [notNull(read(words[2])).items, POSITIONS[words[1]]];
  const row = () => notNull(read(words[1]));
  switch (op) {
    case 'struct.new':
      return made(words.slice(1).map(read));
    case 'struct.get':
    case 'struct.get_s':
    case 'struct.get_u': {
      const [items, position] = field();
      return [unpacked(op, items[position])];
    }
    case 'struct.set': {
      const [items, position] = field();
      items[position] = read(words[3]);
      return [];
    }
    case 'array.new_default':
      return made(Array(frame.index(words[1])).fill(0n));
    case 'array.new_fixed':
      return made(words.slice(2).map(read));
    case 'array.get':
    case 'array.get_s':
    case 'array.get_u':
      return [unpacked(op, row().items[inRow(row(), frame.index(words[2]))])];
    case 'array.set':
    case 'array.fill': {
      const [start, count] = [frame.index(words[2]), frame.index(words[4] ?? '1')];
      row().items.fill(read(words[3]), inRow(row(), start, count), start + count);
      return [];
    }
    case 'array.len':
      return [BigInt(read(words[0]).items.length)];
    case 'ref.eq':
      return [BigInt(read(words[0]) === read(words[1]))];
    case 'ref.as_non_null':
      return [notNull(read(words[0]))];
    case 'ref.test':
      return [BigInt(fits(read(words.at(-1)), words))];
    case 'ref.cast':
      if (!fits(read(words.at(-1)), words)) throw new Trap('wrong cast');
      return [read(words.at(-1))];
    default:
      return undefined;
  }
}
