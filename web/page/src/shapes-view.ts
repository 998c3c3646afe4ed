// The shapes pane: the tree of shapes as nested boxes.
import { html, part } from './dom';
import { nameOf } from './graph/drawing';
import type { Picture, Shape } from './inspection';
import { type Model, model, render } from './render';
import { BlockButtons, type Selection, buttonAttributes } from './selection';
import { at } from './util';

const kindLabel = (text: string) => model('span', { class: 'kind' }, text);

/** The shapes inside it are to be added to `content`. */
function shapeModel({ blocks, rewritten }: Picture, { kind, node }: Shape, isFresh: boolean, content: Model[]): Model {
  const classes = `shape ${kind}${isFresh ? ' fresh' : ''}`;
  if (node === null || kind === 'loop') {
    content.push(kindLabel(kind === 'loop' ? 'Loop' : 'Multiple'));
    return model('div', { class: classes, role: 'group', 'aria-label': kind }, content, kind);
  }
  if (kind === 'group') return model('div', { class: classes }, content, kind);
  const { block } = at(rewritten.nodes, node);
  content.push(model('code', {}, nameOf(blocks, rewritten, node)), kindLabel('Simple'));
  const attributes = buttonAttributes(block === null ? undefined : at(blocks, block).id);
  return model('div', { class: block === node ? classes : `${classes} added`, ...attributes }, content, block === null ? 'dispatcher' : kind);
}

export class ShapesView {
  readonly #pane = part('shapes');
  readonly #buttons: BlockButtons;

  constructor(selection: Selection) {
    this.#buttons = new BlockButtons(this.#pane, selection, (element) => this.#reveal(element));
  }

  reset(): void {
    this.#pane.scrollTo(0, 0);
  }

  showNotice(text: string): void {
    this.#pane.replaceChildren(html('p', { class: 'notice' }, text));
  }

  /** With `marksLast`, the last shape is shown as just made. */
  show(picture: Picture, shapes: Shape[], marksLast = false): void {
    if (shapes.length === 0) return this.showNotice('No shape has been made yet.');
    const open: Model[][] = [[]];
    for (const shape of shapes) {
      const content: Model[] = [];
      at(open, shape.depth).push(shapeModel(picture, shape, marksLast && shape === shapes.at(-1), content));
      open.splice(shape.depth + 1, Infinity, content);
    }
    render(this.#pane, [model('div', { class: 'chain' }, at(open, 0))]);
    this.#buttons.mark();
    const fresh = this.#pane.querySelector('.fresh');
    if (fresh) this.#reveal(fresh);
  }

  // scrollIntoView would move the whole page too.
  #reveal(element: Element): void {
    const [box, frame] = [element.getBoundingClientRect(), this.#pane.getBoundingClientRect()];
    const beyond = (start: number, end: number) => (start < 0 ? start - 16 : end > 0 ? end + 16 : 0);
    const nameEnd = Math.min(box.right, box.left + frame.width / 2);
    this.#pane.scrollBy(beyond(box.left - frame.left, nameEnd - frame.right), beyond(box.top - frame.top, box.bottom - frame.bottom));
  }
}
