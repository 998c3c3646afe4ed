// The SVG of nodes, edges and loops.
import { svg } from '../dom';
import type { Graph } from '../inspection';
import { at } from '../util';
import { type DrawnEdge, type DrawnNode, type Line, type Mark, loopLabel } from './drawing';
import { type Box, LINE_HEIGHT, type Layout, PADDING, type Point, type Route, TITLE_HEIGHT, widthOf } from './layout';

const RADIUS = 6;

const classOf = (...names: (string | false)[]) => names.filter(Boolean).join(' ');

const badgeWidth = (text: string) => text.length * 6.7 + 10;

function badge(text: string, [x, y]: Point): SVGElement {
  const width = badgeWidth(text);
  return svg('g', { class: 'badge' },
    svg('rect', { x: x - width / 2, y: y - 8, width, height: 16, rx: 8 }),
    svg('text', { x, y: y + 4 }, text));
}

/** Inside the node if there is room, where it hides no arrow; else on the corner. */
function nodeBadge(text: string, lines: Line[], nodeWidth: number): SVGElement {
  if (lines[1]?.kind === 'room') return badge(text, [nodeWidth / 2, TITLE_HEIGHT + (LINE_HEIGHT + PADDING) / 2]);
  const width = badgeWidth(text);
  const fits = widthOf(at(lines, 0).text) + width + 2 * PADDING < nodeWidth;
  return badge(text, fits ? [nodeWidth - width / 2 - 4, TITLE_HEIGHT / 2] : [nodeWidth - width / 2 + 8, -4]);
}

export function loopFigure(graph: Graph, { loop, box, label }: Layout['loops'][number]): SVGElement {
  const isIrreducible = at(graph.loops, loop).headers.length > 1;
  return svg('g', { class: classOf('loop-region', isIrreducible && 'irreducible') },
    svg('rect', { ...box, rx: 2 * RADIUS }),
    svg('text', { x: box.x + 10, y: label[1] + 4 }, loopLabel(graph, loop)));
}

export function nodeFigure({ id, lines, kinds }: DrawnNode, { x, y, width, height }: Box, mark?: Mark): SVGElement {
  const baseline = (line: number) => (line === 0 ? 16.5 : TITLE_HEIGHT + line * LINE_HEIGHT);
  const figure = svg('g', {
    class: classOf('node', ...kinds, ...(mark?.classes ?? [])),
    transform: `translate(${x} ${y})`,
    'data-block': id,
    role: id === undefined ? undefined : 'button',
  },
  svg('rect', { class: 'halo', x: -4, y: -4, width: width + 8, height: height + 8, rx: RADIUS + 4 }),
  svg('rect', { class: 'box', width, height, rx: RADIUS }),
  ...lines.map(({ kind, text }, line) => svg('text', { class: kind, x: PADDING, y: baseline(line) }, text)));
  if (lines.length > 1) figure.append(svg('path', { class: 'rule', d: `M0 ${TITLE_HEIGHT}h${width}` }));
  if (mark?.badge !== undefined) figure.append(nodeBadge(mark.badge, lines, width));
  return figure;
}

function arrowhead([x, y]: Point, [tipX, tipY]: Point): string {
  const [dx, dy] = [(tipY - y) * 0.5, (x - tipX) * 0.5];
  return `M${x + dx} ${y + dy}L${tipX} ${tipY}L${x - dx} ${y - dy}z`;
}

export function edgeFigure({ label, isBack, isDead }: DrawnEdge, route: Route, mark?: Mark): SVGElement {
  const [start = route.tip, ...curves] = route.points;
  const [x, y] = route.label;
  const figure = svg('g', { class: classOf('edge', isBack && 'back', isDead && 'faded', ...(mark?.classes ?? [])) },
    svg('path', { class: 'line', d: `M${start.join(' ')}C${curves.flat().join(' ')}` }),
    svg('path', { class: 'head', d: arrowhead(curves.at(-1) ?? start, route.tip) }));
  if (mark?.badge !== undefined) figure.append(badge(mark.badge, [x, y]));
  else if (label !== '') figure.append(svg('text', { x, y: y + 4 }, label));
  return figure;
}
