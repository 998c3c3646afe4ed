// What a pass did to each block, found by comparing the function's text before and after it.
import { diffArrays } from 'diff';
import type { Picture } from '../inspection';
import { at } from '../util';

export interface Statement {
  kind: 'param' | 'code' | 'exit' | 'edge';
  text: string;
  change?: 'added' | 'removed';
}

export interface BlockChange {
  change: 'added' | 'removed' | 'changed';
  statements: Statement[];
}

type Pair = [before: Statement | undefined, after: Statement | undefined];

const WORDS = /[^\s(),:=]+/g;

function statementsById({ blocks, graph }: Picture): Map<string, Statement[]> {
  return new Map(blocks.map(({ id, params, code, exit, edges }, node) => {
    const jumps = at(graph.nodes, node).successors.map((to, edge) => `${edges[edge] ?? ''} → ${at(blocks, to).id}`.trim());
    const as = (kind: Statement['kind'], texts: string[]) => texts.map((text) => ({ kind, text }));
    return [id, [...as('param', params), ...as('code', code), ...as('exit', exit === '' ? [] : [exit]), ...as('edge', jumps)]];
  }));
}

// Each listing numbers its values afresh, as `v7` or `sum.7`, so one value less renames all the later ones.
const unnumbered = (word: string) => word.replace(/^(v)\d+$|^([^\d+-].*)\.\d+$/, '$1$2');

const outlineOf = ({ kind, text }: Statement) => `${kind} ${text.replace(WORDS, unnumbered)}`;

const wordsOf = (text: string) => text.match(WORDS) ?? [];

const definedBy = ({ kind, text }: Statement) => wordsOf((kind === 'param' ? /^[^:]*/ : /^.*(?= = )/).exec(text)?.[0] ?? '');

/** Pairs the statements that differ at most in the numbers of their values. */
function align(before: Statement[], after: Statement[]): Pair[] {
  const [olds, news] = [before.values(), after.values()];
  return diffArrays(before.map(outlineOf), after.map(outlineOf)).flatMap(({ added, removed, value }) =>
    value.map((): Pair => [added ? undefined : olds.next().value, removed ? undefined : news.next().value]));
}

/** Tells whether two paired statements use the same values. The pairs say which value has which new name. */
function samenessAmong(pairs: Pair[]): (before: Statement, after: Statement) => boolean {
  const renamed = new Map(pairs.flatMap(([before, after]) =>
    (before && after ? definedBy(before).map((name, index) => [name, definedBy(after)[index]] as const) : [])));
  const newNames = new Set(renamed.values());
  return (before, after) => {
    const words = wordsOf(after.text);
    return wordsOf(before.text).every((word, index) => (renamed.has(word) ? renamed.get(word) === words[index] : !newNames.has(words[index])));
  };
}

/** By id, the blocks that differ. */
export function changesBetween(previous: Picture, picture: Picture): Map<string, BlockChange> {
  const [olds, news] = [statementsById(previous), statementsById(picture)];
  const aligned = [...new Set([...news.keys(), ...olds.keys()])].map((id) => ({ id, pairs: align(olds.get(id) ?? [], news.get(id) ?? []) }));
  const isSame = samenessAmong(aligned.flatMap(({ pairs }) => pairs));
  const changes = new Map<string, BlockChange>();
  for (const { id, pairs } of aligned) {
    const statements = pairs.flatMap(([before, after]): Statement[] => (before && after && isSame(before, after)
      ? [after]
      : [...(before ? [{ ...before, change: 'removed' as const }] : []), ...(after ? [{ ...after, change: 'added' as const }] : [])]));
    if (!statements.some(({ change }) => change)) continue;
    changes.set(id, { change: !olds.has(id) ? 'added' : !news.has(id) ? 'removed' : 'changed', statements });
  }
  return changes;
}
