// Declares tests that each get a visitor on a fresh page.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, test } from 'node:test';
import { pathOf } from '../../tests/cli/reloop.mjs';
import { openSite } from './visitor.mjs';

export const site = await openSite();
after(() => site.close());

export const example = (name) => readFileSync(pathOf(`examples/${name}.json`), 'utf8');

export function scenario(title, act, options) {
  test(title, async () => {
    const visitor = await site.visit(options);
    await act(visitor, visitor.page).finally(() => visitor.page.context().close());
    assert.deepEqual(visitor.faults, []);
  });
}
