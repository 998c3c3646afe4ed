// The Wasm pane: the function in the text format, whose lines lead to their blocks, and whose calls to their callees.
import { EditorState } from '@codemirror/state';
import { Decoration, type DecorationSet, EditorView, MatchDecorator, ViewPlugin, type ViewUpdate, keymap } from '@codemirror/view';
import { part, say } from '../dom';
import type { Inspection, WasmLine } from '../inspection';
import { DISPATCHER, type Selected, type Selection } from '../selection';
import { clip } from '../util';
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

/** An edge's code goes with the block that the edge leaves. */
const ownerOf = ({ block, dispatcher }: WasmLine = {}): Selected => (dispatcher ? DISPATCHER : block);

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
  #inspection: Inspection | undefined;

  constructor(private readonly selection: Selection, onCall: (callee: string) => void) {
    const follow = (position: number) => {
      const callee = this.#calleeAt(position);
      if (callee !== undefined) onCall(callee);
      return callee !== undefined;
    };
    this.#view = new EditorView({
      parent: part('wasm'),
      extensions: [
        colours, EditorState.readOnly.of(true), EditorView.contentAttributes.of({ inputmode: 'none' }),
        codeExtensions('WebAssembly text', (position) => selection.set(ownerOf(this.#lineAt(position)), this)),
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

  reset(): void {
    this.#view.scrollDOM.scrollTo(0, 0);
  }

  show(inspection: Inspection | undefined): void {
    this.#inspection = inspection;
    const [old, text] = [this.#view.state.doc.toString(), inspection?.code?.wat ?? ';; Nothing was compiled.'];
    if (old !== text) this.#view.dispatch({ changes: difference(old, text) });
    this.#mark(false);
  }

  #lineAt(position: number): WasmLine | undefined {
    return this.#inspection?.code?.lines[this.#view.state.doc.lineAt(position).number - 1];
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
    const { code, shown } = this.#inspection ?? {};
    const lines = id === undefined ? [] : code?.lines.flatMap((line, index) => (ownerOf(line) === id ? [index + 1] : [])) ?? [];
    markLines(this.#view, lines, reveal);
    const node = shown?.picture?.blocks.findIndex((block) => block.id === id) ?? -1;
    let note = code?.pinned ? 'The passes inline, merge or remove this function. It is shown as if it were exported.' : '';
    if (id === DISPATCHER && lines.length > 0) note = 'These lines set and test the label that a dispatcher reads.';
    if (typeof id === 'string' && lines.length === 0 && node >= 0) {
      const isDead = shown?.picture?.graph.nodes[node]?.rank === null;
      note = `“${clip(id, 40)}” has no code ${isDead ? 'here, as nothing reaches it' : 'of its own here'}.`;
    }
    say(part('wasm-note'), note);
  }
}
