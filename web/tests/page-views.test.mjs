// The page's views, steps and controls.
import assert from 'node:assert/strict';
import { families } from '../../tests/bench/families.mjs';
import { withCode } from '../../tests/bench/graphs.mjs';
import { output } from '../../tests/cli/reloop.mjs';
import { example, scenario } from './scenario.mjs';

const SELECTED = '[aria-pressed=true]';

scenario('it opens on a compiled example, and every example runs and downloads as the program compiles it', async (visitor) => {
  assert.deepEqual(await visitor.texts('#graph .loop-region'), ['loop', 'loop']);
  assert.equal(await visitor.count('#graph .edge.back'), 2);
  assert.deepEqual(await visitor.blocks('#shapes .loop .loop .simple'), ['divisor', 'divide']);
  assert.match(await visitor.text('#wasm'), /\(func \$count_primes/);
  assert.ok((await visitor.texts('#wasm .tok-keyword')).includes('loop'));
  for (const [title, file, result, ...options] of [
    ['A diamond', 'diamond', 7],
    ['Nested loops', 'nested-loops', 8],
    ['A shared dead end', 'dead-end', 570, '--dead-end-budget', '0.2'],
    ['Duff’s device', 'duffs-device', 55],
    ['A two-entry loop', 'irreducible', 111, '--irreducible', 'dispatch'],
    ['An interpreter', 'interpreter', 120],
    ['Exceptions', 'exceptions', 12],
  ]) {
    await visitor.select('Example', title);
    const expected = output('compile', example(file), '-O0', ...options);
    assert.deepEqual(await visitor.download(), expected);
    assert.equal((await visitor.figures()).bytes, expected.length);
    assert.equal(await visitor.run(), `Result: ${result}`);
  }
});

scenario('a block that is selected in one view is marked in all, and the graph pans and zooms', async (visitor, page) => {
  for (const [selector, block] of [
    ['#graph [data-block=divisor]', 'divisor'],
    ['#shapes [data-block=prime]', 'prime'],
    ['#wasm :text(";; candidate:")', 'candidate'],
    ['#editor .cm-line:has-text("i32.rem_u")', 'divide'],
  ]) {
    await visitor.scrollAndClick(selector);
    assert.deepEqual(await visitor.blocks(`#graph ${SELECTED}, #shapes ${SELECTED}`), [block, block]);
    assert.equal((await visitor.texts('#wasm .selected-line'))[0].trim(), `;; ${block}:`);
    assert.match((await visitor.texts('#editor .selected-line'))[0], new RegExp(`"id": "${block}"`));
  }

  const box = () => page.locator('#graph [data-block=start] .box').boundingBox();
  const before = await box();
  await page.mouse.move(before.x + 5, before.y + 15);
  await page.mouse.down();
  await page.mouse.move(before.x + 65, before.y + 55);
  await page.mouse.up();
  assert.equal(Math.round((await box()).x - before.x), 60);
  assert.deepEqual(await visitor.blocks(`#graph ${SELECTED}`), ['divide']);
  await visitor.press('Zoom in');
  assert.ok((await box()).width > 1.2 * before.width);
  await visitor.press('Fit');
  assert.deepEqual(await box(), before);

  const scrolled = () => page.locator('#wasm .cm-scroller').evaluate(({ scrollTop }) => scrollTop > 0);
  assert.ok(await scrolled());
  await visitor.select('Example', 'An interpreter');
  assert.ok(!await scrolled(), 'another input is shown from its top');
});

scenario('a block far down a long text is found in the editor', async (visitor) => {
  const blocks = [{ id: 'far', goto: 'end' }, { id: 'end', comment: Array(15_000).fill('word'), return: [] }];
  await visitor.drop('long.json', JSON.stringify({ entry: 'far', blocks: blocks.toReversed() }).replaceAll(',"word"', ',\n"word"').replace('{"id":"far"', '\n$&'));
  await visitor.scrollAndClick('#shapes [data-block=far]');
  assert.match(await visitor.text('#editor .selected-line'), /"id":"far"/);
});

scenario('a deeply nested block is brought into view, and stays there while it is edited', async (visitor, page) => {
  const blocks = Array.from({ length: 50 }, (_, id) => (id < 25 ? { id, goto: id + 1 } : { id, if: 'n', then: 49 - id, else: (id + 1) % 50 }));
  const [innermost] = blocks.splice(24, 1);
  const text = JSON.stringify({ params: ['n: i32'], entry: 0, blocks: [{ ...innermost, code: ['n = i32.add n 1'] }, ...blocks] });
  await visitor.drop('deep.json', text.replace('"n = i32.add n 1"', '\n$&\n'));
  await visitor.scrollAndClick('#editor .cm-line:nth-child(2)');
  const isInView = (selector, pane) => page.waitForFunction((both) => {
    const [box, frame] = both.map((one) => document.querySelector(one)?.getBoundingClientRect());
    return box && box.left >= frame.left && box.right <= frame.right && box.top >= frame.top && box.bottom <= frame.bottom;
  }, [selector, pane]);
  await isInView('#wasm .selected-line .tok-comment', '#wasm');
  await page.keyboard.press('ArrowLeft');
  await page.keyboard.press('2');
  await visitor.settle();
  assert.match(await visitor.text(`#graph ${SELECTED}`), /n 12/);
  await isInView(`#graph ${SELECTED}`, '#graph');
});

scenario('while a slow layout is under way, the graph already has each kind of edit', async (visitor, page) => {
  const graph = families['state machine (irreducible)'](100);
  const entry = '{"id":"first","if":1,"else":0,"then":\n1\n},';
  await visitor.drop('slow.json', withCode([graph]).replace('"blocks":[', `$&${entry}`).replace('"first"', '\n"first"\n'));
  const figures = () => [...document.querySelectorAll('#graph :is(.edge .line, .node, .loop-region rect)')]
    .map((one) => one.getAttribute('d') ?? `${one.dataset.block ?? 'loop'} ${one.getAttribute('transform') ?? one.getAttribute('x')}`);
  // Replaces a line. Returns the figures that are new in the graph's first change: an edge's path, or a block's name.
  const draftAfter = async (line, text) => {
    const before = await page.evaluate(figures);
    await visitor.scrollAndClick(`#editor .cm-line:nth-child(${line})`);
    await page.keyboard.press('End');
    await page.keyboard.press('Shift+Home');
    await page.evaluate(`window.draft = new Promise((resolve) => new MutationObserver(() => resolve((${figures})()))
      .observe(document.getElementById('graph-world'), { childList: true })); null`);
    await page.keyboard.insertText(text);
    const draft = await page.evaluate('window.draft');
    await visitor.settle();
    assert.notDeepEqual(await page.evaluate(figures), draft);
    assert.ok(draft.some((figure) => figure.startsWith('loop')));
    return draft.filter((figure) => !before.includes(figure)).map((figure) => (figure.startsWith('M') ? 'edge' : figure.split(' ')[0]));
  };
  assert.deepEqual(await draftAfter(4, '10'), ['edge']);
  assert.deepEqual(await draftAfter(4, '"x"},{"id":"x","goto":10'), ['edge', 'edge', 'x']);
  assert.deepEqual(await draftAfter(4, '10'), ['edge']);
  assert.deepEqual(await draftAfter(2, '"a_much_longer_name"'), ['a_much_longer_name']);
});

scenario('the steps follow edits, made before they are opened or after', async (visitor, page) => {
  await visitor.drop('steps.json', '{"blocks":[{"id":"b","return":[]},{"id":"a","goto":"b"}],"entry":\n"a"\n}');
  const enterAt = async (id) => {
    await visitor.scrollAndClick('#editor .cm-line:nth-child(2)');
    await page.keyboard.press('Shift+Home');
    await page.keyboard.insertText(`"${id}"`);
    await visitor.settle();
  };
  await enterAt('b');
  await enterAt('"');
  assert.ok(await page.isDisabled('#step-open'));
  await enterAt('b');
  await visitor.press('Step through it');
  assert.match(await visitor.text('#step-sentence'), /never a, which is dropped/);
  assert.equal(await visitor.text(':focus'), 'Next');
  await enterAt('a');
  assert.match(await visitor.text('#step-sentence'), /from a reaches every block/);
});

scenario('labels hide neither blocks nor one another', async (visitor, page) => {
  await visitor.drop('list.json', withCode([families['two-way list (irreducible)'](30)]));
  assert.deepEqual(await visitor.texts('#graph .irreducible'), ['irreducible: 2 entries']);
  const boxes = await page.locator('#graph .node .box, #graph .label').evaluateAll((all) => all.map((one) => one.getBoundingClientRect().toJSON()));
  assert.ok(boxes.length > 80);
  const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  assert.deepEqual(boxes.filter((a) => boxes.some((b) => a !== b && overlap(a, b))), []);
});

scenario('the classic algorithm goes forward and back, a sentence a step', async (visitor, page) => {
  await visitor.select('Example', 'A diamond');
  await visitor.press('Step through it');
  const flood = { compare: '✓', down: '● entry', up: '● entry' };
  const steps = [
    [/from compare reaches every block/, { compare: 'live', down: 'live', up: 'live', join: 'live' }, 0],
    [/compare is the only entry/, { compare: 'Simple', down: 'next', up: 'next' }, 1],
    [/at down or up, so each .* floods/, flood, 1],
    [/flood from down is the first to reach join/, { ...flood, join: '● down' }, 1],
    [/second flood reaches join/, { ...flood, join: '✕ shared' }, 1],
    [/down and up .* arms of a Multiple/, { ...flood, join: '✕ shared' }, 2],
  ];
  const expectStep = async ([sentence, badges, shapes]) => {
    assert.match(await visitor.text('#step-sentence'), sentence);
    assert.deepEqual(await visitor.badges(), badges);
    assert.equal(await visitor.count('#shapes .shape'), shapes);
  };
  for (const step of steps) {
    await expectStep(step);
    await visitor.press('Next');
  }
  for (const step of steps.toReversed()) {
    await visitor.press('Back');
    await expectStep(step);
  }

  await visitor.select('Example', 'A shared dead end');
  assert.deepEqual(await visitor.texts('#graph .dead'), ['unused · dead']);
  await visitor.press('Step through it');
  assert.match(await visitor.text('#step-sentence'), /never unused, which is dropped/);
  await visitor.press('Next');
  assert.match(await visitor.text('#step-sentence'), /^invalid is small and leads nowhere/);
  assert.deepEqual(await visitor.blocks('#graph .copy'), ['invalid', 'invalid']);

  await visitor.select('Example', 'A two-entry loop');
  await visitor.press('Step through it');
  await visitor.press('Next');
  assert.equal(await visitor.text('#step-title'), 'Add a dispatcher');
  await visitor.tick('Split');
  assert.equal(await visitor.text('#step-title'), 'Split an irreducible loop');

  await visitor.select('Example', 'Nested loops');
  await visitor.press('Step through it');
  await page.getByRole('slider').fill('2');
  await visitor.settle();
  assert.equal(await visitor.text('#step-title'), 'Make a Loop');
  assert.deepEqual((await visitor.texts('#graph .edge .badge')).sort(), ['break', 'continue']);
});

scenario('the controls change the output, and the shapes agree with the figures', async (visitor) => {
  await visitor.select('Example', 'Duff’s device');
  assert.deepEqual(await visitor.texts('#graph .irreducible'), ['irreducible: 3 entries']);
  for (const algorithm of ['Linear', 'Classic']) {
    await visitor.tick(algorithm);
    for (const strategy of ['Auto', 'Dispatch', 'Split']) {
      await visitor.tick(strategy);
      const options = ['--algorithm', algorithm, '--irreducible', strategy].map((word) => word.toLowerCase());
      const { bytes, dispatchers, copies } = await visitor.figures();
      assert.equal(bytes, output('compile', example('duffs-device'), '-O0', ...options).length);
      assert.equal(await visitor.count('#shapes .added:not([data-block])'), dispatchers);
      assert.equal(await visitor.count('#shapes .added[data-block]'), copies);
      assert.ok(strategy === 'Split' ? copies > 0 : dispatchers + copies > 0);
    }
  }
  await visitor.select('Overlay', 'Copies and dispatchers');
  assert.equal(await visitor.count('#graph .copy'), (await visitor.figures()).copies);
  assert.equal(await visitor.count('#graph .irreducible'), 0);
});

scenario('the graph is shown after each pass, with dominators or liveness over it', async (visitor, page) => {
  await visitor.select('Example', 'A diamond');
  await visitor.select('Overlay', 'Live variables');
  assert.deepEqual(await visitor.texts('#graph .note'), ['live in: a b', 'live in: a b', 'live in: a b', 'live in: (none)']);
  await page.click('#graph [data-block=compare]');

  await visitor.tick('Choose');
  await visitor.tick('constants');
  await visitor.tick('simplify-cfg');
  assert.deepEqual(await visitor.download(), output('compile', example('diamond'), '--passes', 'constants,simplify-cfg'));
  assert.match(await visitor.text('#graph'), /select/);
  assert.match(await visitor.text('#wasm'), /select/);
  assert.equal((await visitor.texts('#graph .note'))[0], 'live in: a b');
  assert.deepEqual(await visitor.blocks(`#graph ${SELECTED}`), ['compare']);

  await visitor.select('Stage', { index: 1 });
  await visitor.select('Overlay', 'Dominators');
  assert.deepEqual(await visitor.texts('#graph .note'), Array(3).fill('idom: compare'));
  assert.deepEqual(await visitor.badges(), { down: 'dominated', up: 'dominated', join: 'dominated' });

  await visitor.tick('-O2');
  assert.deepEqual(await visitor.download(), output('compile', example('diamond'), '-O2'));
});

scenario('it works by keyboard alone', async (visitor, page) => {
  const keys = async (...all) => {
    for (const key of all) await page.keyboard.press(key);
    await visitor.settle();
  };
  const tabTo = async (selector) => {
    for (let presses = 0; await visitor.count(`${selector}:focus`) === 0; presses++) {
      assert.ok(presses < 40, `Tab does not reach ${selector}`);
      await page.keyboard.press('Tab');
    }
  };
  await tabTo('#example');
  await keys('ArrowUp');
  await tabTo('#run-arguments input');
  await keys('4', 'Enter');
  await page.getByText('Result: 6').waitFor();
  await tabTo('#step-open');
  await keys('Enter', 'Enter', 'ArrowRight', 'ArrowRight', 'ArrowLeft');
  assert.equal(await visitor.text('#step-count'), '3 of 10');
  await keys('Escape');
  await tabTo('#graph .node');
  await keys('ArrowDown');
  assert.deepEqual(await visitor.blocks(`#shapes ${SELECTED}`), ['down']);
  const left = async () => (await page.locator('#graph [data-block=down]').boundingBox()).x;
  const before = await left();
  await keys('Shift+ArrowLeft');
  assert.ok(await left() > before);
  await tabTo('#shapes .simple');
  await keys('ArrowDown');
  assert.deepEqual(await visitor.blocks(`#graph ${SELECTED}`), ['up']);
});

scenario('it fits a phone, and follows the colour scheme', async (visitor, page) => {
  await page.getByRole('button', { name: 'Step through it' }).tap();
  await visitor.settle();
  await page.tap('#graph [data-block=candidate]');
  assert.deepEqual(await visitor.blocks(`#graph ${SELECTED}`), ['candidate']);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  for (const pane of await page.locator('.pane').all()) assert.ok((await pane.boundingBox()).width > 320);

  const brightness = () => page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]));
  assert.ok(await brightness() < 60);
  await page.emulateMedia({ colorScheme: 'light' });
  assert.ok(await brightness() > 200);
}, { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true, colorScheme: 'dark' });
