// Seeded random modules in CFG JSON, with every type of value, memory, globals, tables, traps, several results, and
// direct, indirect and tail calls. observe.mjs says what their imports do.
//
// Every call ends: a function calls only those of a lower tier, but for a few calls that the host allows.
import { ADDRESS_FUNCTIONS, randomStatics } from './addresses.mjs';
import { VALUE_TYPES, randomLiteral } from './code.mjs';
import { FunctionWriter } from './graphs.mjs';
import { OBJECT_PARTS } from './objects.mjs';
import { TYPES } from './operations.mjs';
import { Random } from './random.mjs';

const TABLE_FUNCTIONS = 3;

/** JavaScript can neither give nor take a vector. */
const HOST_TYPES = VALUE_TYPES.filter((type) => type !== 'v128');

const TAGS = [[], ['i32'], ['i64', 'f64', 'externref']].map((params, i) => ({ name: `tag${i}`, params, export: true }));

const imported = (name, params, results = []) => ({ name, import: ['env', name], params, results });

const LOG_VECTOR = {
  name: 'log_v128',
  params: ['vector: v128'],
  locals: ['half: i64'],
  blocks: [{ id: 0, code: [0, 1].flatMap((i) => [`half = i64x2.extract_lane ${i} vector`, 'call log_i64 half']), return: [] }],
};

function randomSignature(random, types) {
  const type = () => random.pick(random.chance(70) ? ['i32', 'i32', 'i64', ...TYPES] : types);
  return { params: ['i32', ...random.list(random.below(5), type)], results: random.list(random.pick([0, 1, 1, 1, 2, 3]), type) };
}

function randomGlobals(random) {
  const global = (type, mutable) => ({
    type,
    mutable,
    ...(TYPES.includes(type) && { init: randomLiteral(random, type) }),
    export: HOST_TYPES.includes(type),
  });
  const globals = [...['i32', ...VALUE_TYPES].map((type) => global(type, true)), ...TYPES.map((type) => global(type, false))];
  globals.push({ ...global('i32', false), export: false });
  return globals.map((fields, i) => ({ name: `g${i}`, ...fields }));
}

/** A copy of the function, in which the first number that ends a line of integer arithmetic is one more. */
function withOtherConstant(func) {
  const text = JSON.stringify(func).replace(/(= i(?:32|64)\.(?:add|sub|mul|xor) \w+ )(\d{1,9})"/, (_, line, number) => `${line}${Number(number) + 1}"`);
  return { ...JSON.parse(text), name: `like_${func.name}` };
}

class ModuleWriter {
  functions = [];

  constructor(random, scope) {
    this.random = random;
    this.scope = scope;
  }

  /** Adds a function for each signature, and a near twin of the last, and a twin of the first. Later tiers may call them. */
  addTier(signatures, mostBlocks, padding = 0) {
    const { random, scope } = this;
    scope.tier = signatures.map(({ params, results }, i) => ({
      name: `f${this.functions.length + i}`,
      params: params.map((type, k) => `p${k}: ${type}`),
      results,
    }));
    const tier = scope.tier.map((header, i) => {
      const params = signatures[i].params.map((type, k) => ({ name: `p${k}`, type }));
      const size = padding > 0 ? mostBlocks : random.chance(15) ? 1 : 2 + random.below(mostBlocks - 1);
      return { ...header, ...new FunctionWriter(random, scope, { params, results: header.results }, size).write(padding) };
    });
    if (padding === 0) tier.push(withOtherConstant(tier.at(-1)), { ...tier[0], name: `twin_of_${tier[0].name}` });
    this.functions.push(...tier);
    scope.callees = [...scope.callees, ...tier];
    return tier;
  }
}

/**
 * A module with `count` exported functions of up to about `mostBlocks` blocks, and the few that they call.
 * With `exceptions` they throw and catch, with `objects` they have structs and arrays, and with `addresses` statics
 * and stack slots. With `huge`, one more has over 10,000 instructions.
 */
export function generateModule(seed, { count = 40, mostBlocks = 14, exceptions = false, objects = false, addresses = false, huge = false } = {}) {
  const random = new Random(seed);
  const given = [
    ...HOST_TYPES.map((type) => imported(`log_${type}`, [type])),
    imported('next', [], ['i32']),
    imported('may_recurse', [], ['i32']),
    imported('call_back', ['i32'], ['i32']),
    ...(exceptions ? [imported('may_throw', ['i32'])] : []),
    LOG_VECTOR,
  ];
  const scope = { globals: randomGlobals(random), tags: exceptions ? TAGS : [], callees: given, table: [], hasObjects: objects, hasAddresses: addresses };
  const writer = new ModuleWriter(random, scope);
  const signatures = (size, types) => random.list(size, () => randomSignature(random, types));
  const few = Math.ceil(count / 8);

  // Only leaves are ever in a table, and they call through none.
  const shared = randomSignature(random, VALUE_TYPES);
  const leaves = writer.addTier([shared, shared, ...signatures(few + 1, VALUE_TYPES)], 4);
  scope.table = [...leaves.slice(0, TABLE_FUNCTIONS), leaves.at(-1)];
  const [callback] = writer.addTier([{ params: ['i32'], results: ['i32'] }, ...signatures(few, VALUE_TYPES)], 6);
  callback.export = 'callback';
  for (const func of writer.addTier(signatures(count - 1, HOST_TYPES), mostBlocks)) func.export = true;
  if (huge) writer.addTier(signatures(1, HOST_TYPES), 40, 11_000)[0].export = true;

  const functions = scope.table.map(({ name }) => name);
  return {
    ...(objects && { types: OBJECT_PARTS.types }),
    functions: [...given, ...(objects ? OBJECT_PARTS.functions : []), ...(addresses ? ADDRESS_FUNCTIONS : []), ...writer.functions],
    // The last global is declared mutable, although no function writes it.
    globals: [...scope.globals.slice(0, -1), { ...scope.globals.at(-1), mutable: true }, ...(objects ? OBJECT_PARTS.globals : [])],
    ...(exceptions && { tags: TAGS }),
    ...(addresses && { statics: randomStatics(random, functions[1]) }),
    memories: [{ name: 'memory', min: 1, export: true }],
    tables: [
      { name: 'fixed', type: 'funcref', min: functions.length + 1 },
      { name: 'funcrefs', type: 'funcref', min: 5, max: 12, export: random.chance(50) },
      { name: 'externrefs', type: 'externref', min: 5, max: 12, export: true },
    ],
    elements: ['fixed', 'funcrefs'].map((table) => ({ table, offset: 0, functions })),
    data: [{ offset: 0, base64: Buffer.from(random.list(160, (i) => (i >= 100 && i < 130 ? 0 : random.below(256)))).toString('base64') }],
  };
}
