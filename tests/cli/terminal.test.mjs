// What only a terminal gets. util-linux's `script` provides one.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { families } from '../bench/families.mjs';
import { withCode } from '../bench/graphs.mjs';
import { program } from './reloop.mjs';

const folder = mkdtempSync(join(tmpdir(), 'reloop-terminal-'));
after(() => rmSync(folder, { recursive: true }));

/** The arguments for `spawn` that run reloop on a terminal, with `input` in the file in.json. */
function onTerminal(words, input, variables) {
  writeFileSync(join(folder, 'in.json'), input);
  const env = { PATH: process.env.PATH, TERM: 'xterm', RELOOP: program, ...variables };
  return ['script', ['--quiet', '--return', '--command', `exec "$RELOOP" ${words}`, '/dev/null'], { cwd: folder, env }];
}

const screen = (...call) => String(spawnSync(...onTerminal(...call)).stdout);

test('an error is in colour, unless that is refused or the terminal is dumb', () => {
  assert.ok(screen('compile in.json', '{').includes('\x1b[1;31merror:\x1b[0m'));
  for (const variables of [{ NO_COLOR: '1' }, { TERM: 'dumb' }]) {
    assert.match(screen('compile in.json', '{', variables), /^in\.json: error: .*ends too early/);
  }
});

test('a binary module is not sent to it', () => {
  assert.match(screen('compile in.json', withCode([[[]]])), /binary output would garble the terminal/);
});

test('a long run shows its stage and its seconds on one line, and stops at Ctrl-C', async () => {
  const quadratic = withCode([families['loop in loop'](100_000)]);
  const child = spawn(...onTerminal('structure in.json -o /dev/null --algorithm classic --max-classic-blocks 100000', quadratic));
  let shown = '';
  child.stdout.on('data', (bytes) => {
    shown += bytes;
    if (shown.endsWith(' 2 s')) child.stdin.write('\x03');
  });
  const [status] = await once(child, 'close');
  assert.match(shown.replaceAll('\r\x1b[K', '<wipe>'), /^<wipe>reloop: \w+, 1 s<wipe>reloop: \w+, 2 s/);
  assert.equal(status, 130);
});
