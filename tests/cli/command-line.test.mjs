// Calls, files and faults.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { output, pathOf, program, run } from './reloop.mjs';

const gcd = pathOf('examples/gcd.json');

function scratch(t) {
  const folder = fs.mkdtempSync(join(tmpdir(), 'reloop test '));
  t.after(() => fs.rmSync(folder, { recursive: true }));
  return folder;
}

test('a wrong call has status 2', () => {
  for (const [args, message] of [
    [[], /a command is needed/],
    [['complie'], /did you mean 'compile'/],
    [['compile'], /IN is required/],
    [['compile', gcd, '--stat'], /did you mean '--stats'/],
    [['compile', gcd, '-O3'], /expected 0\|1\|2/],
    [['compile', gcd, '--passes', 'gvn,none'], /unknown pass 'none'/],
    [['structure', gcd, '--jobs', 'many'], /--jobs: expected an integer/],
  ]) {
    const { status, stderr } = run(args);
    assert.match(stderr, message);
    assert.equal(status, 2);
  }
});

test('--stats is the last line, after what --print-after shows', () => {
  const { stderr } = run(['compile', gcd, '--stats', '--passes', 'gvn', '--print-after', 'gvn']);
  assert.match(stderr, /^\/\/ after gvn\n[^]*i32\.rem_u/);
  const stats = JSON.parse(stderr.trimEnd().split('\n').at(-1));
  assert.deepEqual([stats.functions, stats.blocks, stats.dispatchers, stats.copied_blocks], [1, 3, 0, 0]);
  assert.deepEqual(Object.keys({ ...stats.ms, ...stats.pass_ms }), ['read', 'passes', 'structure', 'write', 'gvn']);
});

test('--function shows a function that the passes move or would remove', () => {
  const functions = [1, 2].map((n) => ({ name: `f${n}`, results: ['i32'], blocks: [{ id: 0, return: [n] }] }));
  assert.match(String(output('compile', { functions }, '--emit', 'wat', '--function', 'f2')), /\$f2[^]*i32\.const 2/);
  assert.match(run(['compile', '-', '--function', '0'], { functions: [{ import: ['a', 'b'] }] }).stderr, /function 0 is imported/);
});

test('--function picks the remarks and listings of one function, and leaves a binary as it is', () => {
  const calling = (...callees) => ({ blocks: [{ id: 0, code: callees.map((callee) => `call ${callee}`), return: [] }] });
  // The first is dead, so the passes renumber the others. The third is inlined, and then removed.
  const input = { functions: [calling(), calling(), calling(1), { ...calling(2), export: 'run' }] };
  const logged = (...options) => run(['compile', '-', '--remarks', '--print-after', 'dead-functions', ...options], input);
  for (const [chosen, callee] of [[2, 1], [3, 2]]) {
    const { stdout, stderr } = logged('--function', chosen);
    assert.deepEqual(stderr.match(/^remark.*/gm), [`remark: function '${chosen}', block '0': inline: inlined '${callee}'`]);
    assert.equal(stderr.match(/"blocks"/g).length, 2);
    assert.deepEqual(stdout, output('compile', input));
    assert.equal(logged('--function', chosen, '--emit', 'wat').stderr, stderr);
  }
});

test('a pipe that is closed early is an error of writing', async () => {
  for (const [args, input] of [[['compile', '-', '--emit', 'wat'], fs.readFileSync(gcd)], [['serve'], '{}\n']]) {
    const child = spawn(program, args);
    await once(child.stdout.destroy(), 'close');
    child.stdin.end(input);
    const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, 'exit')]);
    assert.match(stderr, /error: cannot write: Broken pipe\n$/);
    assert.equal(status, 1);
  }
});

test('a failed run leaves the output as it was, and nothing else', (t) => {
  const folder = scratch(t);
  const out = join(folder, 'out');
  fs.writeFileSync(out, '{"blocks": [{"id": 0, "return": []}]}');
  const before = fs.readFileSync(out);
  assert.equal(run(['compile', '-', '-o', out], '{').status, 1);
  assert.match(run(['compile', out, '-o', out]).stderr, /same file/);
  assert.match(run(['compile', gcd, '-o', join(folder, 'missing/out')]).stderr, /missing\/out: error: cannot write/);
  assert.match(run(['compile', folder]).stderr, /cannot read/);
  assert.equal(spawnSync('sh', ['-c', 'ulimit -f 0; exec "$@"', 'sh', program, 'compile', gcd, '-o', out]).status, 1);
  assert.deepEqual([fs.readFileSync(out), fs.readdirSync(folder)], [before, ['out']]);
});

test('a binary module under the name of a text file gets a warning', (t) => {
  const out = join(scratch(t), 'gcd.wat');
  assert.match(run(['compile', gcd, '-o', out]).stderr, /gcd\.wat: warning: .*--emit wat/);
  assert.equal(run(['compile', gcd, '-o', out, '--emit', 'wat']).stderr, '');
});

test('links, permissions and devices survive', (t) => {
  const folder = scratch(t);
  const [link, target] = [join(folder, 'link'), join(folder, 'target')];
  fs.symlinkSync('target', link);
  assert.equal(run(['compile', gcd, '-o', link]).status, 0);
  fs.chmodSync(target, 0o640);
  assert.equal(run(['compile', link, '-o', link]).status, 0);
  assert.ok(fs.lstatSync(link).isSymbolicLink() && WebAssembly.validate(fs.readFileSync(target)));
  assert.equal(fs.statSync(target).mode & 0o777, 0o640);
  assert.equal(run(['compile', gcd, '-o', '/dev/null']).status, 0);
  assert.match(run(['compile', gcd, '-o', '/dev/full']).stderr, /No space left/);
});

test('the docs, the manual page and the completion know every option', () => {
  const docs = fs.readdirSync(pathOf('docs')).filter((name) => name.endsWith('.md'));
  const pages = docs.map((name) => fs.readFileSync(pathOf(`docs/${name}`), 'utf8')).join('');
  const manual = String(run(['man']).stdout).replaceAll('\\-', '-');
  for (const command of ['compile', 'structure', 'analyze', 'serve']) {
    const script = `${run(['completion']).stdout} COMP_WORDS=(reloop ${command} --); COMP_CWORD=2; _reloop; echo "\${COMPREPLY[@]}"`;
    const completed = String(spawnSync('bash', ['-c', script]).stdout);
    for (const flag of String(run([command, '--help']).stdout).match(/--(?!help|output)[a-z-]+/g)) {
      assert.deepEqual([pages, manual, completed].map((place) => place.includes(flag)), [true, true, true], flag);
    }
  }
});
