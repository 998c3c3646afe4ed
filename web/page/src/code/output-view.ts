// The output pane: the function as Wasm or as JavaScript, whose lines lead to their blocks, and whose calls to their callees.
import { Compartment, EditorState } from '@codemirror/state';
import { Decoration, type DecorationSet, EditorView, MatchDecorator, ViewPlugin, type ViewUpdate, keymap } from '@codemirror/view';
import { part, say } from '../dom';
import type { Inspection } from '../inspection';
import { DISPATCHER, type Selection } from '../selection';
import { clip } from '../util';
import { type Language, type Listing, wasmListing } from './listings';
import { codeExtensions, markLines } from './shared';

// Each group is named for its class in styles/code.css.
const TOKENS: Record<Language, RegExp[]> = {
  wasm: [
    /(?<comment>;;.*)/,
    /(?<keyword>(?:block|loop|if|else|end|br|br_if|br_table|return|unreachable|try_table|catch\w*|throw|throw_ref)(?=\s|$))/,
    /(?<labelName>\$L\d+)/,
    /(?<variableName>\$[^\s()]+)/,
    /(?<number>[-+]?\d[^\s()]*)/,
    /[^\s()]+/,
  ],
  javascript: [
    /(?<comment>\/\/.*)/,
    /(?<variableName>"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')/,
    /(?<keyword>(?:function|for|while|do|if|else|switch|case|default|break|continue|return|try|catch|throw)(?![\w$]))/,
    /(?<labelName>\$L\d+)/,
    /(?<number>\d[\w.]*)/,
    /[\w$]+/,
  ],
};

// It colours only the lines in view, where a parser would read far past them at each keystroke.
function coloursOf(language: Language) {
  const tokens = new MatchDecorator({
    regexp: new RegExp(TOKENS[language].map(({ source }) => source).join('|'), 'g'),
    decoration({ groups = {} }) {
      const kind = Object.keys(groups).find((name) => groups[name] !== undefined);
      return kind === undefined ? null : Decoration.mark({ class: `tok-${kind}` });
    },
  });
  return ViewPlugin.define((view) => ({
    marks: tokens.createDeco(view),
    update(update: ViewUpdate) {
      if (update.docChanged || update.viewportChanged) this.marks = tokens.createDeco(update.view);
    },
  }), { decorations: ({ marks }) => marks });
}

/** One change that leaves the common start and end alone, so that they need no redrawing. */
function difference(old: string, text: string) {
  const shorter = Math.min(old.length, text.length);
  let [from, kept] = [0, 0];
  while (from < shorter && old[from] === text[from]) from++;
  while (from + kept < shorter && old.at(-1 - kept) === text.at(-1 - kept)) kept++;
  return { from, to: old.length - kept, insert: text.slice(from, text.length - kept) };
}

export class OutputView {
  readonly #colours = new Compartment();
  readonly #view: EditorView;
  #inspection: Inspection | undefined;
  #listing = wasmListing();

  constructor(private readonly selection: Selection, onCall: (callee: string) => void) {
    const follow = (position: number) => {
      const callee = this.#calleeAt(position);
      if (callee !== undefined) onCall(callee);
      return callee !== undefined;
    };
    this.#view = new EditorView({
      parent: part('wasm'),
      extensions: [
        this.#colours.of(coloursOf('wasm')), EditorState.readOnly.of(true), EditorView.contentAttributes.of({ inputmode: 'none' }),
        codeExtensions('Output text', (position) => selection.set(this.#lineAt(position)?.owners[0], this)),
        EditorView.decorations.of((view) => this.#links(view)),
        keymap.of([{ key: 'Enter', run: ({ state }) => follow(state.selection.main.head) }]),
        EditorView.domEventHandlers({
          click({ target }, view) {
            const link = (target as Element).closest('.callee');
            return link !== null && follow(view.posAtDOM(link));
          },
        }),
      ],
    });
    selection.listen((origin) => this.#mark(origin !== this));
  }

  get language(): Language {
    return this.#listing.language;
  }

  reset(): void {
    this.#view.scrollDOM.scrollTo(0, 0);
  }

  show(inspection: Inspection | undefined, listing: Listing): void {
    const isOtherLanguage = listing.language !== this.#listing.language;
    this.#inspection = inspection;
    this.#listing = listing;
    if (isOtherLanguage) this.#view.dispatch({ effects: this.#colours.reconfigure(coloursOf(listing.language)) });
    const [old, { text }] = [this.#view.state.doc.toString(), listing];
    if (old !== text) this.#view.dispatch({ changes: difference(old, text) });
    this.#mark(isOtherLanguage);
  }

  #lineAt(position: number): Listing['lines'][number] | undefined {
    return this.#listing.lines[this.#view.state.doc.lineAt(position).number - 1];
  }

  /** The name of the function that a line calls, unless that is imported. */
  #calleeAt(position: number): string | undefined {
    const callee = this.#inspection?.functions[this.#lineAt(position)?.callee ?? -1];
    return callee?.blocks ? callee.name : undefined;
  }

  #links(view: EditorView): DecorationSet {
    if (!this.#inspection) return Decoration.none;
    const links = [];
    for (let position = view.viewport.from; position < view.viewport.to;) {
      const { from, to, text } = view.state.doc.lineAt(position);
      const callee = text.trimStart().startsWith(';;') ? undefined : this.#calleeAt(from);
      const attributes = { role: 'link', title: `Show the function ${callee ?? ''}` };
      if (callee !== undefined) links.push(Decoration.mark({ class: 'callee', attributes }).range(from + text.lastIndexOf(' ') + 1, to));
      position = to + 1;
    }
    return Decoration.set(links);
  }

  #mark(reveal: boolean): void {
    const { id } = this.selection;
    const { shown } = this.#inspection ?? {};
    const lines = id === undefined ? [] : this.#listing.lines.flatMap(({ owners }, index) => (owners.includes(id) ? [index + 1] : []));
    markLines(this.#view, lines, reveal);
    const node = shown?.picture?.blocks.findIndex((block) => block.id === id) ?? -1;
    let { note } = this.#listing;
    if (id === DISPATCHER && lines.length > 0) note = 'These lines set and test the label that a dispatcher reads.';
    if (typeof id === 'string' && lines.length === 0 && node >= 0) {
      const isDead = shown?.picture?.graph.nodes[node]?.rank === null;
      note = `“${clip(id, 40)}” has no code ${isDead ? 'here, as nothing reaches it' : 'of its own here'}.`;
    }
    say(part('wasm-note'), note);
  }
}
