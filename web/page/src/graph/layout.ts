// Gives a drawing its positions, through Graphviz. The DOT holds numbers and sizes alone, never the input's text.
import type { Graph } from '../inspection';
import { at } from '../util';
import { Channel } from '../workers/channel';
import { type Drawing, type DrawnEdge, type DrawnNode, inOrder, loopLabel } from './drawing';

export type Point = [x: number, y: number];

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Route {
  /** A start, and three more points for each Bézier curve. */
  points: Point[];
  tip: Point;
  label: Point;
}

export interface Layout {
  bounds: Box;
  nodes: Box[];
  edges: Route[];
  /** Outer loops first. */
  loops: { loop: number; box: Box; label: Point }[];
}

interface GraphvizOutput {
  bb: string;
  objects: { name: string; pos?: string; bb?: string; lp?: string }[];
  edges?: { id?: string; pos?: string; lp?: string }[];
}

export const LINE_HEIGHT = 16;
export const PADDING = 9;
export const TITLE_HEIGHT = 24;
const CHARACTER_WIDTH = 7.25;
// Widths come in steps, so that most keystrokes need no new layout.
const WIDTH_STEP = 16;

// Scripts past Latin, Greek and Cyrillic tend to take two columns.
const columns = (text: string) => text.length + (text.match(/[\u2e80-\ud7ff\uf900-\uffef]/g)?.length ?? 0);

export const widthOf = (text: string) => columns(text) * CHARACTER_WIDTH;

function sizeOf({ lines }: DrawnNode): Point {
  const text = Math.max(...lines.map(({ text }) => widthOf(text)));
  const body = lines.length > 1 ? (lines.length - 1) * LINE_HEIGHT + PADDING : 0;
  return [Math.max(Math.ceil((text + 2 * PADDING) / WIDTH_STEP) * WIDTH_STEP, 96), TITLE_HEIGHT + body];
}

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

function contains(graph: Graph, loop: number, node: number): boolean {
  let around = at(graph.nodes, node).loop;
  while (around !== loop && around !== 0) around = at(graph.loops, around).parent;
  return around === loop;
}

/** Unseen edges, from the last block of each loop to its exits, which put the exits below the body. */
function exitsBelowLoops({ graph, edges }: Drawing, order: number[]): string[] {
  return graph.loops.flatMap((_, loop) => {
    const last = order.findLast((node) => contains(graph, loop, node));
    const exits = edges.filter(({ from, to, isBack }) => !isBack && contains(graph, loop, from) && !contains(graph, loop, to));
    return [...new Set(exits.map(({ to }) => to))].map((to) => `n${String(last)} -> n${to} [style=invis weight=0]`);
  });
}

// A back edge is given turned round, so that all of a loop stands below its header.
function edgeDot({ from, to, label, isBack }: DrawnEdge, index: number): string {
  const ends = isBack ? `n${to} -> n${from} [dir=back` : `n${from} -> n${to} [`;
  return `${ends} id=${index} ${label === '' ? '' : placeholder(` ${label}`)}]`;
}

function toDot(drawing: Drawing): string {
  const order = inOrder(drawing.graph);
  return `digraph {
    graph [nodesep=0.3 ranksep=0.42 newrank=true nslimit=4 mclimit=0.5 fontname=Courier fontsize=11 labeljust=l]
    node [shape=box fixedsize=true label=""]
    edge [fontname=Courier fontsize=11 arrowsize=0.8]
    ${clusterDot(drawing, 0, order)}
    ${drawing.edges.map(edgeDot).join('\n')}
    ${exitsBelowLoops(drawing, order).join('\n')}
  }`;
}

function toPoint(text = ''): Point {
  const [x = 0, y = 0] = text.split(',').slice(-2).map(Number);
  return [x, y];
}

function toBox(text = ''): Box {
  const [x1 = 0, y1 = 0, x2 = 0, y2 = 0] = text.split(',').map(Number);
  return { x: x1, y: Math.min(y1, y2), width: x2 - x1, height: Math.abs(y2 - y1) };
}

/** `pos` has the arrow's tip first, after "e," or "s," for the end of the curve that it is at. */
function toRoute({ pos = '', lp }: { pos?: string; lp?: string }): Route {
  const [tip, ...curve] = pos.split(' ');
  const points = curve.map(toPoint);
  if (pos.startsWith('s')) points.reverse();
  const [a = [0, 0], b = a] = points.slice(Math.floor(points.length / 2) - 1);
  return { points, tip: toPoint(tip), label: lp === undefined ? [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2] : toPoint(lp) };
}

function toLayout(drawing: Drawing, { bb, objects, edges = [] }: GraphvizOutput): Layout {
  const named = new Map(objects.map((object) => [object.name, object]));
  const routes = new Map(edges.map((edge) => [edge.id, edge]));
  return {
    bounds: toBox(bb),
    nodes: drawing.nodes.map((node, index) => {
      const [x, y] = toPoint(named.get(`n${index}`)?.pos);
      const [width, height] = sizeOf(node);
      return { x: x - width / 2, y: y - height / 2, width, height };
    }),
    edges: drawing.edges.map((_, index) => toRoute(routes.get(String(index)) ?? {})),
    loops: objects.filter(({ name }) => name.startsWith('cluster'))
      .map(({ name, bb, lp }) => ({ loop: Number(name.slice('cluster'.length)), box: toBox(bb), label: toPoint(lp) })),
  };
}

export class Layouts {
  readonly #graphviz = new Channel<string, string>(
    () => new Worker(new URL('../workers/layout.ts', import.meta.url), { type: 'module' }));
  #last = { dot: '', output: '' };

  constructor() {
    this.#graphviz.warm();
  }

  /** Undefined if a later call took its place. */
  async of(drawing: Drawing): Promise<Layout | undefined> {
    const dot = toDot(drawing);
    if (dot === this.#last.dot) {
      this.#graphviz.cancel();
    } else {
      const output = await this.#graphviz.ask(dot);
      if (output === undefined) return undefined;
      this.#last = { dot, output };
    }
    return toLayout(drawing, JSON.parse(this.#last.output) as GraphvizOutput);
  }
}
