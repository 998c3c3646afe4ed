// What one view says of another is so: origins, passes, callees, runs and steps.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { packages } from '../../tests/cli/packages/workloads.mjs';
import { example, scenario } from './scenario.mjs';

const markedWasm = async (visitor) => (await visitor.texts('#wasm .selected-line')).map((line) => line.trim());

scenario('a block marks its own instructions, and no others', async (visitor, page) => {
  await visitor.select('Example', 'Duff’s device');
  await visitor.tick('Dispatch');
  await page.click('#shapes [data-block=done]');
  assert.deepEqual(await markedWasm(visitor), [';; done:', 'local.get $sum', 'return']);

  await visitor.select('Example', 'A two-entry loop');
  await visitor.scrollAndClick('#wasm .cm-line:has-text("local.get 2")');
  assert.deepEqual(await visitor.texts('#shapes [aria-pressed=true] code'), ['dispatcher']);
  assert.deepEqual(await visitor.blocks('#graph [aria-pressed=true]'), []);
  await page.click('#shapes [data-block=start]');
  assert.deepEqual(await markedWasm(visitor), [';; start:', 'local.get $n', 'i32.const 1', 'i32.and', 'br_if $L0']);

  await visitor.select('Example', 'A diamond');
  await page.click('#graph [data-block=join]');
  assert.match(await page.innerText('#wasm-note'), /join.* has no code/);
  await page.click('#graph [data-block=up]');
  assert.ok(await page.isHidden('#wasm-note'));

  await visitor.write(JSON.stringify({ params: ['x: i32', 'y: i32'], results: ['i32'], blocks: [
    { id: 'enter', goto: { to: 'swap', args: ['x', 'y'] } },
    { id: 'swap', params: ['a', 'b'], if: 'i32.lt_s a b', then: { to: 'swap', args: ['b', 'a'] }, else: 'leave' },
    { id: 'leave', code: ['d = i32.sub a b'], return: ['d'] },
  ] }));
  await visitor.scrollAndClick('#wasm :text(";; swap -> swap")');
  assert.deepEqual(await visitor.blocks('#graph [aria-pressed=true]'), ['swap']);
});

scenario('the stages are the passes that did something, and each shows what', async (visitor, page) => {
  await visitor.write(JSON.stringify({ params: ['n: i32'], results: ['i32'], blocks: [
    { id: 'top', code: ['x = i32.mul n n', 'x = i32.add n 1', 'x = i32.xor x n'], if: 1, then: 'end', else: 'never' },
    { id: 'never', unreachable: true },
    { id: 'end', code: ['x = i32.shl x n'], return: ['x'] },
  ] }));
  await visitor.tick('-O2');
  const options = (await visitor.texts('#stage option')).map((text) => text.split(' (')[0]);
  assert.deepEqual(options.slice(0, -1), ['Input', 'In SSA form', 'After unreachable', 'After dead-code', 'After simplify-cfg', 'Output']);
  assert.match(options.at(-1), /^\d+ runs of a pass changed nothing/);
  assert.deepEqual(await visitor.badges(), {});

  await visitor.select('Stage', { index: 1 });
  assert.match(await visitor.text('#graph-note'), /^SSA form gives/);
  await visitor.select('Stage', { index: 2 });
  assert.deepEqual(await visitor.badges(), { top: 'changed', never: 'removed' });
  assert.match(await visitor.text('#graph-note'), /unreachable is to fold constant branches.* changed 1 block and removed 1 block\.$/);
  // The later values of x get other numbers, which is no change.
  await visitor.select('Stage', { index: 3 });
  assert.deepEqual(await visitor.badges(), { top: 'changed' });
  assert.deepEqual(await visitor.texts('#graph text:is(.added, .removed)'), ['− x = i32.mul n n']);
  await visitor.select('Stage', { index: 4 });
  assert.deepEqual(await visitor.badges(), { top: 'changed', end: 'removed' });
  assert.match((await visitor.texts('#graph text.added')).join(), /i32\.shl/);
  await visitor.select('Stage', { index: 5 });
  assert.ok(await page.isHidden('#graph-note'));
});

scenario('a function is shown as the output has it, or with a note that it has none', async (visitor, page) => {
  const helper = (name, code) => ({ name, params: ['x: i32', 'unused: i32'], results: ['i32'], blocks: [{ id: 0, code, return: ['x'] }] });
  const calls = ['x = call small x 0', 'x = call large x 0', 'x = call large x 0'];
  await visitor.write(JSON.stringify({ functions: [
    { ...helper('main', calls), export: true }, helper('small', []), helper('large', Array(60).fill('x = i32.rotl x x')),
  ] }));
  await visitor.tick('-O1');
  await visitor.pickFunction('large');
  assert.match(await visitor.text('#wasm .cm-line:first-child'), /\(param \$x i32\) \(result/);
  assert.ok(await page.isHidden('#wasm-note'));
  await visitor.pickFunction('small');
  assert.match(await page.innerText('#wasm-note'), /as if it were exported/);
});

scenario('a function is found by its number, and from a call', async (visitor, page) => {
  await visitor.drop('glue.wasm', readFileSync(packages.wasmoon.wasm));
  const shownNumber = async () => /^\(func \(;(\d+);\)/.exec(await visitor.text('#wasm .cm-line:first-child'))[1];
  for (const level of ['-O0', '-O1']) {
    await visitor.tick(level);
    for (const number of ['34', '234']) {
      await visitor.pickFunction(number);
      assert.equal(await shownNumber(), number);
    }
    await visitor.pickFunction('lua_pushstring');
    const callee = await page.locator('#wasm .callee').first().textContent();
    await visitor.scrollAndClick('#wasm .callee');
    await visitor.settle();
    assert.equal(await shownNumber(), callee);
  }
  await page.getByRole('combobox', { name: 'Function' }).fill('0');
  assert.match(await visitor.text('#function-list li:first-child'), /imported/);
});

scenario('a run keeps to the graph, outlasts overlays, and goes with its export', async (visitor, page) => {
  const gcd = JSON.parse(example('gcd'));
  await visitor.drop('gcd.json', { functions: [{ ...gcd, export: true }, { name: 'other', export: true, blocks: [{ id: 0, return: [] }] }] });
  assert.equal(await visitor.run({ a: '4', b: '2' }), 'Result: 2');
  assert.equal(await visitor.text('#run-details'), 'Through 4 blocks: test → step → test → done');
  for (const overlay of ['Live variables', 'Dominators']) {
    await visitor.select('Overlay', overlay);
    assert.deepEqual(await visitor.badges(), { test: '×2', step: '×1', done: '×1' });
    assert.equal(await visitor.text('#run-outcome'), 'Result: 2');
  }
  await page.click('#graph [data-block=step]');
  await visitor.settle();
  assert.deepEqual(await visitor.badges(), { test: 'dominator ×2', step: '×1', done: '×1' });
  await visitor.select('Overlay', 'Copies and dispatchers');
  assert.match(await visitor.text('#graph-note'), /run is hidden/);
  await visitor.select('Overlay', 'No overlay');
  await visitor.select('Export', 'other');
  assert.deepEqual([await visitor.text('#run-outcome'), await visitor.text('#run-details'), await visitor.badges()], ['', '', {}]);
});

scenario('the steps of a two-entry loop mark what they name', async (visitor) => {
  await visitor.select('Example', 'A two-entry loop');
  await visitor.press('Step through it');
  await visitor.press('Next');
  const { odd, halve } = await visitor.badges();
  assert.deepEqual([odd, halve], ['entry', 'entry']);
  const loops = [];
  while (await visitor.text('#step-title') !== 'Done') {
    if (await visitor.text('#step-title') === 'Make a Loop') loops.push(await visitor.text('#step-sentence'));
    await visitor.press('Next');
  }
  assert.match(loops[0], /become breaks\.$/);
  assert.match(loops[1], /become breaks, except the one to dispatcher, which already continues an outer loop\.$/);
});
