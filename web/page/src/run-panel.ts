// The panel that calls an export, and shows what came of it.
import { type Child, byId, html, onClick, part } from './dom';
import type { Callable, Subject } from './inspection';
import { at, count, isReference, messageOf } from './util';
import { Channel } from './workers/channel';
import type { Call, Run, Value } from './workers/run';

const SUBJECT_KEYS = ['input', 'options', 'function', 'stage'] as const;
const FLOAT_WORDS: Record<string, number> = { inf: Infinity, '+inf': Infinity, '-inf': -Infinity, nan: NaN };

function parseInteger(text: string, bits: number): bigint | undefined {
  const [, sign, digits] = /^([-+]?)(\d+|0x[\da-f]+)$/.exec(text) ?? [];
  if (digits === undefined) return undefined;
  const value = sign === '-' ? -BigInt(digits) : BigInt(digits);
  return value === BigInt.asIntN(bits, value) || value === BigInt.asUintN(bits, value) ? value : undefined;
}

function parseArgument(typed: string, { name, type }: Callable['params'][number]): Value {
  const text = typed.trim().toLowerCase();
  if (type === 'v128') throw new Error('JavaScript cannot pass a v128.');
  if (isReference(type)) return null;
  if (type.startsWith('f')) {
    if (Object.hasOwn(FLOAT_WORDS, text)) return FLOAT_WORDS[text] ?? NaN;
    if (text !== '' && !Number.isNaN(Number(text))) return Number(text);
  } else {
    const value = parseInteger(text, type === 'i32' ? 32 : 64);
    if (value !== undefined) return type === 'i32' ? Number(value) : value;
  }
  throw new Error(`${name} must be an ${type}, which “${typed}” is not.`);
}

function describe({ outcome }: Run): string {
  if (!outcome) return 'Running…';
  if ('trap' in outcome) return `Trap: ${outcome.trap}`;
  if ('exception' in outcome) return `Uncaught exception: ${outcome.exception}`;
  return outcome.results.length === 0 ? 'Returned' : `Result: ${outcome.results.join(', ')}`;
}

function details({ blocks, length, path, calls }: Run): Child[] {
  const names = path.map(({ block, isCaught }, step) => `${step === 0 ? '' : isCaught ? ' throws to ' : ' → '}${at(blocks, block)}`).join('');
  return [
    ...(calls.length > 0 ? [html('p', {}, 'Imports called: ', html('code', {}, calls.join(' ')))] : []),
    length === 0
      ? html('p', {}, 'It did not enter the function that is shown.')
      : html('p', {}, `Through ${count(length, 'block')}: `, html('code', {}, path.length < length ? `${names} → …` : names)),
  ];
}

export class RunPanel {
  /** The last run of what is shown, finished or not. */
  run: Run | undefined;
  readonly #worker = new Channel<Call, Run>(() => new Worker(new URL('workers/run.ts', import.meta.url), { type: 'module' }));
  readonly #select = byId('run-export', HTMLSelectElement);
  readonly #fields = part('run-arguments');
  readonly #start = byId('run-start', HTMLButtonElement);
  readonly #stop = onClick('run-stop', () => {
    this.#worker.cancel();
    this.#report(this.run, 'Stopped');
    this.#start.focus();
  });
  #subject: Subject | undefined;
  #exports: Callable[] = [];
  #listed = '';
  #typed = new Map<string, string>();

  constructor(private readonly onChange: () => void) {
    this.#worker.onProgress = (run) => this.#report(run, describe(run), true);
    this.#select.addEventListener('change', () => {
      this.#worker.cancel();
      this.#report(undefined, '');
      this.#showFields();
    });
    part('run-form').addEventListener('submit', (event) => {
      event.preventDefault();
      void this.#call();
    });
  }

  /** Arguments to offer, by the parameters' names. */
  suggest(args: Record<string, string>): void {
    this.#typed = new Map(Object.entries(args));
    this.#subject = undefined;
    this.#exports = [];
    this.#listed = '';
  }

  /** Without a subject, there is nothing to run. A run goes on, or stays on show, while the subject is the same. */
  load(subject?: Subject, exports = this.#exports): void {
    if (subject && SUBJECT_KEYS.every((key) => subject[key] === this.#subject?.[key])) return;
    this.#worker.cancel();
    this.#subject = subject;
    this.run = undefined;
    this.#showOutcome(exports.length === 0 && subject ? 'The module exports no function.' : '', false);
    this.#start.disabled = !subject || exports.length === 0;
    if (!subject && exports.length > 0) return;
    // While the visitor only edits code, their choice of export stays.
    const listed = JSON.stringify([exports, subject?.function]);
    if (listed === this.#listed) return;
    this.#listed = listed;
    this.#exports = exports;
    this.#select.replaceChildren(...exports.map(({ name }) => html('option', {}, name)));
    this.#select.selectedIndex = Math.max(exports.findIndex(({ name }) => name === subject?.function), 0);
    this.#showFields();
  }

  #showFields(): void {
    this.#fields.replaceChildren(...(this.#exports[this.#select.selectedIndex]?.params ?? []).map(({ name, type }) => {
      const input = html('input', { value: this.#typed.get(name) ?? '0', title: type, autocomplete: 'off', spellcheck: 'false' });
      input.disabled = isReference(type);
      input.addEventListener('input', () => this.#typed.set(name, input.value));
      return html('label', {}, html('code', {}, name), input);
    }));
  }

  async #call(): Promise<void> {
    const callable = this.#exports[this.#select.selectedIndex];
    if (!this.#subject || !callable) return;
    try {
      const args = callable.params.map((param) => parseArgument(this.#typed.get(param.name) ?? '0', param));
      this.#report(undefined, 'Running…', true);
      const run = await this.#worker.ask({ ...this.#subject, name: callable.name, args });
      if (run) this.#report(run, describe(run));
    } catch (error) {
      this.#worker.cancel();
      this.#report(undefined, messageOf(error));
    }
  }

  #report(run: Run | undefined, outcome: string, isRunning = false): void {
    this.run = run;
    this.#showOutcome(outcome, isRunning);
    this.onChange();
  }

  #showOutcome(outcome: string, isRunning: boolean): void {
    this.#stop.hidden = !isRunning;
    part('run-outcome').textContent = outcome;
    part('run-details').replaceChildren(...(this.run ? details(this.run) : []));
  }
}
