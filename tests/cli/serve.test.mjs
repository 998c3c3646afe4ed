import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { instantiate, pathOf, serve } from './reloop.mjs';

const kept = (name) => readFileSync(pathOf(`tests/compat/v1/${name}`), 'utf8');

test('version 1 requests get their answers', () => {
  const [binary, plan, { error }, listing] = serve(kept('requests.jsonl').split('\n'));
  assert.equal(instantiate(Buffer.from(binary.output, 'base64')).main(), 9007199254740993n);
  assert.deepEqual([binary.id, binary.stats.functions, binary.stats.blocks], [1, 1, 1]);
  assert.deepEqual([plan.id, plan.output], ['plan', JSON.parse(kept('plan.json'))]);
  assert.deepEqual(
    [error.function, error.block, error.word, error.suggestion, error.line, error.column],
    ['main', 'é', 'i32.mult', 'i32.mul', 2, 28],
  );
  assert.deepEqual(JSON.parse(listing.output), { version: 1 });
});

test('a bad request gets an error, and the next is served', () => {
  const good = { id: 9, command: 'compile', input: { blocks: [{ id: 0, return: [] }] } };
  const bad = [
    ['{"id": 1', /ends too early/],
    ['[]', /expected an object/],
    ['x'.repeat(200_000), /--max-request-bytes/],
    [{ ...good, command: 'compil' }, /did you mean 'compile'/],
    [{ ...good, input: undefined }, /needs the key 'input'/],
    [{ ...good, options: { irreducibel: 'split' } }, /did you mean 'irreducible'/],
    [{ ...good, options: { emit: 'dot' } }, /expected wasm\|wat\|cfg/],
  ];
  const responses = serve([...bad.map(([request]) => request), good], '--max-request-bytes', '1000');
  bad.forEach(([, message], i) => assert.match(responses[i].error.message, message));
  assert.equal(responses[3].id, 9);
  assert.match(responses[bad.length].output, /^AGFzbQ/);
});
