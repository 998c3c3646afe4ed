// Links objects with C and wasi-libc, and runs the result.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const folder = mkdtempSync(join(tmpdir(), 'reloop-'));
process.on('exit', () => rmSync(folder, { recursive: true }));
let count = 0;

/** The path of a new file, with these contents if there are any. */
export function scratch(suffix, contents) {
  const path = join(folder, `${count++}${suffix}`);
  if (contents !== undefined) writeFileSync(path, contents);
  return path;
}

export const tool = (name, ...args) => String(execFileSync(name, args, { stdio: 'pipe', maxBuffer: Infinity }));

/** Returns the path of what clang writes. */
export function clang(...args) {
  const path = scratch('.out');
  tool('clang-19', '--target=wasm32-wasi', ...args, '-o', path);
  return path;
}

const START = `
  const wasi = new (require('node:wasi').WASI)({ version: 'preview1', returnOnExit: true });
  const module = new WebAssembly.Module(require('node:fs').readFileSync(process.argv[1]));
  process.exitCode = wasi.start(new WebAssembly.Instance(module, wasi.getImportObject()));`;

/** What a program prints. */
export const runWasi = (path) => tool(process.execPath, '--no-warnings', '-e', START, path);
