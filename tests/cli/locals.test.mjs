import assert from 'node:assert/strict';
import { test } from 'node:test';

import { families } from '../bench/families.mjs';
import { withCode } from '../bench/graphs.mjs';
import { instantiate, output } from './reloop.mjs';

for (const name of ['chain of clean-ups', 'loop in loop']) {
  test(`the values of one variable in a ${name} share a few locals`, () => {
    const graph = families[name](2000);
    const input = withCode([graph]);
    assert.ok(String(output('compile', input, '--emit', 'wat')).match(/\(local /g).length < 10);

    // The walk takes a block's first edge on any answer but 0.
    const answers = () => {
      let count = 0;
      return () => (++count < 700 || count === 1100 ? count : 0);
    };
    let total = 0;
    const next = answers();
    for (let at = 0, steps = 0; at !== undefined && steps < 1e6; steps++) {
      const answer = next();
      total = (total + answer) | 0;
      at = answer !== 0 ? graph[at][0] : graph[at].at(-1);
    }
    assert.equal(instantiate(output('compile', input), { host: { step: answers() } }).f0(), total);
  });
}
