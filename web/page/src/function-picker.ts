// A searchable list of the module's functions: a combobox, as the ARIA practices describe it.
import { byId, html, part } from './dom';
import type { Inspection } from './inspection';
import { count } from './util';

const MAX_LISTED = 200;

export class FunctionPicker {
  readonly #input = byId('function-search', HTMLInputElement);
  readonly #list = part('function-list');
  #functions: Inspection['functions'] = [];
  #matches: Inspection['functions'] = [];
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

  show(functions: Inspection['functions'], chosen = ''): void {
    this.#functions = functions;
    this.#chosen = chosen;
    part('function-picker').hidden = functions.length < 2;
    if (this.#list.hidden) this.#input.value = chosen;
  }

  #search(query: string): void {
    const all = this.#functions.filter(({ name }) => name.toLowerCase().includes(query.toLowerCase()));
    this.#matches = [...all.filter(({ name }) => name === query), ...all.filter(({ name }) => name !== query)].slice(0, MAX_LISTED);
    this.#list.replaceChildren(...this.#matches.map(({ name, blocks }, index) => {
      const option = html('li', { id: `function-${index}`, role: 'option' }, html('code', {}, name), html('span', {}, count(blocks, 'block')));
      option.addEventListener('click', () => this.#pick(index));
      return option;
    }));
    const unlisted = all.length - this.#matches.length;
    if (unlisted > 0 || all.length === 0) {
      this.#list.append(html('li', { role: 'presentation' }, unlisted > 0 ? `Type to search ${unlisted} more` : 'No function has such a name'));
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
    if (!match) return;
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
