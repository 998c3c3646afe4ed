// The controls of the options, and the figures beside them.
import type { CompileOptions } from 'reloop';
import { byId, html, part } from './dom';
import { DEAD_END_BUDGET } from './examples';
import type { Catalogue } from './inspection';
import { number } from './util';
import type { Answer } from './workers/compile';

const CHOSEN = 'chosen';
const LEVEL_ALIASES: Record<string, string> = { s: '1', 3: '2' };

export class Controls {
  #options: CompileOptions = {};
  readonly #form = byId('controls', HTMLFormElement);
  readonly #deadEnds = byId('dead-ends', HTMLInputElement);
  readonly #passes = part('passes');

  constructor(onChange: () => void) {
    this.#form.addEventListener('change', ({ target }) => {
      this.options = this.#changedBy(target as HTMLInputElement);
      onChange();
    });
  }

  get options(): CompileOptions {
    return this.#options;
  }

  /** Options that have no control, as from a link, are kept. */
  set options(options: CompileOptions) {
    const { algorithm = 'linear', irreducible = 'auto', O = 1, passes } = (this.#options = options);
    const values = { algorithm, irreducible, level: passes === undefined ? (LEVEL_ALIASES[O] ?? String(O)) : CHOSEN };
    for (const [name, value] of Object.entries(values)) (this.#form.elements.namedItem(name) as RadioNodeList).value = value;
    this.#deadEnds.checked = (options['dead-end-budget'] ?? 0) > 0;
    this.#passes.hidden = passes === undefined;
    for (const box of this.#passes.querySelectorAll('input')) {
      const position = this.#chosen().indexOf(box.value);
      box.checked = position >= 0;
      if (box.parentElement) box.parentElement.dataset.order = box.checked ? String(position + 1) : '';
    }
  }

  listPasses({ passes }: Catalogue): void {
    this.#passes.append(...passes.map(({ name, help }) =>
      html('label', { title: help }, html('input', { type: 'checkbox', name: 'pass', value: name }), name)));
    this.options = this.#options;
  }

  showFigures(build: Answer['build']): void {
    const figures = { bytes: build?.bytes.length, dispatchers: build?.stats.dispatchers, copies: build?.stats.copied_blocks };
    for (const [id, value] of Object.entries(figures)) {
      part(id).textContent = value === undefined ? '–' : number(value);
      part(id).classList.toggle('one', value === 1);
    }
  }

  #chosen(): string[] {
    return String(this.#options.passes ?? '').split(',').filter((name) => name !== '');
  }

  #changedBy({ name, value, checked }: HTMLInputElement): CompileOptions {
    const options = { ...this.#options };
    if (name === 'dead-ends') return { ...options, 'dead-end-budget': checked ? DEAD_END_BUDGET : 0 };
    if (name === 'pass') return { ...options, passes: checked ? [...this.#chosen(), value] : this.#chosen().filter((pass) => pass !== value) };
    if (name !== 'level') return { ...options, [name]: value };
    delete options.passes;
    return value === CHOSEN ? { ...options, O: 0, passes: [] } : { ...options, O: value === 'z' ? value : (Number(value) as 0 | 1 | 2) };
  }
}
