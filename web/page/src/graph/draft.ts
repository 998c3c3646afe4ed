// What stands in for a layout while Graphviz works: the blocks stay where they were, and new edges go straight.
import { at } from '../util';
import type { Drawing } from './drawing';
import { type Box, type Layout, type Point, sizeOf } from './geometry';
import { type Course, withLabels } from './labels';

export interface Placed {
  drawing: Drawing;
  layout: Layout;
}

const ARROW_LENGTH = 8;
const BEND = 40;
const MAX_RESIZED = 2;

/** From the bottom of one box to the top of another. */
function directCourse(from: Box, to: Box): Course {
  const [x, y] = [from.x + from.width / 2, from.y + from.height];
  const tip: Point = [to.x + to.width / 2, to.y];
  return { points: [[x, y], [x, y + BEND], [tip[0], tip[1] - BEND], [tip[0], tip[1] - ARROW_LENGTH]], tip, label: undefined };
}

/** Tells a loop by the blocks that it holds itself. */
function loopKey({ graph, nodes }: Drawing, loop: number): string {
  return nodes.filter((_, node) => at(graph.nodes, node).loop === loop).map(({ key }) => key).join();
}

/** Undefined if the drawing has a block that the earlier one lacks, or is not of much the same sizes. */
export function draftOf(drawing: Drawing, { drawing: old, layout }: Placed): Layout | undefined {
  const boxes = new Map(old.nodes.map(({ key }, index) => [key, at(layout.nodes, index)]));
  const routes = new Map(old.edges.map(({ key }, index) => [key, at(layout.edges, index)]));
  const regions = new Map(layout.loops.map((region) => [loopKey(old, region.loop), region]));
  const nodes = drawing.nodes.flatMap((node) => {
    const box = boxes.get(node.key);
    const [width, height] = sizeOf(node);
    return box ? [{ ...box, width, height }] : [];
  });
  const resized = drawing.nodes.filter((node) => sizeOf(node)[1] !== boxes.get(node.key)?.height);
  if (nodes.length < drawing.nodes.length || resized.length > MAX_RESIZED) return undefined;
  const courses = drawing.edges.map(({ key, from, to }) => routes.get(key) ?? directCourse(at(nodes, from), at(nodes, to)));
  const loops = drawing.graph.loops.flatMap((_, loop) => {
    const region = loop === 0 ? undefined : regions.get(loopKey(drawing, loop));
    return region ? [{ ...region, loop }] : [];
  });
  return { bounds: layout.bounds, nodes, edges: withLabels(drawing, courses, { nodes, loops }), loops };
}
