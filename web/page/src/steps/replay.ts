// Replays the classic algorithm's events, to say how the graph looks after each. It decides nothing itself.
import { type Mark, type Marks, edgeKey, nameOf } from '../graph/drawing';
import type { Classic, EngineEvent, Picture } from '../inspection';
import { at, clip } from '../util';

/** The engine's events, but that the start of a flood, one `own` for each entry, is one step; and an end. */
export interface Step extends Omit<EngineEvent, 'kind'> {
  kind: EngineEvent['kind'] | 'flood' | 'done';
}

const HUES = 6;

export function stepsOf(classic: Classic): Step[] {
  const steps: Step[] = [];
  for (const event of classic.events) {
    const last = steps.at(-1);
    if (event.kind !== 'own' || event.nodes[0] !== event.node) steps.push(event);
    else if (last?.kind === 'flood') last.nodes.push(...event.nodes);
    else steps.push({ ...event, kind: 'flood', nodes: [...event.nodes] });
  }
  return [...steps, { kind: 'done', node: null, nodes: [], shapes_made: classic.shapes.length }];
}

export class Replay {
  readonly step: Step;
  /** The entries of the flood that is under way, or was just turned into a Multiple. */
  entries: number[] = [];
  /** In that flood, the entry that owns a node, or null where two met. */
  readonly owners = new Map<number, number | null>();
  /** The edges that no later shape has to look at. */
  readonly branches = new Map<string, 'continue' | 'break'>();
  /** The edges that leave this step's Loop or arm, and are no breaks, as they continue a loop around it. */
  outerContinues: [from: number, to: number][] = [];
  readonly headers = new Set<number>();
  readonly #shaped = new Set<number>();
  readonly #unmade: Set<number>;

  constructor(readonly picture: Picture, steps: Step[], readonly index: number) {
    this.step = at(steps, index);
    for (const step of steps.slice(0, index + 1)) this.#apply(step);
    this.#unmade = new Set(steps.slice(index + 1).flatMap(({ kind, node, nodes }) =>
      (kind.startsWith('split') ? nodes : kind === 'dispatch' && node !== null ? [node] : [])));
  }

  /** The first step is about the graph as it came, and the rest are about the rewritten one. */
  get graph() {
    return this.step.kind === 'find-live' ? this.picture.graph : this.picture.rewritten;
  }

  get madeShape(): boolean {
    return ['simple', 'loop', 'multiple'].includes(this.step.kind);
  }

  nameOf(node: number): string {
    return nameOf(this.picture.blocks, this.graph, node);
  }

  hueOf(node: number): string | undefined {
    const owner = this.owners.get(node);
    return owner === undefined || owner === null ? undefined : `hue-${this.entries.indexOf(owner) % HUES}`;
  }

  marks(): Marks {
    const marks: Marks = { nodes: new Map(), edges: new Map(), focus: this.#focus() };
    for (const [node, { successors }] of this.graph.nodes.entries()) {
      marks.nodes.set(node, this.#markOf(node));
      for (const to of successors) marks.edges.set(edgeKey(node, to), this.#edgeMarkOf(node, to));
    }
    return marks;
  }

  #focus(): number[] {
    const { kind, node, nodes } = this.step;
    if (node === null) return nodes;
    return kind === 'dispatch' ? [node, ...nodes] : ['find-live', 'simple', 'loop'].includes(kind) ? [node] : nodes;
  }

  #apply({ kind, node, nodes }: Step): void {
    this.outerContinues = [];
    if (kind === 'own' || kind === 'invalidate') {
      for (const reached of nodes) this.owners.set(reached, kind === 'own' ? node : null);
    } else if (kind === 'multiple') {
      for (const [from, owner] of this.owners) {
        if (owner !== null) this.#branch(from, (to) => (this.owners.get(to) === owner ? undefined : 'break'));
      }
    } else {
      this.owners.clear();
      this.entries = kind === 'flood' ? nodes : [];
      for (const entry of this.entries) this.owners.set(entry, entry);
    }
    if (node === null) return;
    if (kind === 'simple') this.#shaped.add(node);
    if (kind === 'loop') {
      this.headers.add(node);
      for (const from of nodes) this.#branch(from, (to) => (to === node ? 'continue' : nodes.includes(to) ? undefined : 'break'));
    }
  }

  #branch(from: number, kindOf: (to: number) => 'continue' | 'break' | undefined): void {
    for (const to of at(this.picture.rewritten.nodes, from).successors) {
      const [earlier, kind] = [this.branches.get(edgeKey(from, to)), kindOf(to)];
      if (earlier === 'continue' && kind === 'break') this.outerContinues.push([from, to]);
      if (kind) this.branches.set(edgeKey(from, to), earlier ?? kind);
    }
  }

  #markOf(node: number): Mark {
    const { kind, node: subject, nodes } = this.step;
    const isListed = nodes.includes(node);
    const owner = this.owners.get(node);
    if (owner === null) return { classes: ['shared', ...(isListed ? ['active'] : [])], badge: '✕ shared' };
    if (owner !== undefined) {
      const classes = ['tinted', this.hueOf(node) ?? '', ...(isListed ? ['active'] : [])];
      return { classes, badge: owner === node ? '● entry' : `● ${clip(this.nameOf(owner), 12)}` };
    }
    const active = (badge: string, tint = 'plain'): Mark => ({ classes: ['tinted', 'active', `hue-${tint}`], badge });
    if (kind === 'find-live') return isListed ? active('live') : { classes: ['faded'] };
    if (kind.startsWith('split') && isListed) return active('new copy', 'rewrite');
    if (kind === 'split-dead-end' && node === subject) return active('dead end', 'rewrite');
    if (kind === 'dispatch' && node === subject) return active('new', 'rewrite');
    if (kind === 'dispatch' && isListed) return active('entry', 'loop');
    if (kind === 'loop' && isListed) return active(node === subject ? 'entry' : 'body', 'loop');
    if (kind === 'simple' && node === subject) return active('Simple');
    if (kind === 'simple' && isListed) return { classes: [], badge: 'next' };
    if (this.#shaped.has(node)) return kind === 'done' ? { classes: [] } : { classes: ['faded'], badge: '✓' };
    return { classes: this.#unmade.has(node) || at(this.graph.nodes, node).rank === null ? ['faded'] : [] };
  }

  #edgeMarkOf(from: number, to: number): Mark {
    const branch = this.branches.get(edgeKey(from, to));
    if (branch) return { classes: [branch], badge: branch };
    const hue = this.hueOf(from);
    if (hue) return { classes: this.owners.has(to) ? ['flooded', hue] : [] };
    const isPast = this.step.kind !== 'done' && this.#shaped.has(from) && from !== this.step.node;
    return { classes: isPast ? ['faded'] : [] };
  }
}
