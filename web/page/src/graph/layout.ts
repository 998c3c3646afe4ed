// Gives a drawing its positions, through Graphviz.
import { Channel } from '../workers/channel';
import type { Positions } from '../workers/layout';
import { toDot } from './dot';
import type { Drawing } from './drawing';
import { type Box, type Layout, type Point, boxAround, sizeOf } from './geometry';
import { type Course, withLabels } from './labels';

interface GraphvizOutput {
  bb: string;
  objects: { name: string; pos?: string; bb?: string; lp?: string }[];
  edges?: { id?: string; pos?: string; lp?: string }[];
}

// With more than this, the graph would come frames later than the other views.
const LONG_MS = 8;

const afterNextFrame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

function toPoint(text = ''): Point {
  const [x = 0, y = 0] = text.split(',').slice(-2).map(Number);
  return [x, y];
}

function toBox(text = ''): Box {
  const [x1 = 0, y1 = 0, x2 = 0, y2 = 0] = text.split(',').map(Number);
  return { x: x1, y: Math.min(y1, y2), width: x2 - x1, height: Math.abs(y2 - y1) };
}

/** `pos` has the arrow's tip first, after "e," or "s," for the end of the curve that it is at. */
function toCourse({ pos = '', lp }: { pos?: string; lp?: string }): Course {
  const [tip, ...curve] = pos.split(' ');
  const points = curve.map(toPoint);
  if (pos.startsWith('s')) points.reverse();
  return { points, tip: toPoint(tip), label: lp === undefined ? undefined : toPoint(lp) };
}

function toLayout(drawing: Drawing, { bb, objects, edges = [] }: GraphvizOutput): Layout {
  const named = new Map(objects.map((object) => [object.name, object]));
  const routes = new Map(edges.map((edge) => [edge.id, edge]));
  const nodes = drawing.nodes.map((node, index) => boxAround(toPoint(named.get(`n${index}`)?.pos), sizeOf(node)));
  const loops = objects.filter(({ name }) => name.startsWith('cluster'))
    .map(({ name, bb, lp }) => ({ loop: Number(name.slice('cluster'.length)), box: toBox(bb), label: toPoint(lp) }));
  const courses = drawing.edges.map((_, index) => toCourse(routes.get(String(index)) ?? {}));
  return { bounds: toBox(bb), nodes, edges: withLabels(drawing, courses, { nodes, loops }), loops };
}

export class Layouts {
  readonly #graphviz = new Channel<string, Positions>(
    () => new Worker(new URL('../workers/layout.ts', import.meta.url), { type: 'module' }));
  #last = { dot: '', output: '', ms: 0 };
  #calls = 0;

  constructor() {
    this.#graphviz.warm();
  }

  /** Undefined if a later call took its place. `onLongWait` is called at once, if the answer is likely to be slow. */
  async of(drawing: Drawing, onLongWait: () => void): Promise<Layout | undefined> {
    const call = ++this.#calls;
    const dot = toDot(drawing);
    if (dot === this.#last.dot) {
      this.#graphviz.cancel();
    } else {
      if (this.#last.ms > LONG_MS) {
        onLongWait();
        await afterNextFrame(); // or Graphviz would compete with that frame for the processor
        if (call !== this.#calls) return undefined;
      }
      const answer = await this.#graphviz.ask(dot);
      if (!answer) return undefined;
      this.#last = { dot, ...answer };
    }
    return toLayout(drawing, JSON.parse(this.#last.output) as GraphvizOutput);
  }
}
