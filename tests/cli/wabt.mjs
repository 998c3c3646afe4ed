// WABT's tools, as an independent reader and writer of modules.
import { execFileSync } from 'node:child_process';

const FEATURES = ['--enable-threads', '--enable-tail-call', '--enable-extended-const'];
const convert = (tool, input, options) => execFileSync(tool, ['-', ...FEATURES, ...options], { input, maxBuffer: Infinity });

export const assemble = (text, ...options) => convert('wat2wasm', text, ['--output=-', ...options]);
export const disassemble = (bytes, ...options) => String(convert('wasm2wat', bytes, options));

/** A section or subsection of fewer than 128 bytes, from strings and lists of bytes. */
export function section(id, ...parts) {
  const content = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.from([id, content.length, ...content]);
}

export const customSection = (name, content) => section(0, [name.length], name, content);
export const moduleOf = (...sections) => Buffer.concat([Buffer.from('\0asm\x01\0\0\0'), ...sections]);
