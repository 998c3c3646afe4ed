// What goes into the page and comes out of it: typing, files, runs and links.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { families } from '../../tests/bench/families.mjs';
import { withCode } from '../../tests/bench/graphs.mjs';
import { packages } from '../../tests/cli/packages/workloads.mjs';
import { output } from '../../tests/cli/reloop.mjs';
import { example, scenario, site } from './scenario.mjs';

// A promise: every later page must open this link, so never make it anew.
const LINK_OF_VERSION_1 = '#v=1&s=XZBRasQwDESvEubblH4s--FL9ABVKLajZEUdO9gKFELO0lv0Anuxsm66W_onjd4MgzYofygsNkJyMxMsYSrXr-snF4IhLK64uRLsK8HZTs6nJvtj7A2hcF2jHsxd9TGH9yZuBBlasnLVZpex7XI-PU36VjvX-abrhVO7jFIOlGP9qVU55DQQdvMIfGCFdS3p6Eno_1K_zn-Yv2H9DoO8qORUYTe8wD4buDjlInqZYRGiq1UCDKQUHtYgPjIs6hJFsRuMawo3P-z9ddi_AQ';

scenario('typing recompiles, and a mistake is underlined where it is', async (visitor, page) => {
  const type = async (text) => {
    await page.keyboard.insertText(text);
    await visitor.settle();
  };
  const source = (line) => `{"comment": "größer 😀", "results": ["i32"], "blocks": [{"id": "é", "code": ["${line}"], "return": ["x"]}]}`;
  const replace = async (text) => {
    await page.keyboard.press('ControlOrMeta+a');
    await type(text);
  };
  await page.click('#editor .cm-content');
  await replace(source('x = i32.ad 1 2'));
  assert.equal((await visitor.texts('.cm-lintRange-error')).join(''), 'i32.ad');
  assert.match(await visitor.text('#mistakes'), /block 'é'.*did you mean 'i32\.a.d'/);
  assert.ok(await page.getByRole('button', { name: 'Download .wasm' }).isDisabled());
  assert.deepEqual(await visitor.blocks('#graph .node'), ['é']);

  await page.click('#mistakes button');
  for (let i = 0; i < 'i32.ad'.length; i++) await page.keyboard.press('ArrowRight');
  await type('d');
  assert.equal(await visitor.count('.cm-lintRange-error, #mistakes *, .outdated'), 0);
  assert.equal(await visitor.run(), 'Result: 3');

  await page.click('#editor .cm-content');
  await replace('{"blocks": [{"id": 0 "return": []}]}');
  assert.match(await visitor.text('#mistakes'), /line 1, column/);
  assert.equal(await visitor.count('.outdated'), 3);
});

scenario('a run shows its result or trap and its path, and an endless one can be stopped', async (visitor, page) => {
  assert.equal(await visitor.run({ limit: '3' }), 'Result: 2');
  assert.deepEqual(await visitor.badges(), { start: '×1', candidate: '×3', divisor: '×3', divide: '×1', prime: '×2', next: '×2', done: '×1' });
  assert.match(await visitor.text('#run-details'), /^Through 13 blocks: start → candidate → divisor → prime → next → /);
  assert.equal(await visitor.count('#graph .edge:not(.taken)'), 1);
  assert.match(await visitor.run({ limit: '2.5' }), /limit must be an i32/);

  await visitor.select('Example', 'A shared dead end');
  assert.equal(await visitor.run({ minute: '75' }), 'Trap: unreachable');
  assert.deepEqual(Object.keys(await visitor.badges()), ['check_minute', 'invalid']);

  await visitor.drop('spin.json', {
    memories: [{ min: 1, import: ['env', 'memory'] }],
    globals: [{ name: 'base', type: 'i32', import: ['env', 'base'] }],
    data: [{ offset: 'global.get base', text: 'A' }],
    functions: [
      { name: 'log', import: ['env', 'log'], params: ['i32'], results: ['i64'] },
      { name: 'spin', export: true, params: ['n: i64'], results: ['i64'], blocks: [
        { id: 'start', code: ['a = i32.load8_u 0', 'call log a'], goto: 'again' },
        { id: 'again', if: 'i64.eqz n', then: 'again', else: 'done' },
        { id: 'done', return: ['n'] },
      ] },
    ],
  });
  await visitor.start({ n: '0' });
  await page.locator('#graph [data-block=again] .badge').waitFor();
  await visitor.press('Stop');
  assert.equal(await visitor.text('#run-outcome'), 'Stopped');
  assert.equal(await visitor.run({ n: '9007199254740993' }), 'Result: 9007199254740993');
  assert.match(await visitor.text('#run-details'), /log\(65\)/);
});

scenario('a dropped .wasm lists its functions to search, and a file opens as it was saved', async (visitor, page) => {
  const lua = readFileSync(packages.wasmoon.wasm);
  await visitor.drop('lua.wasm', lua);
  await page.getByRole('combobox', { name: 'Function' }).fill('lua_setT');
  assert.deepEqual(await visitor.texts('#function-list code'), ['lua_settop', 'lua_settable']);
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Enter');
  await visitor.settle();
  assert.match(await visitor.text('#editor'), /"export": "lua_settable"/);
  await page.click('#shapes .simple');
  assert.deepEqual(await visitor.blocks('#graph [aria-pressed=true]'), ['0']);
  assert.equal((await visitor.texts('#wasm .selected-line'))[0].trim(), ';; 0:');
  await visitor.select('Overlay', 'Live variables');
  assert.equal(await visitor.count('#graph .note'), await visitor.count('#graph .node'));
  assert.deepEqual(await visitor.download(), output('compile', lua, '-O0'));

  const saved = `\ufeff${example('gcd').replaceAll('\n', '\r\n')}`;
  await page.setInputFiles('#file', { name: 'my gcd.json', mimeType: 'application/json', buffer: Buffer.from(saved) });
  await page.locator('#graph [data-block=step]').waitFor();
  assert.equal(await visitor.run({ a: '12', b: '18' }), 'Result: 6');
});

scenario('a graph too large to draw says so and compiles, and a long compile can be cancelled', async (visitor, page) => {
  const large = withCode([families['overlapping jumps'](15_000)]);
  await visitor.drop('large.json', large);
  assert.match(await visitor.text('#graph-notice'), /too large to draw: it has 15000 blocks/);
  assert.deepEqual(await visitor.download(), output('compile', large, '-O0'));

  await page.getByLabel('Classic', { exact: true }).check();
  await visitor.press('Cancel');
  assert.match(await visitor.text('#mistakes'), /cancelled/);
  await visitor.select('Example', 'A diamond');
  assert.equal(await visitor.count('#graph .node'), 4);
});

scenario('names from the input stay text', async (visitor, page) => {
  const ids = ['<b>bold</b>', '</script><i>', 'a"b\\n\n*/ }', '名前 &amp;'];
  const name = '<u>f</u>';
  await visitor.drop('<s>.json', { functions: [
    { name, export: true, params: ['<em>: i32'], blocks: ids.map((id, i) => ({ id, code: ['call other'], ...(i < 3 ? { goto: ids[i + 1] } : { return: [] }) })) },
    { name: 'other', blocks: [{ id: 0, return: [] }] },
  ] });
  assert.deepEqual(await visitor.texts('#graph .title'), ids);
  assert.deepEqual(await visitor.texts('#shapes code'), ids);
  for (const block of await page.locator('#graph .node').all()) {
    await block.click();
    assert.match((await visitor.texts('#wasm .selected-line')).join(''), /call \$other/);
  }
  assert.equal(await visitor.run(), 'Returned');
  assert.ok((await visitor.text('#run-details')).endsWith(ids.join(' → ')));
  await visitor.press('Step through it');
  await page.getByRole('combobox', { name: 'Function' }).click();
  assert.deepEqual(await visitor.texts('#function-list code'), [name, 'other']);
  assert.equal(await visitor.count('main :is(b, i, u, s, em, script)'), 0);
});

scenario('a link carries the input, the options and the function', async (visitor, page) => {
  const constant = (name, value) => ({ name, export: true, results: ['i32'], blocks: [{ id: name, return: [value] }] });
  const text = { functions: [constant('one', 1), constant('two', 2)] };
  for (const [name, content] of [['pair.json', text], ['pair.wasm', output('compile', text)]]) {
    await visitor.drop(name, content);
    await visitor.tick('Split');
    await page.getByRole('combobox', { name: 'Function' }).click();
    await page.getByRole('option', { name: /^two/ }).and(page.locator('li')).click();
    await visitor.press('Copy link');
    await page.getByText('The link is on the clipboard').waitFor();
    const guest = await site.visit({ fragment: new URL(await page.evaluate(() => navigator.clipboard.readText())).hash });
    assert.ok(await guest.page.getByLabel('Split', { exact: true }).isChecked());
    assert.equal(await guest.run(), 'Result: 2');
    await guest.page.context().close();
  }
}, { permissions: ['clipboard-read', 'clipboard-write'] });

scenario('a link of version 1 opens, and a damaged or later one says so', async (visitor, page) => {
  assert.deepEqual(await visitor.blocks('#graph .node'), ['test', 'first', 'second']);
  for (const label of ['Classic', 'Split', '-O0']) assert.ok(await page.getByLabel(label, { exact: true }).isChecked());
  assert.equal(await visitor.run({ a: '-1', b: '5' }), 'Result: 5');
  for (const [fragment, words] of [[LINK_OF_VERSION_1.slice(0, 60), 'link is damaged'], ['#v=2&s=', 'has version 2']]) {
    await page.goto(page.url().replace(/#.*/, fragment));
    await page.getByRole('alert').getByText(words).waitFor();
  }
}, { fragment: LINK_OF_VERSION_1 });

scenario('the notices hold the text of each licence', async (_, page) => {
  await page.getByRole('link', { name: 'notices' }).click();
  for (const words of ['the reloop authors', 'Eclipse Public License - v 2.0', 'Permission is hereby granted', 'LLVM Exceptions to the Apache']) {
    await page.getByText(words).waitFor();
  }
});
