// The positions and sizes in a drawing.
import type { DrawnNode } from './drawing';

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

export const LINE_HEIGHT = 16;
export const PADDING = 9;
export const TITLE_HEIGHT = 24;
const CHARACTER_WIDTH = 7.25;
// Widths come in steps, so that most keystrokes need no new layout.
const WIDTH_STEP = 16;

// Scripts past Latin, Greek and Cyrillic tend to take two columns.
export const columns = (text: string) => text.length + (text.match(/[\u2e80-\ud7ff\uf900-\uffef]/g)?.length ?? 0);

export const widthOf = (text: string) => columns(text) * CHARACTER_WIDTH;

export function sizeOf({ lines }: DrawnNode): Point {
  const text = Math.max(...lines.map(({ text }) => widthOf(text)));
  const body = lines.length > 1 ? (lines.length - 1) * LINE_HEIGHT + PADDING : 0;
  return [Math.max(Math.ceil((text + 2 * PADDING) / WIDTH_STEP) * WIDTH_STEP, 96), TITLE_HEIGHT + body];
}

export const boxAround = ([x, y]: Point, [width, height]: Point): Box => ({ x: x - width / 2, y: y - height / 2, width, height });

export const overlap = (a: Box, b: Box) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
