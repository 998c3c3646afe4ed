// What is to be drawn of a graph, before it has positions.
import type { Block, Graph } from '../inspection';
import { at, clip } from '../util';

export interface Line {
  kind: 'title' | 'code' | 'position' | 'exit' | 'note' | 'added' | 'removed' | 'room'; // room is left blank, for a badge
  text: string;
}

export interface DrawnNode {
  /** Tells it from the others, and is the same after an edit elsewhere. */
  key: string;
  /** Of its block; a dispatcher has none. */
  id: string | undefined;
  lines: Line[];
  kinds: ('dead' | 'copy' | 'dispatcher')[];
}

/** All the edges from one node to another. */
export interface DrawnEdge {
  key: string;
  from: number;
  to: number;
  label: string;
  isBack: boolean;
  isDead: boolean;
  /** Only an exception takes it. */
  isHandler: boolean;
}

export interface Drawing {
  graph: Graph;
  nodes: DrawnNode[];
  edges: DrawnEdge[];
}

/** Marks laid over a drawing, which do not move anything. */
export interface Mark {
  classes: string[];
  badge?: string;
}

export interface Marks {
  nodes: Map<number, Mark>;
  /** By `edgeKey`. */
  edges: Map<string, Mark>;
  /** The nodes to bring into view. */
  focus: number[];
}

export const edgeKey = (from: number, to: number) => `${from}-${to}`;

const MAX_LINES = 7;
export const MAX_COLUMNS = 38;

/** A node's name. Copies are told apart by primes, and dispatchers by numbers. */
export function nameOf(blocks: Block[], graph: Graph, node: number): string {
  const { block } = at(graph.nodes, node);
  const alike = graph.nodes.flatMap((other, index) => (other.block === block ? [index] : []));
  const position = alike.indexOf(node);
  if (block === null) return alike.length === 1 ? 'dispatcher' : `dispatcher ${position + 1}`;
  const id = clip(at(blocks, block).id, 24);
  return position > 3 ? `${id}′${position}` : id + '′'.repeat(position);
}

const shorten = (lines: string[]) =>
  (lines.length > MAX_LINES ? [...lines.slice(0, MAX_LINES - 1), `… ${lines.length - MAX_LINES + 1} more lines`] : lines);

const wrap = (text: string) => shorten(text.match(new RegExp(`\\S.{0,${MAX_COLUMNS - 1}}(?= |$)|\\S+`, 'gs')) ?? []);

/** The engine shows a position as "@ src/sum.c:12:5". Its folders are left out, or they would push the line out of the box. */
export const codeLine = (text: string): Line =>
  (text.startsWith('@ ') ? { kind: 'position', text: `@ ${text.slice(2).split(/[/\\]/).at(-1) ?? ''}` } : { kind: 'code', text });

function linesOf({ code, exit }: Block): Line[] {
  const lines = shorten(code).map(codeLine);
  return exit === '' ? lines : [...lines, { kind: 'exit', text: exit }];
}

function drawNode(blocks: Block[], graph: Graph, node: number, note: string | undefined): DrawnNode {
  const { block: index, rank } = at(graph.nodes, node);
  const name = nameOf(blocks, graph, node);
  if (index === null) {
    return { key: name, id: undefined, lines: [{ kind: 'title', text: name }, { kind: 'exit', text: 'switch label' }], kinds: ['dispatcher'] };
  }
  const block = at(blocks, index);
  const kinds: DrawnNode['kinds'] = [];
  if (rank === null) kinds.push('dead');
  if (index !== node) kinds.push('copy');
  const params = block.params.length > 0 ? ` (${block.params.join(', ')})` : '';
  const lines: Line[] = [{ kind: 'title', text: [name + params, ...kinds].join(' · ') }, ...linesOf(block)];
  if (note !== undefined) lines.push(...wrap(note).map((text): Line => ({ kind: 'note', text })));
  return { key: `${name}:${block.id}`, id: block.id, lines: lines.map(({ kind, text }) => ({ kind, text: clip(text, MAX_COLUMNS) })), kinds };
}

function drawEdges(blocks: Block[], graph: Graph, nodes: DrawnNode[], from: number): DrawnEdge[] {
  const { block, successors, rank } = at(graph.nodes, from);
  const labels = block === null ? [] : at(blocks, block).edges;
  const firstHandler = successors.length - (block === null ? 0 : at(blocks, block).handlers);
  return [...new Set(successors)].map((to) => ({
    key: `${at(nodes, from).key} → ${at(nodes, to).key}`,
    from,
    to,
    label: clip(labels.filter((label, edge) => successors[edge] === to && label !== '').join(', '), 20),
    isBack: rank !== null && (at(graph.nodes, to).rank ?? Infinity) <= rank,
    isDead: rank === null,
    isHandler: successors.indexOf(to) >= firstHandler,
  }));
}

export function draw(blocks: Block[], graph: Graph, noteOf?: (node: number) => string | undefined): Drawing {
  const nodes = graph.nodes.map((_, node) => drawNode(blocks, graph, node, noteOf?.(node)));
  return { graph, nodes, edges: graph.nodes.flatMap((_, node) => drawEdges(blocks, graph, nodes, node)) };
}

/** Without code, which the algorithm never looks at, and with room for a badge on each node and edge. */
export function drawBare(blocks: Block[], graph: Graph): Drawing {
  const { nodes, edges } = draw(blocks, graph);
  return {
    graph,
    nodes: nodes.map((node) => ({ ...node, lines: [at(node.lines, 0), { kind: 'room', text: ' '.repeat(10) }] })),
    edges: edges.map((edge) => ({ ...edge, label: ' '.repeat(edge.isBack ? 'continue'.length : 'break'.length) })),
  };
}

export function contains(graph: Graph, loop: number, node: number): boolean {
  let around = at(graph.nodes, node).loop;
  while (around !== loop && around !== 0) around = at(graph.loops, around).parent;
  return around === loop;
}

export function loopLabel(graph: Graph, loop: number): string {
  const { headers } = at(graph.loops, loop);
  if (headers.length === 1) return 'loop';
  const outside = graph.nodes.filter(({ rank }, node) => rank !== null && !contains(graph, loop, node));
  const entered = new Set(outside.flatMap(({ successors }) => successors));
  return `irreducible: ${headers.filter((header) => entered.has(header)).length} entries`;
}

/** The nodes in reverse postorder, and then the dead ones. */
export function inOrder({ nodes }: Graph): number[] {
  const place = (node: number) => at(nodes, node).rank ?? nodes.length + node;
  return [...nodes.keys()].sort((a, b) => place(a) - place(b));
}
