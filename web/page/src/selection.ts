// The selected block, by its id, so that it means the same in every view and outlasts edits and passes.
import { change } from './dom';

/** Stands for all the dispatchers, which share one label variable. */
export const DISPATCHER = Symbol('dispatcher');

export type Selected = string | typeof DISPATCHER | undefined;

type Listener = (origin: unknown) => void;

export class Selection {
  id: Selected;
  readonly #listeners: Listener[] = [];

  /** `origin` is the view in which the visitor chose it, which must not scroll under their hands. */
  set(id: Selected, origin?: unknown): void {
    if (id === this.id) return;
    this.id = id;
    for (const listener of this.#listeners) listener(origin);
  }

  listen(listener: Listener): void {
    this.#listeners.push(listener);
  }
}

const MOVES: Record<string, number> = { ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1 };

const BUTTONS = '[data-block], [data-dispatcher]';

const idOf = (button: Element): Selected => button.getAttribute('data-block') ?? DISPATCHER;

/** What makes an element the button of a block, or without an id, of a dispatcher. */
export const buttonAttributes = (id: string | undefined) =>
  ({ role: 'button', 'data-block': id, 'data-dispatcher': id === undefined ? '' : undefined });

/** Makes the elements with those attributes in a container selectable: one tab stop, and arrow keys inside it. */
export class BlockButtons {
  constructor(
    private readonly container: HTMLElement,
    private readonly selection: Selection,
    reveal: (element: Element) => void,
  ) {
    container.addEventListener('click', (event) => selection.set(this.#idAt(event), this));
    container.addEventListener('keydown', (event) => this.#onKey(event, reveal));
    selection.listen((origin) => {
      const first = this.mark();
      if (first && origin !== this) reveal(first);
    });
  }

  /** Call this after replacing the elements. Returns the first that is selected. */
  mark(): Element | undefined {
    const all = this.#all();
    const selected = all.filter((button) => idOf(button) === this.selection.id);
    for (const button of all) {
      change(button, 'aria-pressed', String(selected.includes(button)));
      change(button, 'tabindex', button === (selected[0] ?? all[0]) ? '0' : '-1');
    }
    return selected[0];
  }

  /** By `data-order`, where they have one. */
  #all() {
    return [...this.container.querySelectorAll<HTMLElement | SVGElement>(BUTTONS)]
      .map((button) => ({ button, order: Number(button.getAttribute('data-order')) }))
      .sort((a, b) => a.order - b.order).map(({ button }) => button);
  }

  #idAt({ target }: Event): Selected {
    const button = (target as Element).closest(BUTTONS);
    return button ? idOf(button) : undefined;
  }

  #onKey(event: KeyboardEvent, reveal: (element: Element) => void): void {
    const move = event.shiftKey ? undefined : MOVES[event.key];
    if (move !== undefined) {
      const all = this.#all();
      const next = all[all.findIndex((button) => button === event.target) + move];
      if (next) {
        next.focus({ preventScroll: true });
        this.selection.set(idOf(next), this);
        reveal(next);
      }
    } else if (event.key === 'Enter' || event.key === ' ') {
      this.selection.set(this.#idAt(event), this);
    } else if (event.key === 'Escape') {
      this.selection.set(undefined);
    } else {
      return;
    }
    event.preventDefault();
  }
}
