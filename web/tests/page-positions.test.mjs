// Source positions, statics and stack slots on the page.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { output, pathOf } from '../../tests/cli/reloop.mjs';
import { scenario } from './scenario.mjs';

const mean = {
  name: 'mean', params: ['sum: i32', 'n: i32'], results: ['i32'],
  blocks: [{ id: 'all', code: [{ at: 'a/long/path/to/src/mean.c:12:5' }, 'm = i32.div_s sum n', { at: 'mean.c:13' }], return: ['m'] }],
};

scenario('blocks show the positions of CFG JSON, and those of a module with DWARF', async (visitor) => {
  await visitor.write(JSON.stringify(mean));
  assert.deepEqual(await visitor.texts('#graph .position'), ['@ mean.c:12:5', '@ mean.c:13']);
  assert.equal(await visitor.run({ sum: '12', n: '4' }), 'Result: 3');
  await visitor.drop('mean.wasm', output('compile', mean, '-g'));
  assert.equal((await visitor.texts('#graph .position'))[0], '@ mean.c:12:5');
});

scenario('a module with statics and a stack slot runs at every stage', async (visitor, page) => {
  const module = JSON.parse(readFileSync(pathOf('docs/linking.md'), 'utf8').match(/```json\n(.*?)```/s)[1]);
  module.functions.reverse();
  await visitor.write(JSON.stringify(module));
  await visitor.tick('-O1');
  const stages = await page.getByLabel('Stage', { exact: true }).locator('option:not([disabled])').allTextContents();
  assert.ok(stages.length >= 3, String(stages));
  for (const label of stages) {
    await visitor.select('Stage', { label });
    assert.equal(await visitor.run({}), 'Result: 101', label);
  }
});
