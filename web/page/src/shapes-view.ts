// The shapes pane: the tree of shapes as nested boxes.
import { html, part, updateChildren } from './dom';
import { nameOf } from './graph/drawing';
import type { Picture, Shape } from './inspection';
import { BlockButtons, type Selection } from './selection';
import { at } from './util';

function shapeElement({ blocks, rewritten }: Picture, { kind, node }: Shape): HTMLElement {
  if (node === null || kind === 'loop') {
    return html('div', { class: `shape ${kind}`, role: 'group', 'aria-label': kind },
      html('span', { class: 'kind' }, kind === 'loop' ? 'Loop' : 'Multiple'));
  }
  if (kind === 'group') return html('div', { class: 'shape group' });
  const { block } = at(rewritten.nodes, node);
  const name = html('code', {}, nameOf(blocks, rewritten, node));
  const attributes = block === null ? {} : { role: 'button', 'data-block': at(blocks, block).id };
  return html('div', { class: block === node ? 'shape simple' : 'shape simple added', ...attributes },
    name, html('span', { class: 'kind' }, 'Simple'));
}

export class ShapesView {
  readonly #pane = part('shapes');
  readonly #buttons: BlockButtons;

  constructor(selection: Selection) {
    this.#buttons = new BlockButtons(this.#pane, selection, (element) => this.#reveal(element));
  }

  showNotice(text: string): void {
    this.#pane.replaceChildren(html('p', { class: 'notice' }, text));
  }

  /** With `marksLast`, the last shape is shown as just made. */
  show(picture: Picture, shapes: Shape[], marksLast = false): void {
    const open: HTMLElement[] = [html('div', { class: 'chain' })];
    for (const shape of shapes) {
      const element = shapeElement(picture, shape);
      at(open, shape.depth).append(element);
      open.splice(shape.depth + 1, Infinity, element);
    }
    if (shapes.length === 0) return this.showNotice('No shape has been made yet.');
    const last = at(open, open.length - 1);
    last.classList.toggle('fresh', marksLast);
    updateChildren(this.#pane, open.slice(0, 1));
    this.#buttons.mark();
    if (marksLast && last.isConnected) this.#reveal(last);
  }

  // scrollIntoView would move the whole page too.
  #reveal(element: Element): void {
    const [box, frame] = [element.getBoundingClientRect(), this.#pane.getBoundingClientRect()];
    const beyond = (start: number, end: number) => (start < 0 ? start - 16 : end > 0 ? end + 16 : 0);
    const nameEnd = Math.min(box.right, box.left + frame.width / 2);
    this.#pane.scrollBy(beyond(box.left - frame.left, nameEnd - frame.right), beyond(box.top - frame.top, box.bottom - frame.bottom));
  }
}
