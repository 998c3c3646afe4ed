// Holds the input and the options, compiles them whenever they change, and hands the answer to the panes.
import { Editor } from './code/editor';
import { Controls } from './controls';
import { byId, onClick, part, say } from './dom';
import { FunctionPicker } from './function-picker';
import type { Subject } from './inspection';
import type { Session } from './link';
import { RunPanel } from './run-panel';
import { Selection } from './selection';
import { messageOf } from './util';
import { Views } from './views';
import { Channel } from './workers/channel';
import type { Answer, Question } from './workers/compile';

// A quicker answer needs no word that it is on its way.
const NOTICEABLE_MS = 250;

export class Workbench {
  /** The compiled module, while it is that of the present input and options. */
  bytes: Uint8Array<ArrayBuffer> | undefined;
  #subject: Omit<Subject, 'options'> = { input: '' };
  #isNewInput = false;
  #timer: number | undefined;
  readonly #compiler = new Channel<Question, Answer>(() => new Worker(new URL('workers/compile.ts', import.meta.url), { type: 'module' }));
  readonly #selection = new Selection();
  readonly #controls = new Controls(() => this.#update({ stage: undefined }));
  // The steps take longer than all the rest, so a keystroke does without them until they are shown.
  readonly #editor = new Editor(this.#selection, (input) => this.#update({ input }, this.#views.isStepping));
  readonly #views: Views = new Views(this.#selection, (change) => this.#update(change));
  readonly #runner: RunPanel = new RunPanel(() => this.#views.showRun(this.#runner.run));
  readonly #picker = new FunctionPicker((name) => {
    this.#views.reset();
    this.#update({ function: name });
  });

  constructor() {
    onClick('cancel', () => {
      this.#compiler.cancel();
      this.#fail('Compiling was cancelled. It starts again at the next change.');
    });
  }

  get session(): Session {
    return { input: this.#subject.input, options: this.#controls.options, function: this.#subject.function };
  }

  /** `args` are suggestions for a run. */
  open({ input, options, function: name }: Session, args: Record<string, string> = {}): void {
    const isText = typeof input === 'string';
    this.#editor.load(isText ? input : '', isText);
    part('source-kind').textContent = isText ? 'CFG JSON' : 'read from the .wasm';
    this.#controls.options = options;
    this.#runner.suggest(args);
    this.#views.reset();
    this.#isNewInput = true;
    // The editor has its own line ends, and mistakes must be placed in its text.
    this.#update({ input: isText ? this.#editor.text : input, function: name, stage: undefined });
  }

  #update(change?: Partial<Subject>, wantsSteps = true): void {
    this.#subject = { ...this.#subject, ...change };
    const subject = { ...this.#subject, options: this.#controls.options };
    this.bytes = undefined;
    this.#setBusy(true);
    this.#compiler.ask({ ...subject, wantsSteps, wantsLiveness: this.#views.wantsLiveness }).then(
      (answer) => answer && this.#show(subject, answer),
      (error: unknown) => this.#fail(`Compiling failed: ${messageOf(error)}`),
    );
  }

  #show(subject: Subject, { catalogue, ...answer }: Answer): void {
    const { functions = [], shown, code } = answer.inspection ?? {};
    this.#controls.listPasses(catalogue);
    if (code?.listing !== undefined && code.listing !== this.#editor.text) this.#editor.load(code.listing, false);
    const position = functions.find(({ name }) => name === shown?.function)?.position;
    this.#editor.functionPosition = typeof subject.input === 'string' ? position ?? 0 : 0;
    this.#showOutcome(answer);
    this.#runner.load(answer.build && { ...subject, function: shown?.function }, answer.build && (code?.exports ?? []));
  }

  #fail(message: string): void {
    this.#showOutcome({ mistakes: [{ message, cause: message }] });
    this.#runner.load();
  }

  #showOutcome({ mistakes, build, inspection }: Omit<Answer, 'catalogue'>): void {
    if (this.#isNewInput && !build) this.#views.clear();
    if (this.#isNewInput || inspection) this.#picker.show(inspection?.functions ?? [], inspection?.shown?.function);
    this.#isNewInput = false;
    this.bytes = build?.bytes;
    this.#views.show(inspection, build !== undefined);
    this.#editor.showMistakes(mistakes);
    this.#controls.showFigures(build);
    say(part('warnings'), build?.warnings.join('\n'));
    this.#setBusy(false);
  }

  #setBusy(isBusy: boolean): void {
    part('workbench').ariaBusy = String(isBusy);
    byId('download', HTMLButtonElement).disabled = !isBusy && !this.bytes;
    if (isBusy) {
      this.#timer ??= setTimeout(() => (part('busy').hidden = false), NOTICEABLE_MS);
    } else {
      clearTimeout(this.#timer);
      this.#timer = undefined;
      part('busy').hidden = true;
    }
  }
}
