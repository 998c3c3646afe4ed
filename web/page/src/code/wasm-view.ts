// The Wasm pane: the text format, in which a comment `;; id:` names the block that the next lines came from.
import { EditorState } from '@codemirror/state';
import { Decoration, EditorView, MatchDecorator, ViewPlugin, type ViewUpdate } from '@codemirror/view';
import { part } from '../dom';
import type { Selection } from '../selection';
import { codeExtensions, markLines } from './shared';

// Each group is named for its class in styles/code.css.
const TOKENS = [
  /(?<comment>;;.*)/,
  /(?<keyword>(?:block|loop|if|else|end|br|br_if|br_table|return|unreachable)(?=\s|$))/,
  /(?<labelName>\$L\d+)/,
  /(?<variableName>\$[^\s()]+)/,
  /(?<number>[-+]?\d[^\s()]*)/,
  /[^\s()]+/,
];

const tokens = new MatchDecorator({
  regexp: new RegExp(TOKENS.map(({ source }) => source).join('|'), 'g'),
  decoration({ groups = {} }) {
    const kind = Object.keys(groups).find((name) => groups[name] !== undefined);
    return kind === undefined ? null : Decoration.mark({ class: `tok-${kind}` });
  },
});

// It colours only the lines in view, where a language would parse far past them at each keystroke.
const colours = ViewPlugin.define((view) => ({
  marks: tokens.createDeco(view),
  update(update: ViewUpdate) {
    if (update.docChanged || update.viewportChanged) this.marks = tokens.createDeco(update.view);
  },
}), { decorations: ({ marks }) => marks });

/** Reads a string of the text format, whose escapes stand for bytes. */
function unquote(literal: string): string {
  const escapes: Record<string, string> = { n: '\n', r: '\r', t: '\t' };
  return literal.slice(1, -1).replace(/((?:\\[0-9a-f]{2})+)|\\(.)/gi, (_, bytes: string | undefined, one: string) => (bytes
    ? new TextDecoder().decode(Uint8Array.from(bytes.split('\\').slice(1), (byte) => parseInt(byte, 16)))
    : escapes[one] ?? one));
}

/** For each line, the block that it belongs to. The lines that only open or close a scope belong to none. */
function originsOf(text: string): (string | undefined)[] {
  let origin: string | undefined;
  return text.split('\n').map((line) => {
    const label = /^ *;; (.*):$/s.exec(line)?.[1];
    if (label !== undefined) origin = label.startsWith('"') ? unquote(label) : label;
    return /^ *(block|loop|else|end|\)|$)/.test(line) ? undefined : origin;
  });
}

/** One change that leaves the common start and end alone, so that they need no redrawing. */
function difference(old: string, text: string) {
  const shorter = Math.min(old.length, text.length);
  let [from, kept] = [0, 0];
  while (from < shorter && old[from] === text[from]) from++;
  while (from + kept < shorter && old.at(-1 - kept) === text.at(-1 - kept)) kept++;
  return { from, to: old.length - kept, insert: text.slice(from, text.length - kept) };
}

export class WasmView {
  readonly #view: EditorView;
  #origins: (string | undefined)[] = [];

  constructor(private readonly selection: Selection) {
    const onCursor = (position: number) => selection.set(this.#origins[this.#view.state.doc.lineAt(position).number - 1], this);
    this.#view = new EditorView({
      parent: part('wasm'),
      extensions: [colours, EditorState.readOnly.of(true), codeExtensions('WebAssembly text', onCursor),
        EditorView.contentAttributes.of({ inputmode: 'none' })],
    });
    selection.listen((origin) => this.#mark(origin !== this));
  }

  reset(): void {
    this.#view.scrollDOM.scrollTo(0, 0);
  }

  show(text: string): void {
    const old = this.#view.state.doc.toString();
    if (old === text) return;
    this.#origins = originsOf(text);
    this.#view.dispatch({ changes: difference(old, text) });
    this.#mark(false);
  }

  #mark(reveal: boolean): void {
    const { id } = this.selection;
    markLines(this.#view, this.#origins.flatMap((origin, index) => (id !== undefined && origin === id ? [index + 1] : [])), reveal);
  }
}
