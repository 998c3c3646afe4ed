// Handlers in the plan, the shapes, the drawing and the analyses.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { findClause, outcome, randomGraph, Script, walk, Walker } from './programs/scripted-graphs.mjs';
import { output } from './reloop.mjs';

const ATTEMPT = {
  tags: [{ name: 'failure', params: ['i32'] }],
  functions: [{ name: 'first', import: ['host', 'first'] }, {
    name: 'attempt',
    results: ['i32'],
    blocks: [
      { id: 'work', code: ['step = 1', 'call first', 'step = 2', 'call first', 'step = 3'], return: [0], catch: [{ tag: 'failure', to: 'handle' }, { to: 'again' }] },
      { id: 'handle', params: ['code: i32'], return: ['step'] },
      { id: 'again', goto: 'work' },
    ],
  }],
};

/** Runs a plan as the manual tells a client to, taking each choice from the script. */
function follow(steps, blocks, script) {
  const [ends, elses, open] = [[], [], []];
  const around = steps.map(({ kind }, at) => {
    const scopes = open.toReversed();
    if (['block', 'loop', 'if', 'if_label', 'try', 'landing'].includes(kind)) open.push(at);
    if (kind === 'else') elses[open.at(-1)] = at;
    if (kind === 'end') ends[open.pop()] = at;
    return scopes;
  });
  const branch = (from, depth) => (steps[around[from][depth]].kind === 'loop' ? around[from][depth] : ends[around[from][depth]]);
  const walker = new Walker(blocks, script);
  let [label, way, caught] = [0];
  for (let at = 0; at < steps.length; at++) {
    const step = steps[at];
    const block = blocks[step.block];
    const holds = () => (step.kind.endsWith('label') ? label >= step.label : way === 0) !== step.negate;
    if (step.kind === 'code') {
      try {
        way = walker.enter(block);
      } catch (exception) {
        const clauses = around[at].filter((scope) => steps[scope].kind === 'try')
          .flatMap((scope) => steps[scope].depths.map((depth, i) => ({ ...blocks[steps[scope].block].catch[i], at: branch(scope, depth) })));
        const clause = findClause(clauses, exception);
        if (!clause) throw exception;
        [at, caught] = [clause.at, exception];
      }
    } else if (step.kind === 'handler_code') walker.deliver(block.catch[step.clause], caught);
    else if (step.kind === 'edge_code') walker.pass(block.edges[step.edge]);
    else if (step.kind === 'set_label') label = step.label;
    else if (step.kind === 'return' || step.kind === 'unreachable') return walker.leave(block, way);
    else if (step.kind === 'else') at = ends[around[at][0]];
    else if (step.kind === 'br' || (step.kind.startsWith('br_if') && holds())) at = branch(at, step.depth);
    else if (step.kind.startsWith('if') && !holds()) at = elses[at] ?? ends[at];
    else if (step.kind === 'br_table') at = branch(at, step.depths[way]);
    else if (step.kind === 'br_table_label') at = branch(at, step.depths[label - step.label] ?? step.depths.at(-1));
  }
  assert.fail('the plan ran off its end');
}

test('a plan with handlers takes the same path as a walk of the graph', () => {
  const graphs = Array.from({ length: 150 }, (_, seed) => randomGraph(seed, { exceptions: true, forPlan: true }));
  const document = { functions: graphs.map((graph) => graph.source) };
  for (const options of [['--irreducible', 'dispatch'], ['--algorithm', 'classic']]) {
    const { functions } = JSON.parse(output('structure', document, ...options));
    assert.ok(functions.some(({ steps }) => steps.some(({ kind }) => kind === 'handler_code')));
    graphs.forEach(({ blocks }, i) => {
      for (let seed = 0; seed < 5; seed++) {
        const expected = outcome(new Script(seed), (script) => walk(blocks, script));
        assert.deepEqual(outcome(new Script(seed), (script) => follow(functions[i].steps, blocks, script)), expected, `graph ${i}`);
      }
    });
  }
});

test('shapes and drawings show handlers', () => {
  assert.match(String(output('structure', ATTEMPT, '--emit', 'shapes')), /Loop work\n +Simple work catch handle, again\n/);
  const drawing = String(output('structure', ATTEMPT, '--emit', 'dot'));
  assert.match(drawing, /n0 -> n1 \[label="catch failure", color=red.*\n.*n0 -> n2 \[label="catch all"/);
  assert.doesNotMatch(drawing, /dashed/);
});

test('the analyses follow handlers, from each call', () => {
  const analyze = (show) => JSON.parse(output('analyze', ATTEMPT, '--show', show, '--json')).functions[0];
  assert.deepEqual(analyze('loops').loops.map((loop) => [loop.back_edges, loop.exits]), [[[['again', 'work']], [['work', 'handle']]]]);
  assert.deepEqual(analyze('reaching').blocks.find(({ id }) => id === 'handle').in, ['step@work', 'step@work+1']);
  const live = Object.fromEntries(analyze('liveness').blocks.map((block) => [block.id, block.out]));
  assert.deepEqual(live, { work: ['step'], 'work+1': ['step'], 'work+2': [], handle: [], again: [] });
});
