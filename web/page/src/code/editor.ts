// The editor of CFG JSON. For a binary input it shows the function, and cannot be typed in.
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { json } from '@codemirror/lang-json';
import { bracketMatching, indentOnInput } from '@codemirror/language';
import { type Diagnostic, setDiagnostics } from '@codemirror/lint';
import { EditorState } from '@codemirror/state';
import { EditorView, keymap, lineNumbers } from '@codemirror/view';
import type { Mistake } from 'reloop';
import { html, part } from '../dom';
import type { Selection } from '../selection';
import { codeExtensions, markLines } from './shared';
import { sourceBlocks } from './source-blocks';

/** Where a mistake is in `text`. Its offset counts bytes, and the editor counts UTF-16 units. */
function rangeOf(text: string, { offset, word = '' }: Mistake): { from: number; to: number } | undefined {
  if (offset === undefined) return undefined;
  const before = new TextEncoder().encode(text).subarray(0, offset);
  const from = Math.min(new TextDecoder('utf-8', { ignoreBOM: true }).decode(before).length, text.length);
  const token = word !== '' && text.startsWith(word, from) ? word : /^("[^"\n]*"|[^\s,"]+|.?)/.exec(text.slice(from, from + 200))?.[0];
  return { from, to: from + (token?.length ?? 0) };
}

export class Editor {
  /** The shown function's place in the document's list. */
  functionPosition = 0;
  readonly #view = new EditorView({ parent: part('editor') });
  readonly #mistakes = part('mistakes');

  constructor(private readonly selection: Selection, private readonly onEdit: (text: string) => void) {
    selection.listen((origin) => this.#mark(origin !== this));
  }

  get text(): string {
    return this.#view.state.doc.toString();
  }

  load(doc: string, isEditable: boolean): void {
    const onCursor = (position: number) => {
      this.selection.set(this.#blocks().find(({ from, to }) => from <= position && position <= to)?.id, this);
    };
    this.#view.setState(EditorState.create({
      doc,
      extensions: [
        json(), lineNumbers(), history(), bracketMatching(), indentOnInput(), EditorView.lineWrapping,
        keymap.of([...defaultKeymap, ...historyKeymap]),
        EditorState.readOnly.of(!isEditable),
        codeExtensions('Control-flow graph as JSON', onCursor),
        // A dropped file is the page's to open, and not text to insert.
        EditorView.domEventHandlers({ drop: ({ dataTransfer }) => dataTransfer?.types.includes('Files') }),
        EditorView.updateListener.of(({ docChanged }) => {
          if (docChanged) this.onEdit(this.text);
        }),
      ],
    }));
    this.#view.scrollDOM.scrollTop = 0;
    this.#mark(true);
  }

  /** Lists the mistakes, and underlines those that are in this text. */
  showMistakes(mistakes: Mistake[]): void {
    if (mistakes.length === 0 && !this.#mistakes.hasChildNodes()) return;
    const { text } = this;
    const diagnostics: Diagnostic[] = [];
    this.#mistakes.replaceChildren(...mistakes.map((mistake) => {
      const range = this.#view.state.readOnly ? undefined : rangeOf(text, mistake);
      if (!range) return html('p', {}, mistake.message);
      diagnostics.push({ ...range, severity: 'error', message: mistake.message });
      const button = html('button', { type: 'button' }, mistake.message);
      button.addEventListener('click', () => {
        this.#view.dispatch({ selection: { anchor: Math.min(range.from, this.#view.state.doc.length) }, scrollIntoView: true });
        this.#view.focus();
      });
      return button;
    }));
    this.#view.dispatch(setDiagnostics(this.#view.state, diagnostics));
  }

  #blocks() {
    return sourceBlocks(this.#view.state, this.functionPosition);
  }

  #mark(reveal: boolean): void {
    const block = this.selection.id === undefined ? undefined : this.#blocks().find(({ id }) => id === this.selection.id);
    const lineAt = (position: number) => this.#view.state.doc.lineAt(position).number;
    const lines = block ? Array.from({ length: lineAt(block.to) - lineAt(block.from) + 1 }, (_, i) => lineAt(block.from) + i) : [];
    markLines(this.#view, lines, reveal);
  }
}
