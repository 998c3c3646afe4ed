// Finds a function's blocks in the editor's syntax tree.
import { ensureSyntaxTree, syntaxTree } from '@codemirror/language';
import type { EditorState } from '@codemirror/state';
import type { SyntaxNode } from '@lezer/common';

export interface SourceBlock {
  id: string;
  from: number;
  to: number;
}

// To parse more at once would hold up the page.
const MAX_PARSED = 1_000_000;

/** The text that a string or a number stands for, unless it is still being typed. */
function scalar(state: EditorState, node: SyntaxNode | null | undefined): string | undefined {
  try {
    return node ? String(JSON.parse(state.sliceDoc(node.from, node.to))) : undefined;
  } catch {
    return undefined;
  }
}

function member(state: EditorState, object: SyntaxNode | null | undefined, key: string): SyntaxNode | null | undefined {
  return object?.getChildren('Property').find((property) => scalar(state, property.firstChild) === key)?.lastChild;
}

/** `position` is the function's place in the document's list, if that has one. */
export function sourceBlocks(state: EditorState, position: number): SourceBlock[] {
  // By itself the editor parses only a little past what it shows, and only when there is time.
  const root = (ensureSyntaxTree(state, Math.min(state.doc.length, MAX_PARSED), Infinity) ?? syntaxTree(state)).topNode.firstChild;
  const source = member(state, root, 'functions')?.getChildren('Object')[position] ?? root;
  return (member(state, source, 'blocks')?.getChildren('Object') ?? []).flatMap((block) => {
    const id = scalar(state, member(state, block, 'id'));
    return id === undefined ? [] : [{ id, from: block.from, to: block.to }];
  });
}
