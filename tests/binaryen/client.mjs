// Drives client.cpp: gives it graphs, and checks the module that it writes against a walk of the graphs.
//
// A graph is a list of blocks { kind, empty, branches: [{ to, note, values }] }; see client.cpp.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

export const [CONDITIONS, SWITCH, RETURN, TRAP, RUNS_OFF] = [0, 1, 2, 3, 4];
const STEPS = 200;

export function seeded(seed) {
  return (below) => (seed = (seed * 48271) % 0x7fffffff) % below;
}

export function runClient(program, graphs, { validate = true } = {}) {
  const branch = ({ to, note = 0, values = [] }) => [to, note, values.length, values.map((value) => value >>> 0)];
  const block = ({ kind, empty, branches = [] }) => [kind, empty ? 0 : 1, branches.length, branches.map(branch)];
  const input = [graphs.length, graphs.map((blocks) => [blocks.length, blocks.map(block)])].flat(Infinity).join(' ');
  const run = spawnSync(program, validate ? ['validate'] : [], { input, maxBuffer: 2 ** 30 });
  assert.equal(run.status, 0, `${program}: ${run.error ?? run.signal ?? run.stderr.subarray(0, 2000)}`);
  return { wasm: run.stdout, ms: Number(run.stderr) };
}

/** The graphs of a CFG JSON file, in the terms that Binaryen takes: dense cases, one branch to each target. */
export function readGraphs(path) {
  const document = JSON.parse(readFileSync(path, 'utf8'));
  return (document.functions ?? [document]).filter(({ blocks }) => blocks).map(({ blocks, entry = blocks[0].id }) => {
    const isEntry = ({ id }) => `${id}` === `${entry}`;
    const ordered = [blocks.find(isEntry), ...blocks.filter((block) => !isEntry(block))];
    const places = new Map(ordered.map(({ id }, place) => [`${id}`, place]));
    const target = (edge) => places.get(`${edge.to ?? edge}`);
    return ordered.map((block) => {
      const last = block.goto ?? block.else ?? block.default;
      if (last === undefined) return { kind: 'return' in block ? RETURN : TRAP };
      const values = new Map();
      if ('if' in block) values.set(target(block.then), [-1]);
      Object.values(block.cases ?? {}).map(target).forEach((to, value) => {
        values.set(to, values.get(to) ?? []).get(to).push(value);
      });
      values.set(target(last), []);
      const branches = [...values].map(([to, list]) => ({ to, values: list }));
      return { kind: 'switch' in block && branches.length > 1 ? SWITCH : CONDITIONS, branches };
    });
  });
}

function taken({ kind, branches = [] }, answer) {
  const holds = ({ values: [bits] = [] }) => (bits === 0 ? answer === 0 : (answer & bits) !== 0);
  const chosen = kind === SWITCH ? branches.findLast(({ values }) => values?.includes(answer)) : branches.find(holds);
  return chosen ?? branches.find(({ values }) => !values?.length);
}

/** The events of one random walk, and the answers that steer it: each hits a branch, or just misses one. */
function walk(blocks, random) {
  const events = [], answers = [];
  for (let at = 0; ; ) {
    const { kind, empty, branches = [] } = blocks[at];
    let answer = 0;
    if (!empty) {
      events.push(`block ${at}`);
      if (answers.length === STEPS) return { answers, events: [...events, 'stopped'] };
      const { values = [] } = branches[random(branches.length)] ?? {};
      const near = branches[random(branches.length)]?.values?.[0] ?? 0;
      const miss = kind === SWITCH ? (near + random(5) - 2) | 0 : 0;
      answers.push((answer = values.length > 0 ? values[random(values.length)] : miss));
    }
    const branch = taken(blocks[at], answer);
    if (!branch) return { answers, events: [...events, kind === RETURN || kind === RUNS_OFF ? 'returned' : 'trapped'] };
    if (branch.note) events.push(`note ${branch.note}`);
    at = branch.to;
  }
}

/** Asserts that each function does what its graph says, on `walks` random walks. */
export function checkModule(wasm, graphs, walks) {
  const STOP = Symbol('no answer is left');
  let events, answers;
  const env = {
    note: (note) => events.push(`note ${note}`),
    visit(block) {
      events.push(`block ${block}`);
      if (answers.length === 0) throw STOP;
      return answers.shift();
    },
  };
  const { exports } = new WebAssembly.Instance(new WebAssembly.Module(wasm), { env });
  const random = seeded(7);
  graphs.forEach((blocks, index) => {
    for (let i = 0; i < walks; i++) {
      const expected = walk(blocks, random);
      [events, answers] = [[], expected.answers];
      try {
        exports[`f${index}`]();
        events.push('returned');
      } catch (error) {
        if (error !== STOP && !(error instanceof WebAssembly.RuntimeError)) throw error;
        events.push(error === STOP ? 'stopped' : 'trapped');
      }
      if (`${events}` !== `${expected.events}`) assert.fail(`f${index} did\n${events}\nfor\n${expected.events}\nin ${JSON.stringify(blocks)}`);
    }
  });
}
