// WebAssembly's vector instructions in JavaScript, made lane by lane from the scalar ones. A vector is an unsigned
// BigInt of 128 bits. These are a sample of each kind: the passes treat all of a kind alike.
import { OPERATIONS, isInteger, load, store } from './operations.mjs';

const shape = (type, bytes) => ({ type, bytes, signed: true, count: 16 / bytes });
const SHAPES = {
  i8x16: shape('i32', 1),
  i16x8: shape('i32', 2),
  i32x4: shape('i32', 4),
  i64x2: shape('i64', 8),
  f32x4: shape('f32', 4),
  f64x2: shape('f64', 8),
};
const WHOLE = { type: 'v128', bytes: 16 };
const scratch = new DataView(new ArrayBuffer(16));

function toLanes(lane, vector) {
  store(scratch, 0, WHOLE, vector);
  return Array.from({ length: lane.count }, (_, i) => load(scratch, i * lane.bytes, lane));
}

function fromLanes(lane, values) {
  values.forEach((value, i) => store(scratch, i * lane.bytes, lane, value));
  return load(scratch, 0, WHOLE);
}

/** The value of a `v128.const`, from the words after it. */
export const parseVector = ([name, ...words]) => fromLanes(SHAPES[name], words.map(BigInt));

/** As `OPERATIONS`. `lanes` has the limit of each immediate, and `run` takes the immediates after the operands. */
export const VECTOR_OPERATIONS = new Map();

function define(name, params, result, run, lanes = []) {
  VECTOR_OPERATIONS.set(name, { params, result, run, lanes });
}

function defineLaneAccess(name, lane) {
  const { type, count } = lane;
  // The other lanes stay bits, as a NaN would not survive being a number.
  const replace = (vector, value, index) => {
    store(scratch, 0, WHOLE, vector);
    store(scratch, index * lane.bytes, lane, value);
    return load(scratch, 0, WHOLE);
  };
  define(`${name}.splat`, [type], 'v128', (value) => fromLanes(lane, Array(count).fill(value)));
  define(`${name}.replace_lane`, ['v128', type], 'v128', replace, [count]);
  for (const suffix of lane.bytes < 4 ? ['_s', '_u'] : ['']) {
    const extract = (vector, index) => toLanes({ ...lane, signed: suffix !== '_u' }, vector)[index];
    define(`${name}.extract_lane${suffix}`, ['v128'], type, extract, [count]);
  }
}

/** `finish` turns a scalar result into a lane of the shape `output`. */
function defineLanewise(name, lane, op, output = lane, finish = (value) => value) {
  const { params, run } = OPERATIONS.get(`${lane.type}.${op}`);
  define(`${name}.${op}`, params.map(() => 'v128'), 'v128', (...vectors) => {
    const operands = vectors.map((vector) => toLanes(lane, vector));
    return fromLanes(output, operands[0].map((_, i) => finish(run(...operands.map((lanes) => lanes[i])))));
  });
}

function defineIntegerLanes(name, lane) {
  const each = (vector, run) => fromLanes(lane, toLanes(lane, vector).map(run));
  const count = (bits) => bits & BigInt(8 * lane.bytes - 1);
  define(`${name}.shl`, ['v128', 'i32'], 'v128', (vector, bits) => each(vector, (a) => a << count(bits)));
  define(`${name}.shr_s`, ['v128', 'i32'], 'v128', (vector, bits) => each(vector, (a) => a >> count(bits)));
  define(`${name}.neg`, ['v128'], 'v128', (vector) => each(vector, (a) => -a));
  define(`${name}.all_true`, ['v128'], 'i32', (vector) => BigInt(!toLanes(lane, vector).includes(0n)));
  for (const op of lane.bytes === 1 ? ['add', 'sub'] : ['add', 'sub', 'mul']) defineLanewise(name, lane, op);
}

for (const [name, lane] of Object.entries(SHAPES)) {
  const mask = shape(lane.bytes === 8 ? 'i64' : 'i32', lane.bytes);
  const orderings = isInteger(lane.type) ? ['lt_s', 'ge_s'] : ['lt', 'ge'];
  defineLaneAccess(name, lane);
  for (const op of ['eq', 'ne', ...orderings]) defineLanewise(name, lane, op, mask, (holds) => -holds);
  if (isInteger(lane.type)) defineIntegerLanes(name, lane);
  else for (const op of ['add', 'sub', 'mul', 'div', 'min', 'sqrt']) defineLanewise(name, lane, op);
}

const PAIR = ['v128', 'v128'];
define('v128.not', ['v128'], 'v128', (a) => BigInt.asUintN(128, ~a));
define('v128.and', PAIR, 'v128', (a, b) => a & b);
define('v128.andnot', PAIR, 'v128', (a, b) => a & ~b);
define('v128.or', PAIR, 'v128', (a, b) => a | b);
define('v128.xor', PAIR, 'v128', (a, b) => a ^ b);
define('v128.bitselect', [...PAIR, 'v128'], 'v128', (a, b, mask) => (a & mask) | (b & ~mask));
define('v128.any_true', ['v128'], 'i32', (a) => BigInt(a !== 0n));

function shuffle(a, b, ...indices) {
  const bytes = [a, b].flatMap((vector) => toLanes(SHAPES.i8x16, vector));
  return fromLanes(SHAPES.i8x16, indices.map((index) => bytes[index]));
}
define('i8x16.shuffle', PAIR, 'v128', shuffle, Array(16).fill(32));

/**
 * By name: `{ bytes, lanes, takesVector, run }`. `run(view, address, vector, lane)` returns the vector of a load.
 */
export const VECTOR_ACCESSES = new Map([
  ['v128.load', { bytes: 16, lanes: [], run: (view, address) => load(view, address, WHOLE) }],
  ['v128.store', { bytes: 16, lanes: [], takesVector: true, run: (view, address, a) => store(view, address, WHOLE, a) }],
]);

for (const lane of Object.values(SHAPES).filter(({ type }) => isInteger(type))) {
  const { bytes, count } = lane;
  const ofLane = (run) => ({ bytes, lanes: [count], takesVector: true, run });
  const filling = (make) => ({ bytes, lanes: [], run: (view, address) => fromLanes(lane, make(load(view, address, lane))) });
  VECTOR_ACCESSES.set(`v128.load${8 * bytes}_splat`, filling((value) => Array(count).fill(value)));
  if (bytes >= 4) VECTOR_ACCESSES.set(`v128.load${8 * bytes}_zero`, filling((value) => Array(count).fill(0n).with(0, value)));
  VECTOR_ACCESSES.set(
    `v128.load${8 * bytes}_lane`,
    ofLane((view, address, vector, i) => fromLanes(lane, toLanes(lane, vector).with(i, load(view, address, lane)))),
  );
  VECTOR_ACCESSES.set(
    `v128.store${8 * bytes}_lane`,
    ofLane((view, address, vector, i) => store(view, address, lane, toLanes(lane, vector)[i])),
  );
}
