import { pathOf } from '../../cli/reloop.mjs';
import { families } from '../families.mjs';
import { withCode } from '../graphs.mjs';
import { execute, milliseconds } from '../measure.mjs';

export const title = 'From a keystroke to the views, on the page';
export const method = 'Graphs of 50 blocks in headless Chromium: milliseconds from the key going down to the frame after ' +
  'every view has changed, as the median of 11. An edit of an edge needs a new layout, and one of a number does not.';

const KEYSTROKES = 11;

/** Runs in the page. */
function watchNextKey() {
  globalThis.latency = new Promise((resolve) => {
    const { addEventListener, document, MutationObserver, requestAnimationFrame } = globalThis;
    addEventListener('keydown', ({ timeStamp }) => {
      const observer = new MutationObserver(() => {
        if (document.querySelector('[aria-busy=true]')) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp)));
      });
      observer.observe(document.body, { subtree: true, attributeFilter: ['aria-busy'] });
    }, { once: true, capture: true });
  });
}

/** Types 2 and 3 by turns over the last character but one of a line of the editor. */
async function medianLatency({ page }, line) {
  await page.click(`#editor .cm-line:has-text('${line}')`);
  await page.keyboard.press('End');
  await page.keyboard.press('ArrowLeft');
  const times = [];
  for (let i = 0; i < KEYSTROKES; i++) {
    await page.keyboard.press('Shift+ArrowLeft');
    await page.evaluate(watchNextKey);
    await page.keyboard.press(String(2 + i % 2));
    times.push(await page.evaluate(() => globalThis.latency));
  }
  return milliseconds(times.sort((a, b) => a - b)[KEYSTROKES >> 1]);
}

export async function measure() {
  execute(pathOf('dev'), ['web']);
  const site = await (await import('../../../web/tests/visitor.mjs')).openSite();
  const visitor = await site.visit();
  const rows = [];
  for (const graph of ['if after if', 'loop after loop', 'switch in a loop', 'two-way list (irreducible)']) {
    const document = JSON.parse(withCode([families[graph](50)]));
    document.functions[1].blocks.unshift({ id: 'first', code: ['n = 1'], if: 'n', then: 1, else: 0 });
    const blockPerLine = JSON.stringify(document).replaceAll('{"id"', '\n{"id"');
    await visitor.drop(`${graph}.json`, blockPerLine.replace('["n = 1"]', '[\n"n = 1"\n]').replace('"then":1,', '\n"then":1,\n'));
    rows.push({ graph, 'a number': await medianLatency(visitor, 'n = '), 'an edge': await medianLatency(visitor, '"then":1,') });
  }
  await site.close();
  return rows;
}
