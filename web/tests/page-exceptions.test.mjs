// Handlers on the page, and the JavaScript in place of the Wasm.
import assert from 'node:assert/strict';
import { output } from '../../tests/cli/reloop.mjs';
import { example, scenario } from './scenario.mjs';

const marked = async (visitor) => (await visitor.texts('#wasm .selected-line')).map((line) => line.trim());

scenario('a handler is drawn, selected, run and stepped through', async (visitor, page) => {
  await visitor.select('Example', 'Exceptions');
  assert.deepEqual(await visitor.texts('#graph .edge.handler'), ['catch odd']);
  assert.deepEqual(await visitor.blocks('#shapes .loop .simple'), ['add', 'recover', 'next']);
  assert.ok((await visitor.texts('#wasm .tok-keyword')).includes('try_table'));
  await page.click('#graph [data-block=add]');
  assert.match((await marked(visitor)).join('\n'), /call \$half[^]*i32\.add/);

  assert.equal(await visitor.run({ n: '3' }), 'Result: 5');
  assert.match(await visitor.text('#run-details'), /check → add throws to recover → next → add → next → add throws to recover → next → done$/);
  assert.deepEqual(await visitor.badges(), { check: '×1', add: '×3', recover: '×2', next: '×3', done: '×1' });
  assert.equal(await visitor.count('#graph .edge.handler.taken'), 1);
  assert.equal(await visitor.run({ n: '0' }), 'Result: 0');
  assert.equal(await visitor.count('#graph .edge.handler.taken'), 0);
  assert.equal(await visitor.run({ n: '-4' }), 'Uncaught exception: negative(-4)');
  assert.deepEqual(await visitor.badges(), { check: '×1', refuse: '×1' });

  await visitor.select('Overlay', 'Live variables');
  assert.match(await visitor.text('#graph [data-block=recover]'), /live in: n sum/);
  await visitor.press('Step through it');
  assert.equal((await visitor.badges()).recover, 'live');
});

scenario('a run is true at every stage, also where a listing has a block of its own for a handler', async (visitor) => {
  const document = JSON.parse(example('exceptions'));
  const [{ blocks }] = document.functions;
  blocks.find(({ id }) => id === 'recover').code = ['sum = i32.add sum 100'];
  document.functions[1].inline = false;
  await visitor.write(JSON.stringify(document));
  await visitor.tick('-O1');
  const stages = await visitor.count('#stage option:not([disabled])');
  for (let index = 0; index < stages; index++) {
    await visitor.select('Stage', { index });
    assert.equal(await visitor.run({ n: '3' }), 'Result: 201');
    assert.equal(await visitor.count('#graph .edge.handler.taken'), 1);
    assert.deepEqual(await visitor.blocks('#graph .node.faded'), ['refuse']);
  }
  assert.equal((await visitor.badges())['catch.0'], '×2');
});

scenario('the JavaScript takes the place of the Wasm, and its lines lead to their blocks', async (visitor, page) => {
  await visitor.select('Example', 'Exceptions');
  await visitor.select('Language', 'JavaScript');
  assert.match(await visitor.text('#wasm'), /try {\s*"part = call half n";/);
  assert.match(await visitor.text('#wasm-note'), /not JavaScript/);

  const document = { name: 'count', params: ['n'], blocks: [
    { id: 'first', if: 'n > 0', then: 'second', else: 'done' },
    { id: 'second', if: 'n !== 7', then: 'step', else: 'done' },
    { id: 'step', code: ['n -= 2'], goto: 'first' },
    { id: 'done', return: ['n'] },
  ] };
  await visitor.write(JSON.stringify(document));
  assert.equal((await visitor.texts('#wasm .cm-line')).join('\n'), String(output('structure', document, '--emit', 'js')));
  assert.equal(await visitor.count('#wasm-pane.outdated'), 0);
  await page.click('#graph [data-block=second]');
  assert.deepEqual(await marked(visitor), ['while (n > 0 && n !== 7) {']);
  await visitor.scrollAndClick('#wasm .cm-line:has-text("n -= 2")');
  assert.deepEqual(await visitor.blocks('#graph [aria-pressed=true]'), ['step']);

  await visitor.write(JSON.stringify(document).replace('n -= 2', 'f(n'));
  assert.match(await visitor.text('#wasm-note'), /block 'step'.* this '\(' is not closed/);
  await visitor.select('Language', 'WebAssembly');
  assert.equal(await visitor.text('#wasm .cm-content'), ';; Nothing was compiled.');
  await visitor.select('Example', 'A diamond');
  assert.match(await visitor.text('#wasm'), /\(func \$distance/);
});
