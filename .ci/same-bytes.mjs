// usage: node .ci/same-bytes.mjs PATH/TO/reloop FILE...
// Checks that the npm package compiles each file to the program's bytes, or refuses it as the program does.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { load } from '../web/package/dist/index.js';

const [program, ...files] = process.argv.slice(2);
const reloop = await load();
for (const file of files) {
  const { status, stdout, stderr } = spawnSync(program, ['compile', file, '-o', '-'], { maxBuffer: Infinity });
  const compile = () => reloop.compile(readFileSync(file));
  if (status === 0) assert.ok(stdout.equals(compile()), file);
  else assert.throws(compile, ({ cause }) => String(stderr).includes(cause), file);
}
console.log(`package: the same as the program on ${files.length} files`);
