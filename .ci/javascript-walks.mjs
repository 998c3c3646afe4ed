// usage: node .ci/javascript-walks.mjs PATH/TO/reloop GRAPHS...
// Gives real graphs JavaScript for text, and checks that what `structure --emit js` writes runs as a direct walk does.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { Random } from '../tests/cli/programs/random.mjs';

const MOST_LABELS = 15; // for 100 blocks
const [program, ...files] = process.argv.slice(2);
const counts = { functions: 0, blocks: 0, labels: 0, edges: 0, walked: 0 };

function waysOf(block) {
  if ('switch' in block) return [...Object.values(block.cases), block.default];
  return 'if' in block ? [block.then, block.else] : 'goto' in block ? [block.goto] : [];
}

/** With `hasGaps`, many blocks have no code, so that tests are joined, and some edges have an argument. */
function withText({ blocks }, random, hasGaps) {
  const params = new Map(blocks.map(({ id }, i) => [id, hasGaps && i > 0 && random.chance(10) ? ['a'] : []]));
  return blocks.map(({ id, ...block }) => {
    const ways = waysOf(block).map((to) => ({ to, args: params.get(to).map(() => `(a + ${id}) | 0`) }));
    const code = !hasGaps || ways.length === 1 || random.chance(40) ? [`note(${id}, a)`] : [];
    const choice = `choose(${id}, ${ways.length})`;
    const common = { id, params: params.get(id), code };
    if ('goto' in block) return { ...common, goto: ways[0] };
    if ('if' in block) return { ...common, if: `${choice} === 0`, then: ways[0], else: ways[1] };
    if ('switch' in block) return { ...common, switch: choice, cases: ways.slice(0, -1), default: ways.at(-1) };
    return { ...common, ...(block.unreachable ? { unreachable: true } : { return: ['a'] }) };
  });
}

/** For each edge that the entry leads to, the edges of a shortest route that ends with it. */
function* routesOf(blocks) {
  const routes = new Map([[blocks.keys().next().value, []]]);
  for (const [id, route] of routes) {
    for (const way of waysOf(blocks.get(id))) {
      if (!routes.has(way.to)) routes.set(way.to, [...route, way]);
      yield [...route, way];
    }
  }
}

/** Follows the route, and goes on for a while by edges that have not been taken, or else at random. */
function walk(blocks, route, taken, random) {
  const [path, choices] = [[], []];
  for (let [block] = blocks.values(), a = 0, step = 0; step < route.length + 100; step++) {
    if (block.code.length > 0) path.push(block.id, a);
    const ways = waysOf(block);
    if (ways.length === 0) return { path, choices, end: block.unreachable ? 'unreachable' : a };
    const way = route[step] ?? ways.find((one) => !taken.has(one)) ?? random.pick(ways);
    taken.add(way);
    if (!('goto' in block)) choices.push(block.id, ways.indexOf(way));
    if (way.args.length > 0) a = (a + block.id) | 0;
    block = blocks.get(way.to);
  }
  return { path, choices, end: 'too long' };
}

function replay(run, given) {
  const [path, choices] = [[], []];
  const spend = () => {
    if (given.end === 'too long' && path.length === given.path.length && choices.length === given.choices.length) throw new Error('too long');
    assert.ok(path.length <= given.path.length && choices.length <= given.choices.length, 'it goes on after the walk has ended');
  };
  const note = (id, a) => (spend(), path.push(id, a));
  const choose = (id) => (spend(), choices.push(id, given.choices[choices.length + 1]), choices.at(-1));
  try {
    return { path, choices, end: run(note, choose) };
  } catch (error) {
    return { path, choices, end: error.message };
  }
}

for (const file of files) {
  const graphs = JSON.parse(readFileSync(file)).functions;
  for (const hasGaps of [false, true]) {
    const random = new Random(1);
    const functions = graphs.map((graph, i) => ({ name: `f${i}`, params: ['note', 'choose'], locals: ['a'], blocks: withText(graph, random, hasGaps) }));
    const text = execFileSync(program, ['structure', '-', '--emit', 'js'], { input: JSON.stringify({ functions }), encoding: 'utf8', maxBuffer: Infinity });
    const runs = new Function(`${text}\nreturn [${functions.map(({ name }) => name)}];`)();
    functions.forEach(({ blocks }, i) => {
      const [byId, taken, edges] = [new Map(blocks.map((block) => [block.id, block])), new Set(), blocks.flatMap(waysOf).length];
      for (const route of [[], ...routesOf(byId)]) {
        if (taken.has(route.at(-1))) continue;
        const expected = walk(byId, route, taken, random);
        assert.deepEqual(replay(runs[i], expected), expected, `${file}: ${graphs[i].name}`);
      }
      counts.edges += edges;
      counts.walked += taken.size;
    });
    if (hasGaps) continue;
    counts.functions += functions.length;
    counts.blocks += functions.reduce((sum, { blocks }) => sum + blocks.length, 0);
    counts.labels += text.match(/\$L\d+:/g)?.length ?? 0;
  }
}
const labels = (100 * counts.labels) / counts.blocks;
console.log(`javascript: ${counts.functions} functions run as walked, on ${counts.walked} of ${counts.edges} edges; ${labels.toFixed(1)} labels for 100 blocks`);
assert.ok(labels <= MOST_LABELS);
