// Random lines of code for one function. They lean towards what the passes look for: constants at the edges of
// their range, nested expressions, repeats, and accesses close to each other. Traps are possible but rare, so that
// most runs get far.
import { AddressWriter } from './addresses.mjs';
import { paramTypes, signatureOf } from './interpret.mjs';
import { ObjectWriter } from './objects.mjs';
import { ACCESSES, OPERATIONS, TYPES, isFloat, isInteger, isReference } from './operations.mjs';
import { referenceConstant, referenceValue, tableStatement } from './references.mjs';
import { VECTOR_ACCESSES, VECTOR_OPERATIONS } from './vectors.mjs';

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

export const NUMERIC_TYPES = [...TYPES, 'v128'];
export const VALUE_TYPES = [...NUMERIC_TYPES, 'funcref', 'externref'];

const namesIn = (table, test) => [...table].filter(([name, row]) => test(name, row)).map(([name]) => name);
const byType = (make, types = NUMERIC_TYPES) => Object.fromEntries(types.map((type) => [type, make(type)]));
const MAKERS = byType((type) => namesIn(OPERATIONS, (_, { result }) => result === type));
const VECTOR_MAKERS = byType((type) => namesIn(VECTOR_OPERATIONS, (_, { result }) => result === type));
const COMMON = byType((type) =>
  MAKERS[type].filter((name) => /\.(add|sub|mul|and|x?or|sh.*|eqz?|ne|wrap.*|extend.*)$/.test(name)),
);
const COMPARISONS = MAKERS.i32.filter((name) => /^i32\.(eq|ne|[lg][te])/.test(name));
const ALL_ACCESSES = new Map([...ACCESSES, ...VECTOR_ACCESSES]);
const LOADS = byType((type) => namesIn(ALL_ACCESSES, (name) => name.startsWith(`${type}.load`)));
const STORES = byType((type) => namesIn(ALL_ACCESSES, (name) => name.startsWith(`${type}.store`)));

export class CodeWriter {
  /** The lines written since `take`. */
  #lines = [];
  #recent = [];
  #lastLiteral = '1';

  /** `scope` has the `globals`, the `tags`, the functions that are `callees`, and those in the `table`. */
  constructor(random, scope, params) {
    this.random = random;
    this.scope = scope;
    this.locals = [];
    const variablesOf = (type) => [
      ...params.filter((param) => param.type === type).map(({ name }) => name),
      ...random.list(type === 'i32' ? 3 : 1, () => this.declare(type)),
    ];
    this.variables = byType(variablesOf, VALUE_TYPES);
    this.pointer = this.declare('i32');
    this.objects = scope.hasObjects ? new ObjectWriter(this) : undefined;
    this.addresses = scope.hasAddresses ? new AddressWriter(this) : undefined;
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

  /** The lines that `write` emits, apart from those before and after. */
  aside(write) {
    const start = this.#lines.length;
    write();
    return this.#lines.splice(start);
  }

  scalarType() {
    return this.random.pick(['i32', 'i32', 'i32', 'i64', ...TYPES]);
  }

  type() {
    return this.random.chance(80) ? this.scalarType() : this.random.pick(['v128', 'v128', 'funcref', 'externref']);
  }

  variable(type) {
    return this.random.pick(this.variables[type]);
  }

  /** Vectors and references have no literals, so theirs is a variable. */
  literal(type) {
    if (isReference(type)) return referenceConstant(this, type);
    if (type === 'v128') {
      const lane = () => randomLiteral(this.random, 'i32');
      const lanes = this.random.chance(40) ? Array(4).fill(this.random.pick([0, -1, 1])) : this.random.list(4, lane);
      return this.compute(type, `v128.const i32x4 ${lanes.join(' ')}`);
    }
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
      [TYPES.includes(type) ? 10 : 0, () => this.operation(random.pick(COMMON[type]), depth)],
      [TYPES.includes(type) ? 8 : 0, () => this.operation(random.pick(MAKERS[type]), depth)],
      [type === 'v128' ? 12 : isReference(type) ? 0 : 1, () => this.#vectorOperation(type, depth)],
      [isReference(type) ? 3 : type === 'i32' ? 1 : 0, () => referenceValue(this, type)],
      [type === 'i32' && this.objects?.hasStarted ? 3 : 0, () => this.objects.value()],
      [2, () => this.compute(type, `select ${below(type)} ${below(type)} ${this.condition(depth - 1)}`)],
      [isReference(type) ? 0 : 3, () => this.compute(type, this.#access(random.pick(LOADS[type]), type))],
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

  #lanes(limits = []) {
    return limits.map((limit) => this.random.below(limit));
  }

  #vectorOperation(result, depth) {
    const name = this.random.pick(VECTOR_MAKERS[result]);
    const { params, lanes } = VECTOR_OPERATIONS.get(name);
    const operands = params.map((type) => this.withoutNan(type, this.value(type, depth - 1)));
    const value = this.compute(result, [name, ...this.#lanes(lanes), ...operands].join(' '));
    const floats = name.match(/^(f\w+)\.(add|sub|mul|div|min|sqrt)$/)?.[1];
    if (!floats) return value;
    // This clears the lanes that are NaN.
    return this.compute('v128', `v128.and ${value} ${this.compute('v128', `${floats}.eq ${value} ${value}`)}`);
  }

  /** A load or store. */
  #access(name, type) {
    const { lanes, takesVector } = ALL_ACCESSES.get(name);
    const offset = `offset=${this.random.pick([0, 0, 0, 4, 4, 8, 2])}`;
    const words = [name, offset, ...this.#lanes(lanes), this.#address(name.includes('store'))];
    if (name.includes('store')) words.push(this.withoutNan(type, this.value(type)));
    else if (takesVector) words.push(this.variable(type));
    return words.join(' ');
  }

  /** An engine may choose a NaN's bits, so none may be looked at. */
  withoutNan(type, operand) {
    if (!isFloat(type) || !this.#isVariable(operand)) return operand;
    return this.compute(type, `select ${operand} 7 ${this.compute('i32', `${type}.eq ${operand} ${operand}`)}`);
  }

  #isVariable(operand) {
    return /^[a-z]/.test(operand);
  }

  #address(isWritten) {
    const { random } = this;
    const masked = () => this.compute('i32', `i32.and ${this.variable('i32')} 31`);
    return random.choose(
      [100, () => this.pointer],
      [50, () => random.pick([0, 4, 8, 9, 8200])],
      [24, masked],
      [24, () => this.compute('i32', `i32.add ${masked()} ${random.pick([4, 4, 4, 8, 8, 16, 64, 100, 100, -1])}`)],
      // Statics and the stack lie behind the first page.
      [1, () => (this.addresses ? 2 ** 30 : random.pick([65528, 65532, this.variable('i32')]))],
      [this.addresses ? 150 : 0, () => this.addresses.place(isWritten)],
    );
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
      [4, () => (isReference(type) ? tableStatement(this, type) : this.emit(this.#access(random.pick(STORES[type]), type)))],
      [2, () => this.#setGlobal()],
      [2, () => this.call(random.pick(this.scope.callees))],
      [1, () => (random.chance(60) && this.scope.table.length > 0 ? this.call(this.scope.table[0], true) : this.value(type))],
      [1, () => this.emit(`${this.variable('i32')} = call call_back ${this.value('i32', 0)}`)],
      [1, () => this.emit(random.chance(70) ? `${this.pointer} = i32.and ${this.value('i32')} 15` : this.#bulkMemory())],
      [this.objects ? 12 : 0, () => this.objects.statement()],
      [this.addresses ? 6 : 0, () => this.addresses.statement()],
      [this.scope.tags.length > 0 ? 3 : 0, () => this.emit(`call may_throw ${this.value('i32', 0)}`)],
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

  #bulkMemory() {
    const [op, source] = this.random.chance(50) ? ['fill', this.value('i32')] : ['copy', this.#address()];
    return `memory.${op} ${this.pointer} ${source} 6`;
  }

  /** An instruction that calls `callee`, or if `isIndirect` perhaps another function with its signature. */
  callOf(callee, isIndirect) {
    const { random, scope } = this;
    const args = paramTypes(callee).map((type) => this.value(type, random.below(2)));
    if (!isIndirect) return ['call', callee.name, ...args].join(' ');
    // The first two entries of both tables of functions start with one signature.
    const masked = (mask) => this.compute('i32', `i32.and ${this.variable('i32')} ${mask}`);
    if (this.addresses && random.chance(50)) return ['call_indirect fixed', signatureOf(callee), ...args, this.addresses.callee()].join(' ');
    // The addresses of functions lie behind the slots that the first table declares.
    const slot = random.choose([5, () => random.below(2)], [10, () => masked(1)], [1, () => masked(this.addresses ? 4 : 7)]);
    const hints = random.chance(30) ? [`likely=${random.pick(scope.table).name}`] : [];
    const table = random.chance(75) ? 'fixed' : 'funcrefs';
    return ['call_indirect', table, ...hints, signatureOf(callee), ...args, slot].join(' ');
  }

  call(callee, isIndirect) {
    const instruction = this.callOf(callee, isIndirect);
    const results = (callee.results ?? []).map((type) => [type, this.declare(type)]);
    const destinations = results.length > 0 ? `${results.map(([, name]) => name).join(', ')} = ` : '';
    this.emit(destinations + instruction);
    for (const [type, name] of results) if (this.random.chance(80)) this.emit(`${this.variable(type)} = ${name}`);
  }
}
