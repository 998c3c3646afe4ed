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
// For speed, a graph with long edges gets no room set aside for labels, and then no curves either.
const MAX_LABELLED_LENGTH = 150;
const MAX_CURVED_LENGTH = 400;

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

function toDot(drawing: Drawing): string {
  const order = inOrder(drawing.graph);
  const length = lengthOf(drawing, order);
  const splines = length > MAX_CURVED_LENGTH ? 'polyline' : 'spline';
  return `digraph {
    graph [nodesep=0.3 ranksep=0.42 splines=${splines} fontname=Courier fontsize=11 labeljust=l]
    graph [newrank=true nslimit=4 mclimit=0.5]
    node [shape=box fixedsize=true label=""]
    edge [fontname=Courier fontsize=11 arrowsize=0.8]
    ${clusterDot(drawing, 0, order)}
    ${drawing.edges.map((edge, index) => edgeDot(edge, index, length <= MAX_LABELLED_LENGTH)).join('\n')}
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

function nearStart([start = [0, 0], ...rest]: Point[]): Point {
  const DISTANCE = 14;
  const [x, y] = start;
  const [nextX, nextY] = rest.find(([otherX, otherY]) => otherX !== x || otherY !== y) ?? [x, y + 1];
  const scale = DISTANCE / Math.hypot(nextX - x, nextY - y);
  return [x + (nextX - x) * scale, y + (nextY - y) * scale];
}

/** `pos` has the arrow's tip first, after "e," or "s," for the end of the curve that it is at. */
function toRoute({ pos = '', lp }: { pos?: string; lp?: string }): Route {
  const [tip, ...curve] = pos.split(' ');
  const points = curve.map(toPoint);
  if (pos.startsWith('s')) points.reverse();
  return { points, tip: toPoint(tip), label: lp === undefined ? nearStart(points) : toPoint(lp) };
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
