// The outputs of `reloop structure`.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { runInNewContext } from 'node:vm';
import { output, pathOf, run } from './reloop.mjs';

const emit = (input, format, ...options) => String(output('structure', input, '--emit', format, ...options));

test('ids and names stay text', () => {
  const text = 'a"\\\n*/</script>\u2028&lt;';
  const document = { name: text, blocks: [{ id: text, return: ['6 * 7'] }] };
  const [plan] = JSON.parse(emit(document, 'plan')).functions;
  assert.deepEqual([plan.name, plan.steps[0].block], [text, text]);
  const js = emit(document, 'js', '--block-ids');
  assert.doesNotMatch(js, /<\/script/);
  assert.equal(runInNewContext(`(${js})()`), 42);
  assert.doesNotMatch(emit(document, 'dot').replace(/"(\\.|[^"\\\n])*"/g, ''), /script|"/);
  assert.equal(emit(document, 'shapes').trimEnd().split('\n').length, 2);
});

test('Graphviz reads several functions as one drawing, and lines of any length', () => {
  const long = 'é"\\&'.repeat(5000);
  const blocks = [{ id: long, code: [long], goto: { to: 1, args: [long] } }, { id: 1, params: ['x'], if: 'x', then: long, else: 2 }, { id: 2, return: [] }];
  const draw = (functions) => {
    const { status, stdout, stderr } = spawnSync('dot', ['-Tjson0'], { input: emit({ functions }, 'dot'), encoding: 'utf8', maxBuffer: Infinity });
    assert.deepEqual([status, stderr], [0, '']);
    return JSON.parse(stdout);
  };
  assert.equal(draw([{ name: long, blocks }]).edges.length, 3);
  const { objects, edges } = draw([{ name: 'f', blocks }, { import: ['a', 'b'] }, { name: 'g', blocks }]);
  assert.deepEqual(objects.filter((object) => object.nodes).map(({ label, nodes }) => [label, nodes.length]), [['f', 3], ['loop', 2], ['g', 3], ['loop', 2]]);
  assert.equal(edges.length, 6);
});

test('wrong keys outside the functions get a warning, and change nothing', () => {
  const functions = [{ blocks: [{ id: 0, return: [] }] }];
  for (const command of ['structure', 'analyze']) {
    const { status, stdout, stderr } = run([command, '-'], { functions, memories: [{ mni: 1 }], globals: ['let x'], data: [{ txet: '' }] });
    assert.match(stderr, /^<stdin>: warning: line 1, column \d+: unknown key 'mni' in a memory; did you mean 'min'\?\n.*'txet'.*\n$/);
    assert.deepEqual([status, stdout], [0, output(command, { functions })]);
  }
});

test('one function of a binary module is shown', () => {
  const binary = output('compile', readFileSync(pathOf('examples/interpreter.json')));
  assert.match(emit(binary, 'shapes', '--function', 'factorial'), /^function factorial\n[^]*Loop/);
  assert.match(emit(binary, 'dot'), /subgraph cluster_/);
});

test('JavaScript gets named and unnamed parameters', () => {
  const blocks = [{ id: 0, return: ['a * 10 + $1'] }];
  assert.equal(runInNewContext(`${emit({ name: 'f', params: ['a: i32', 'i32'], blocks }, 'js')}; f(4, 2)`), 42);
});

test('the options for copies and for the classic algorithm reach the engine', () => {
  const irreducible = readFileSync(pathOf('examples/irreducible.json'), 'utf8');
  const refusal = (command, ...options) => run([command, '-', '-o', '/dev/null', ...options], irreducible).stderr;
  for (const command of ['structure', 'compile']) {
    assert.match(refusal(command, '--irreducible', 'split', '--max-copied-blocks', '0'), /block '\w+'.*--max-copied-blocks/);
    assert.match(refusal(command, '--algorithm', 'classic', '--max-classic-blocks', '2'), /up to 2 blocks.*--max-classic-blocks/);
  }
  const shared = { blocks: [{ id: 0, if: 'c', then: 1, else: 2 }, { id: 1, goto: 3 }, { id: 2, goto: 3 }, { id: 3, cost: 20, return: [] }] };
  const copies = (...options) => JSON.parse(emit(shared, 'plan', ...options)).functions[0].copied_blocks;
  assert.deepEqual([copies(), copies('--dead-end-budget', '1')], [0, 1]);
});
