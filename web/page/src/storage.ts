// Keeps a tab's works through reloads. Session storage belongs to one tab and is written at once, but it is small: a
// module or a long text goes to IndexedDB, under a key that only this load of the page writes to.
import type { Session } from './link';
import { type Work, Works } from './works';

type Input = Session['input'];
type SavedInput = string | { key: string };
type SavedWork = Omit<Work, 'session'> & { session: Omit<Session, 'input'> & { input: SavedInput } };

interface Saved {
  current: number;
  works: SavedWork[];
}

const NAME = 'reloop';
const STORE = 'inputs';
const MAX_INLINE_LENGTH = 100_000;
// Nothing tells when a tab has gone for good, so an input is deleted when none has used it for this long.
const LIFETIME_MS = 30 * 24 * 60 * 60 * 1000;

function openDatabase(): Promise<IDBDatabase> {
  const request = indexedDB.open(NAME);
  request.onupgradeneeded = () => request.result.createObjectStore(STORE).createIndex('used', 'used');
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(new Error(request.error?.message));
  });
}

export class TabStorage {
  readonly #load = crypto.getRandomValues(new Uint32Array(3)).join('-');
  /** For each work, its latest input, and the last one that is safely stored. */
  readonly #inputs = new WeakMap<Work, { latest: Input; saved?: SavedInput | undefined }>();
  #database: Promise<IDBDatabase> | undefined;
  #written: string | undefined;

  /** Whether another load of the page in this tab has saved since, as it can while Back and Forward hold this one. */
  get isOvertaken(): boolean {
    return this.#written !== undefined && this.#written !== sessionStorage.getItem(NAME);
  }

  /** Undefined in a new tab. */
  async restore(): Promise<Works | undefined> {
    const saved = JSON.parse(sessionStorage.getItem(NAME) ?? 'null') as Saved | null;
    const works: Work[] = [];
    for (const { session, ...rest } of saved?.works ?? []) {
      const input = typeof session.input === 'string' ? session.input : await this.#take(session.input.key);
      if (input === undefined) continue;
      const work = { ...rest, session: { ...session, input } };
      this.#inputs.set(work, { latest: input, saved: session.input });
      works.push(work);
    }
    const current = works.find(({ id }) => id === saved?.current) ?? works.at(-1);
    return current && new Works(current, works.filter(({ source }) => source !== 'example'));
  }

  async save(works: Works): Promise<void> {
    const storing = this.#storeInput(works.current);
    this.#writeList(works);
    if (await storing) this.#writeList(works);
  }

  /** Whether it had to wait for the database. A short text is ready before this returns. */
  async #storeInput(work: Work): Promise<boolean> {
    const { input } = work.session;
    const { latest, saved } = this.#inputs.get(work) ?? {};
    if (input === latest) return false;
    const isShort = typeof input === 'string' && input.length <= MAX_INLINE_LENGTH;
    const state = { latest: input, saved: isShort ? input : saved };
    this.#inputs.set(work, state);
    if (isShort) return false;
    const key = `${this.#load}/${work.id}`;
    await this.#put(key, input);
    state.saved = { key };
    return true;
  }

  #writeList({ current, kept }: Works): void {
    const works = [...new Set([...kept, current])].flatMap((work) => {
      const input = this.#inputs.get(work)?.saved;
      return input === undefined ? [] : [{ ...work, session: { ...work.session, input } }];
    });
    const text = JSON.stringify({ current: current.id, works } satisfies Saved);
    sessionStorage.setItem(NAME, text);
    this.#written = text;
  }

  async #take(key: string): Promise<Input | undefined> {
    const found = await this.#transact((store) => store.get(key)) as { input: Input } | undefined;
    if (found) await this.#put(key, found.input);
    return found?.input;
  }

  #put(key: string, input: Input): Promise<unknown> {
    return this.#transact((store) => {
      const stale = store.index('used').getAllKeys(IDBKeyRange.upperBound(Date.now() - LIFETIME_MS));
      stale.onsuccess = () => stale.result.filter((other) => other !== key).forEach((other) => store.delete(other));
      return store.put({ input, used: Date.now() }, key);
    });
  }

  async #transact(act: (store: IDBObjectStore) => IDBRequest): Promise<unknown> {
    const transaction = (await (this.#database ??= openDatabase())).transaction(STORE, 'readwrite');
    const request = act(transaction.objectStore(STORE));
    return new Promise((resolve, reject) => {
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(new Error(transaction.error?.message));
    });
  }
}
