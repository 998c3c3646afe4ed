// The page never loses what a visitor has typed or dropped.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { output } from '../../tests/cli/reloop.mjs';
import { example, scenario, site } from './scenario.mjs';

const constant = (name, value) => ({ name, export: true, results: ['i32'], blocks: [{ id: name, return: [value] }] });
const pair = (second = 'two') => JSON.stringify({ functions: [constant('one', 1), constant(second, 2)] });
const single = (name) => JSON.stringify(constant(name, 7));
const source = (visitor) => visitor.text('#editor .cm-content');

async function downloadName(visitor) {
  const [download] = await Promise.all([visitor.page.waitForEvent('download'), visitor.press('Download .wasm')]);
  return download.suggestedFilename();
}

scenario('the input, the options and the function outlast a reload, Back and Forward', async (visitor, page) => {
  const padded = pair().replace('{', `{"comment": "${'word '.repeat(30_000)}",\n`);
  const ways = [() => visitor.write(pair()), () => visitor.drop('pair.wasm', output('compile', pair())), () => visitor.drop('long.json', padded)];
  for (const bringInput of ways) {
    await visitor.select('Example', 'A diamond');
    await bringInput();
    await visitor.tick('-O1');
    await visitor.pickFunction('two');
    const before = await source(visitor);
    const expectSame = async () => {
      await visitor.settle();
      assert.equal((await source(visitor)).slice(0, 200), before.slice(0, 200));
      assert.ok(await page.getByLabel('-O1', { exact: true }).isChecked());
      assert.equal(await visitor.run(), 'Result: 2');
    };
    await page.reload();
    await expectSame();
    await page.getByRole('link', { name: 'notices' }).click();
    await page.goBack();
    await expectSame();
    await page.goBack();
    await page.goForward();
    await expectSame();
  }
  assert.deepEqual(await visitor.texts('#kept option'), ['Your own', 'pair.wasm', 'long.json']);
});

scenario('a file that cannot be used is refused in sight, and the text stays', async (visitor, page) => {
  await visitor.write(single('mine'));
  const module = output('compile', example('interpreter'));
  for (const [name, content, words] of [
    ['photo.png', Buffer.concat([Buffer.from('\x89PNG\r\n', 'latin1'), randomBytes(1_000_000)]), 'is not CFG JSON or a .wasm'],
    ['empty.json', '', 'is empty'],
    ['text.wat', '(module)', 'wat2wasm'],
    ['wide.json', Buffer.from(`\ufeff${pair()}`, 'utf16le'), 'is UTF-16'],
    ['old.json', Buffer.from(single('größe'), 'latin1'), 'is not UTF-8'],
    ['half.wasm', module.subarray(0, module.length >> 1), 'byte offset'],
  ]) {
    await visitor.offer(name, content);
    const alert = page.getByRole('alert').filter({ hasText: name }).filter({ hasText: words });
    assert.ok((await alert.boundingBox()).y < 700);
    assert.equal(await source(visitor), single('mine'));
  }
  await visitor.write(single('more'));
  assert.deepEqual(await visitor.blocks('#graph .node'), ['more']);

  await page.evaluate(() => scrollTo(0, 0));
  await visitor.drop('wrong.json', '{"blocks": [}');
  assert.match(await visitor.text('#notice'), /line 1, column/);
}, { viewport: { width: 900, height: 700 } });

scenario('there is a way back from an example or a file', async (visitor, page) => {
  await visitor.write(single('draft'));
  await visitor.write(single('mine'));
  const undo = () => page.keyboard.press('ControlOrMeta+z');
  const waysBack = [undo, () => page.click('#editor .cm-content').then(undo), () => visitor.press('Undo'), () => visitor.select('Example', 'Your own')];
  for (const goBack of waysBack) {
    for (const leave of [() => visitor.select('Example', 'A diamond'), () => visitor.drop('pair.wasm', output('compile', pair()))]) {
      await leave();
      assert.notEqual(await source(visitor), single('mine'));
      await goBack();
      await visitor.settle();
      assert.equal(await source(visitor), single('mine'));
    }
  }
  await visitor.select('Example', 'A diamond');
  await visitor.write(single('other'));
  await visitor.select('Example', 'Your own');
  await page.click('#editor .cm-content');
  await undo();
  assert.equal(await source(visitor), single('draft'));
  await visitor.select('Example', 'Your own (2)');
  assert.equal(await source(visitor), single('other'));
});

scenario('edits to a link outlast a visit to the explanation, and a reload', async (visitor, page) => {
  await visitor.write(single('linked'));
  await visitor.press('Copy link');
  await page.getByRole('alert').getByText('The link is').waitFor();
  const fragment = new URL(page.url()).hash;
  for (const order of [['edit', 'read', 'back'], ['read', 'edit', 'back'], ['edit', 'reload'], ['read', 'edit', 'reload', 'back']]) {
    const guest = await site.visit({ fragment, context: page.context() });
    assert.equal(await source(guest), single('linked'));
    const acts = {
      edit: () => guest.write(single('edited')),
      read: () => guest.page.getByRole('link', { name: 'How it works' }).click(),
      back: () => guest.page.goBack(),
      reload: () => guest.reload(),
    };
    for (const act of order) await acts[act]();
    await guest.page.waitForURL(({ hash }) => hash === '');
    assert.equal(await source(guest), single('edited'));
    await guest.page.close();
  }
});

scenario('two tabs keep their own work', async (visitor, page) => {
  const other = await site.visit({ context: page.context() });
  for (const bring of [(tab, name) => tab.write(single(name)), (tab, name) => tab.drop('same.wasm', output('compile', single(name)))]) {
    await bring(visitor, 'left');
    await bring(other, 'right');
    for (const [tab, name] of [[visitor, 'left'], [other, 'right']]) {
      await tab.reload();
      assert.match(await source(tab), new RegExp(name));
    }
  }
});

scenario('a compiler that could not be fetched is fetched again', async (visitor, page) => {
  await page.context().route('**/*.wasm', (route) => route.abort(), { times: 1 });
  await visitor.reload();
  assert.match(await visitor.text('#mistakes'), /Compiling failed/);
  await visitor.tick('-O1');
  assert.equal(await visitor.run(), 'Result: 8');
});

scenario('names follow the work: the lesson, the download and a renamed function', async (visitor, page) => {
  await visitor.write(pair());
  assert.equal(await visitor.text('#example :checked'), 'Your own');
  assert.doesNotMatch(await visitor.text('#lesson'), /loops/);
  await visitor.drop('pair.json', pair());
  assert.equal(await downloadName(visitor), 'pair.wasm');
  await visitor.pickFunction('two');
  await visitor.write(pair('deux'));
  assert.equal(await page.inputValue('#function-search'), 'deux');
  assert.equal(await downloadName(visitor), 'module.wasm');
  await visitor.reload();
  assert.deepEqual(await visitor.blocks('#graph .node'), ['deux']);
});
