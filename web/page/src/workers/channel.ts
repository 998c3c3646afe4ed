// Both ends of a worker that answers one question at a time, and can be stopped in the middle of one.
import { messageOf } from '../util';

type Message<Answer> = { answer: Answer } | { progress: Answer } | { failure: string };

interface Asked<Question, Answer> {
  question: Question;
  resolve: (answer: Answer | undefined) => void;
  reject: (error: Error) => void;
}

// How long an outdated question may go on. A new worker costs more than most answers do.
const PATIENCE_MS = 400;

export class Channel<Question, Answer> {
  onProgress: ((partial: Answer) => void) | undefined;
  #worker: Worker | undefined;
  #running: Asked<Question, Answer> | undefined;
  #waiting: Asked<Question, Answer> | undefined;
  #timer: number | undefined;

  constructor(private readonly spawn: () => Worker) {}

  /** Starts the worker ahead of the first question. */
  warm(): Worker {
    if (this.#worker) return this.#worker;
    const worker = this.spawn();
    worker.onmessage = ({ data }: MessageEvent<Message<Answer>>) => this.#receive(data);
    worker.onerror = () => {
      this.#running?.reject(new Error('a part of the page could not be loaded'));
      this.close();
    };
    return (this.#worker = worker);
  }

  /** Gives undefined if it is cancelled, or a later question takes its place. */
  ask(question: Question): Promise<Answer | undefined> {
    return new Promise((resolve, reject) => {
      this.#running?.resolve(undefined);
      this.#waiting?.resolve(undefined);
      this.#waiting = { question, resolve, reject };
      if (this.#running) this.#timer ??= setTimeout(() => this.#abandon(), PATIENCE_MS);
      else this.#next();
    });
  }

  cancel(): void {
    if (this.#running) this.close();
  }

  /** Ends the worker even if it is idle. The next question starts another. */
  close(): void {
    this.#running?.resolve(undefined);
    this.#waiting?.resolve(undefined);
    this.#waiting = undefined;
    this.#abandon();
  }

  #abandon(): void {
    if (this.#worker) this.#worker.onmessage = null;
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#next();
  }

  #next(): void {
    clearTimeout(this.#timer);
    this.#running = this.#waiting;
    this.#waiting = this.#timer = undefined;
    if (this.#running) this.warm().postMessage(this.#running.question);
  }

  #receive(message: Message<Answer>): void {
    if ('progress' in message) return this.onProgress?.(message.progress);
    if ('answer' in message) this.#running?.resolve(message.answer);
    else this.#running?.reject(new Error(message.failure));
    this.#next();
  }
}

/** The worker's end. */
export function answerWith<Answer>(work: (question: never, report: (partial: Answer) => void) => Promise<Answer>): void {
  const post = (message: Message<Answer>) => postMessage(message);
  addEventListener('message', ({ data }) => {
    work(data as never, (progress) => post({ progress })).then(
      (answer) => post({ answer }),
      (error: unknown) => post({ failure: messageOf(error) }),
    );
  });
}
