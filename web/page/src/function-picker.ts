// A searchable list of the module's functions: a combobox, as the ARIA practices describe it.
import { byId, html, part } from './dom';
import type { Inspection } from './inspection';
import { count } from './util';

const MAX_LISTED = 200;

/** `number` is what the Wasm on show calls it, unless a pass has removed it. */
type Entry = Inspection['functions'][number] & { number: number | undefined };

function detailsOf({ name, number, blocks }: Entry): string {
  const size = blocks === 0 ? 'imported' : count(blocks, 'block');
  return number === undefined || String(number) === name ? size : `no. ${number} · ${size}`;
}

export class FunctionPicker {
  readonly #input = byId('function-search', HTMLInputElement);
  readonly #list = part('function-list');
  #functions: Entry[] = [];
  #matches: Entry[] = [];
  #chosen = '';
  #active = 0;

  constructor(private readonly onPick: (name: string) => void) {
    for (const type of ['focus', 'click']) {
      this.#input.addEventListener(type, () => {
        if (!this.#list.hidden) return;
        this.#input.select();
        this.#search('');
      });
    }
    this.#input.addEventListener('input', () => this.#search(this.#input.value));
    this.#input.addEventListener('blur', () => this.#close());
    this.#input.addEventListener('keydown', (event) => this.#onKey(event));
    // The field keeps the focus, or the list would close before the click.
    this.#list.addEventListener('mousedown', (event) => event.preventDefault());
  }

  show(inspection: Inspection | undefined): void {
    const { functions = [], shown, code } = inspection ?? {};
    const numbers = code && new Map(code.positions.map((position, number) => [position, number]));
    this.#functions = functions.map((one) => ({ ...one, number: numbers ? numbers.get(one.position) : one.position }));
    this.#chosen = shown?.function ?? '';
    part('function-picker').hidden = functions.filter(({ blocks }) => blocks > 0).length < 2;
    if (this.#list.hidden) this.#input.value = this.#chosen;
  }

  /** Exact matches come first, and only they may be imports, which have nothing to show. */
  #find(query: string): Entry[] {
    const word = query.trim().replace(/^\$/, '');
    const tests: ((entry: Entry) => boolean)[] = [
      ({ number }) => number?.toString() === word,
      ({ name }) => name === query || name === word,
      ({ name, blocks }) => blocks > 0 && name.toLowerCase().includes(word.toLowerCase()),
    ];
    return [...new Set(tests.flatMap((test) => this.#functions.filter(test)))];
  }

  #search(query: string): void {
    const all = this.#find(query);
    this.#matches = all.slice(0, MAX_LISTED);
    this.#list.replaceChildren(...this.#matches.map((entry, index) => {
      const attributes = { id: `function-${index}`, role: 'option', 'aria-disabled': String(entry.blocks === 0) };
      const option = html('li', attributes, html('code', {}, entry.name), html('span', {}, detailsOf(entry)));
      option.addEventListener('click', () => this.#pick(index));
      return option;
    }));
    const unlisted = all.length - this.#matches.length;
    if (unlisted > 0 || all.length === 0) {
      this.#list.append(html('li', { role: 'presentation' }, unlisted > 0 ? `Type to search ${unlisted} more` : 'No function has such a name or number'));
    }
    this.#setOpen(true);
    this.#activate(0);
  }

  #activate(index: number): void {
    this.#active = Math.max(Math.min(index, this.#matches.length - 1), 0);
    this.#list.querySelectorAll('[role=option]').forEach((option, position) => {
      option.ariaSelected = String(position === this.#active);
      if (position === this.#active) option.scrollIntoView({ block: 'nearest' });
    });
    this.#input.setAttribute('aria-activedescendant', `function-${this.#active}`);
  }

  #pick(index: number): void {
    const match = this.#matches[index];
    if (!match?.blocks) return;
    this.#chosen = match.name;
    this.#close();
    this.onPick(match.name);
  }

  #close(): void {
    this.#setOpen(false);
    this.#input.value = this.#chosen;
  }

  #setOpen(isOpen: boolean): void {
    this.#list.hidden = !isOpen;
    this.#input.ariaExpanded = String(isOpen);
  }

  #onKey(event: KeyboardEvent): void {
    if (event.key === 'ArrowDown' && this.#list.hidden) this.#search('');
    else if (event.key === 'ArrowDown') this.#activate(this.#active + 1);
    else if (event.key === 'ArrowUp') this.#activate(this.#active - 1);
    else if (event.key === 'Enter' && !this.#list.hidden) this.#pick(this.#active);
    else if (event.key === 'Escape') this.#close();
    else return;
    event.preventDefault();
  }
}
