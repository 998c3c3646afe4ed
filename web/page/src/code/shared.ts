// What the editor and the output pane have in common. Their colours are in styles/code.css.
import { syntaxHighlighting } from '@codemirror/language';
import { type Extension, StateEffect, StateField } from '@codemirror/state';
import { Decoration, type DecorationSet, EditorView } from '@codemirror/view';
import { classHighlighter } from '@lezer/highlight';

const setMarks = StateEffect.define<DecorationSet>();
const selectedLine = Decoration.line({ class: 'selected-line' });

const marks = StateField.define({
  create: () => Decoration.none,
  update: (value, { effects, changes }) => effects.find((effect) => effect.is(setMarks))?.value ?? value.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

/** `onCursor` is called when the visitor moves the cursor. */
export function codeExtensions(label: string, onCursor: (position: number) => void): Extension {
  return [
    marks,
    syntaxHighlighting(classHighlighter),
    EditorView.contentAttributes.of({ 'aria-label': label }),
    EditorView.updateListener.of(({ transactions, state }) => {
      if (transactions.some((transaction) => transaction.isUserEvent('select'))) onCursor(state.selection.main.head);
    }),
  ];
}

/** Marks lines, given by rising numbers, as those of the selected block. */
export function markLines(view: EditorView, lines: number[], reveal: boolean): void {
  const starts = lines.map((line) => view.state.doc.line(line).from);
  view.dispatch({ effects: setMarks.of(Decoration.set(starts.map((start) => selectedLine.range(start)))) });
  if (!reveal || starts[0] === undefined) return;
  // EditorView.scrollIntoView would move the whole page too.
  const { top } = view.lineBlockAt(starts[0]);
  const { scrollTop, clientHeight } = view.scrollDOM;
  if (top < scrollTop || top > scrollTop + 0.75 * clientHeight) view.scrollDOM.scrollTop = top - clientHeight / 4;
  // Deeply nested code begins past the pane's edge. The pane is wide enough to scroll there only once it is drawn.
  const indent = view.state.doc.lineAt(starts[0]).text.search(/\S/) * view.defaultCharacterWidth;
  view.requestMeasure({
    read: ({ scrollDOM }) => Math.max(indent - scrollDOM.clientWidth / 4, 0),
    write: (left, { scrollDOM }) => (scrollDOM.scrollLeft = left),
  });
}
