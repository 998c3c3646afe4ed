// The outputs of `reloop structure`.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { runInNewContext } from 'node:vm';
import { output, pathOf, run } from './reloop.mjs';

const emit = (input, format, ...options) => String(output('structure', input, '--emit', format, ...options));

test('JavaScript takes the same path as a walk of the graph', () => {
  let seed = 1;
  const random = (n) => (seed = (seed * 48271) % 2147483647) % n;
  const choice = (step, ways) => Math.floor(Math.abs(Math.sin(step)) * 1000) % ways;
  const graphs = Array.from({ length: 200 }, () => {
    const size = 2 + random(8);
    return Array.from({ length: size }, () => Array.from({ length: [0, 1, 2, 2, 2, 4][random(6)] }, () => random(size)));
  });
  const block = (targets, id) => {
    const edges = targets.map((to, k) => (to === 0 ? to : { to, args: [k, 'a // the last edge'] }));
    const head = { id, params: id === 0 ? [] : ['a', 'b'], code: [`if (visit(${id}, a, b)) return`] };
    if (edges.length === 0) return { ...head, return: [] };
    if (edges.length === 1) return { ...head, goto: edges[0] };
    if (edges.length === 2) return { ...head, if: 'pick(2) === 0', then: edges[0], else: edges[1] };
    return { ...head, switch: 'pick(4)', cases: edges.slice(0, 3), default: edges[3] };
  };
  const walk = (graph) => {
    const path = [];
    for (let [at, a, b] = [0, 0, 0]; path.push([at, a, b]) < 40 && graph[at].length > 0; ) {
      const edge = choice(path.length, graph[at].length);
      at = graph[at][edge];
      if (at !== 0) [a, b] = [edge, a];
    }
    return path;
  };
  const document = { functions: graphs.map((graph, i) => ({ name: `f${i}`, blocks: graph.map(block) })) };
  for (const options of [['--irreducible', 'dispatch'], ['--irreducible', 'split'], ['--algorithm', 'classic']]) {
    let path;
    const scope = { visit: (...seen) => path.push(seen) === 40, pick: (ways) => choice(path.length, ways) };
    runInNewContext(emit(document, 'js', ...options), scope);
    graphs.forEach((graph, i) => {
      path = [];
      scope[`f${i}`]();
      assert.deepEqual(path, walk(graph), JSON.stringify(graph));
    });
  }
});

test('ids and names stay text', () => {
  const text = 'a"\\\n*/</script>\u2028&lt;';
  const document = { name: text, blocks: [{ id: text, return: ['6 * 7'] }] };
  const [plan] = JSON.parse(emit(document, 'plan')).functions;
  assert.deepEqual([plan.name, plan.steps[0].block], [text, text]);
  const js = emit(document, 'js');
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
