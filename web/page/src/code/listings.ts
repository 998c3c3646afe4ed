// What the output pane shows of a function, in either language.
import type { Inspection } from '../inspection';
import { DISPATCHER, type Selected } from '../selection';

export type Language = 'wasm' | 'javascript';

export interface Listing {
  language: Language;
  text: string;
  /** For each line, what it is selected with; and the position in the input of a function that it names. */
  lines: { owners: Selected[]; callee?: number | undefined }[];
  note: string;
}

const PINNED = 'The passes inline, merge or remove this function. It is shown as if it were exported.';
const SKETCH = 'This code is not JavaScript, so it stands in strings.';

/** An edge's code goes with the block that the edge leaves. */
export function wasmListing({ code }: Partial<Inspection> = {}): Listing {
  const lines = (code?.lines ?? []).map(({ block, dispatcher, callee }) => ({ owners: [dispatcher ? DISPATCHER : block] as Selected[], callee }));
  return { language: 'wasm', text: code?.wat ?? ';; Nothing was compiled.', lines, note: code?.pinned ? PINNED : '' };
}

export function javascriptListing({ shown, code }: Partial<Inspection> = {}): Listing {
  const { text = '// Nothing was written.', lines: blocks = [], sketch, mistake = '' } = shown?.javascript ?? {};
  const texts = text.split('\n');
  const lines = blocks.map((owners, line) => ({ owners: owners.length === 0 && texts[line]?.includes('$label') ? [DISPATCHER] as Selected[] : owners }));
  return { language: 'javascript', text, lines, note: code?.pinned ? PINNED : sketch ? SKETCH : mistake };
}
