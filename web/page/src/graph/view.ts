// The graph pane.
import { byId, onClick, part, say, updateChildren } from '../dom';
import { BlockButtons, type Selection } from '../selection';
import { at, messageOf } from '../util';
import { Camera } from './camera';
import { type Drawing, type Marks, edgeKey, inOrder } from './drawing';
import { edgeFigure, loopFigure, nodeFigure } from './figures';
import { type Box, type Layout, Layouts } from './layout';

export class GraphView {
  readonly #frame = part('graph');
  readonly #world = byId('graph-world', SVGGElement);
  readonly #notice = part('graph-notice');
  readonly #camera = new Camera(this.#frame, this.#world);
  readonly #layouts = new Layouts();
  readonly #buttons: BlockButtons;
  readonly #boxes = new WeakMap<Element, Box>();
  #wanted: Drawing | undefined;

  constructor(selection: Selection) {
    this.#buttons = new BlockButtons(this.#frame, selection, (element) => {
      const box = this.#boxes.get(element);
      if (box) this.#camera.reveal(box);
    });
    onClick('zoom-in', () => this.#camera.zoom(1.25));
    onClick('zoom-out', () => this.#camera.zoom(0.8));
    onClick('zoom-fit', () => this.#camera.fit());
  }

  /** Lets the next drawing be framed afresh. */
  resetCamera(): void {
    this.#camera.reset();
  }

  showNotice(text: string): void {
    this.#wanted = undefined;
    this.#world.replaceChildren();
    this.#frame.ariaBusy = 'false';
    say(this.#notice, text);
  }

  async show(drawing: Drawing, marks?: Marks): Promise<void> {
    this.#wanted = drawing;
    this.#frame.ariaBusy = 'true';
    try {
      const layout = await this.#layouts.of(drawing);
      if (layout && this.#wanted === drawing) this.#paint(drawing, layout, marks);
    } catch (error) {
      this.showNotice(`This graph could not be laid out: ${messageOf(error)}`);
    }
  }

  #paint({ graph, nodes, edges }: Drawing, layout: Layout, marks?: Marks): void {
    const hadFocus = this.#world.contains(document.activeElement);
    updateChildren(this.#world, [
      ...layout.loops.map((loop) => loopFigure(graph, loop)),
      ...edges.map((edge, index) => edgeFigure(edge, at(layout.edges, index), marks?.edges.get(edgeKey(edge.from, edge.to)))),
      ...inOrder(graph).map((node) => {
        const figure = nodeFigure(at(nodes, node), at(layout.nodes, node), marks?.nodes.get(node));
        this.#boxes.set(figure, at(layout.nodes, node));
        return figure;
      }),
    ]);
    this.#buttons.mark();
    if (hadFocus) this.#world.querySelector<SVGElement>('[tabindex="0"]')?.focus({ preventScroll: true });
    this.#camera.show(layout.bounds, at(layout.nodes, graph.entry));
    for (const node of marks?.focus.toReversed() ?? []) this.#camera.reveal(at(layout.nodes, node));
    this.#frame.ariaBusy = 'false';
    say(this.#notice);
  }
}
