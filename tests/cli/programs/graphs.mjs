// The random graph of one function: any shape, irreducible too, with block parameters and switches of both widths.
//
// Every run of it ends, because an edge that leads backwards spends fuel or closes a counted loop.
import { CodeWriter, VALUE_TYPES, randomLiteral } from './code.mjs';
import { HandlerWriter } from './handlers.mjs';

export class FunctionWriter {
  constructor(random, scope, { params, results }, size) {
    this.scope = scope;
    this.random = random;
    this.results = results;
    this.code = new CodeWriter(random, scope, params);
    this.fuel = this.code.declare('i32');
    this.handlers = new HandlerWriter(this);
    this.extra = [];
    this.ending = [];
    this.blocks = random.list(size, (id) => ({ id, types: id > 0 && random.chance(30) ? this.#someTypes() : [] }));
    for (const block of this.blocks) block.params = block.types.map((type) => this.code.variable(type));
  }

  /** Different types, so that the variables are different too. */
  #someTypes() {
    return VALUE_TYPES.filter((type) => this.random.chance(type === 'i32' ? 80 : 18));
  }

  /** The entry block gets `padding` more instructions, and if so a hot loop follows it. */
  write(padding = 0) {
    const blocks = this.blocks.map(({ id, params }) => {
      this.handlers.startBlock(id);
      this.#statements(id);
      const isPadded = id === 0 && padding > 0;
      if (isPadded) this.#stir(padding);
      const exit = isPadded ? this.#wideLoop(id, true) : this.#terminator(id);
      return { id, ...(params.length > 0 && { params }), code: this.code.take(), ...this.handlers.current(), ...exit };
    });
    return { locals: this.code.locals, blocks: [...blocks, ...this.extra] };
  }

  #statements(id) {
    const { random, code } = this;
    if (id === 0) code.addresses?.start();
    if (id === 0) code.objects?.start();
    if (id === 0) code.emit(`${this.fuel} = ${random.pick([3, 6, 12])}`);
    for (const type of id === 0 ? VALUE_TYPES : []) if (random.chance(60)) code.assignment(type, 1);
    const count = this.blocks.length === 1 ? 20 : random.pick([0, 0, 1, 1, 2, 3, 6]);
    for (let i = 0; i < count; i++) code.statement();
    if (random.chance(15)) code.emit(...this.#sharedEnding());
  }

  /** Work that no pass can remove or shorten. */
  #stir(count) {
    const { code } = this;
    const hash = code.compute('i32', 'call next');
    for (let i = 0; i < count; i++) code.emit(`${hash} = i32.${i % 2 === 0 ? 'rotl' : 'add'} ${hash} p0`);
    code.emit(`call log_i32 ${hash}`);
  }

  /** Lines that several blocks end with. */
  #sharedEnding() {
    if (this.ending.length === 0) {
      this.ending = this.code.aside(() => this.random.list(2, () => this.code.statement()));
    }
    return this.ending;
  }

  addBlock(block) {
    const id = `x${this.extra.length}`;
    this.extra.push(Object.assign(block, { id, ...this.handlers.current(), ...block }));
    return id;
  }

  #edgeTo(id) {
    const args = this.blocks[id].types.map((type) => this.code.value(type, 0));
    return args.length > 0 ? { to: id, args } : id;
  }

  blockAfter(from) {
    const ahead = this.blocks.length - 1 - from;
    return from + 1 + this.random.below(this.random.chance(70) ? Math.min(ahead, 2) : ahead);
  }

  edge(from) {
    const { random, fuel } = this;
    if (from === 0 || random.chance(75)) return this.#edgeTo(this.blockAfter(from));
    const left = this.code.declare('i32');
    return this.addBlock({
      code: [`${fuel} = i32.sub ${fuel} 1`, `${left} = i32.gt_s ${fuel} 0`],
      if: left,
      then: this.#edgeTo(random.chance(50) ? Math.max(1, from - random.below(2)) : 1 + random.below(from)),
      else: this.#edgeTo(this.blockAfter(from)),
    });
  }

  #terminator(id) {
    const { random, code } = this;
    const leave = () => this.#leave();
    if (id === this.blocks.length - 1) return leave();
    return random.choose(
      [25, () => ({ goto: this.edge(id) })],
      [35, () => ({ if: code.condition(), then: this.#edgeTo(id + 1), else: this.edge(id) })],
      [20, () => this.#smallBranch(id)],
      [12, () => this.#switch(id)],
      [10, () => this.#countedLoop(id)],
      [6, () => this.#flags(id)],
      [3, () => this.#wideLoop(id)],
      [2, () => this.#recursion(id)],
      [this.scope.tags.length > 0 ? 8 : 0, () => this.handlers.terminator(id)],
      [id > 1 ? 6 : 0, leave],
      [id > 1 ? 1 : 0, () => ({ unreachable: true })],
    );
  }

  #leave() {
    const { random, code, scope } = this;
    const fits = (callee) => String(callee.results ?? []) === String(this.results);
    const callees = scope.callees.filter(fits);
    const table = scope.table.slice(0, 1).filter(fits);
    return random.choose(
      [6, () => ({ return: this.results.map((type) => code.value(type, random.below(2))) })],
      [callees.length > 0 ? 3 : 0, () => ({ tail_call: code.callOf(random.pick(callees)) })],
      [table.length > 0 ? 3 : 0, () => ({ tail_call: code.callOf(table[0], true) })],
    );
  }

  /** A call of a function of this tier, perhaps this one. The host allows only a few in each run. */
  #recursion(id) {
    const { random, code } = this;
    const lines = code.aside(() => code.call(random.pick(this.scope.tier)));
    const call = this.addBlock({ code: lines, goto: this.edge(id) });
    return { if: code.compute('i32', 'call may_recurse'), then: call, else: this.#edgeTo(id + 1) };
  }

  /** A diamond, a triangle, or two tests with a common target. */
  #smallBranch(id) {
    const { random, code } = this;
    const condition = code.condition();
    const before = code.take();
    const join = this.edge(id);
    const shuffled = (a, b) => (random.chance(50) ? { then: a, else: b } : { then: b, else: a });
    const arm = () => {
      code.assignment(code.type(), random.below(2));
      return this.addBlock({ code: code.take(), goto: join });
    };
    const test = () => this.addBlock({ if: code.condition(1), code: code.take(), ...shuffled(join, this.edge(id)) });
    const edges = random.choose(
      [1, () => shuffled(arm(), arm())],
      [1, () => shuffled(arm(), join)],
      [1, () => shuffled(test(), join)],
    );
    code.emit(...before);
    return { if: condition, ...edges };
  }

  /** Arms that set a flag, and a row of tests of it. The arm of each test may set it again. */
  #flags(id) {
    const { random, code } = this;
    const flag = code.declare('i32');
    const arm = (goto) => {
      const value = random.chance(70) ? random.below(3) : 'call next';
      return this.addBlock({ code: [...code.aside(() => code.statement()), `${flag} = ${value}`], goto });
    };
    let next = this.edge(id);
    for (let tests = 1 + random.below(4); tests > 0; tests--) {
      next = this.addBlock({ if: flag, then: random.chance(60) ? next : this.edge(id), else: arm(next) });
    }
    return { if: code.condition(), then: arm(next), else: arm(next) };
  }

  /** A loop of a few turns over separate sums, tested first or last. It may have a second exit or an inner loop. */
  #countedLoop(id, exit = this.edge(id), depth = 0) {
    const { random, code } = this;
    const turns = code.compute('i32', `i32.and ${code.variable('i32')} 3`);
    const counter = code.compute('i32', '0');
    const sums = random.list(1 + random.below(3), () => code.scalarType())
      .map((type) => [type, code.compute(type, code.value(type, 0))]);
    const before = code.take();
    const header = {};
    const top = this.addBlock(header);

    for (const [type, sum] of sums) code.emit(`${code.variable(type)} = ${sum}`);
    const after = this.addBlock({ code: code.take(), goto: exit });
    const work = () => {
      for (const [type, sum] of sums) {
        code.emit(`${sum} = ${type}.${random.pick(['add', 'mul'])} ${sum} ${code.value(type, random.below(3))}`);
      }
      if (random.chance(35)) code.statement();
    };
    const test = (then) => ({ if: code.compute('i32', `i32.lt_u ${counter} ${turns}`), then, else: after });
    const testsFirst = random.chance(40);
    work();
    code.emit(`${counter} = i32.add ${counter} 1`);
    const latch = this.addBlock({ ...(testsFirst ? { goto: top } : test(top)), code: code.take() });
    work();
    const onward = random.choose(
      [4, () => ({ goto: latch })],
      [2, () => ({ if: code.condition(1), then: latch, else: random.chance(50) ? after : exit })],
      [depth === 0 ? 1 : 0, () => this.#countedLoop(id, latch, 1)],
    );
    const body = this.addBlock({ ...onward, code: code.take() });
    Object.assign(header, testsFirst ? test(body) : { goto: body }, { code: code.take() });
    code.emit(...before);
    if (depth > 0) return { goto: top };
    return { goto: top, ...this.handlers.aroundLoop({ body: this.extra.at(-1), latch, after }) };
  }

  /** A loop that carries more sums than there are registers. It has other effects, or it is hot and reads many arrays. */
  #wideLoop(id, readsArrays = this.random.chance(30)) {
    const { random, code } = this;
    const counter = code.compute('i32', `i32.or ${code.compute('i32', `i32.and ${code.variable('i32')} 3`)} 1`);
    const sums = random.list(random.pick([14, 20, 30, 70]), () => (random.chance(90) ? 'i32' : code.scalarType()))
      .map((type) => [type, code.compute(type, code.value(type, 0))]);
    const turn = code.aside(() => {
      sums.forEach(([type, sum], i) => {
        const load = `${type}.load offset=${4096 * (i % 15) + i} ${counter}`;
        code.emit(`${sum} = ${type}.add ${sum} ${readsArrays ? code.compute(type, load) : code.literal(type)}`);
      });
      for (let i = readsArrays ? 0 : random.below(4); i > 0; i--) code.statement();
      code.emit(`${counter} = i32.sub ${counter} 1`);
    });
    const total = sums.map(([type, sum]) => `${code.variables[type][0]} = ${type}.add ${code.variables[type][0]} ${sum}`);
    const after = this.addBlock({ code: [...total, `call log_i32 ${code.variables.i32[0]}`], goto: this.edge(id) });
    const loop = { code: turn, if: counter, else: after };
    const top = this.addBlock(loop);
    loop.then = { to: top, weight: readsArrays ? 1000 : 1 };
    return { goto: top };
  }

  #switch(id) {
    const { random, code } = this;
    const type = random.pick(['i32', 'i32', 'i64']);
    const start = random.pick([0, 0, 0, -3, 100, type === 'i32' ? 2 ** 31 - 12 : 2 ** 32 - 3]);
    const small = code.compute(type, `${type}.and ${code.value(type)} 7`);
    const selector = random.chance(75) ? code.compute(type, `${type}.add ${small} ${start}`) : code.variable(type);
    const keys = random.list(1 + random.below(12), (i) =>
      random.chance(70) ? start + i : randomLiteral(random, type),
    );
    const edges = random.list(2 + random.below(4), () => this.edge(id));
    const cases = Object.fromEntries(keys.map((key) => [key, random.pick(edges)]));
    return { switch: selector, cases, default: random.pick(edges) };
  }
}
