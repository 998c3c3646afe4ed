// Holds the input and the options, compiles them whenever they change, and hands the answer to the panes.
import { Editor } from './code/editor';
import { Controls } from './controls';
import { byId, onClick, part, say } from './dom';
import { FunctionPicker } from './function-picker';
import type { Catalogue, Subject } from './inspection';
import type { Session } from './link';
import { notify } from './notice';
import { RunPanel } from './run-panel';
import { Selection } from './selection';
import { messageOf } from './util';
import { Views } from './views';
import { Channel } from './workers/channel';
import type { Answer, Question } from './workers/compile';

// A quicker answer needs no word that it is on its way.
const NOTICEABLE_MS = 250;

interface Listeners {
  /** The visitor has changed the input, an option or the function on show. */
  onChange: (session: Session) => void;
  /** The visitor undoes, and the editor has nothing left to undo. */
  onUndo: () => void;
}

export class Workbench {
  /** The compiled module, while it is that of the present input and options. */
  bytes: Uint8Array<ArrayBuffer> | undefined;
  #subject: Omit<Subject, 'options'> = { input: '' };
  /** Of the function on show, in the input. */
  #position: number | undefined;
  #catalogue: Catalogue | undefined;
  #isNewInput = false;
  #timer: number | undefined;
  readonly #compiler = new Channel<Question, Answer>(() => new Worker(new URL('workers/compile.ts', import.meta.url), { type: 'module' }));
  readonly #selection = new Selection();
  readonly #controls = new Controls(() => this.#change({ stage: undefined }));
  readonly #editor = new Editor(this.#selection, {
    // The steps take longer than all the rest, so a keystroke does without them until they are shown.
    onEdit: (input) => this.#change({ input }, this.#views.isStepping),
    onUndo: () => this.listeners.onUndo(),
  });
  readonly #views: Views = new Views(this.#selection, (change) => this.#update(change), (name) => this.#pick(name));
  readonly #runner: RunPanel = new RunPanel(() => this.#views.showRun(this.#runner.run));
  readonly #picker = new FunctionPicker((name) => this.#pick(name));

  constructor(private readonly listeners: Listeners) {
    onClick('cancel', () => {
      this.#compiler.cancel();
      this.#fail('Compiling was cancelled. It starts again at the next change.');
    });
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
    this.#position = undefined;
    this.#update({ input, function: name, stage: undefined });
  }

  #pick(name: string): void {
    this.#views.reset();
    this.#change({ function: name });
  }

  #change(change: Partial<Subject>, wantsSteps = true): void {
    this.#update(change, wantsSteps);
    this.#announce();
  }

  #announce(): void {
    this.listeners.onChange({ input: this.#subject.input, options: this.#controls.options, function: this.#subject.function });
  }

  #update(change?: Partial<Subject>, wantsSteps = true): void {
    this.#subject = { ...this.#subject, ...change };
    const subject = { ...this.#subject, options: this.#controls.options };
    const { wantsLiveness, wantsJavaScript } = this.#views;
    const wants = { wantsSteps, wantsLiveness, wantsJavaScript, wantsCatalogue: !this.#catalogue };
    this.bytes = undefined;
    this.#setBusy(true);
    this.#compiler.ask({ ...subject, ...wants, position: this.#position }).then(
      (answer) => answer && this.#show(subject, answer),
      (error: unknown) => this.#fail(`Compiling failed: ${messageOf(error)}. It starts again at the next change.`),
    );
  }

  #learn(catalogue: Catalogue): void {
    this.#catalogue = catalogue;
    this.#controls.listPasses(catalogue);
    this.#views.passes = catalogue.passes;
    this.#editor.instructions = catalogue.instructions;
  }

  #show(subject: Subject, answer: Answer): void {
    const { functions = [], shown, code } = answer.inspection ?? {};
    if (answer.catalogue) this.#learn(answer.catalogue);
    if (code?.listing !== undefined && code.listing !== this.#editor.text) this.#editor.load(code.listing, false);
    if (shown) this.#position = functions.find(({ name }) => name === shown.function)?.position;
    if (shown && subject.function !== undefined && subject.function !== shown.function) {
      this.#subject.function = shown.function;
      this.#announce();
    }
    this.#editor.functionPosition = typeof subject.input === 'string' ? this.#position ?? 0 : 0;
    this.#runner.load(answer.build && { ...subject, function: shown?.function }, answer.build && (code?.exports ?? []));
    this.#showOutcome(answer);
  }

  #fail(message: string): void {
    this.#runner.load();
    this.#showOutcome({ mistakes: [{ message, cause: message }] });
  }

  #showOutcome({ mistakes, build, inspection }: Answer): void {
    if (this.#isNewInput && !build) this.#views.clear();
    if (this.#isNewInput || inspection) this.#picker.show(inspection);
    this.bytes = build?.bytes;
    this.#views.show(inspection, { isCompiled: build !== undefined, stage: this.#subject.stage, run: this.#runner.run });
    this.#editor.showMistakes(mistakes);
    // On a narrow screen the editor, with its list of mistakes, is far below.
    if (this.#isNewInput && mistakes[0] && part('mistakes').getBoundingClientRect().bottom > innerHeight) notify(mistakes[0].message);
    this.#isNewInput = false;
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
