// What the visitor has opened or typed in this tab. Opening something never replaces it: it joins the list.
import { EXAMPLES } from './examples';
import type { Session } from './link';
import { at } from './util';

export interface Work {
  /** Unique in its tab. */
  id: number;
  /** The first three are untouched. An edit makes any of them the visitor's own. */
  source: 'example' | 'file' | 'link' | 'own';
  title: string;
  session: Session;
}

export class Works {
  /** Those on show before the current one, the latest last. */
  readonly #trail: Work[] = [];
  #nextId: number;

  /** `kept` has all but the examples, which can be opened afresh. */
  constructor(public current: Work, readonly kept: Work[] = []) {
    this.#nextId = Math.max(current.id, ...kept.map(({ id }) => id)) + 1;
  }

  static startingAt(example: number): Works {
    return new Works({ id: 0, ...exampleWork(example) });
  }

  /** Returns it as it is listed, where its title is unique. */
  add(work: Omit<Work, 'id'>): Work {
    const added = { ...work, id: this.#nextId++ };
    if (work.source !== 'example') this.#keep(added, work.title);
    return added;
  }

  show(work: Work): void {
    if (work !== this.current) this.#trail.push(this.current);
    this.current = work;
  }

  /** Whether there was an earlier one to go back to. */
  goBack(): boolean {
    const earlier = this.#trail.pop();
    if (earlier) this.current = earlier;
    return earlier !== undefined;
  }

  update(session: Session): void {
    const { current } = this;
    if (session.input !== current.session.input && current.source !== 'own') {
      current.source = 'own';
      this.#keep(current, 'Your own');
    }
    current.session = session;
  }

  #keep(work: Work, title: string): void {
    const isTaken = () => this.kept.some((other) => other !== work && other.title === work.title);
    work.title = title;
    for (let number = 2; isTaken(); number++) work.title = `${title} (${number})`;
    if (!this.kept.includes(work)) this.kept.push(work);
  }
}

export function exampleWork(index: number): Omit<Work, 'id'> {
  const { title, input, options } = at(EXAMPLES, index);
  // Without passes, the Wasm has the very blocks that the editor has.
  return { source: 'example', title, session: { input, options: { O: 0, ...options } } };
}
