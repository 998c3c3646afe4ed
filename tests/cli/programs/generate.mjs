// Seeded random modules in CFG JSON: any graph, irreducible ones too, with block parameters, switches of both
// widths, all scalar types, memory, globals, direct and indirect calls, several results and traps.
//
// Every call ends. An edge that leads backwards spends fuel or closes a counted loop, and a function calls
// only those of a lower tier.
import { CodeWriter, randomLiteral } from './code.mjs';
import { TYPES } from './operations.mjs';
import { Random } from './random.mjs';

const TABLE_FUNCTIONS = 3;

class FunctionWriter {
  constructor(random, scope, { params, results }, size) {
    this.random = random;
    this.results = results;
    this.code = new CodeWriter(random, scope, params);
    this.fuel = this.code.declare('i32');
    this.extra = [];
    this.ending = [];
    this.blocks = random.list(size, (id) => ({ id, types: id > 0 && random.chance(30) ? this.#someTypes() : [] }));
    for (const block of this.blocks) block.params = block.types.map((type) => this.code.variable(type));
  }

  /** Different types, so that the variables are different too. */
  #someTypes() {
    return TYPES.filter((type) => this.random.chance(type === 'i32' ? 80 : 25));
  }

  write() {
    const blocks = this.blocks.map(({ id, params }) => {
      this.#statements(id);
      const exit = this.#terminator(id);
      return { id, ...(params.length > 0 && { params }), code: this.code.take(), ...exit };
    });
    return { locals: this.code.locals, blocks: [...blocks, ...this.extra] };
  }

  #statements(id) {
    const { random, code } = this;
    if (id === 0) code.emit(`${this.fuel} = ${random.pick([3, 6, 12])}`);
    for (const type of id === 0 ? TYPES : []) if (random.chance(60)) code.assignment(type, 1);
    const count = this.blocks.length === 1 ? 20 : random.pick([0, 0, 1, 1, 2, 3, 6]);
    for (let i = 0; i < count; i++) code.statement();
    if (random.chance(15)) code.emit(...this.#sharedEnding());
  }

  /** Lines that several blocks end with. */
  #sharedEnding() {
    if (this.ending.length === 0) {
      const before = this.code.take();
      this.code.statement();
      this.code.statement();
      this.ending = this.code.take();
      this.code.emit(...before);
    }
    return this.ending;
  }

  #addBlock(block) {
    const id = `x${this.extra.length}`;
    this.extra.push(Object.assign(block, { id }));
    return id;
  }

  #edgeTo(id) {
    const args = this.blocks[id].types.map((type) => this.code.value(type, 0));
    return args.length > 0 ? { to: id, args } : id;
  }

  #forwardEdge(from) {
    const ahead = this.blocks.length - 1 - from;
    return this.#edgeTo(from + 1 + this.random.below(this.random.chance(70) ? Math.min(ahead, 2) : ahead));
  }

  #edge(from) {
    const { random, fuel } = this;
    if (from === 0 || random.chance(75)) return this.#forwardEdge(from);
    const left = this.code.declare('i32');
    return this.#addBlock({
      code: [`${fuel} = i32.sub ${fuel} 1`, `${left} = i32.gt_s ${fuel} 0`],
      if: left,
      then: this.#edgeTo(random.chance(50) ? Math.max(1, from - random.below(2)) : 1 + random.below(from)),
      else: this.#forwardEdge(from),
    });
  }

  #terminator(id) {
    const { random, code } = this;
    const leave = () => ({ return: this.results.map((type) => code.value(type, random.below(2))) });
    if (id === this.blocks.length - 1) return leave();
    return random.choose(
      [25, () => ({ goto: this.#edge(id) })],
      [35, () => ({ if: code.condition(), then: this.#edgeTo(id + 1), else: this.#edge(id) })],
      [20, () => this.#smallBranch(id)],
      [12, () => this.#switch(id)],
      [10, () => this.#countedLoop(id)],
      [id > 1 ? 6 : 0, leave],
      [id > 1 ? 1 : 0, () => ({ unreachable: true })],
    );
  }

  /** A diamond, a triangle, or two tests with a common target. */
  #smallBranch(id) {
    const { random, code } = this;
    const condition = code.condition();
    const before = code.take();
    const join = this.#edge(id);
    const shuffled = (a, b) => (random.chance(50) ? { then: a, else: b } : { then: b, else: a });
    const arm = () => {
      code.assignment(code.type(), random.below(2));
      return this.#addBlock({ code: code.take(), goto: join });
    };
    const test = () => this.#addBlock({ if: code.condition(1), code: code.take(), ...shuffled(join, this.#edge(id)) });
    const edges = random.choose(
      [1, () => shuffled(arm(), arm())],
      [1, () => shuffled(arm(), join)],
      [1, () => shuffled(test(), join)],
    );
    code.emit(...before);
    return { if: condition, ...edges };
  }

  /** A loop of a few turns over separate sums, tested first or last. It may have a second exit or an inner loop. */
  #countedLoop(id, exit = this.#edge(id), depth = 0) {
    const { random, code } = this;
    const turns = code.compute('i32', `i32.and ${code.variable('i32')} 3`);
    const counter = code.compute('i32', '0');
    const sums = random.list(1 + random.below(3), () => code.type())
      .map((type) => [type, code.compute(type, code.value(type, 0))]);
    const before = code.take();
    const header = {};
    const top = this.#addBlock(header);

    for (const [type, sum] of sums) code.emit(`${code.variable(type)} = ${sum}`);
    const after = this.#addBlock({ code: code.take(), goto: exit });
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
    const latch = this.#addBlock({ ...(testsFirst ? { goto: top } : test(top)), code: code.take() });
    work();
    const onward = random.choose(
      [4, () => ({ goto: latch })],
      [2, () => ({ if: code.condition(1), then: latch, else: random.chance(50) ? after : exit })],
      [depth === 0 ? 1 : 0, () => this.#countedLoop(id, latch, 1)],
    );
    const body = this.#addBlock({ ...onward, code: code.take() });
    Object.assign(header, testsFirst ? test(body) : { goto: body }, { code: code.take() });
    code.emit(...before);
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
    const edges = random.list(2 + random.below(4), () => this.#edge(id));
    const cases = Object.fromEntries(keys.map((key) => [key, random.pick(edges)]));
    return { switch: selector, cases, default: random.pick(edges) };
  }
}

function randomSignature(random) {
  const types = ['i32', ...random.list(random.below(5), () => random.pick(['i32', 'i64', ...TYPES]))];
  return {
    params: types.map((type, i) => ({ name: `p${i}`, type })),
    results: random.list(random.pick([0, 1, 1, 1, 2, 3]), () => random.pick(['i32', ...TYPES])),
  };
}

function randomFunction(random, scope, name, signature, mostBlocks) {
  const size = random.chance(15) ? 1 : 2 + random.below(mostBlocks - 1);
  return {
    name,
    params: signature.params.map((param) => `${param.name}: ${param.type}`),
    results: signature.results,
    ...new FunctionWriter(random, scope, signature, size).write(),
  };
}

/** A module with `count` exported functions of up to about `mostBlocks` blocks, and the few that they call. */
export function generateModule(seed, { count = 40, mostBlocks = 14 } = {}) {
  const random = new Random(seed);
  const imports = TYPES.map((type) => ({ name: `log_${type}`, import: ['env', `log_${type}`], params: [type] }));
  imports.push({ name: 'next', import: ['env', 'next'], results: ['i32'] });
  const globals = [...TYPES, 'i32', ...TYPES].map((type, i) => ({
    name: `g${i}`,
    type,
    mutable: i <= TYPES.length,
    init: randomLiteral(random, type),
    export: true,
  }));
  const scope = { globals, callees: imports, table: [] };
  const functions = [];
  const addTier = (size, blocks, signatureFor) => {
    const tier = random.list(size, (i) =>
      randomFunction(random, scope, `f${functions.length + i}`, signatureFor(i), blocks),
    );
    tier.push({ ...tier[0], name: `twin_of_${tier[0].name}` });
    functions.push(...tier);
    scope.callees = [...scope.callees, ...tier];
    return tier;
  };
  const shared = randomSignature(random);
  const leaves = addTier(Math.ceil(count / 8) + TABLE_FUNCTIONS, 4, (i) => (i < 2 ? shared : randomSignature(random)));
  scope.table = [...leaves.slice(0, TABLE_FUNCTIONS), leaves.at(-1)];
  addTier(Math.ceil(count / 8), 6, () => randomSignature(random));
  for (const func of addTier(count - 1, mostBlocks, () => randomSignature(random))) func.export = true;
  return {
    functions: [...imports, ...functions],
    globals,
    memories: [{ name: 'memory', min: 1, export: true }],
    tables: [{ name: 'table', type: 'funcref', min: scope.table.length + 1 }],
    elements: [{ offset: 0, functions: scope.table.map(({ name }) => name) }],
    data: [{ offset: 0, base64: Buffer.from(random.list(160, () => random.below(256))).toString('base64') }],
  };
}
