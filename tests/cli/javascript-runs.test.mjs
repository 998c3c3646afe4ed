// The JavaScript of any graph runs as a direct walk of that graph does.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { outcome, randomGraph, Script, TAGS, walk } from './programs/scripted-graphs.mjs';
import { output, run } from './reloop.mjs';

const SEEDS = Number(process.env.SEEDS ?? 0);
const range = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const emit = (document, ...options) => String(output('structure', document, '--emit', 'js', ...options));
const load = (text, ...names) => new Function(`'use strict';\n${text}\nreturn { ${names.join(', ')} };`)();

/** Returns the JavaScript. */
function assertRunsAsWalked(graphs, options, length) {
  const functions = [{ name: 'trap', blocks: [{ id: 0, unreachable: true }] }, ...graphs.map(({ source }) => source)];
  const text = emit({ tags: TAGS, functions }, ...options);
  const scope = load(text, ...[...TAGS, ...functions].map(({ name }) => name));
  const host = { trap: scope.trap, exception: (tag, value) => (tag ? new scope[tag](value) : { tag, value }) };
  const describe = (thrown) => (thrown.$trap ? { isTrap: true } : thrown.values ? { tag: thrown.message, value: thrown.values[0] } : thrown);
  for (const { blocks, source } of graphs) {
    for (let seed = 0; seed < 12; seed++) {
      const expected = outcome(new Script(seed, undefined, length), (script) => walk(blocks, script));
      assert.deepEqual(outcome(new Script(seed, host, length), scope[source.name], describe), expected, `${source.name} ${options}`);
    }
  }
  return text;
}

for (const exceptions of [false, true]) {
  test(`random graphs ${exceptions ? 'with' : 'without'} handlers`, () => {
    const graphs = range(Math.max(SEEDS, 300), (seed) => randomGraph(seed, { exceptions, size: 2 + (seed % (seed % 5 ? 13 : 40)) }));
    for (const options of [['--irreducible', 'dispatch', '--block-ids'], ['--growth-budget', '3', '--dead-end-budget', '1'], ['--algorithm', 'classic']])
      assertRunsAsWalked(graphs, options);
  });
}

test('a graph that would nest too deeply is cut into pieces', () => {
  const graphs = range(4, (seed) => randomGraph(seed, { exceptions: seed > 1, size: 2500, ends: false }));
  assert.equal(assertRunsAsWalked(graphs, [], 5000).match(/switch \(\$piece\)/g).length, graphs.length);
});

test('long rows and deep nests parse, and give the right values', () => {
  const size = 4000;
  const end = { id: 'end', return: ['x'] };
  const set = (i) => ({ id: `set${i}`, code: [`x = ${-i}`], goto: 'end' });
  const next = (name, i) => (i + 1 < size ? `${name}${i + 1}` : 'end');
  const families = {
    cases: [[{ id: 0, switch: 'x', cases: range(size, (i) => `set${i}`), default: 'end' }, ...range(size, set)], (x) => -x],
    alternatives: [range(size, (i) => [{ id: `a${i}`, if: `x === ${i}`, then: `set${i}`, else: `b${i}` }, { id: `b${i}`, if: `x === ${i}.5`, then: `set${i}`, else: next('a', i) }, set(i)]).flat(), (x) => -x],
    oneCondition: [[...range(size, (i) => ({ id: `a${i}`, if: `x === ${i}`, then: 'set1', else: next('a', i) })), set(1)], () => -1],
    clauses: [[{ id: 0, throw_ref: 'new classes[x]()', catch: range(size, (i) => ({ tag: `t${i}`, to: `set${i}` })) }, ...range(size, set)], (x) => -x],
    // The test `i` jumps to the step `i` of a row, from which on each step counts.
    ladder: [[...range(size, (i) => ({ id: `a${i}`, if: `x === ${i}`, then: `step${i}`, else: next('a', i) })), ...range(size, (i) => ({ id: `step${i}`, code: ['x++'], goto: next('step', i) }))], () => size],
    loops: [[...range(size, (i) => ({ id: `in${i}`, code: ['x++'], goto: i + 1 < size ? `in${i + 1}` : 'out0' })), ...range(size, (i) => ({ id: `out${i}`, if: `${i} === 9 && x < ${2 * size}`, then: `in${size - 1 - i}`, else: next('out', i) }))], (x) => x + size + 10 * Math.ceil((size - x) / 10)],
  };
  for (const [name, [blocks, expected]] of Object.entries(families)) {
    const tags = name === 'clauses' ? range(size, (i) => ({ name: `t${i}` })) : [];
    const text = emit({ tags, functions: [{ name, params: ['x: i32'], blocks: [...blocks, end] }] });
    const loaded = load(`${text}\nconst classes = [${tags.map((tag) => tag.name)}];`, name)[name];
    for (const x of [1, 150, size - 1]) assert.equal(loaded(x), expected(x), `${name}(${x})`);
    assert.equal(text.includes('$piece'), name === 'ladder' || name === 'loops', name);
  }
});

test('generators and async functions, with handlers around yield and await', async () => {
  const recover = { id: 'recover', params: ['error'], return: ['`caught ${error}`'] };
  const covered = { catch: [{ to: 'recover', ref: true }] };
  const functions = [
    { name: 'count', params: ['n'], blocks: [{ id: 0, code: ['yield'], if: 'yield n--', then: 0, else: 1, ...covered }, { id: 1, return: ['n'] }, recover] },
    { name: 'wait', params: ['promise'], blocks: [{ id: 0, return: ['await promise'], ...covered }, recover] },
    { name: 'waitAndCount', params: ['items'], blocks: [{ id: 0, code: ['for await (const item of items)', 'yield item'], return: [] }] },
  ];
  const { count, wait, waitAndCount } = load(emit({ functions }, '--generator', 'count', '--generator', '*Count', '--async', 'wait*'), 'count', 'wait', 'waitAndCount');
  const counter = count(5);
  assert.deepEqual([counter.next(), counter.next(), counter.next(true), counter.next(), counter.throw('it')].map(({ value }) => value), [undefined, 5, undefined, 4, 'caught it']);
  assert.deepEqual([await wait(Promise.resolve(1)), await wait(Promise.reject('that'))], [1, 'caught that']);
  assert.deepEqual(await Array.fromAsync(waitAndCount([1, Promise.resolve(2)])), [1, 2]);
});

test('a tag is a class, and an imported one is any class in scope', () => {
  const tags = [{ name: 'pair', params: ['i64', 'i32'] }, { name: 'Error', params: [] }, { name: 'TypeError', import: ['host', 'TypeError'] }];
  const attempt = (block) => load(emit({ tags, functions: [{ name: 'f', params: ['$error'], blocks: [
    { id: 0, ...block, catch: [{ tag: 'pair', to: 'pair', args: ['$error'] }, { tag: 1, to: 'named' }, { tag: 'TypeError', to: 'type', ref: true }, { to: 'other', ref: true }] },
    { id: 'pair', params: ['given', 'a', 'b'], return: ['given', 'a', 'b'] },
    { id: 'named', return: ['"named"'] },
    { id: 'type', params: ['e'], return: ['e.name'] },
    { id: 'other', params: ['e'], return: ['`other ${e}`'] },
  ] }] }), 'f').f(7);
  assert.deepEqual(attempt({ throw: 'pair 1 -2' }), [7, 1n, -2]);
  assert.deepEqual(attempt({ throw: 'pair 2n ** 3n, Math.max(1, $error)' }), [7, 8n, 7]);
  assert.equal(attempt({ throw: 'Error' }), 'named');
  assert.equal(attempt({ return: ['null.x'] }), 'TypeError');
  assert.equal(attempt({ throw: 'TypeError "by hand"' }), 'TypeError');
  assert.equal(attempt({ throw_ref: 'null' }), 'other null');
  assert.equal(attempt({ code: ['throw new Error("unreachable")'], return: [] }), 'other Error: unreachable');
  assert.throws(() => attempt({ unreachable: true }), /unreachable/);
  assert.throws(() => attempt({ tail_call: 'null.x' }), TypeError);
});

test('a mistake with tags is refused with its block', () => {
  for (const [block, message, locals] of [
    [{ throw: 'failur 1' }, /unknown tag 'failur'; did you mean 'failure'/],
    [{ throw: 'failure 1 2' }, /has 1 values, and this gives it 2/],
    [{ throw: 'failure 1' }, /hides the class of the tag 'failure'/, ['failure']],
    [{ code: ['f()'], return: [], catch: [{ tag: 'failure', to: 1 }] }, /has 0 parameters, and the clause gives it 1/],
    [{ code: ['const g = f()'], tail_call: 'g()', catch: [{ to: 1 }] }, /'g' is declared in block '0'/],
  ]) {
    const document = { tags: [{ name: 'failure', params: ['i32'] }], functions: [{ locals, blocks: [{ id: 0, ...block }, { id: 1, return: [] }] }] };
    const { stderr } = run(['structure', '-', '--emit', 'js'], document);
    assert.match(stderr, /error: .*block '0'/);
    assert.match(stderr, message);
  }
});
