// Statics, stack slots and the addresses of functions in the random programs. An address is only ever accessed or
// called, so a program does the same wherever things lie.

const ROOM = 48; // enough for any access that CodeWriter makes at an address from here
const FIELDS = [['i32', 0], ['i32', 4], ['i64', 8]];

const swap = (name, inline) => ({
  name, inline, params: ['p: i32', 'x: i32'], results: ['i32'], locals: ['old: i32'],
  blocks: [{ id: 0, code: ['old = i32.load p', 'i32.store p x'], return: ['old'] }],
});

export const ADDRESS_FUNCTIONS = [swap('swap', true), swap('swap_apart', false)];

/** `callee` is the name of a function. */
export function randomStatics(random, callee) {
  const bytes = (count) => Buffer.from(random.list(count, () => (random.chance(30) ? 0 : random.below(256)))).toString('base64');
  const constant = { base64: bytes(ROOM), size: ROOM, read_only: true };
  return [
    { name: 'constant', ...constant }, { name: 'equal_constant', ...constant }, { name: 'unused', base64: bytes(8), size: 8 },
    { name: 'state', base64: bytes(20), size: ROOM }, { name: 'zeros', size: ROOM + 8 },
    { name: 'links', size: 12, read_only: random.chance(50), pointers: { 0: 'state', 4: 'zeros+8', 8: callee } },
  ];
}

export class AddressWriter {
  constructor(code) {
    this.code = code;
    this.random = code.random;
  }

  /** Gives most functions a buffer, whose address may go anywhere, and a record that can be kept in values. */
  start() {
    const { code, random } = this;
    if (random.chance(60)) {
      this.buffer = code.compute('i32', `stack ${ROOM} align=${random.pick([1, 8, 64])}`);
      code.emit(`memory.fill ${this.buffer} ${random.below(256)} ${ROOM}`);
    }
    if (random.chance(60)) {
      this.record = code.compute('i32', 'stack 16');
      code.emit(...FIELDS.map(([type, offset]) => `${type}.store offset=${offset} ${this.record} ${code.literal(type)}`));
    }
  }

  place(isWritten) {
    const { code, random } = this;
    const address = (...names) => code.compute('i32', `address ${random.pick(names)}`);
    const base = random.choose(
      [3, () => address('state', 'state+4', 'zeros')],
      [isWritten ? 0 : 2, () => address('constant', 'equal_constant+8')],
      [1, () => code.compute('i32', `i32.load offset=${random.pick([0, 4])} ${address('links')}`)],
      [this.buffer ? 5 : 0, () => this.buffer],
    );
    if (random.chance(50)) return base;
    const step = random.chance(60) ? random.pick([4, 8, 1]) : code.compute('i32', `i32.and ${code.variable('i32')} 12`);
    return code.compute('i32', `${random.pick(['i32.add', 'address.add'])} ${base} ${step}`);
  }

  /** The slot in the first table of a function with the signature of that table's first. */
  callee() {
    const { code, random } = this;
    if (random.chance(40)) return code.compute('i32', `i32.load offset=8 ${code.compute('i32', 'address links')}`);
    return code.compute('i32', `address ${code.scope.table[random.below(2)].name}`);
  }

  statement() {
    const { code, random } = this;
    const [type, offset] = random.pick(FIELDS);
    random.choose(
      [this.record ? 3 : 0, () => code.emit(`${type}.store offset=${offset} ${this.record} ${code.value(type)}`)],
      [this.record ? 3 : 0, () => code.emit(`${code.variable(type)} = ${type}.load offset=${offset} ${this.record}`)],
      [3, () => this.#swap(this.place(true))],
      [1, () => this.#grow()],
    );
  }

  #swap(place) {
    const { code, random } = this;
    code.emit(`${code.variable('i32')} = call ${random.pick(ADDRESS_FUNCTIONS).name} ${place} ${code.value('i32', 1)}`);
  }

  #grow() {
    const { code, random } = this;
    const mark = code.compute('i32', 'stack.save');
    const bytes = code.compute('i32', `stack.grow ${random.pick([4, 20])}`);
    code.emit(`i32.store ${bytes} ${code.variable('i32')}`);
    code.call(random.pick(code.scope.callees));
    this.#swap(bytes);
    if (random.chance(70)) code.emit(`stack.restore ${mark}`);
  }
}

/** Where the interpreter keeps statics and the stack: from `start` on in its memory. */
export class Places {
  #statics = new Map();

  constructor(interpreter, statics, start) {
    this.interpreter = interpreter;
    this.top = start;
    for (const { name, size } of statics) this.#statics.set(name, this.#take(size));
    for (const { name, base64 = '', pointers = {} } of statics) {
      interpreter.memory.set(Buffer.from(base64, 'base64'), this.#statics.get(name));
      for (const [offset, target] of Object.entries(pointers))
        interpreter.view.setUint32(this.#statics.get(name) + Number(offset), this.#addressOf(target), true);
    }
  }

  #take(size) {
    this.top += size;
    return this.top - size;
  }

  #addressOf(text) {
    const [name, addend = 0] = text.split('+');
    if (this.#statics.has(name)) return this.#statics.get(name) + Number(addend);
    return this.interpreter.tables.get('fixed').items.indexOf(this.interpreter.functions.get(name));
  }

  /** The results of an instruction, or nothing if it has not to do with addresses. */
  evaluate(frame, op, [first, second]) {
    switch (op) {
      case 'address':
        return [BigInt(this.#addressOf(first))];
      case 'address.add':
        return [frame.read(first, 'i32') + frame.read(second, 'i32')];
      case 'stack':
      case 'stack.grow':
        return [BigInt(this.#take(frame.index(first)))];
      case 'stack.save':
        return [BigInt(this.top)];
      case 'stack.restore':
        this.top = frame.index(first);
        return [];
      default:
        return undefined;
    }
  }
}
