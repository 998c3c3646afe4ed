#!/usr/bin/env node
// Runs what bril2wasm made. The program's JSON gives the types of main's arguments.
//   run.mjs PROGRAM.json PROGRAM.wasm [ARGUMENT...]
import { readFileSync } from 'node:fs';

const CELL_BYTES = 8;
const PAGE_BYTES = 65536;
const PARSERS = { int: BigInt, float: Number, bool: (word) => word === 'true', char: (word) => word.codePointAt(0) };

const [source, wasm, ...words] = process.argv.slice(2);
const params = wasm && (JSON.parse(readFileSync(source, 'utf8')).functions.find((f) => f.name === 'main').args ?? []);
if (params?.length !== words.length) {
  console.error(`usage: run.mjs PROGRAM.json PROGRAM.wasm ${params?.map((p) => p.name).join(' ') ?? '[ARGUMENT...]'}`);
  process.exit(2);
}

// Bril prints 17 decimals, with an exponent from ten digits on either side of the point.
function formatFloat(number) {
  const size = Math.abs(number);
  const digits = size >= 1e10 || (size > 0 && size <= 1e-10) ? size.toExponential(17) : size.toFixed(17);
  return number < 0 || Object.is(number, -0) ? `-${digits}` : digits;
}

let fields = [];
let heapEnd = CELL_BYTES;
const rt = {
  print_int: (number) => fields.push(`${number}`),
  print_bool: (flag) => fields.push(flag ? 'true' : 'false'),
  print_float: (number) => fields.push(formatFloat(number)),
  print_char: (point) => fields.push(String.fromCodePoint(point)),
  print_end() {
    console.log(fields.join(' '));
    fields = [];
  },
  // Memory is never reused, so there is nothing for `free` to do.
  alloc(cells) {
    const { memory } = instance.exports;
    const start = heapEnd;
    heapEnd += Number(cells) * CELL_BYTES;
    memory.grow(Math.max(0, Math.ceil(heapEnd / PAGE_BYTES) - memory.buffer.byteLength / PAGE_BYTES));
    return start;
  },
  free() {},
};

const { instance } = await WebAssembly.instantiate(readFileSync(wasm), { rt });
instance.exports.main(...params.map((param, i) => PARSERS[param.type](words[i])));
