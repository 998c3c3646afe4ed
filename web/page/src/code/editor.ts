// The editor of CFG JSON. For a binary input it shows the function, and cannot be typed in.
import { autocompletion } from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { json } from '@codemirror/lang-json';
import { bracketMatching, indentOnInput } from '@codemirror/language';
import { type Diagnostic, setDiagnostics } from '@codemirror/lint';
import { EditorState } from '@codemirror/state';
import { EditorView, keymap, lineNumbers } from '@codemirror/view';
import type { Mistake } from 'reloop';
import { html, part } from '../dom';
import type { Catalogue } from '../inspection';
import type { Selection } from '../selection';
import { complete } from './completion';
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

interface Listeners {
  onEdit: (text: string) => void;
  /** There is no edit left to undo. */
  onUndo: () => void;
}

export class Editor {
  /** The shown function's place in the document's list. */
  functionPosition = 0;
  instructions: Catalogue['instructions'] = [];
  /** By their text, the states that were left for another input, each with its undo history. */
  readonly #left = new Map<string, EditorState>();
  readonly #view = new EditorView({ parent: part('editor') });
  readonly #mistakes = part('mistakes');

  constructor(private readonly selection: Selection, private readonly listeners: Listeners) {
    selection.listen((origin) => this.#mark(origin !== this));
  }

  get text(): string {
    return this.#view.state.doc.toString();
  }

  load(doc: string, isEditable: boolean): void {
    if (!this.#view.state.readOnly && this.text !== '') this.#left.set(this.text, this.#view.state);
    this.#view.setState((isEditable ? this.#left.get(doc) : undefined) ?? this.#newState(doc, isEditable));
    this.#view.dispatch(setDiagnostics(this.#view.state, []));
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

  #newState(doc: string, isEditable: boolean): EditorState {
    const onCursor = (position: number) => {
      this.selection.set(this.#blocks().find(({ from, to }) => from <= position && position <= to)?.id, this);
    };
    const undoOpening = () => {
      this.listeners.onUndo();
      return true;
    };
    return EditorState.create({
      doc,
      extensions: [
        json(), lineNumbers(), history(), bracketMatching(), indentOnInput(), EditorView.lineWrapping,
        autocompletion({ icons: false, override: [(context) => complete(context, this.instructions)] }),
        keymap.of([...defaultKeymap, ...historyKeymap, { key: 'Mod-z', run: undoOpening }]),
        EditorState.readOnly.of(!isEditable),
        codeExtensions('Control-flow graph as JSON', onCursor),
        // A dropped file is the page's to open, and not text to insert.
        EditorView.domEventHandlers({ drop: ({ dataTransfer }) => dataTransfer?.types.includes('Files') }),
        EditorView.updateListener.of(({ docChanged }) => {
          if (docChanged) this.listeners.onEdit(this.text);
        }),
      ],
    });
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
