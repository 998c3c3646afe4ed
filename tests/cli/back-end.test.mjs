// The compiler of docs/back-end.md does what the guide says, and the guide shows it as it is.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';

import { save, tool, work } from './positions.mjs';
import { pathOf, program } from './reloop.mjs';

const guide = readFileSync(pathOf('docs/back-end.md'), 'utf8');
const listings = (language) => [...guide.matchAll(/```(\w+)\n(.*?)```/gs)].filter((match) => match[1] === language).map((match) => match[2]);
const tally = join(dirname(program), 'tally');
cpSync(pathOf('examples/tally'), work, { recursive: true });

test('the program prints, calls C, catches, and names the line of its trap, at each level', () => {
  const expected = listings('text').at(-1);
  for (const level of ['-O0', '-O1', '-O2']) {
    save('share.o', execFileSync(tally, ['share.tally', level], { cwd: work }));
    tool('clang-19', '--target=wasm32-wasi', 'share.o', 'runtime.c', '-o', 'linked.wasm');
    tool(program, 'compile', 'linked.wasm', '-o', 'share.wasm', '--output-source-map', 'share.wasm.map');
    const { status, stdout, stderr } = spawnSync(process.execPath, ['--no-warnings', 'run.mjs', 'share.wasm'], { cwd: work, encoding: 'utf8' });
    assert.equal(status, 1);
    const withoutCaller = (text) => (level === '-O0' ? text : text.replace(/.*tally:24:3\n/, ''));
    assert.equal(withoutCaller(stdout + stderr), withoutCaller(expected), level);
  }
});

test('a mistake in the source is reported with its line', () => {
  const { status, stderr } = spawnSync(tally, [save('wrong.tally', 'func f\n  return x\nend\n')], { encoding: 'utf8' });
  assert.equal(status, 1);
  assert.match(stderr, /wrong\.tally:2: 'x' is no variable/);
});

test('the guide quotes the code as it is', () => {
  const words = (text) => text.replace(/\/\/.*/g, '').replace(/\s+/g, '');
  const source = words(readFileSync(pathOf('examples/tally/tally.cpp'), 'utf8'));
  assert.ok(listings('cpp').length > 10);
  for (const listing of listings('cpp')) assert.ok(source.includes(words(listing)), listing);
  assert.ok(readFileSync(pathOf('examples/tally/share.tally'), 'utf8').includes(listings('text')[0]));
});
