// The graph after a pass, with what it changed marked, and what it removed still in its place.
import type { Picture } from '../inspection';
import { at, clip, count } from '../util';
import type { BlockChange, Statement } from './changes';
import { type Drawing, type DrawnEdge, type Line, MAX_COLUMNS, type Marks, codeLine, draw } from './drawing';

const MAX_LINES = 24;
const MAX_UNFOLDED = 3;
const SIGNS = { added: '+ ', removed: '− ', same: '  ' };

function lineOf({ kind, text, change }: Statement): Line {
  const signed = `${SIGNS[change ?? 'same']}${kind === 'param' ? 'param ' : ''}${kind === 'code' ? codeLine(text).text : text}`;
  return { kind: change ?? (kind === 'exit' ? 'exit' : 'code'), text: clip(signed, MAX_COLUMNS) };
}

/** Long runs of unchanged code are folded. The title and the arrows already show unchanged parameters and edges. */
function linesOf({ statements }: BlockChange): Line[] {
  const runs: Statement[][] = [];
  for (const statement of statements.filter(({ kind, change }) => change !== undefined || kind === 'code' || kind === 'exit')) {
    const run = runs.at(-1);
    if (run && !statement.change && !at(run, 0).change) run.push(statement);
    else runs.push([statement]);
  }
  const note = (text: string): Line => ({ kind: 'code', text: `  … ${text}` });
  const lines = runs.flatMap((run) => (run.length > MAX_UNFOLDED ? [note(`${count(run.length, 'line')} as before`)] : run.map(lineOf)));
  return lines.length > MAX_LINES ? [...lines.slice(0, MAX_LINES - 1), note(`${lines.length - MAX_LINES + 1} more lines`)] : lines;
}

export function drawChanges(previous: Picture, { blocks, graph }: Picture, changes: Map<string, BlockChange>): [Drawing, Marks] {
  const all = [...blocks, ...previous.blocks.filter(({ id }) => changes.get(id)?.change === 'removed')];
  const nodes = all.map((_, block) => graph.nodes[block] ?? { block, successors: [], rank: null, dominator: null, loop: 0 });
  const drawing = draw(all, { ...graph, nodes });
  const marks: Marks = { nodes: new Map(), edges: new Map(), focus: [] };
  for (const [node, drawn] of drawing.nodes.entries()) {
    const { id } = at(all, node);
    const changed = changes.get(id);
    if (!changed) continue;
    const title: Line = changed.change === 'removed' ? { kind: 'title', text: clip(id, MAX_COLUMNS) } : at(drawn.lines, 0);
    drawn.lines = [title, ...linesOf(changed)];
    marks.nodes.set(node, { classes: [changed.change], badge: changed.change });
    marks.focus.push(node);
  }

  const nodeOf = new Map(all.map(({ id }, node) => [id, node]));
  const moved = (old: number) => nodeOf.get(at(previous.blocks, old).id) ?? 0;
  const oldEdges = draw(previous.blocks, previous.graph).edges
    .map((edge): DrawnEdge => ({ ...edge, from: moved(edge.from), to: moved(edge.to), label: '', isDead: true }));
  drawing.edges.push(...oldEdges.filter(({ from, to }) => Math.max(from, to) >= blocks.length));
  return [drawing, marks];
}
