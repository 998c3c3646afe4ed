// Random handlers and throws for the graph of a FunctionWriter. In a module without tags it writes none.

const NO_CLAUSES = [];

export class HandlerWriter {
  /** The clauses of the region at hand: a row of blocks that ends with `#last`, and the blocks added for them. */
  #clauses = NO_CLAUSES;
  #last = -1;

  constructor(writer) {
    this.writer = writer;
    this.random = writer.random;
    this.code = writer.code;
    this.tags = writer.scope.tags;
    /** Holds the last exception that a clause with `ref` has caught. */
    this.caught = this.tags.length > 0 && this.code.declare('exnref');
  }

  /** The `catch` key of a block in the region at hand. */
  current() {
    return this.#clauses.length > 0 ? { catch: this.#clauses } : {};
  }

  startBlock(id) {
    if (this.tags.length === 0 || id <= this.#last) return;
    const { random, writer } = this;
    this.#clauses = NO_CLAUSES;
    this.#last = Math.min(id + random.below(4), writer.blocks.length - 2);
    if (this.#last < id || random.chance(20)) return;
    const tags = random.list(random.below(3), () => random.pick(this.tags));
    this.#clauses = [...new Set(tags), ...(random.chance(75) ? [undefined] : [])].map((tag) => this.#clause(tag));
  }

  /** Without a tag, it catches everything. */
  #clause(tag) {
    const { random, code, writer } = this;
    const payload = tag?.params ?? [];
    const common = { ...(tag && { tag: tag.name }), ...(random.chance(20) && { weight: random.pick([1, 50]) }) };
    const { id, types } = writer.blocks[writer.blockAfter(this.#last)];
    const argCount = types.length - payload.length;
    if (argCount >= 0 && String(types.slice(argCount)) === String(payload) && random.chance(70)) {
      return { ...common, to: id, args: types.slice(0, argCount).map((type) => code.value(type, 0)) };
    }
    const argTypes = random.list(random.below(3), () => code.type());
    const ref = random.chance(40);
    const args = argTypes.map((type) => code.value(type, 0));
    return { ...common, to: this.#addHandler([...argTypes, ...payload], ref), args, ref };
  }

  /** A block that keeps what it is given, and then goes on or throws the exception again. */
  #addHandler(types, hasRef) {
    const { random, code, writer } = this;
    const params = types.map((type) => code.declare(type));
    const lines = code.aside(() => {
      params.forEach((param, i) => code.emit(`${code.variable(types[i])} = ${param}`));
      code.emit(`call log_i32 ${code.variable('i32')}`);
      if (random.chance(30)) code.statement();
    });
    const exit = hasRef && random.chance(40) ? { throw_ref: this.caught } : { goto: writer.edge(this.#last) };
    return writer.addBlock({ params: hasRef ? [...params, this.caught] : params, code: lines, ...exit });
  }

  /** May give a counted loop's body a handler. Returns keys for the block before the loop: perhaps a second way in. */
  aroundLoop({ body, latch, after }) {
    const { random, code } = this;
    if (this.tags.length === 0) return {};
    if (random.chance(30)) body.catch = [{ tag: this.tags[0].name, to: after }, { to: latch }];
    if (random.chance(60)) return {};
    code.emit(`call may_throw ${code.variable('i32')}`);
    return { catch: [{ to: random.pick([body.id, latch]) }] };
  }

  /** A terminator that may lead to a throw. */
  terminator(id) {
    const { random, code, writer } = this;
    const guarded = (condition, block) => ({ if: condition, then: writer.edge(id), else: writer.addBlock(block) });
    return random.choose(
      [4, () => guarded(code.condition(), this.#throw())],
      [2, () => guarded(code.compute('i32', `ref.is_null ${this.caught}`), { throw_ref: this.caught })],
      [1, () => guarded(code.condition(), { throw_ref: this.caught })],
      [id > 1 ? 2 : 0, () => this.#throw()],
      [2, () => ({ goto: this.#addRetry(id) })],
    );
  }

  #throw() {
    const { name, params } = this.random.pick(this.tags);
    return { throw: [name, ...params.map((type) => this.code.value(type, 0))].join(' ') };
  }

  /** A block that is its own handler. It ends, because the host throws only a few times in each run. */
  #addRetry(id) {
    const tries = this.code.variable('i32');
    const block = { code: [`${tries} = i32.add ${tries} 3`, `call may_throw ${tries}`], goto: this.writer.edge(id) };
    const to = this.writer.addBlock(block);
    block.catch = [{ to }];
    return to;
  }
}
