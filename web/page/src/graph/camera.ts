// Pan and zoom, by mouse, touch and keyboard.
import { change } from '../dom';
import type { Box, Point } from './geometry';

const MARGIN = 16;
const MIN_SCALE = 0.02;
const MAX_SCALE = 4;
// A new drawing is shown whole, unless that would make it too small to read, or comically large.
const SMALLEST_WHOLE = 0.5;
const LEGIBLE_SCALE = 0.8;
const NATURAL_SCALE = 1.25;
// On a phone the frame is as tall as the drawing, at a scale that can be read, and one finger scrolls the page.
const PHONE = matchMedia('(width < 760px)');
const PHONE_SCALE = 1;
const DRAG_PIXELS = 4;
const PANS: Record<string, Point> = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] };

/** The shortest move that brings the range from `start` into 0..room; one too long shows its start. */
function shiftInto(start: number, length: number, room: number): number {
  return Math.max(MARGIN - start, Math.min(0, room - MARGIN - start - length));
}

export class Camera {
  #x = 0;
  #y = 0;
  #scale = 1;
  // Of the frame. To ask for it after each change would have the browser lay out the page there and then.
  #size: { width: number; height: number };
  #content: { bounds: Box; start: Box } | undefined;
  #movedByHand = false;
  #dragged = 0;
  readonly #pointers = new Map<number, Point>();

  constructor(private readonly frame: HTMLElement, private readonly world: SVGElement) {
    this.#size = { width: frame.clientWidth, height: frame.clientHeight };
    new ResizeObserver(() => {
      if (this.#measure()) this.#settle();
    }).observe(frame);
    frame.addEventListener('wheel', (event) => {
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY * (event.ctrlKey ? 0.01 : 0.002)), this.#locate(event));
    }, { passive: false });
    frame.addEventListener('pointerdown', (event) => {
      this.#pointers.set(event.pointerId, this.#locate(event));
      this.#dragged = 0;
    });
    addEventListener('pointermove', (event) => this.#drag(event));
    for (const type of ['pointerup', 'pointercancel'] as const) {
      addEventListener(type, ({ pointerId }) => this.#pointers.delete(pointerId));
    }
    frame.addEventListener('click', (event) => {
      if (this.#dragged > DRAG_PIXELS) event.stopImmediatePropagation();
    }, { capture: true });
    frame.addEventListener('keydown', (event) => this.#onKey(event));
  }

  /** Takes a new drawing. The view stays where the visitor put it, unless `reset` was called. */
  show(bounds: Box, start: Box, selected: Box | undefined): void {
    this.#content = { bounds, start };
    if (PHONE.matches) this.#growTo(bounds.height * PHONE_SCALE + 2 * MARGIN);
    this.#settle();
    if (selected && !this.#movedByHand) this.reveal(selected);
  }

  reset(): void {
    this.#movedByHand = false;
  }

  fit(): void {
    this.#movedByHand = true;
    this.#frameContent(0);
  }

  zoom(factor: number, [x, y]: Point = [this.#size.width / 2, this.#size.height / 2]): void {
    const growth = Math.min(Math.max(this.#scale * factor, MIN_SCALE), MAX_SCALE) / this.#scale;
    this.#scale *= growth;
    this.#pan((x - this.#x) * (1 - growth), (y - this.#y) * (1 - growth));
  }

  reveal({ x, y, width, height }: Box): void {
    const scale = this.#scale;
    this.#x += shiftInto(this.#x + x * scale, width * scale, this.#size.width);
    this.#y += shiftInto(this.#y + y * scale, height * scale, this.#size.height);
    this.#apply();
  }

  onScreen({ y, height }: Box): { top: number; bottom: number } {
    const top = this.frame.getBoundingClientRect().top + this.#y + y * this.#scale;
    return { top, bottom: top + height * this.#scale };
  }

  #growTo(height: number): void {
    this.frame.parentElement?.style.setProperty('--drawing-height', `${Math.ceil(height)}px`);
    this.#measure();
  }

  /** Whether the frame's size has changed. */
  #measure(): boolean {
    const old = this.#size;
    this.#size = { width: this.frame.clientWidth, height: this.frame.clientHeight };
    return old.width !== this.#size.width || old.height !== this.#size.height;
  }

  #settle(): void {
    if (this.#movedByHand) return;
    if (PHONE.matches) this.#frameContent(PHONE_SCALE, PHONE_SCALE);
    else this.#frameContent(SMALLEST_WHOLE);
  }

  #frameContent(minScale: number, legibleScale = LEGIBLE_SCALE): void {
    if (!this.#content) return;
    const { bounds, start } = this.#content;
    const { width, height } = this.#size;
    const whole = Math.min((width - 2 * MARGIN) / bounds.width, (height - 2 * MARGIN) / bounds.height, NATURAL_SCALE);
    this.#scale = whole < minScale ? legibleScale : whole;
    this.#x = this.#withinSides(width / 2 - (start.x + start.width / 2) * this.#scale);
    this.#y = Math.max((height - bounds.height * this.#scale) / 2, MARGIN);
    this.reveal(start);
  }

  /** The nearest `x` at which the drawing fills the frame's width, or is centred in it. */
  #withinSides(x: number): number {
    const spare = this.#size.width - (this.#content?.bounds.width ?? 0) * this.#scale;
    return spare >= 2 * MARGIN ? spare / 2 : Math.min(Math.max(x, spare - MARGIN), MARGIN);
  }

  #pan(dx: number, dy: number): void {
    this.#x += dx;
    this.#y += dy;
    this.#movedByHand = true;
    this.#apply();
  }

  #apply(): void {
    change(this.world, 'transform', `translate(${this.#x} ${this.#y}) scale(${this.#scale})`);
  }

  #locate({ clientX, clientY }: MouseEvent): Point {
    const { left, top } = this.frame.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  #drag(event: PointerEvent): void {
    const before = this.#pointers.get(event.pointerId);
    if (!before) return;
    const now = this.#locate(event);
    const distance = (a: Point, b: Point) => Math.hypot(a[0] - b[0], a[1] - b[1]);
    const other = [...this.#pointers.values()].find((point) => point !== before);
    this.#pointers.set(event.pointerId, now);
    this.#dragged += distance(before, now);
    const [dx, dy] = [now[0] - before[0], now[1] - before[1]];
    if (other) {
      // The point between the two fingers stays under them.
      this.#pan(dx / 2, dy / 2);
      this.zoom(distance(now, other) / Math.max(distance(before, other), 1), [(now[0] + other[0]) / 2, (now[1] + other[1]) / 2]);
    } else if (event.pointerType === 'touch') {
      if (this.#dragged > DRAG_PIXELS && Math.abs(dx) > Math.abs(dy)) this.#pan(this.#withinSides(this.#x + dx) - this.#x, 0);
    } else if (this.#dragged > DRAG_PIXELS) {
      this.#pan(dx, dy);
    }
  }

  #onKey(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey) return;
    const pan = event.shiftKey ? PANS[event.key] : undefined;
    if (pan) this.#pan(...pan);
    else if (event.key === '+' || event.key === '=') this.zoom(1.25);
    else if (event.key === '-') this.zoom(0.8);
    else if (event.key === '0') this.fit();
    else return;
    event.preventDefault();
  }
}
