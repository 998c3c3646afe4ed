// The source map of `structure --emit js`, as Node reads it.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { appendFileSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { SourceMap } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { run, serve } from './reloop.mjs';

const folder = mkdtempSync(join(tmpdir(), 'reloop-js-map-'));
after(() => rmSync(folder, { recursive: true }));

const at = (line) => ({ at: `src/a b.lang:${line}:3` });
const DOCUMENT = {
  tags: [{ name: 'unused' }],
  functions: [
    { name: 'before', blocks: [{ id: 0, code: [at(1), 'var text = "\u2028é"'], return: [] }] },
    { name: 'main', params: ['here'], locals: ['i'], blocks: [
      { id: 'first', code: [at(10), 'here()', 'here(\r\n), here()', at(11)], goto: 'a' },
      { id: 'a', code: [at(20)], if: '"😀😀😀😀😀😀😀😀😀😀😀😀é" && here() && i < 1', then: 'b', else: 'select' },
      { id: 'b', code: [at(21)], if: 'here()', then: 'body', else: 'select' },
      { id: 'body', code: [at(30), 'i++', { at: null }, 'here()'], goto: 'a' },
      { id: 'select', code: [at(40)], switch: 'here()', cases: { 1: { to: 'last', args: ['here()'] } }, default: 'a' },
      { id: 'last', params: ['x'], code: [at(50)], return: ['here()'] },
    ] },
  ],
};

test('a stack trace names the positions of lines, tests, arguments and results', () => {
  const [script, map] = [join(folder, 'out.js'), join(folder, 'out map.json')];
  const { status, stderr } = run(['structure', '-', '--emit', 'js', '--block-ids', '-o', script, '--output-source-map', map], DOCUMENT);
  assert.equal(status, 0, stderr);
  assert.match(readFileSync(script, 'utf8'), /\n\/\/# sourceMappingURL=out%20map\.json\n$/);
  const driver = `globalThis.ready = (main) => main(() => { console.log(new Error().stack.split('\\n')[2]); return 1; }); require(${JSON.stringify(script)});`;
  appendFileSync(script, 'ready(main);\n');
  const { stdout } = spawnSync(process.execPath, ['--enable-source-maps', '-e', driver], { encoding: 'utf8' });
  const lines = stdout.trim().split('\n').map((frame) => Number(/a b\.lang:(\d+):3/.exec(frame)?.[1] ?? 0));
  assert.deepEqual(lines, [10, 10, 10, 20, 21, 0, 20, 40, 40, 50]);
});

test('code after the last position has none', () => {
  const functions = [...DOCUMENT.functions, { name: 'after', blocks: [{ id: 0, code: ['nowhere()'], return: [] }] }];
  const [{ output, source_map: map }] = serve([{ command: 'structure', input: { functions }, options: { emit: 'js', 'output-source-map': 'x.map' } }]);
  const line = output.split(/\r\n|[\n\u2028]/).indexOf('  nowhere();');
  assert.ok(line > 0);
  assert.equal(new SourceMap(JSON.parse(map)).findEntry(line, 2).originalSource, undefined);
});

test('a request gets the map in its response, and other outputs have none', () => {
  const ask = (options) => serve([{ command: 'structure', input: DOCUMENT, options: { 'output-source-map': 'x.map', ...options } }])[0];
  const { output, source_map: map } = ask({ emit: 'js', 'output-source-map-url': 'maps/a b\n.map' });
  assert.match(output, /sourceMappingURL=maps\/a%20b%0a\.map\n$/i);
  assert.deepEqual(JSON.parse(map).sources, ['src/a b.lang']);
  assert.match(ask({}).errors[0].message, /--output-source-map needs --emit js/);
});
