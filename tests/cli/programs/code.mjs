// Random lines of code for one function. They lean towards what the passes look for: constants at the edges of
// their range, nested expressions, repeats, and accesses close to each other. Traps are possible but rare, so that
// most runs get far.
import { paramTypes, signatureOf } from './interpret.mjs';
import { ACCESSES, OPERATIONS, TYPES, isInteger } from './operations.mjs';

const SMALL = [0, 0, 1, 1, -1, 2, 3, 4, 7, 8, 16, 24, 31, 32, 63, 64, -64, -65, 127, 128, 255, 256, 65535, 8192];
const FLOATS = [
  '0',
  '-0',
  '1',
  '-1',
  '0.5',
  '-0.5',
  '2.5',
  '-3.5',
  '255',
  '0.1',
  '2147483648',
  '-2147483649',
  '4294967296',
  '1e19',
  '1e30',
  '+inf',
  '-inf',
];
const LITERALS = {
  i32: [...SMALL, ...SMALL, 2 ** 31 - 1, -(2 ** 31), 305419896],
  i64: [
    ...SMALL,
    48,
    56,
    2n ** 31n,
    2n ** 32n - 1n,
    2n ** 32n,
    2n ** 63n - 1n,
    -(2n ** 63n),
    2n ** 60n + 2n ** 36n + 1n,
  ],
  f32: FLOATS,
  f64: FLOATS,
};

export const randomLiteral = (random, type) => String(random.pick(LITERALS[type]));

const namesIn = (table, test) => [...table].filter(([name, row]) => test(name, row)).map(([name]) => name);
const byType = (make) => Object.fromEntries(TYPES.map((type) => [type, make(type)]));
const MAKERS = byType((type) => namesIn(OPERATIONS, (_, { result }) => result === type));
const COMMON = byType((type) =>
  MAKERS[type].filter((name) => /\.(add|sub|mul|and|x?or|sh.*|eqz?|ne|wrap.*|extend.*)$/.test(name)),
);
const COMPARISONS = MAKERS.i32.filter((name) => /^i32\.(eq|ne|[lg][te])/.test(name));
const LOADS = byType((type) => namesIn(ACCESSES, (name) => name.startsWith(`${type}.load`)));
const STORES = byType((type) => namesIn(ACCESSES, (name) => name.startsWith(`${type}.store`)));

export class CodeWriter {
  /** The lines written since `take`. */
  #lines = [];
  #recent = [];
  #lastLiteral = '1';

  /** `scope` has the `globals`, the functions that are `callees`, and the `table`, whose entries may be null. */
  constructor(random, scope, params) {
    this.random = random;
    this.scope = scope;
    this.locals = [];
    this.variables = byType((type) => [
      ...params.filter((param) => param.type === type).map(({ name }) => name),
      ...random.list(type === 'i32' ? 3 : 1, () => this.declare(type)),
    ]);
    this.pointer = this.declare('i32');
  }

  declare(type) {
    const name = `v${this.locals.length}`;
    this.locals.push(`${name}: ${type}`);
    return name;
  }

  take() {
    return this.#lines.splice(0);
  }

  emit(...lines) {
    this.#lines.push(...lines);
  }

  /** A new variable that holds the result of an instruction. */
  compute(type, instruction) {
    const name = this.declare(type);
    this.emit(`${name} = ${instruction}`);
    return name;
  }

  type() {
    return this.random.pick(['i32', 'i32', 'i32', 'i64', ...TYPES]);
  }

  variable(type) {
    return this.random.pick(this.variables[type]);
  }

  literal(type) {
    if (!isInteger(type)) return randomLiteral(this.random, type);
    if (this.#lastLiteral.length > 6 || this.random.chance(75)) this.#lastLiteral = randomLiteral(this.random, type);
    return this.#lastLiteral;
  }

  /** An operand, computed by up to `depth` levels of instructions. */
  value(type, depth = this.random.below(4)) {
    const { random } = this;
    if (depth <= 0) return random.chance(25) ? this.literal(type) : this.variable(type);
    const below = (of) => this.value(of, random.below(depth));
    return random.choose(
      [10, () => this.operation(random.pick(COMMON[type]), depth)],
      [8, () => this.operation(random.pick(MAKERS[type]), depth)],
      [2, () => this.compute(type, `select ${below(type)} ${below(type)} ${this.condition(depth - 1)}`)],
      [3, () => this.compute(type, `${random.pick(LOADS[type])} ${this.address()}`)],
      [
        1,
        () => this.compute(type, `global.get ${random.pick(this.scope.globals.filter((g) => g.type === type)).name}`),
      ],
    );
  }

  condition(depth = 1 + this.random.below(2)) {
    return depth > 0 && this.random.chance(60)
      ? this.operation(this.random.pick(COMPARISONS), depth)
      : this.value('i32', depth);
  }

  operation(name, depth) {
    const { random } = this;
    const { params, result } = OPERATIONS.get(name);
    const operands = params.map((type, i) =>
      i === 1 && random.chance(55) ? this.literal(type) : this.value(type, depth - 1),
    );
    if (/div_|rem_/.test(name) && random.chance(95) && !/^-?[1-9]/.test(operands[1])) {
      operands[1] = this.compute(result, `${result}.or ${operands[1]} 1`);
    }
    if (/reinterpret|copysign/.test(name)) operands.push(this.withoutNan(params[0], operands.pop()));
    const op = /trunc_f/.test(name) && random.chance(90) ? name.replace('trunc', 'trunc_sat') : name;
    return this.compute(result, `${op} ${operands.join(' ')}`);
  }

  /** An engine may choose a NaN's bits, so none may be looked at. */
  withoutNan(type, operand) {
    if (isInteger(type) || !this.#isVariable(operand)) return operand;
    return this.compute(type, `select ${operand} 7 ${this.compute('i32', `${type}.eq ${operand} ${operand}`)}`);
  }

  #isVariable(operand) {
    return /^[a-z]/.test(operand);
  }

  /** The offset and address of an access. */
  address() {
    const { random } = this;
    const masked = () => this.compute('i32', `i32.and ${this.variable('i32')} 31`);
    const base = random.choose(
      [50, () => this.pointer],
      [25, () => random.pick([0, 4, 8, 9, 8200])],
      [12, masked],
      [12, () => this.compute('i32', `i32.add ${masked()} ${random.pick([4, 4, 64, 100, -1])}`)],
      [1, () => random.pick([65528, 65532, this.variable('i32')])],
    );
    return `offset=${random.pick([0, 0, 0, 4, 4, 8, 2])} ${base}`;
  }

  /** A few lines. One time in seven they repeat earlier ones, on whatever the variables hold by now. */
  statement() {
    const { random } = this;
    if (this.#recent.length > 0 && random.chance(15)) return this.emit(...random.pick(this.#recent.slice(-4)));
    const start = this.#lines.length;
    const type = this.type();
    random.choose(
      [12, () => this.assignment(type)],
      [4, () => this.emit(`call log_${type} ${this.value(type)}`)],
      [4, () => this.emit(`${random.pick(STORES[type])} ${this.address()} ${this.withoutNan(type, this.value(type))}`)],
      [2, () => this.#setGlobal()],
      [2, () => this.#call(random.pick(this.scope.callees))],
      [1, () => (random.chance(50) && this.scope.table.length > 0 ? this.#callIndirect() : this.value(type))],
      [
        1,
        () =>
          this.emit(
            random.chance(80)
              ? `${this.pointer} = i32.and ${this.value('i32')} 15`
              : `memory.fill ${this.pointer} ${this.value('i32')} 6`,
          ),
      ],
    );
    this.#recent.push(this.#lines.slice(start));
  }

  assignment(type, depth) {
    this.emit(`${this.variable(type)} = ${this.value(type, depth)}`);
  }

  #setGlobal() {
    const { name, type } = this.random.pick(this.scope.globals.filter(({ mutable }) => mutable));
    this.emit(`global.set ${name} ${this.value(type, 1)}`);
  }

  #call(callee, instruction = `call ${callee.name}`, slot = []) {
    const operands = [...paramTypes(callee).map((type) => this.value(type, this.random.below(2))), ...slot];
    const results = (callee.results ?? []).map((type) => [type, this.declare(type)]);
    const destinations = results.length > 0 ? `${results.map(([, name]) => name).join(', ')} = ` : '';
    this.emit(destinations + [instruction, ...operands].join(' '));
    for (const [type, name] of results) if (this.random.chance(80)) this.emit(`${this.variable(type)} = ${name}`);
  }

  /** The first two entries of the table share a signature. */
  #callIndirect() {
    const { random, scope } = this;
    const masked = (mask) => this.compute('i32', `i32.and ${this.variable('i32')} ${mask}`);
    const slot = random.choose([5, () => random.below(2)], [10, () => masked(1)], [1, () => masked(7)]);
    const hint = random.chance(30) ? `likely=${random.pick(scope.table).name} ` : '';
    this.#call(scope.table[0], `call_indirect ${hint}${signatureOf(scope.table[0])}`, [slot]);
  }
}
