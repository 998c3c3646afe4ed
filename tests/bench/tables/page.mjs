import { pathOf } from '../../cli/reloop.mjs';
import { families } from '../families.mjs';
import { withCode } from '../graphs.mjs';
import { execute, milliseconds } from '../measure.mjs';

export const title = 'From a keystroke to the views, on the page';
export const method = 'Graphs of 50 blocks in headless Chromium: milliseconds from the key going down to the frame after ' +
  'every view has changed, as the median of 11. An edit of an edge needs a new layout, and one of a number does not. ' +
  'Where Graphviz is slow, the graph first shows the new edge among blocks that have not moved; the last column is the ' +
  'time until they have.';

const KEYSTROKES = 11;
const BLOCKS = 50;

const graphs = {
  ...families,
  'lexer: a switch in every block (irreducible)': (size) => Array.from({ length: size }, (_, i) =>
    (i === size - 1 ? [] : [i + 1, ...[3, 7, 11].map((step) => (i * step + step) % size)])),
};

/** Runs in the page. */
function watchNextKey() {
  const { addEventListener, document, MutationObserver, requestAnimationFrame } = globalThis;
  const frameAfter = (target, options, isDone) => new Promise((resolve) => {
    new MutationObserver((_, observer) => {
      if (!isDone()) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
    }).observe(target, { subtree: true, ...options });
  });
  const isIdle = (selector) => () => !document.querySelector(`${selector}[aria-busy=true]`);
  globalThis.latencies = new Promise((resolve) => {
    addEventListener('keydown', async ({ timeStamp }) => {
      const times = await Promise.all([
        frameAfter(document.getElementById('graph-world'), { attributes: true, childList: true }, isIdle('#workbench')),
        frameAfter(document.body, { attributeFilter: ['aria-busy'] }, isIdle('')),
      ]);
      resolve(times.map((time) => time - timeStamp));
    }, { once: true, capture: true });
  });
}

/** Types 2 and 3 by turns over the last character but one of a line of the editor. */
async function medianLatencies({ page }, line) {
  await page.click(`#editor .cm-line:has-text('${line}')`);
  await page.keyboard.press('End');
  await page.keyboard.press('ArrowLeft');
  const times = [];
  for (let i = 0; i < KEYSTROKES; i++) {
    await page.keyboard.press('Shift+ArrowLeft');
    await page.evaluate(watchNextKey);
    await page.keyboard.press(String(2 + i % 2));
    times.push(await page.evaluate(() => globalThis.latencies));
  }
  return [0, 1].map((kind) => milliseconds(times.map((both) => both[kind]).sort((a, b) => a - b)[KEYSTROKES >> 1]));
}

export async function measure() {
  execute(pathOf('dev'), ['web']);
  const site = await (await import('../../../web/tests/visitor.mjs')).openSite();
  const visitor = await site.visit();
  const rows = [];
  for (const [graph, make] of Object.entries(graphs)) {
    const document = JSON.parse(withCode([make(BLOCKS)]));
    document.functions[1].blocks.unshift({ id: 'first', code: ['n = 1'], if: 'n', then: 1, else: 0 });
    const blockPerLine = JSON.stringify(document).replaceAll('{"id"', '\n{"id"');
    await visitor.drop(`${graph}.json`, blockPerLine.replace('["n = 1"]', '[\n"n = 1"\n]').replace('"then":1,', '\n"then":1,\n'));
    const [number] = await medianLatencies(visitor, 'n = ');
    const [edge, laidOut] = await medianLatencies(visitor, '"then":1,');
    rows.push({ graph, 'a number': number, 'an edge': edge, 'an edge, laid out anew': laidOut });
  }
  await site.close();
  return rows;
}
