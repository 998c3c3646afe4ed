// What stands in for a layout while Graphviz works: the blocks stay where they were, a new one goes beside a neighbour,
// and new edges go straight.
import { at } from '../util';
import { type Drawing, edgeKey } from './drawing';
import { type Box, type Layout, type Point, overlap, sizeOf } from './geometry';
import { type Course, withLabels } from './labels';

export interface Placed {
  drawing: Drawing;
  layout: Layout;
}

/** For each node, the one that it was in the earlier drawing. */
type Origins = (number | undefined)[];

const ARROW_LENGTH = 8;
const BEND = 40;
const GAP = 24;

/** From the bottom of one box to the top of another. */
function directCourse(from: Box, to: Box): Course {
  const [x, y] = [from.x + from.width / 2, from.y + from.height];
  const tip: Point = [to.x + to.width / 2, to.y];
  return { points: [[x, y], [x, y + BEND], [tip[0], tip[1] - BEND], [tip[0], tip[1] - ARROW_LENGTH]], tip, label: undefined };
}

/** A node with a new name, in the place of one whose name has gone, was renamed. */
function originsOf({ nodes }: Drawing, old: Drawing): Origins {
  const indices = new Map(old.nodes.map(({ key }, index) => [key, index]));
  const keys = new Set(nodes.map(({ key }) => key));
  const gone = old.nodes.map(({ key }) => !keys.has(key));
  return nodes.map(({ key }, index) => indices.get(key) ?? (gone[index] ? index : undefined));
}

function boxesOf({ nodes, edges, graph }: Drawing, origins: Origins, layout: Layout): Box[] {
  const boxes = nodes.map((node, index) => {
    const [origin, [width, height]] = [origins[index], sizeOf(node)];
    return origin === undefined ? undefined : { ...at(layout.nodes, origin), width, height };
  });
  return nodes.map((node, index) => {
    const kept = boxes[index];
    if (kept) return kept;
    const neighbour = edges.find(({ from, to }) => to === index && boxes[from])?.from ?? at(graph.nodes, index).successors[0];
    const anchor = boxes[neighbour ?? graph.entry] ?? at(layout.nodes, 0);
    const [width, height] = sizeOf(node);
    const box = { x: anchor.x, y: anchor.y + anchor.height + GAP, width, height };
    const obstacle = () => boxes.find((other) => other && overlap(box, other));
    for (let other = obstacle(); other; other = obstacle()) box.x = other.x + other.width + GAP;
    return (boxes[index] = box);
  });
}

/** A loop keeps its region while it keeps a header. */
function regionsOf({ graph }: Drawing, origins: Origins, { drawing: old, layout }: Placed): Layout['loops'] {
  return layout.loops.flatMap((region) => {
    const { headers } = at(old.graph.loops, region.loop);
    const loop = graph.loops.findIndex((now, index) => index !== 0 && now.headers.some((node) => headers.includes(origins[node] ?? -1)));
    return loop < 0 ? [] : [{ ...region, loop }];
  });
}

/** Undefined if too many blocks are new, or of another height, for it to be the same graph after an edit. */
export function draftOf(drawing: Drawing, last: Placed): Layout | undefined {
  const { drawing: old, layout } = last;
  const origins = originsOf(drawing, old);
  const changed = drawing.nodes.filter((node, index) => sizeOf(node)[1] !== layout.nodes[origins[index] ?? -1]?.height);
  if (changed.length > 2 + drawing.nodes.length / 4) return undefined;
  const nodes = boxesOf(drawing, origins, layout);
  const routes = new Map(old.edges.map(({ from, to }, index) => [edgeKey(from, to), at(layout.edges, index)]));
  const courses = drawing.edges.map(({ from, to }) =>
    routes.get(edgeKey(origins[from] ?? -1, origins[to] ?? -1)) ?? directCourse(at(nodes, from), at(nodes, to)));
  const loops = regionsOf(drawing, origins, last);
  return { bounds: layout.bounds, nodes, edges: withLabels(drawing, courses, { nodes, loops }), loops };
}
