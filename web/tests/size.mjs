import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';

/** What a browser fetches of a folder's JavaScript and Wasm. */
export const gzippedBytes = (folder, pattern = /\.(js|wasm)$/) => readdirSync(folder).filter((name) => pattern.test(name))
  .reduce((total, name) => total + gzipSync(readFileSync(join(folder, name))).length, 0);
