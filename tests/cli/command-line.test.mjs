// Calls, files and faults.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { profileOf } from '../../examples/profile.mjs';
import { instantiate, output, pathOf, program, run } from './reloop.mjs';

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
    [['compile', gcd, '-O4'], /expected 0\|1\|2\|3\|s\|z/],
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

test('--function shows what the whole output has for a function, or says what became of it', () => {
  const long = (x) => ({ params: ['n: i32', 'unused: i32'], results: ['i32'], blocks: [{ id: 0, code: Array(30).fill(`n = i32.rem_u ${x} n`), return: ['n'] }] });
  const calls = ['small', 'kept', 'twin', 'kept', 'twin'].map((callee) => `n = call ${callee} n n`);
  const functions = [
    { name: 'dead', ...long(1) },
    { name: 'small', ...long(2), blocks: [{ id: 0, return: ['n'] }] },
    { name: 'kept', ...long(3) },
    { name: 'twin', ...long(3) },
    { name: 'run', export: true, params: ['n: i32'], results: ['i32'], blocks: [{ id: 0, code: calls, return: ['n'] }] },
  ];
  const shown = (name, format) => run(['compile', '-', '--emit', format, '--function', name], { functions });
  const squeezed = (bytes) => String(bytes).replace(/\s+/g, ' ').trim();
  for (const name of ['kept', 'run']) {
    assert.match(String(shown(name, 'wat').stdout), new RegExp(`^\\(func \\$${name} `));
    assert.ok(squeezed(output('compile', { functions }, '--emit', 'wat')).includes(squeezed(shown(name, 'wat').stdout)));
  }
  assert.equal(JSON.parse(shown('kept', 'cfg').stdout).functions[0].params.length, 1);
  for (const [name, fate] of [['dead', /it was removed/], ['small', /it was inlined into 'run'/], ['twin', /it was merged into '?kept/]]) {
    const { status, stdout, stderr } = shown(name, 'wat');
    assert.equal(status, 0);
    assert.match(String(stdout), /^;;.*\n$/);
    for (const text of [String(stdout), stderr, JSON.parse(shown(name, 'cfg').stdout).comment]) assert.match(text, fate);
  }
  assert.match(run(['compile', '-', '--function', '0'], { functions: [{ import: ['a', 'b'] }] }).stderr, /function 0 is imported/);
});

test('--function picks the remarks and listings of one function, and leaves a binary as it is', () => {
  const calling = (...callees) => ({ blocks: [{ id: 0, code: callees.map((callee) => `call ${callee}`), return: [] }] });
  // The first is dead, so the passes renumber the others. The third is inlined, and then removed.
  const input = { functions: [calling(), calling(), calling(1), { ...calling(2), export: 'run' }] };
  const logged = (...options) => run(['compile', '-', '--remarks', '--print-after', 'dead-functions', ...options], input);
  for (const [chosen, callee] of [[2, 1], [3, 2]]) {
    const { stdout, stderr } = logged('--function', chosen);
    assert.deepEqual(stderr.match(/^remark.*inline.*/gm), [`remark: function '${chosen}', block '0': inline: inlined '${callee}'`]);
    assert.ok(stderr.match(/^remark.*/gm).every((remark) => remark.includes(`function '${chosen}'`)));
    assert.equal(stderr.match(/"blocks"|is gone/g).length, stderr.match(/^\/\/ after/gm).length);
    assert.equal(stderr.includes('is gone'), chosen === 2);
    assert.deepEqual(stdout, output('compile', input));
    assert.ok(logged('--function', chosen, '--emit', 'wat').stderr.startsWith(stderr));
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

/** Runs a shell script in `folder`, with the program as $0. */
const shell = (folder, script) => spawnSync('bash', ['-c', script, program], { cwd: folder, encoding: 'utf8' });

test('no output takes the place of an input, by any name or descriptor', (t) => {
  const folder = scratch(t);
  const profile = profileOf({ exports: instantiate(output('compile', fs.readFileSync(gcd), '--instrument')) });
  const files = { 'g.json': fs.readFileSync(gcd), 'm.wasm': output('compile', fs.readFileSync(gcd)), 'p.json': Buffer.from(profile) };
  for (const [name, bytes] of Object.entries(files)) fs.writeFileSync(join(folder, name), bytes);
  fs.symlinkSync('p.json', join(folder, 'link'));
  for (const call of [
    'compile - -o g.json < g.json', 'compile /dev/fd/3 -o g.json 3< g.json', 'structure g.json >> g.json', 'compile m.wasm >> m.wasm',
    'compile m.wasm -o /dev/fd/3 3<> m.wasm', 'compile g.json --profile p.json -o link', 'compile g.json --profile - -o p.json < p.json',
  ]) {
    const { status, stderr } = shell(folder, `"$0" ${call}`);
    assert.match(stderr, /same file as the (input|profile)/, call);
    assert.equal(status, 1);
    for (const [name, bytes] of Object.entries(files)) assert.deepEqual(fs.readFileSync(join(folder, name)), bytes, call);
  }
  assert.equal(shell(folder, '"$0" compile - -o m.wasm < m.wasm').status, 0);
});

test('a descriptor is written at its position, under each of its names', (t) => {
  const folder = scratch(t);
  fs.copyFileSync(gcd, join(folder, 'g.json'));
  fs.symlinkSync('/dev/fd/3', join(folder, 'link'));
  const wat = output('compile', fs.readFileSync(gcd), '--emit', 'wat');
  for (const name of ['/dev/stdout', '/dev/stderr', '/dev/fd/1', '/dev/fd/3', '/proc/self/fd/3', 'link']) {
    shell(folder, `{ echo before; "$0" compile g.json --emit wat -o ${name}; echo after; } > log 2>&1 3>&1`);
    assert.equal(fs.readFileSync(join(folder, 'log'), 'utf8'), `before\n${wat}after\n`, name);
  }
});

test('a module that root rewrites in place keeps its owner', { skip: process.getuid() !== 0 }, (t) => {
  const path = join(scratch(t), 'm.wasm');
  fs.writeFileSync(path, output('compile', fs.readFileSync(gcd)));
  fs.chownSync(path, 1234, 5678);
  assert.equal(run(['compile', path, '-o', path]).status, 0);
  assert.deepEqual([fs.statSync(path).uid, fs.statSync(path).gid], [1234, 5678]);
});

test('pipes that do not block are waited for', async (t) => {
  const folder = scratch(t);
  shell(folder, 'mkfifo in out');
  const open = (name, mode) => fs.openSync(join(folder, name), mode | fs.constants.O_NONBLOCK);
  const { O_RDONLY, O_WRONLY } = fs.constants;
  const [childIn, ownIn, ownOut, childOut] = [open('in', O_RDONLY), open('in', O_WRONLY), open('out', O_RDONLY), open('out', O_WRONLY)];
  // Node would make the first three descriptors block.
  const child = spawn('sh', ['-c', 'exec "$0" serve <&3 >&4', program], { stdio: ['ignore', 'ignore', 'inherit', childIn, childOut] });
  const exit = once(child, 'exit');
  [childIn, childOut].forEach((descriptor) => fs.closeSync(descriptor));
  await setTimeout(200);
  const input = { blocks: Array.from({ length: 1500 }, (_, id) => (id < 1499 ? { id, if: 'c', then: id + 1, else: id } : { id, return: [] })) };
  const request = new Socket({ fd: ownIn, readable: false }).end(JSON.stringify({ command: 'structure', input }));
  await once(request, 'finish');
  request.destroy();
  await setTimeout(300);
  const response = await text(new Socket({ fd: ownOut, writable: false }));
  assert.ok(response.length > 2 ** 17);
  assert.deepEqual(JSON.parse(response).output, JSON.parse(output('structure', input)));
  assert.equal((await exit)[0], 0);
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
