// The npm package, packed and installed in another project, against the native program.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { runInNewContext } from 'node:vm';
import { build, createServer } from 'vite';
import { families } from '../../tests/bench/families.mjs';
import { withCode } from '../../tests/bench/graphs.mjs';
import { packages } from '../../tests/cli/packages/workloads.mjs';
import { instantiate, output, pathOf, run } from '../../tests/cli/reloop.mjs';
import { Engine } from '../package/dist/engine.js';
import { launch, serveFolder } from './browser.mjs';
import { gzippedBytes } from './size.mjs';

const project = mkdtempSync(join(tmpdir(), 'reloop client '));
after(() => rmSync(project, { recursive: true }));
const write = (name, text) => writeFileSync(join(project, name), text);
const npm = (...args) => execFileSync('npm', [...args, '--silent'], { cwd: project, encoding: 'utf8' }).trim();

write('package.json', '{"type": "module"}');
npm('install', '--offline', '--no-audit', '--no-fund', `./${npm('pack', pathOf('web/package'))}`);
write('client.js', "export * from 'reloop';");
const { load, ReloopError } = await import(pathToFileURL(join(project, 'client.js')));
const reloop = await load();

const examples = readdirSync(pathOf('examples')).filter((name) => name.endsWith('.json')).map((name) => readFileSync(pathOf(`examples/${name}`), 'utf8'));
const gcd = JSON.parse(readFileSync(pathOf('examples/gcd.json')));
const flags = (options) => Object.entries(options).map(([name, value]) => (name === 'O' ? `-O${value}` : name === 'g' ? '-g' : `--${name}=${value}`));

function assertSame(command, input, options = {}) {
  const ours = reloop[command](input, options);
  const theirs = output(command, input, ...flags(options));
  if (typeof ours === 'string' || ours instanceof Uint8Array) assert.ok(theirs.equals(Buffer.from(ours)), `${command} ${flags(options)}`);
  else assert.deepEqual(ours, JSON.parse(theirs));
}

test('each command gives what the program gives', () => {
  for (const example of examples) {
    for (const options of [{}, { O: 0 }, { O: 2 }, { emit: 'wat' }, { emit: 'cfg' }, { algorithm: 'classic', irreducible: 'split' }, { passes: ['gvn', 'copies'] }]) {
      assertSame('compile', example, options);
    }
    for (const emit of ['plan', 'shapes', 'js', 'dot']) assertSame('structure', example, { emit });
    assertSame('analyze', example);
    assertSame('analyze', example, { show: 'liveness', json: true });
  }
  assertSame('compile', withCode(Object.values(families).map((family) => family(500))), { O: 2 });
  for (const O of [1, 2]) assertSame('compile', readFileSync(packages['sql.js'].wasm), { O });
});

test('so do statics, objects, DWARF and source maps', () => {
  const module = JSON.parse(readFileSync(pathOf('docs/linking.md'), 'utf8').match(/```json\n(.*?)```/s)[1]);
  module.functions.forEach(({ name, blocks }) => blocks[0].code.unshift({ at: `${name}.c:3:4` }));
  for (const options of [{}, { g: true }, { g: true, O: 0 }, { g: true, emit: 'object' }]) assertSame('compile', module, options);
  const map = join(project, 'out.map');
  const response = reloop.request('compile', module, { 'output-source-map': map });
  assert.ok(output('compile', module, '--output-source-map', map).equals(response.output));
  assert.equal(response.source_map, readFileSync(map, 'utf8'));
});

test('100,000 blocks, nested 50,000 deep, are structured and compiled', () => {
  const input = withCode([families['loop in loop'](100_000)]);
  const { steps } = reloop.structure(input).functions[0];
  assert.equal(steps.filter(({ kind }) => kind === 'code').length, 100_000);
  assertSame('compile', input);
});

test('the input is an object, text or bytes, and numbers in an object stay exact', () => {
  const bytes = new TextEncoder().encode(`  ${JSON.stringify(gcd)}`);
  for (const input of [gcd, JSON.stringify(gcd), bytes.buffer, new DataView(bytes.buffer, 1), reloop.compile(gcd)]) {
    assert.equal(instantiate(reloop.compile(input)).gcd(12, 18), 6);
  }
  const results = ['i64', 'i64', 'i64', 'f64', 'f64', 'f32'];
  const values = [2n ** 53n + 1n, '-9223372036854775807', 2 ** 62, -0, -Infinity, NaN];
  const { main } = instantiate(reloop.compile({ results, blocks: [{ id: 0, return: values }] }));
  assert.deepEqual(main(), [2n ** 53n + 1n, -9223372036854775807n, 2n ** 62n, -0, -Infinity, NaN]);
});

test('a buffer may be shared, or come from another realm', () => {
  for (const bytes of [reloop.compile(gcd), new TextEncoder().encode(JSON.stringify(gcd))]) {
    for (const kind of ['ArrayBuffer', 'SharedArrayBuffer']) {
      for (const buffer of [new globalThis[kind](bytes.length), runInNewContext(`new ${kind}(${bytes.length})`)]) {
        new Uint8Array(buffer).set(bytes);
        for (const input of [buffer, new Uint8Array(buffer)]) assert.deepEqual(reloop.compile(input), reloop.compile(bytes));
      }
    }
  }
});

test('a number becomes the f32 that Math.fround gives, and stays itself as an f64', () => {
  // At every exponent, subnormal ones too: halfway between two f32s, and one f64 to either side.
  for (let exponent = -173; exponent < 104; exponent++) {
    const ties = [2 ** 24 + 1, 2 ** 24 + 3, 2 ** 25 - 1, 2 ** 23, 3 * 2 ** 23].map((odd) => odd * 2 ** (exponent - 1));
    const values = ties.flatMap((tie) => [tie, -tie, tie * (1 + 2 ** -52), tie * (1 - 2 ** -52)]);
    const through = (type) => instantiate(reloop.compile({ results: values.map(() => type), blocks: [{ id: 0, return: values }] })).main();
    assert.deepEqual(through('f32'), values.map(Math.fround));
    assert.deepEqual(through('f64'), values);
  }
  const tie = 1 + 2 ** -24;
  const { main, g } = instantiate(reloop.compile({
    globals: [{ name: 'g', export: true, type: 'f32', init: tie }],
    functions: [{ name: 'main', export: true, results: ['f32'], blocks: [{ id: 0, goto: { to: 1, args: [tie], weight: tie } }, { id: 1, params: ['x'], return: ['x'] }] }],
  }));
  assert.deepEqual([main(), g.value], [1, 1]);
});

test('a mistake throws with its place, and the instance goes on working', () => {
  const wrong = { name: 'f', blocks: [{ id: 'a', goto: 'finsh' }, { id: 'finish', return: [] }] };
  const place = { name: 'ReloopError', function: 'f', block: 'a', word: 'finsh', suggestion: 'finish' };
  assert.throws(() => reloop.compile(wrong), { ...place, message: /^function 'f', block 'a': / });
  assert.throws(() => reloop.structure(`\n${JSON.stringify(wrong)}`), { ...place, line: 2, column: 41, offset: 41 });
  assert.throws(() => reloop.compile(gcd, { algorithm: 'clasic' }), { message: /^--algorithm: .*did you mean 'classic'/ });
  assert.throws(() => reloop.compile(reloop.compile(gcd).subarray(0, 20)), { message: /byte offset/ });
  for (const input of [undefined, null, 7, '', []]) assert.throws(() => reloop.compile(input), ReloopError);
  // Enough to use up the stack, if each throw lost some.
  for (let i = 0; i < 5000; i++) assert.throws(() => reloop.compile(wrong), ReloopError);
  assertSame('compile', gcd);
});

test('a request gives stats and a log, and the module may come from the caller', async () => {
  const wasm = readFileSync(join(project, 'node_modules/reloop/dist/reloop.wasm'));
  for (const source of [wasm, new WebAssembly.Module(wasm)]) {
    const { stats, log } = (await load({ wasm: source })).request('compile', gcd, { 'print-after': ['gvn'] });
    assert.equal(stats.blocks, 3);
    assert.ok(stats.ms.read > 0);
    assert.match(log, /after gvn/);
  }
});

test('a job that fits is done, where the engine has too little memory for a reserve', () => {
  write('scarce.js', `import { load } from 'reloop';
    const input = { comment: ' '.repeat(5_000_000), blocks: [{ id: 0, return: [] }] };
    console.log((await load()).structure(input).functions[0].name);`);
  const limit = '--wasm-max-mem-pages=600';
  assert.equal(execFileSync(process.execPath, [limit, 'scarce.js'], { cwd: project, encoding: 'utf8' }), 'main\n');
});

test('mistakes leave nothing behind, and neither does running out of memory', () => {
  write('mistaken.js', `import { load } from 'reloop';
    const { compile } = await load();
    const input = (size, goto) => JSON.stringify({ blocks: Array.from({ length: size }, (_, id) => (id < size - 1 ? { id, goto: id + 1 } : { id, goto })) });
    const causeOf = (text) => { try { compile(text); } catch (error) { return error.errors[0].cause; } };
    const [wrong, huge] = [input(5000, 'nowhere'), input(200_000, 0)];
    const causes = [...Array(60).fill(wrong), huge, input(5000, 0)].map(causeOf);
    console.log(JSON.stringify([...new Set(causes)]));`);
  const causes = JSON.parse(execFileSync(process.execPath, ['--wasm-max-mem-pages=256', 'mistaken.js'], { cwd: project }));
  assert.match(causes[0], /nowhere/);
  assert.deepEqual(causes.slice(1), ['out of memory', null]);
});

test('the types have the options of the table in the library, and accept the examples', async () => {
  const { options } = (await Engine.load()).answer({ command: 'page/catalogue' }, '').output;
  const literal = (word) => (/^\d$/.test(word) ? word : `'${word}'`);
  const checks = Object.entries(options).flatMap(([command, table]) => {
    const type = `reloop.${command[0].toUpperCase()}${command.slice(1)}Options`;
    return [
      `void ({ ${Object.keys(table).map((name) => `'${name}': 0`)} } satisfies Record<keyof ${type}, 0>);`,
      ...Object.entries(table).filter(([, value]) => value.includes('|')).map(([name, value]) =>
        `void ({ ${value.split('|').map((word) => `${literal(word)}: 0`)} } satisfies Record<Required<${type}>['${name}'], 0>);`),
    ];
  });
  assert.ok(checks.length > 3);
  write('typed.ts', `import * as reloop from 'reloop';
    ${checks.join('\n')}
    const { compile, structure, analyze } = await reloop.load();
    ${examples.map((example) => `void WebAssembly.compile(compile(${example}));`).join('\n')}
    compile('', { emit: 'wat' }) satisfies string;
    structure('').functions[0].steps[0].kind satisfies string;
    analyze('', { show: 'dominators', json: true }).functions[0].blocks[0].idom satisfies string | null;
    // @ts-expect-error: a block needs a terminator
    compile({ blocks: [{ id: 0 }] });`);
  const tsc = [pathOf('web/node_modules/typescript/bin/tsc'), '--strict', '--noEmit', '--module', 'nodenext', '--target', 'es2022', 'typed.ts'];
  const { status, stdout } = spawnSync(process.execPath, tsc, { cwd: project, encoding: 'utf8' });
  assert.equal(status, 0, stdout);
});

test("it works in a browser and in a worker: as it is, through Vite's server, and bundled", async (t) => {
  const call = `(await WebAssembly.instantiate((await load()).compile(${JSON.stringify(gcd)}))).instance.exports.gcd(12, 18)`;
  const writeClient = (specifier) => {
    write('worker.js', `import { load } from '${specifier}'; (async () => postMessage(${call}))();`);
    write('index.html', `<script type="module">import { load } from '${specifier}';
      const own = ${call};
      new Worker(new URL('./worker.js', import.meta.url), { type: 'module' }).onmessage = ({ data }) => document.title = own + ' ' + data;
      </script>`);
  };
  const browser = await launch();
  t.after(() => browser.close());
  const expectGcd = async ({ url, close }) => {
    t.after(close);
    const page = await browser.newPage();
    await page.goto(url);
    await page.waitForFunction(() => document.title === '6 6');
  };
  writeClient('./node_modules/reloop/dist/index.js');
  await expectGcd(await serveFolder(project));

  writeClient('reloop');
  const config = { root: project, base: './', logLevel: 'warn', server: { host: '127.0.0.1', port: 0 } };
  await build(config);
  await expectGcd(await serveFolder(join(project, 'dist')));
  const server = await (await createServer(config)).listen();
  await expectGcd({ url: server.resolvedUrls.local[0], close: () => server.close() });
});

test("it is small, and has the program's version and licence", () => {
  const bytes = gzippedBytes(join(project, 'node_modules/reloop/dist'));
  assert.ok(bytes <= 450_000, `${bytes} bytes gzipped`);
  const { version, license } = JSON.parse(readFileSync(join(project, 'node_modules/reloop/package.json')));
  assert.ok(String(run(['--version']).stdout).includes(version));
  assert.equal(license, 'MIT');
  assert.match(readFileSync(join(project, 'node_modules/reloop/LICENSE'), 'utf8'), /the reloop authors/);
});
