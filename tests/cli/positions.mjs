// Finds the source positions of a module's stack frames, with tools that share no code with reloop.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { SourceMap } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { run } from './reloop.mjs';

const temporary = mkdtempSync(join(tmpdir(), 'reloop-positions-'));
// wasm-ld lets a string share the end of another, which llvm-dwarfdump calls an error in DWARF 5. A folder whose random name
// ended in `a` would so take in the name of a variable `a`.
export const work = join(temporary, '0');
mkdirSync(work);
process.on('exit', () => rmSync(temporary, { recursive: true }));

export function save(name, content) {
  writeFileSync(join(work, name), content);
  return join(work, name);
}

export const tool = (name, ...args) => String(execFileSync(name, args, { cwd: work, stdio: 'pipe' }));

/** The offsets into the module of an error's frames, innermost first. */
export const framesOf = (error) => [...error.stack.matchAll(/wasm-function\[\d+\]:(0x\w+)/g)].map(([, offset]) => Number(offset));

export function framesOfTrap(call) {
  try {
    call();
  } catch (error) {
    assert.ok(error instanceof WebAssembly.RuntimeError, error);
    return framesOf(error);
  }
  return assert.fail('it did not trap');
}

/** The module, its source map as text, and the warnings. */
export function compileWithMap(input, ...flags) {
  const path = join(work, 'out.wasm.map');
  const { status, stdout, stderr } = run(['compile', '-', '--verify-each', '--output-source-map', path, ...flags], input);
  assert.equal(status, 0, stderr);
  return { bytes: stdout, map: readFileSync(path, 'utf8'), stderr };
}

/** Each as "file:line:column", or null. */
export function placesByMap(map, offsets) {
  const lookup = new SourceMap(JSON.parse(map));
  return offsets.map((offset) => lookup.findEntry(0, offset))
    .map((entry) => (entry.originalSource ? `${entry.originalSource}:${entry.originalLine + 1}:${entry.originalColumn + 1}` : null));
}

/** The sections, each with the offset of its content. */
export function sectionsOf(bytes) {
  const sections = [];
  let at = 8;
  const number = () => {
    let value = 0;
    for (let scale = 1, byte = 0x80; byte >= 0x80; scale *= 0x80) {
      byte = bytes[at++];
      value += (byte & 0x7f) * scale;
    }
    return value;
  };
  while (at < bytes.length) {
    const [head, id, size, start] = [at, bytes[at++], number(), at];
    const nameBytes = id === 0 ? number() : 0;
    const name = id === 0 ? String(bytes.subarray(at, at + nameBytes)) : undefined;
    at += nameBytes;
    sections.push({ id, name, start: at, content: bytes.subarray(at, start + size), whole: bytes.subarray(head, start + size) });
    at = start + size;
  }
  return sections;
}

export const codeOf = (bytes) => sectionsOf(bytes).find(({ id }) => id === 10);
export const customNames = (bytes) => sectionsOf(bytes).flatMap(({ name }) => name ?? []);

/** As `placesByMap`, from DWARF, which must be valid. */
export function placesByDwarf(bytes, offsets) {
  // LLVM cannot read a global that is a vector. It needs only the types, imports, functions and code.
  const needed = sectionsOf(bytes).filter(({ id, name }) => [1, 2, 3, 10].includes(id) || name?.startsWith('.debug_'));
  const path = save('symbolized.wasm', Buffer.concat([bytes.subarray(0, 8), ...needed.map(({ whole }) => whole)]));
  assert.match(tool('llvm-dwarfdump-19', '--verify', path), /No errors/);
  const addresses = offsets.map((offset) => String(offset - codeOf(bytes).start));
  return tool('llvm-symbolizer-19', '--obj', path, '--no-inlines', '--functions=none', ...addresses)
    .split('\n').filter(Boolean).map((place) => (/:0:\d+$/.test(place) ? null : place));
}
