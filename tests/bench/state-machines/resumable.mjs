// Machines that take their input in chunks. Where it runs out they save their variables and return, and the
// next call resumes in that state.
import { STATE, codesOf, onEach, seeded } from './machine.mjs';

/** `states` maps each state to the block that runs once it has read a byte into `c`. */
export function resumable(variables, states, others) {
  const ids = Object.keys(states);
  const slots = ['resume', ...variables].map((name, i) => [name, `offset=${STATE + 4 * i} 0`]);
  const stateBlocks = (id, number) => [
    { id, if: 'i32.eq p end', then: `${id} waits`, else: `${id} reads` },
    { id: `${id} waits`, code: [`resume = ${number}`], goto: 'suspend' },
    { ...states[id], id: `${id} reads`, code: ['c = i32.load8_u p', 'p = i32.add p 1', ...(states[id].code ?? [])] },
  ];
  const load = slots.map(([name, place]) => `${name} = i32.load ${place}`);
  const blocks = [
    { id: 'start', code: load, switch: 'resume', cases: ids, default: 'fail' },
    ...ids.flatMap(stateBlocks),
    ...others,
    { id: 'suspend', code: slots.map(([name, place]) => `i32.store ${place} ${name}`), return: ['sum'] },
    { id: 'fail', unreachable: true },
  ];
  return { blocks, states: ids, chunk: 1024 };
}

const HASH = ['sum = i32.rotl sum 3', 'sum = i32.xor sum c'];

// Frames hold rows, and rows hold pairs of a key and a number in LEB128: four loops, one inside another.
export const coroutine = {
  name: 'coroutine',
  ...resumable(
    ['sum', 'rows', 'pairs', 'value'],
    {
      frame: { code: ['rows = c'], goto: 'row' },
      row: { code: ['pairs = c'], goto: 'key' },
      key: { code: [...HASH, 'value = 0'], goto: 'digit' },
      digit: { code: ['value = i32.shl value 7', 'value = i32.xor value c'], if: 'i32.ge_u c 128', then: 'digit', else: 'pair done' },
    },
    [
      { id: 'pair done', code: ['sum = i32.add sum value', 'pairs = i32.sub pairs 1'], if: 'pairs', then: 'key', else: 'row done' },
      { id: 'row done', code: ['rows = i32.sub rows 1'], if: 'rows', then: 'row', else: 'frame' },
    ],
  ),
  input(size) {
    const random = seeded(3);
    const bytes = [];
    while (bytes.length < size) {
      bytes.push(8);
      for (let row = 0; row < 8; row++) {
        bytes.push(16);
        for (let pair = 0; pair < 16; pair++) bytes.push(random(256), 128 + random(128), random(128));
      }
    }
    return bytes;
  },
};

const until = (ends, rest, code = HASH) => ({
  code,
  switch: 'c',
  cases: Object.assign({}, ...Object.entries(ends).map(([text, to]) => onEach(text, to))),
  default: rest,
});

// Requests in the manner of HTTP.
export const parser = {
  name: 'parser',
  ...resumable(
    ['sum'],
    {
      method: until({ ' ': 'path' }, 'method'),
      path: until({ ' ': 'version', '?': 'query', '%': 'escape' }, 'path'),
      escape: until({ ' ': 'fail' }, 'escape 2'),
      'escape 2': until({ ' ': 'fail' }, 'path'),
      query: until({ ' ': 'version', '=': 'argument' }, 'query'),
      argument: until({ ' ': 'version', '&': 'query' }, 'argument'),
      version: until({ '\r': 'line end' }, 'version', []),
      'line end': until({ '\n': 'line' }, 'fail', []),
      line: until({ '\r': 'last line end' }, 'name'),
      name: until({ ':': 'blank' }, 'name'),
      blank: until({ ' ': 'blank', '\r': 'line end', '"': 'quoted' }, 'value', []),
      value: until({ '\r': 'line end', '"': 'quoted' }, 'value'),
      quoted: until({ '"': 'value' }, 'quoted'),
      'last line end': until({ '\n': 'method' }, 'fail', ['sum = i32.add sum 1']),
    },
    [],
  ),
  input(size) {
    const random = seeded(4);
    const headers = ['Host: example.test', 'Accept: text/html, */*', 'ETag: "33a64df5"', 'Connection: keep-alive'];
    let text = '';
    while (text.length < size) {
      text += `${['GET', 'POST'][random(2)]} /items/a%20b/${random(10000)}?page=${random(100)}&sort=name HTTP/1.1\r\n`;
      for (const header of headers) if (random(4) !== 0) text += `${header}\r\n`;
      text += '\r\n';
    }
    return codesOf(text);
  },
};
