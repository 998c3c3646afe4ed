import { pathOf } from '../../cli/reloop.mjs';
import { families } from '../families.mjs';
import { withCode } from '../graphs.mjs';
import { execute, milliseconds } from '../measure.mjs';

export const title = 'From a keystroke to the views, on the page';
export const method = 'Graphs of 50 blocks in headless Chromium: milliseconds from the key going down to the frame after ' +
  'every view has changed, as the median of 11. All edits but that of a number need a new layout. While Graphviz works, ' +
  'the graph shows the edit among blocks that have not moved; the last column is the time until they have, for the ' +
  'slowest kind of edit.';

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

const EXTRA_BLOCK = '"extra"},{"id":"extra","goto":';
const SUFFIX = '_of_all_the_blocks';

/** With the cursor `fromEnd` characters before the end of a line of the editor. */
async function goTo(page, line, fromEnd) {
  await page.click(`#editor .cm-line:has-text('${line}')`);
  await page.keyboard.press('End');
  for (let i = 0; i < fromEnd; i++) await page.keyboard.press('ArrowLeft');
}

/** Milliseconds until the views have changed, and until the graph is laid out. */
async function timeKey(page, key) {
  await page.evaluate(watchNextKey);
  await page.keyboard.press(key);
  return page.evaluate(() => globalThis.latencies);
}

const medians = (times) => [0, 1].map((kind) => times.map((both) => both[kind]).sort((a, b) => a - b)[KEYSTROKES >> 1]);

/** Types 2 and 3 by turns over the last character but one of a line. */
async function retype(page, line) {
  await goTo(page, line, 1);
  const times = [];
  for (let i = 0; i < KEYSTROKES; i++) {
    await page.keyboard.press('Shift+ArrowLeft');
    times.push(await timeKey(page, String(2 + i % 2)));
  }
  return medians(times);
}

/** Deletes `text` and undoes that, by turns. Returns the times of each. */
async function deleteAndUndo(page, text, fromEnd) {
  await goTo(page, text, fromEnd);
  for (let i = 0; i < text.length; i++) await page.keyboard.press('Shift+ArrowLeft');
  const [deleted, undone] = [[], []];
  for (let i = 0; i < KEYSTROKES; i++) {
    deleted.push(await timeKey(page, 'Backspace'));
    await page.keyboard.down('ControlOrMeta');
    undone.push(await timeKey(page, 'z'));
    await page.keyboard.up('ControlOrMeta');
  }
  return [medians(deleted), medians(undone)];
}

/** The graph below a new entry, which has a line for each edit. */
function editable(graph) {
  const entry = `{"id":"first${SUFFIX}",\n"code":[\n"n = 1"\n],"if":"n",\n"then":1,\n"else":\n${EXTRA_BLOCK}\n0},`;
  return withCode([graph]).replaceAll('{"id"', '\n{"id"').replace('"blocks":[', `$&\n${entry}`);
}

export async function measure() {
  execute(pathOf('dev'), ['web']);
  const site = await (await import('../../../web/tests/visitor.mjs')).openSite();
  const visitor = await site.visit();
  const { page } = visitor;
  const rows = [];
  for (const [graph, make] of Object.entries(graphs)) {
    await visitor.drop(`${graph}.json`, editable(make(BLOCKS)));
    const edits = { 'a number': await retype(page, 'n = '), 'an edge': await retype(page, '"then":1,') };
    [edits['a block removed'], edits['a block added']] = await deleteAndUndo(page, EXTRA_BLOCK, 0);
    [edits['a block renamed']] = await deleteAndUndo(page, SUFFIX, 2);
    rows.push({
      graph,
      ...Object.fromEntries(Object.entries(edits).map(([edit, [shown]]) => [edit, milliseconds(shown)])),
      'laid out anew': milliseconds(Math.max(...Object.values(edits).map(([, laidOut]) => laidOut))),
    });
  }
  await site.close();
  return rows;
}
