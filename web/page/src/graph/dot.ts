// What Graphviz is asked to lay out. The DOT holds numbers and sizes alone, never the input's text.
import { at } from '../util';
import { type Drawing, type DrawnEdge, contains, inOrder, loopLabel } from './drawing';
import { columns, sizeOf } from './geometry';

// Room for labels doubles the rows. For speed, a graph with long edges gets none, and then no curves either.
const MAX_LABELLED_LENGTH = 40;
const MAX_CURVED_LENGTH = 400;

/** A label that takes the same room as `text`. */
const placeholder = (text: string) => `label="${'x'.repeat(columns(text))}"`;

function clusterDot(drawing: Drawing, loop: number, order: number[]): string {
  const { graph } = drawing;
  const nodes = order.filter((node) => at(graph.nodes, node).loop === loop).map((node) => {
    const [width, height] = sizeOf(at(drawing.nodes, node));
    return `n${node} [width=${width / 72} height=${height / 72}]`;
  });
  const inner = graph.loops.flatMap(({ parent }, child) => (child !== 0 && parent === loop
    ? [`subgraph cluster${child} { ${placeholder(loopLabel(graph, child))} margin=12 ${clusterDot(drawing, child, order)} }`]
    : []));
  return [...nodes, ...inner].join('\n');
}

/** Unseen edges, from the last block of each loop to its exits, which put the exits below the body. */
function exitsBelowLoops({ graph, edges }: Drawing, order: number[]): string[] {
  return graph.loops.flatMap((_, loop) => {
    const last = order.findLast((node) => contains(graph, loop, node));
    const exits = edges.filter(({ from, to, isBack }) => !isBack && contains(graph, loop, from) && !contains(graph, loop, to));
    return [...new Set(exits.map(({ to }) => to))].map((to) => `n${String(last)} -> n${to} [style=invis weight=0]`);
  });
}

/** How many rows all the edges cross, near enough. Graphviz's time grows much faster than this does. */
function lengthOf({ edges }: Drawing, order: number[]): number {
  const rows = order.map(() => 0);
  for (const { from, to, isBack } of order.flatMap((node) => edges.filter(({ from }) => from === node))) {
    if (!isBack) rows[to] = Math.max(at(rows, to), at(rows, from) + 1);
  }
  return edges.reduce((total, { from, to }) => total + Math.max(Math.abs(at(rows, to) - at(rows, from)) - 1, 0), 0);
}

// A back edge is given turned round, so that all of a loop stands below its header.
function edgeDot({ from, to, label, isBack }: DrawnEdge, index: number, hasRoom: boolean): string {
  const ends = isBack ? `n${to} -> n${from} [dir=back` : `n${from} -> n${to} [`;
  return `${ends} id=${index} ${hasRoom && label !== '' ? placeholder(` ${label}`) : ''}]`;
}

export function toDot(drawing: Drawing): string {
  const order = inOrder(drawing.graph);
  const length = lengthOf(drawing, order);
  const splines = length > MAX_CURVED_LENGTH ? 'polyline' : 'spline';
  const hasRoom = length <= MAX_LABELLED_LENGTH;
  return `digraph {
    graph [${hasRoom ? 'nodesep=0.3 ranksep=0.42' : 'nodesep=0.55 ranksep=0.72'} splines=${splines} fontname=Courier fontsize=11 labeljust=l]
    graph [newrank=true nslimit=4 mclimit=0.5]
    node [shape=box fixedsize=true label=""]
    edge [fontname=Courier fontsize=11 arrowsize=0.8]
    ${clusterDot(drawing, 0, order)}
    ${drawing.edges.map((edge, index) => edgeDot(edge, index, hasRoom)).join('\n')}
    ${exitsBelowLoops(drawing, order).join('\n')}
  }`;
}
