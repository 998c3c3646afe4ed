import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import Ajv from 'ajv';
import { output, pathOf, run } from './reloop.mjs';

const text = (path) => readFileSync(pathOf(path), 'utf8');
const validate = new Ajv({ allowUnionTypes: true, strictTuples: false }).compile(JSON.parse(text('docs/cfg.schema.json')));

test('the schema accepts the examples, the documents in the manual, and what reloop writes', () => {
  const examples = readdirSync(pathOf('examples')).filter((name) => name.endsWith('.json'));
  const documents = [
    ...examples.map((name) => text(`examples/${name}`)),
    ...[...(text('docs/format.md') + text('docs/linking.md')).matchAll(/```json\n([^`]*)```/g)].map((match) => match[1]),
    text('tests/compat/v1/module.json'),
  ];
  for (const document of documents.flatMap((own) => [own, output('compile', own, '--emit', 'cfg')])) {
    assert.ok(validate(JSON.parse(document)), JSON.stringify(validate.errors));
  }
});

test('the schema and reloop refuse the same shapes', () => {
  for (const block of [
    { id: 0 },
    { return: [] },
    { id: 0, goto: 0, return: [] },
    { id: 0, if: 1, then: 0 },
    { id: 0, goto: { to: 0, weight: -1 } },
    { id: 0, cdoe: [], return: [] },
    { id: 0.5, return: [] },
    { id: 0, unreachable: false },
  ]) {
    assert.equal(validate({ blocks: [block] }), false, JSON.stringify(block));
    assert.equal(run(['compile', '-'], { blocks: [block] }).status, 1, JSON.stringify(block));
  }
});
