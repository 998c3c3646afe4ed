// Places the labels that Graphviz set no room aside for: each on its edge, as near the start as it is clear.
import { at } from '../util';
import { type Drawing, loopLabel } from './drawing';
import { type Box, type Layout, type Point, type Route, boxAround, overlap, widthOf } from './geometry';

/** A route whose label may have no place yet. */
export type Course = Omit<Route, 'label'> & { label: Point | undefined };

const LABEL_HEIGHT = 14;
const SPACING = 7;
const MAX_TRIES = 24;

function onCurve(controls: Point[], t: number): Point {
  const weights = [(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t ** 2 * (1 - t), t ** 3];
  const mix = (axis: 0 | 1) => controls.reduce((total, point, i) => total + point[axis] * at(weights, i), 0);
  return [mix(0), mix(1)];
}

/** Points along an edge from its start, about `SPACING` apart. */
function* placesOn(points: Point[]): Generator<Point> {
  for (let first = 0; first + 3 < points.length; first += 3) {
    const [[x1, y1], [x2, y2]] = [at(points, first), at(points, first + 3)];
    const steps = Math.ceil(Math.hypot(x2 - x1, y2 - y1) / SPACING);
    for (let step = 1; step <= steps; step++) yield onCurve(points.slice(first, first + 4), step / steps);
  }
}

function clearPlace({ points, tip }: Course, size: Point, taken: Box[]): Point {
  const tried: Point[] = [];
  for (const place of placesOn(points)) {
    const box = boxAround(place, size);
    if (!taken.some((other) => overlap(box, other))) return place;
    if (tried.push(place) === MAX_TRIES) break;
  }
  return tried[1] ?? tried[0] ?? tip;
}

export function withLabels({ graph, edges }: Drawing, courses: Course[], { nodes, loops }: Pick<Layout, 'nodes' | 'loops'>): Route[] {
  const taken = [
    ...nodes.map(({ x, y, width, height }) => ({ x, y: y - 2, width, height: height + 6 })),
    ...loops.map(({ loop, label }) => boxAround(label, [widthOf(loopLabel(graph, loop)), LABEL_HEIGHT])),
  ];
  return courses.map((course, index) => {
    const { label: text } = at(edges, index);
    if (text === '') return { ...course, label: course.tip };
    const size: Point = [widthOf(text) + 2, LABEL_HEIGHT];
    const label = course.label ?? clearPlace(course, size, taken);
    taken.push(boxAround(label, size));
    return { ...course, label };
  });
}
