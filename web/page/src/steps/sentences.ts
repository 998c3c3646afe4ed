// One plain sentence for each step of the classic algorithm.
import { type Child, html } from '../dom';
import { inOrder } from '../graph/drawing';
import { count } from '../util';
import type { Replay, Step } from './replay';

export const TITLES: Record<Step['kind'], string> = {
  'find-live': 'Find the live blocks',
  'split-dead-end': 'Split a dead end',
  'split-loop': 'Split an irreducible loop',
  dispatch: 'Add a dispatcher',
  flood: 'Start a flood',
  own: 'Flood',
  invalidate: 'Invalidate',
  simple: 'Make a Simple',
  loop: 'Make a Loop',
  multiple: 'Make a Multiple',
  done: 'Done',
};

const MAX_NAMES = 5;

function phrase(texts: TemplateStringsArray, ...parts: (Child | Child[])[]): Child[] {
  return texts.flatMap((text, index) => [text, parts[index] ?? []].flat());
}

/** The names of some nodes as a list in prose, each in the colour that it has on the graph. */
function listOf(replay: Replay, nodes: number[], conjunction: string): Child[] {
  const items: Child[] = nodes.slice(0, nodes.length > MAX_NAMES ? MAX_NAMES - 1 : MAX_NAMES)
    .map((node) => html('code', { class: replay.hueOf(node) }, replay.nameOf(node)));
  if (items.length < nodes.length) items.push(`${nodes.length - items.length} more`);
  return items.flatMap((item, index) => (index === 0 ? [item] : [index === items.length - 1 ? ` ${conjunction} ` : ', ', item]));
}

const agree = (nodes: number[], one: string, several: string) => (nodes.length === 1 ? one : several);

/** Ends the sentence on edges that become breaks. */
function exceptContinues(replay: Replay): Child[] {
  const edges = replay.outerContinues;
  if (edges.length === 0) return ['.'];
  const targets = listOf(replay, [...new Set(edges.map(([, to]) => to))], 'and');
  return edges.length === 1
    ? phrase`, except the one to ${targets}, which already continues an outer loop.`
    : phrase`, except those to ${targets}, which already continue an outer loop.`;
}

export function sentenceOf(replay: Replay): Child[] {
  const { kind, node, nodes } = replay.step;
  const list = (some: number[], conjunction = 'and') => listOf(replay, some, conjunction);
  const subject = node === null ? [] : list([node]);
  const others = inOrder(replay.graph).filter((other) => other !== node && nodes.includes(other));
  switch (kind) {
    case 'find-live': {
      const dead = [...replay.graph.nodes.keys()].filter((other) => !nodes.includes(other));
      return dead.length === 0
        ? phrase`Following the edges from ${subject} reaches every block, so each of them needs a place in the output.`
        : phrase`Following the edges from ${subject} reaches ${count(nodes.length, 'block')}, but never ${list(dead)}, which ${agree(dead, 'is', 'are')} dropped.`;
    }
    case 'split-dead-end':
      return phrase`${subject} is small and leads nowhere, so the blocks that share it get a copy each, and need not branch to reach it.`;
    case 'split-loop':
      return phrase`A Wasm loop can be entered only at its top, so the ${agree(nodes, 'copy', 'copies')} ${list(nodes)} ${agree(nodes, 'takes', 'take')} over the other ways in, and one entry is left.`;
    case 'dispatch':
      return phrase`${list(nodes)} are entries of the same loop, and a Wasm loop has only one, so a dispatcher becomes that entry and reads from a label variable where to go.`;
    case 'flood':
      return phrase`Control may go on at ${list(nodes, 'or')}, so each of these entries floods the graph with its colour, to find the blocks that it alone reaches.`;
    case 'own':
      return phrase`The flood from ${subject} is the first to reach ${list(nodes)}, and owns ${agree(nodes, 'it', 'them')} unless another flood arrives.`;
    case 'invalidate':
      return others.length === 0
        ? phrase`A second flood reaches ${subject}, so no entry can own it, and it has to wait until after the Multiple.`
        : phrase`A second flood reaches ${subject}, so no entry can own it, or ${list(others, 'or')} beyond it, and they have to wait until after the Multiple.`;
    case 'simple': {
      const reason = node !== null && replay.headers.has(node)
        ? phrase`Now that the edges back to ${subject} are continues, nothing else returns to it`
        : phrase`${subject} is the only entry here and nothing returns to it`;
      return nodes.length === 0
        ? phrase`${reason}, so its code is simply placed, and ends this chain of shapes.`
        : phrase`${reason}, so its code is simply placed, and ${list(nodes)} ${agree(nodes, 'is the next entry', 'are the next entries')}.`;
    }
    case 'loop': {
      const body = others.length === 0 ? phrase`${subject} leads back to itself` : phrase`${list(others)} can get back to the entry ${subject}`;
      return phrase`${body}, which makes a Loop: edges to the entry become continues, and edges that leave become breaks${exceptContinues(replay)}`;
    }
    case 'multiple':
      return phrase`${list(nodes)} ${agree(nodes, 'keeps blocks of its own, which become the one arm', 'keep blocks of their own, which become the arms')} of a Multiple, and edges that leave an arm become breaks to what follows${exceptContinues(replay)}`;
    case 'done':
      return ['Every block has its place, and each continue or break becomes a br in the Wasm, unless it can just fall through.'];
  }
}
