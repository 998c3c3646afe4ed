// The list of stages above the graph, and the sentence on the one that is chosen.
import { type Child, byId, html } from './dom';
import type { BlockChange } from './graph/changes';
import type { Catalogue, Inspection } from './inspection';
import { count } from './util';

type Stage = NonNullable<Inspection['code']>['stages'][number];

const SSA = '(ssa)';

const isPass = ({ pass }: Stage) => pass !== '' && pass !== SSA;

function optionOf(title: string, { blocks, instructions }: Stage, value: number | ''): HTMLOptionElement {
  return html('option', { value }, `${title} (${count(blocks, 'block')}, ${count(instructions, 'op')})`);
}

function tally(changes: Map<string, BlockChange>): string {
  const parts = ['added', 'changed', 'removed'].flatMap((kind) => {
    const blocks = [...changes.values()].filter(({ change }) => change === kind).length;
    return blocks === 0 ? [] : [`${kind} ${count(blocks, 'block')}`];
  });
  return parts.length === 0
    ? ' Here it changed only what the graph does not show, such as weights or the signature.'
    : ` Here it ${new Intl.ListFormat('en-GB').format(parts)}.`;
}

export class Stages {
  passes: Catalogue['passes'] = [];
  #chosen: Stage | undefined;
  readonly #select = byId('stage', HTMLSelectElement);

  /** Without a stage, `onChoose` asks for the output. */
  constructor(onChoose: (stage: number | undefined) => void) {
    this.#select.addEventListener('change', () => onChoose(this.#select.value === '' ? undefined : Number(this.#select.value)));
  }

  list(stages: Stage[] = [], chosen?: number): void {
    const last = stages.at(-1);
    this.#chosen = chosen === undefined ? undefined : stages[chosen];
    this.#select.hidden = !stages.some(isPass);
    if (!last) return;
    const titleOf = (stage: Stage) => (isPass(stage) ? `After ${stage.pass}` : stage.pass === SSA ? 'In SSA form' : 'Input');
    // The chosen stage stays, though an edit or another function may leave it with nothing to do.
    const listed = stages.filter((stage) => stage.changed || stage === this.#chosen);
    const idle = stages.length - listed.length;
    this.#select.replaceChildren(
      ...listed.map((stage) => optionOf(titleOf(stage), stage, stages.indexOf(stage))),
      optionOf('Output', last, ''),
      ...(idle > 0 ? [html('option', { disabled: '' }, `${count(idle, 'run')} of a pass changed nothing here`)] : []),
    );
    this.#select.value = this.#chosen ? String(chosen) : '';
  }

  /** What the chosen stage does, and with `changes`, what it did here. */
  describe(changes: Map<string, BlockChange> | undefined): Child[] {
    const stage = this.#chosen;
    if (!stage || stage.pass === '') return [];
    const outcome = !stage.changed ? ' Here it changed nothing.' : changes ? tally(changes) : '';
    if (stage.pass === SSA) {
      return [`SSA form gives each assignment a name of its own, and a block gets a parameter where values meet.${outcome}`];
    }
    const help = this.passes.find(({ name }) => name === stage.pass)?.help ?? '';
    return ['The job of ', html('code', {}, stage.pass), ` is to ${help}.${outcome}`];
  }
}
