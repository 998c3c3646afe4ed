// The graph pane.
import { byId, onClick, part, say } from '../dom';
import { render } from '../render';
import { BlockButtons, type Selection } from '../selection';
import { at, messageOf } from '../util';
import { Camera } from './camera';
import { type Placed, draftOf } from './draft';
import { type Drawing, type Marks, edgeKey, inOrder } from './drawing';
import { edgeFigure, loopFigure, nodeFigure } from './figures';
import type { Box, Layout } from './geometry';
import { Layouts } from './layout';

const PAGE_MARGIN = 16;

export class GraphView {
  readonly #frame = part('graph');
  readonly #world = byId('graph-world', SVGGElement);
  readonly #notice = part('graph-notice');
  readonly #camera = new Camera(this.#frame, this.#world);
  readonly #layouts = new Layouts();
  readonly #buttons: BlockButtons;
  readonly #boxes = new WeakMap<Element, Box>();
  #wanted: Drawing | undefined;
  #last: Placed | undefined;

  constructor(selection: Selection) {
    this.#buttons = new BlockButtons(this.#frame, selection, (element) => {
      const box = this.#boxes.get(element);
      if (box) this.#camera.reveal(box);
    });
    onClick('zoom-in', () => this.#camera.zoom(1.25));
    onClick('zoom-out', () => this.#camera.zoom(0.8));
    onClick('zoom-fit', () => this.#camera.fit());
  }

  /** Lets the next drawing be laid out and framed afresh. */
  reset(): void {
    this.#last = undefined;
    this.#camera.reset();
  }

  showNotice(text: string): void {
    this.#wanted = undefined;
    this.#world.replaceChildren();
    this.#frame.ariaBusy = 'false';
    say(this.#notice, text);
  }

  /** With `scrollsPage`, the page too moves to bring the marks' focus into sight. */
  async show(drawing: Drawing, marks?: Marks, scrollsPage = false): Promise<void> {
    this.#wanted = drawing;
    this.#frame.ariaBusy = 'true';
    const paintDraft = () => {
      const draft = this.#last && draftOf(drawing, this.#last);
      if (draft) this.#paint(drawing, draft, marks);
    };
    try {
      const layout = await this.#layouts.of(drawing, paintDraft);
      if (!layout || this.#wanted !== drawing) return;
      this.#last = { drawing, layout };
      this.#paint(drawing, layout, marks);
      if (scrollsPage) this.#scrollPageTo(marks?.focus.map((node) => at(layout.nodes, node)) ?? []);
      this.#frame.ariaBusy = 'false';
    } catch (error) {
      this.showNotice(`This graph could not be laid out: ${messageOf(error)}`);
    }
  }

  /** The first box wins, if they do not all fit. */
  #scrollPageTo(boxes: Box[]): void {
    for (const box of boxes.toReversed()) {
      const { top, bottom } = this.#camera.onScreen(box);
      // On a phone, the steps stay at the top of the screen, over the graph.
      const free = part('steps').offsetHeight + PAGE_MARGIN;
      scrollBy(0, Math.min(top - free, Math.max(bottom + PAGE_MARGIN - innerHeight, 0)));
    }
  }

  #paint({ graph, nodes, edges }: Drawing, layout: Layout, marks?: Marks): void {
    const hadFocus = this.#world.contains(document.activeElement);
    // The figures keep the input's order, which an edit of an edge leaves alone. To move one costs as much as to make it.
    const order = inOrder(graph);
    const figures = render(this.#world, [
      ...layout.loops.map((loop) => loopFigure(graph, loop)),
      ...edges.map((edge, index) => edgeFigure(edge, at(layout.edges, index), marks?.edges.get(edgeKey(edge.from, edge.to)))),
      ...nodes.map((node, index) => nodeFigure(node, at(layout.nodes, index), order.indexOf(index), marks?.nodes.get(index))),
    ]).slice(-nodes.length);
    for (const [index, figure] of figures.entries()) this.#boxes.set(figure, at(layout.nodes, index));
    const selected = this.#buttons.mark();
    if (hadFocus) this.#world.querySelector<SVGElement>('[tabindex="0"]')?.focus({ preventScroll: true });
    this.#camera.show(layout.bounds, at(layout.nodes, graph.entry), selected && this.#boxes.get(selected));
    for (const node of marks?.focus.toReversed() ?? []) this.#camera.reveal(at(layout.nodes, node));
    say(this.#notice);
  }
}
