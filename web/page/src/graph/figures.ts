// The SVG of nodes, edges and loops.
import type { Graph } from '../inspection';
import { type Model, model } from '../render';
import { buttonAttributes } from '../selection';
import { at } from '../util';
import { type DrawnEdge, type DrawnNode, type Line, type Mark, loopLabel } from './drawing';
import { type Box, LINE_HEIGHT, type Layout, PADDING, type Point, type Route, TITLE_HEIGHT, widthOf } from './geometry';

const RADIUS = 6;

const classOf = (...names: (string | false)[]) => names.filter(Boolean).join(' ');

const badgeWidth = (text: string) => text.length * 6.7 + 10;

// Text that moves with a group around it need not be laid out again.
const textAt = ([x, y]: Point, text: string) =>
  model('g', { class: 'label', transform: `translate(${x} ${y + 4})` }, [model('text', {}, text)]);

function badge(text: string, [x, y]: Point): Model {
  const width = badgeWidth(text);
  return model('g', { class: 'badge' }, [model('rect', { x: x - width / 2, y: y - 8, width, height: 16, rx: 8 }), textAt([x, y], text)]);
}

/** Inside the node if there is room, where it hides no arrow; else on the corner. */
function nodeBadge(text: string, lines: Line[], nodeWidth: number): Model {
  if (lines[1]?.kind === 'room') return badge(text, [nodeWidth / 2, TITLE_HEIGHT + (LINE_HEIGHT + PADDING) / 2]);
  const width = badgeWidth(text);
  const fits = widthOf(at(lines, 0).text) + width + 2 * PADDING < nodeWidth;
  return badge(text, fits ? [nodeWidth - width / 2 - 4, TITLE_HEIGHT / 2] : [nodeWidth - width / 2 + 8, -4]);
}

export function loopFigure(graph: Graph, { loop, box, label }: Layout['loops'][number]): Model {
  const isIrreducible = at(graph.loops, loop).headers.length > 1;
  const parts = [model('rect', { ...box, rx: 2 * RADIUS }), textAt([box.x + 10, label[1]], loopLabel(graph, loop))];
  return model('g', { class: classOf('loop-region', isIrreducible && 'irreducible') }, parts);
}

/** `order` is its place for the arrow keys. */
export function nodeFigure({ key, id, lines, kinds }: DrawnNode, { x, y, width, height }: Box, order: number, mark?: Mark): Model {
  const baseline = (line: number) => (line === 0 ? 16.5 : TITLE_HEIGHT + line * LINE_HEIGHT);
  const parts = [
    model('rect', { class: 'halo', x: -4, y: -4, width: width + 8, height: height + 8, rx: RADIUS + 4 }),
    model('rect', { class: 'box', width, height, rx: RADIUS }),
    ...lines.map(({ kind, text }, line) => model('text', { class: kind, x: PADDING, y: baseline(line) }, text)),
  ];
  if (lines.length > 1) parts.push(model('path', { class: 'rule', d: `M0 ${TITLE_HEIGHT}h${width}` }));
  if (mark?.badge !== undefined) parts.push(nodeBadge(mark.badge, lines, width));
  return model('g', {
    class: classOf('node', ...kinds, ...(mark?.classes ?? [])),
    transform: `translate(${x} ${y})`,
    'data-order': order,
    ...buttonAttributes(id),
  }, parts, key);
}

function arrowhead([x, y]: Point, [tipX, tipY]: Point): string {
  const [dx, dy] = [(tipY - y) * 0.5, (x - tipX) * 0.5];
  return `M${x + dx} ${y + dy}L${tipX} ${tipY}L${x - dx} ${y - dy}z`;
}

export function edgeFigure({ key, label, isBack, isDead, isHandler }: DrawnEdge, route: Route, mark?: Mark): Model {
  const [start = route.tip, ...curves] = route.points;
  const parts = [
    model('path', { class: 'line', d: `M${start.join()}C${curves.join()}` }),
    model('path', { class: 'head', d: arrowhead(curves.at(-1) ?? start, route.tip) }),
  ];
  if (mark?.badge !== undefined) parts.push(badge(mark.badge, route.label));
  else if (label !== '') parts.push(textAt(route.label, label));
  return model('g', { class: classOf('edge', isBack && 'back', isHandler && 'handler', isDead && 'faded', ...(mark?.classes ?? [])) }, parts, key);
}
