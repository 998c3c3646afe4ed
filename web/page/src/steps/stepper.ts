// The bar that steps through the classic algorithm. While it is closed, it introduces the example.
import { byId, onClick, part } from '../dom';
import type { Picture } from '../inspection';
import { Replay, type Step, stepsOf } from './replay';
import { TITLES, sentenceOf } from './sentences';

export class Stepper {
  /** Undefined while the bar is closed. */
  replay: Replay | undefined;
  #picture: Picture | undefined;
  #steps: Step[] = [];
  readonly #slider = byId('step-slider', HTMLInputElement);
  #isOpening = false;
  readonly #open = onClick('step-open', () => {
    this.#isOpening = !this.#picture?.classic;
    if (this.#isOpening) return this.askForSteps();
    this.#goTo(0);
    this.#next.focus();
  });
  readonly #back = onClick('step-back', () => this.#move(-1));
  readonly #next = onClick('step-next', () => this.#move(1));

  /** `askForSteps` has the picture loaded again, with its steps. */
  constructor(private readonly onChange: () => void, private readonly askForSteps: () => void) {
    onClick('step-close', () => this.#leave());
    this.#slider.addEventListener('input', () => this.#move(0));
    part('steps').addEventListener('keydown', (event) => {
      if (event.key === 'Escape') this.#leave();
      if (event.target === this.#slider) return;
      if (event.key === 'ArrowLeft') this.#move(-1);
      if (event.key === 'ArrowRight') this.#move(1);
    });
  }

  get isOpen(): boolean {
    return this.#isOpening || this.replay !== undefined;
  }

  /** Keeps its place, so that the visitor can see what a change does to one step. */
  load(picture: Picture | undefined): void {
    this.#picture = picture;
    this.#steps = picture?.classic ? stepsOf(picture.classic) : [];
    this.#open.disabled = !picture;
    const takesFocus = this.#isOpening && document.activeElement === this.#open;
    this.#show(this.#isOpening ? 0 : this.replay && this.#slider.valueAsNumber);
    if (takesFocus) this.#next.focus();
    this.#isOpening = false;
  }

  /** The input no longer gives a picture, so steps that the last one lacks cannot be had. */
  outdate(): void {
    this.#isOpening = false;
    this.#open.disabled = !this.#picture?.classic;
  }

  close(): void {
    this.#isOpening = false;
    this.#show(undefined);
  }

  #leave(): void {
    this.#goTo(undefined);
    this.#open.focus();
  }

  #move(by: number): void {
    this.#goTo(this.#slider.valueAsNumber + by);
  }

  #goTo(index: number | undefined): void {
    this.#show(index);
    this.onChange();
  }

  #show(wanted: number | undefined): void {
    const last = this.#steps.length - 1;
    const index = Math.max(Math.min(wanted ?? 0, last), 0);
    this.replay = this.#picture?.classic && wanted !== undefined ? new Replay(this.#picture, this.#steps, index) : undefined;
    part('lesson').hidden = this.replay !== undefined;
    part('steps').hidden = this.replay === undefined;
    if (!this.replay) return;
    this.#slider.max = String(last);
    this.#slider.valueAsNumber = index;
    // Not `disabled`, which would take the keyboard's focus away.
    this.#back.ariaDisabled = String(index === 0);
    this.#next.ariaDisabled = String(index === last);
    part('step-count').textContent = `${index + 1} of ${last + 1}`;
    part('step-title').textContent = TITLES[this.replay.step.kind];
    part('step-sentence').replaceChildren(...sentenceOf(this.replay));
  }
}
