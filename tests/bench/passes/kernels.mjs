// For each loop and call pass, a module of the kind that it is meant for. `main(n)` does about n units of work.
import { parseFunctions } from '../../cli/passes/notation.mjs';

const range = (count, make) => Array.from({ length: count }, (_, i) => make(i));

/** A loop over i that runs `body`, and returns s. */
const counting = (body, last = 'return s') => [
  'func main(n: i32) -> i32',
  '  start: s = 1; goto turn',
  `  turn: ${body}; i = i32.add i 1; more = i32.lt_u i n; if more then turn else end`,
  `  end: ${last}`,
];

const mixer = (name, factor) => [
  `private func ${name}(a: i32, b: i32) -> i32`,
  `  b0: x = i32.mul b ${factor}; y = i32.xor a x; z = i32.add y 5; return z`,
];

const continues = [
  'func main(n: i32) -> i32',
  '  turn: i = i32.add i 1; low = i32.and i 3; if low then odd else four',
  '  odd: bit = i32.and i 1; s = i32.add s i; if bit then turn else even',
  '  even: s = i32.mul s 3; goto turn',
  '  four: more = i32.lt_u i n; if more then turn else end',
  '  end: return s',
];

// A scale and a stride that the source reads from a structure on every turn.
const scaledSum = counting(
  'p = i32.and n 0xf0; width = i32.load p; cells = i32.load offset=4 p; some = i32.or cells 1; ' +
    'stride = i32.div_u width some; at = i32.and i 0xffc; x = i32.load at; y = i32.mul x stride; s = i32.add s y',
);

const LANES = 32;
const checksums = counting(
  range(LANES, (k) => `c${k} = i32.mul c${k} ${2 * k + 101}; c${k} = i32.add c${k} i`).join('; '),
  `${range(LANES, (k) => `s = i32.xor s c${k}`).join('; ')}; return s`,
);

const COLUMNS = 24;
const COLUMN_BYTES = 65536;
const columnSums = counting(
  `at = i32.shl i 2; at = i32.and at ${COLUMN_BYTES - 4}; ` +
    range(COLUMNS, (k) => `x = i32.load offset=${k * COLUMN_BYTES} at; c${k} = i32.add c${k} x`).join('; '),
  `${range(COLUMNS, (k) => `s = i32.xor s c${k}`).join('; ')}; return s`,
);
// Memory that was never written is all one page of zeros, which would fit any cache.
const columnData = range(COLUMNS * COLUMN_BYTES / 4096, (page) => ({ offset: 4096 * page, text: 'abcd' }));

const COLD_CASES = 3000;
const loopInHugeFunction = [
  ...counting('s = call huge s 0'),
  'private func huge(s: i32, kind: i32) -> i32',
  `  start: k = i32.load kind; switch k cases ${range(COLD_CASES, (k) => `${k + 1}:case${k}`).join(' ')} default row`,
  ...range(COLD_CASES, (k) => `  case${k}: x = i32.load offset=${k} s; y = i32.mul x ${k}; s = i32.add s y; ` +
    `i32.store x s; if y then case${k + 1} else end`),
  `  case${COLD_CASES}: return 0`,
  '  row: column = 0; goto cell',
  '  cell: x = i32.mul row column; t = i32.xor t x; u = i32.add u column; ' +
    'column = i32.add column 1; more = i32.lt_u column 50; if more then cell else next',
  '  next: s = i32.add t u; row = i32.add row 1; more = i32.lt_u row 50; if more then row else end',
  '  end: return s',
];

const indirect = counting('slot = i32.load 0; s = call_indirect (param i32 i32) (result i32) s i slot');

const kernel = (pass, about, n, lines, rest = {}) => ({
  pass,
  about,
  n,
  module: { functions: parseFunctions(lines), memories: [{ min: 1 }], ...rest },
});

export const kernels = [
  kernel('single-backedge', 'a loop with three back edges', 1e7, continues),
  kernel('licm', 'invariant loads and a division', 5e6, scaledSum),
  kernel('fission', `sums of ${COLUMNS} columns`, 3e5, columnSums, {
    memories: [{ min: COLUMNS }],
    data: columnData,
  }),
  kernel('fission', `${LANES} checksums, without loads`, 1e6, checksums),
  kernel('lift-loops', 'a hot loop in a huge function', 2e4, loopInHugeFunction),
  kernel('inline', 'a small function, called in a loop', 5e6, [...counting('s = call mix s i'), ...mixer('mix', 31)]),
  kernel('promote-indirect', 'a table of two functions', 5e6, [...indirect, ...mixer('mix', 31), ...mixer('stir', 77)], {
    tables: [{ type: 'funcref', min: 2 }],
    elements: [{ offset: 0, functions: ['mix', 'stir'] }],
  }),
];
