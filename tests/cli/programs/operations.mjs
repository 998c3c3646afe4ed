// WebAssembly's scalar instructions in JavaScript. Integers of both widths are signed BigInts, and floats are
// numbers, so the bits of a NaN are not modelled.

/** Its message is the kind of trap. */
export class Trap extends Error {}

export const TYPES = ['i32', 'i64', 'f32', 'f64'];
export const isInteger = (type) => type[0] === 'i';
export const isFloat = (type) => type === 'f32' || type === 'f64';
export const isReference = (type) => type.includes('ref');
export const widthOf = (type) => Number(type.slice(1));

/** Brings a number into its type: wraps an integer, or rounds a float. */
export function normalize(type, value) {
  if (isInteger(type)) return BigInt.asIntN(widthOf(type), BigInt(value));
  return type === 'f32' ? Math.fround(value) : value;
}

export function parseLiteral(type, word) {
  const text = String(word);
  return normalize(type, isInteger(type) ? BigInt(text) : Number(text.replace('inf', 'Infinity')));
}

/** What a variable, global or table entry holds until it is assigned. */
export const zeroOf = (type) => (isReference(type) ? null : isFloat(type) ? 0 : 0n);

/** By name: `{ params, result, run }`. */
export const OPERATIONS = new Map();

function define(name, params, result, run) {
  OPERATIONS.set(name, { params, result, run: (...operands) => normalize(result, run(...operands)) });
}

function defineAll(type, arity, result, table) {
  for (const [name, run] of Object.entries(table)) define(`${type}.${name}`, Array(arity).fill(type), result, run);
}

function trap(why) {
  throw new Trap(why);
}

const ORDERINGS = { lt: (a, b) => a < b, gt: (a, b) => a > b, le: (a, b) => a <= b, ge: (a, b) => a >= b };
const EQUALITIES = { eq: (a, b) => a === b, ne: (a, b) => a !== b };

function defineIntegers(type) {
  const width = widthOf(type);
  const unsigned = (a) => BigInt.asUintN(width, a);
  const digits = (a) => unsigned(a).toString(2).padStart(width, '0');
  const count = (b) => b & BigInt(width - 1);
  const divisor = (b) => (b === 0n ? trap('division by zero') : b);
  const rotate = (a, b) => (unsigned(a) << count(b)) | (unsigned(a) >> (BigInt(width) - count(b)));
  defineAll(type, 1, 'i32', { eqz: (a) => a === 0n });
  defineAll(type, 2, 'i32', EQUALITIES);
  for (const [name, holds] of Object.entries(ORDERINGS)) {
    defineAll(type, 2, 'i32', { [`${name}_s`]: holds, [`${name}_u`]: (a, b) => holds(unsigned(a), unsigned(b)) });
  }
  defineAll(type, 1, type, {
    clz: (a) => `${digits(a)}1`.indexOf('1'),
    ctz: (a) => width - 1 - digits(a).lastIndexOf('1'),
    popcnt: (a) => digits(a).replaceAll('0', '').length,
  });
  for (let bits = 8; bits < width; bits *= 2)
    define(`${type}.extend${bits}_s`, [type], type, (a) => BigInt.asIntN(bits, a));
  defineAll(type, 2, type, {
    add: (a, b) => a + b,
    sub: (a, b) => a - b,
    mul: (a, b) => a * b,
    div_s: (a, b) => (a / divisor(b) === 1n << BigInt(width - 1) ? trap('division overflows') : a / b),
    div_u: (a, b) => unsigned(a) / unsigned(divisor(b)),
    rem_s: (a, b) => a % divisor(b),
    rem_u: (a, b) => unsigned(a) % unsigned(divisor(b)),
    and: (a, b) => a & b,
    or: (a, b) => a | b,
    xor: (a, b) => a ^ b,
    shl: (a, b) => a << count(b),
    shr_s: (a, b) => a >> count(b),
    shr_u: (a, b) => unsigned(a) >> count(b),
    rotl: rotate,
    rotr: (a, b) => rotate(a, -b),
  });
}

function defineFloats(type) {
  const copysign = (a, b) => (b < 0 || Object.is(b, -0) ? -Math.abs(a) : Math.abs(a));
  const nearest = (a) => copysign(Math.abs(a % 1) === 0.5 ? 2 * Math.round(a / 2) : Math.round(a), a);
  const { abs, ceil, floor, trunc, sqrt, min, max } = Math;
  defineAll(type, 2, 'i32', { ...EQUALITIES, ...ORDERINGS });
  defineAll(type, 1, type, { abs, neg: (a) => -a, ceil, floor, trunc, nearest, sqrt });
  defineAll(type, 2, type, {
    add: (a, b) => a + b,
    sub: (a, b) => a - b,
    mul: (a, b) => a * b,
    div: (a, b) => a / b,
    min,
    max,
    copysign,
  });
}

/** A double that rounds to the same f32 as `value` does: the bits that it has no room for leave a mark. */
function roundToOdd(value) {
  const size = value < 0n ? -value : value;
  if (size < 1n << 53n) return Number(value);
  return Math.sign(Number(value)) * Number((size & ~0x7ffn) | (size & 0x7ffn ? 0x800n : 0n));
}

function defineConversions(integer, float, sign) {
  const width = widthOf(integer);
  const low = sign === 's' ? -(1n << BigInt(width - 1)) : 0n;
  const high = low + (1n << BigInt(width)) - 1n;
  const fits = (a) => Math.trunc(a) >= low && Math.trunc(a) <= high;
  const saturate = (a) => (Number.isNaN(a) ? 0 : a < 0 ? low : high);
  define(`${integer}.trunc_${float}_${sign}`, [float], integer, (a) =>
    fits(a) ? Math.trunc(a) : trap('float out of range'),
  );
  define(`${integer}.trunc_sat_${float}_${sign}`, [float], integer, (a) => (fits(a) ? Math.trunc(a) : saturate(a)));
  const convert = float === 'f32' ? roundToOdd : Number;
  define(`${float}.convert_${integer}_${sign}`, [integer], float, (a) =>
    convert(sign === 's' ? a : BigInt.asUintN(width, a)),
  );
}

/** By name: `{ type, bytes, signed }`, for loads and stores. */
export const ACCESSES = new Map();

export function load(view, address, { type, bytes, signed }) {
  if (isFloat(type)) return view[`getFloat${bytes * 8}`](address, true);
  let bits = 0n;
  for (let i = bytes; i-- > 0;) bits = (bits << 8n) | BigInt(view.getUint8(address + i));
  return normalize(type, signed ? BigInt.asIntN(bytes * 8, bits) : bits);
}

export function store(view, address, { type, bytes }, value) {
  if (isFloat(type)) view[`setFloat${bytes * 8}`](address, value, true);
  else for (let i = 0; i < bytes; i++) view.setUint8(address + i, Number((value >> BigInt(8 * i)) & 255n));
}

for (const type of TYPES) {
  const bytes = widthOf(type) / 8;
  (isInteger(type) ? defineIntegers : defineFloats)(type);
  ACCESSES.set(`${type}.load`, { type, bytes }).set(`${type}.store`, { type, bytes });
  for (let part = 1; isInteger(type) && part < bytes; part *= 2) {
    ACCESSES.set(`${type}.store${part * 8}`, { type, bytes: part });
    for (const sign of 'su')
      ACCESSES.set(`${type}.load${part * 8}_${sign}`, { type, bytes: part, signed: sign === 's' });
  }
  const twin = `${isInteger(type) ? 'f' : 'i'}${widthOf(type)}`;
  const scratch = new DataView(new ArrayBuffer(8));
  define(`${type}.reinterpret_${twin}`, [twin], type, (a) => {
    store(scratch, 0, { type: twin, bytes }, a);
    return load(scratch, 0, { type, bytes });
  });
}
for (const integer of ['i32', 'i64']) {
  for (const float of ['f32', 'f64']) for (const sign of 'su') defineConversions(integer, float, sign);
}
define('i32.wrap_i64', ['i64'], 'i32', (a) => a);
define('i64.extend_i32_s', ['i32'], 'i64', (a) => a);
define('i64.extend_i32_u', ['i32'], 'i64', (a) => BigInt.asUintN(32, a));
define('f32.demote_f64', ['f64'], 'f32', (a) => a);
define('f64.promote_f32', ['f32'], 'f64', (a) => a);
