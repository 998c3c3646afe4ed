// What can be laid over the graph: an analysis, or the path of a run.
import type { Graph, Picture } from '../inspection';
import type { Selected } from '../selection';
import { at, number } from '../util';
import type { Run } from '../workers/run';
import { type Drawing, type Mark, type Marks, draw, edgeKey, nameOf } from './drawing';

export type Overlay = 'none' | 'dominators' | 'liveness' | 'rewritten';

export function drawWith({ blocks, graph, rewritten }: Picture, overlay: Overlay): Drawing {
  switch (overlay) {
    case 'none': return draw(blocks, graph);
    case 'rewritten': return draw(blocks, rewritten);
    case 'dominators':
      return draw(blocks, graph, (node) => {
        const { dominator } = at(graph.nodes, node);
        return dominator === null ? undefined : `idom: ${nameOf(blocks, graph, dominator)}`;
      });
    case 'liveness':
      return draw(blocks, graph, (node) => {
        const live = at(blocks, node).live_in;
        return live && `live in: ${live.length > 0 ? live.join(' ') : '(none)'}`;
      });
  }
}

function dominatorsOf(graph: Graph, node: number): number[] {
  const chain = [];
  for (let above = at(graph.nodes, node).dominator; above !== null; above = at(graph.nodes, above).dominator) chain.push(above);
  return chain;
}

/** The blocks that every path to the selected one passes, and those that no path reaches without it. */
export function dominanceMarks({ blocks, graph }: Picture, selected: Selected): Marks | undefined {
  const chosen = blocks.findIndex(({ id }) => id === selected);
  if (chosen < 0) return undefined;
  const nodes = new Map<number, Mark>();
  for (const node of dominatorsOf(graph, chosen)) nodes.set(node, { classes: ['tinted', 'hue-1'], badge: 'dominator' });
  for (const node of graph.nodes.keys()) {
    if (dominatorsOf(graph, node).includes(chosen)) nodes.set(node, { classes: ['tinted', 'hue-2'], badge: 'dominated' });
  }
  return { nodes, edges: new Map(), focus: [] };
}

/** Both at once. Where a node has two marks, it takes the colour of the upper and the words of both. */
export function combine(upper: Marks | undefined, lower: Marks | undefined): Marks | undefined {
  if (!upper || !lower) return upper ?? lower;
  const nodes = new Map(lower.nodes);
  for (const [node, { classes, badge }] of upper.nodes) nodes.set(node, { classes, badge: [badge, nodes.get(node)?.badge].join(' ').trim() });
  return { ...lower, nodes };
}

export function pathMarks({ blocks, graph }: Picture, run: Run): Marks {
  const traced = blocks.map(({ id }) => run.blocks.indexOf(id));
  const markOf = (times: number): Mark => (times > 0 ? { classes: ['taken'], badge: `×${number(times)}` } : { classes: ['faded'] });
  const visits = traced.map((block) => run.visits[block] ?? 0);
  const taken = new Set<string>();
  for (const [node, { successors }] of graph.nodes.entries()) {
    const from = at(traced, node);
    for (const [edge, to] of from < 0 ? [] : successors.entries()) {
      const clause = edge - (successors.length - at(blocks, node).handlers);
      const times = clause < 0 ? run.crossings.get(from * run.blocks.length + at(traced, to)) : run.catches.get(clause * run.blocks.length + from);
      if (times === undefined || (clause < 0 && at(traced, to) < 0)) continue;
      taken.add(edgeKey(node, to));
      if (at(traced, to) >= 0) continue;
      // Only the listing has this block. It takes what was caught, and passes it on.
      visits[to] = at(visits, to) + times;
      taken.add(edgeKey(to, at(at(graph.nodes, to).successors, 0)));
    }
  }
  const marks: Marks = { nodes: new Map(), edges: new Map(), focus: [] };
  for (const [node, { successors }] of graph.nodes.entries()) {
    marks.nodes.set(node, markOf(at(visits, node)));
    for (const to of successors) marks.edges.set(edgeKey(node, to), { classes: [taken.has(edgeKey(node, to)) ? 'taken' : 'faded'] });
  }
  return marks;
}
