// Help with the input, and the page on a phone.
import assert from 'node:assert/strict';
import { scenario } from './scenario.mjs';

scenario("the reference's example runs, and keys and instructions are completed", async (visitor, page) => {
  await page.getByText('How to write the input').click();
  await visitor.write(await page.locator('#reference pre').first().innerText());
  assert.equal(await visitor.run({ n: '21' }), 'Result: 42');

  const offered = async (start, typed) => {
    await visitor.write(start);
    await page.keyboard.type(typed);
    await page.locator('.cm-tooltip-autocomplete:not(.cm-tooltip-autocomplete-disabled)').waitFor();
    return visitor.texts('.cm-completionLabel');
  };
  assert.deepEqual(await offered('{"name": "a{,", ', '"memo'), ['memories']);
  assert.deepEqual(await offered('{"functions": [{"blocks": [{"id": 0, "goto": {', '"wei'), ['weight']);
  assert.deepEqual(await offered('{"globals": [{"type": ', '"ext'), ['externref', 'nullexternref']);
  assert.deepEqual(await offered('{"blocks": [{"id": 0, "code": ["x = 1", ', '"y = i64.popc'), ['i64.popcnt']);
  assert.equal(await visitor.text('.cm-completionDetail'), 'i64 → i64');
  await page.getByRole('option', { name: 'i64.popcnt' }).click();
  assert.match(await visitor.text('#editor .cm-content'), /"y = i64\.popcnt$/);
});

scenario('on a phone the graph can be read, each step is in sight, and a swipe scrolls the page', async (visitor, page) => {
  const title = page.locator('#graph .title').first();
  for (const example of ['An interpreter', 'Nested loops']) {
    await visitor.select('Example', example);
    assert.ok(await title.evaluate((text) => text.getScreenCTM().a * parseFloat(getComputedStyle(text).fontSize)) >= 11.5);
  }

  const placeOnPage = async () => (await title.boundingBox()).y + await page.evaluate(() => scrollY);
  const before = await placeOnPage();
  const input = await page.context().newCDPSession(page);
  const touch = (type, y) => input.send('Input.dispatchTouchEvent', { type, touchPoints: y ? [{ x: 195, y }] : [] });
  await touch('touchStart', 780);
  for (let y = 760; y > 500; y -= 20) await touch('touchMove', y);
  await touch('touchCancel');
  await page.waitForFunction(() => scrollY > 150);
  assert.ok(Math.abs(await placeOnPage() - before) < 1);

  await visitor.press('Step through it');
  let checked = 0;
  while (await visitor.text('#step-title') !== 'Done') {
    if (await visitor.text('#step-title') === 'Make a Simple') {
      const [block, steps] = [await page.locator('#graph .active .box').boundingBox(), await page.locator('#steps').boundingBox()];
      assert.ok(steps.y >= 0 && block.y >= steps.y + steps.height && block.y + block.height <= 844 && block.x >= 0 && block.x + block.width <= 390);
      assert.ok(await page.evaluate(({ x, y }) => document.elementFromPoint(x + 10, y + 10).closest('.active') !== null, block));
      checked++;
    }
    await visitor.press('Next');
  }
  assert.equal(checked, 7);
}, { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true });
