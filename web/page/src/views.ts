// The graph, the shapes and the Wasm of one function, with the steps, an analysis or a run laid over them.
import { WasmView } from './code/wasm-view';
import { byId, html, part } from './dom';
import { drawBare } from './graph/drawing';
import { type Overlay, dominanceMarks, drawWith, pathMarks } from './graph/overlays';
import { GraphView } from './graph/view';
import type { Inspection, Picture } from './inspection';
import type { Selection } from './selection';
import { ShapesView } from './shapes-view';
import { Stepper } from './steps/stepper';
import { count } from './util';
import type { Run } from './workers/run';

export class Views {
  #picture: Picture | undefined;
  #run: Run | undefined;
  readonly #graph: GraphView;
  readonly #shapes: ShapesView;
  readonly #wasm: WasmView;
  readonly #stepper: Stepper;
  readonly #overlay = byId('overlay', HTMLSelectElement);
  readonly #stage = byId('stage', HTMLSelectElement);

  /** `ask` has the function inspected again, at another stage or for its liveness or its steps. */
  constructor(private readonly selection: Selection, ask: (change?: { stage: number }) => void) {
    this.#stepper = new Stepper(() => this.#paint(), ask);
    this.#graph = new GraphView(selection);
    this.#shapes = new ShapesView(selection);
    this.#wasm = new WasmView(selection);
    selection.listen(() => {
      if (this.#overlay.value === 'dominators') this.#paintGraph();
    });
    this.#overlay.addEventListener('change', () => {
      this.#stepper.close();
      this.#run = undefined;
      if (this.wantsLiveness) ask();
      else this.#paint();
    });
    this.#stage.addEventListener('change', () => ask({ stage: this.#stage.selectedIndex }));
  }

  get wantsLiveness(): boolean {
    return this.#overlay.value === 'liveness';
  }

  get isStepping(): boolean {
    return this.#stepper.isOpen;
  }

  /** For another function or another input. */
  reset(): void {
    this.#stepper.close();
    this.#graph.reset();
    this.#shapes.reset();
    this.#wasm.reset();
    this.selection.set(undefined);
  }

  /** Without an inspection, the last one stays, and is marked as outdated. */
  show(inspection: Inspection | undefined, isCompiled: boolean): void {
    const { shown, code } = inspection ?? {};
    for (const id of ['graph-pane', 'shapes-pane']) part(id).classList.toggle('outdated', !inspection);
    part('wasm-pane').classList.toggle('outdated', !isCompiled);
    this.#run = undefined;
    if (!inspection) return this.#stepper.outdate();
    this.#picture = shown?.picture;
    this.#stepper.load(this.#picture);
    this.#paint();
    if (isCompiled) this.#wasm.show(code?.wat ?? '');
    this.#listStages(code);
    if (this.#picture) return;
    const outcome = isCompiled ? ' It compiled all the same: read the Wasm, run it or download it.' : '';
    this.#graph.showNotice(shown ? `This graph is too large to draw: ${shown.too_large ?? ''}.${outcome}` : 'No function here has blocks.');
    this.#shapes.showNotice(shown ? 'Too many shapes to show.' : '');
  }

  /** Empties the views, so that nothing of an earlier input passes for the new one's. */
  clear(): void {
    this.#picture = undefined;
    this.#stepper.load(undefined);
    this.#listStages(undefined);
    this.#graph.showNotice('');
    this.#shapes.showNotice('');
    this.#wasm.show(';; Nothing was compiled.');
  }

  showRun(run: Run | undefined): void {
    this.#run = run;
    if (run) {
      this.#stepper.close();
      if (this.#overlay.value === 'rewritten') this.#overlay.value = 'none';
    }
    this.#paint();
  }

  #listStages(code: Inspection['code']): void {
    const stages = code?.stages ?? [];
    this.#stage.hidden = stages.length < 2;
    this.#stage.replaceChildren(...stages.map(({ pass, blocks, instructions }, index) => html('option', {},
      `${index === 0 ? 'Input' : `${index}. After ${pass}`} (${count(blocks, 'block')}, ${count(instructions, 'op')})`)));
    this.#stage.selectedIndex = code?.stage ?? 0;
  }

  #paint(): void {
    if (!this.#picture) return;
    this.#paintGraph(); // first, so that a quick layout is made while the other views change
    const { replay } = this.#stepper;
    const { classic } = this.#picture;
    if (replay && classic) this.#shapes.show(this.#picture, classic.shapes.slice(0, replay.step.shapes_made), replay.madeShape);
    else this.#shapes.show(this.#picture, this.#picture.shapes);
  }

  #paintGraph(): void {
    const picture = this.#picture;
    if (!picture) return;
    const { replay } = this.#stepper;
    if (replay) return void this.#graph.show(drawBare(picture.blocks, replay.graph), replay.marks());
    const overlay = this.#overlay.value as Overlay;
    const dominance = overlay === 'dominators' ? dominanceMarks(picture, this.selection.id) : undefined;
    void this.#graph.show(drawWith(picture, overlay), this.#run ? pathMarks(picture, this.#run) : dominance);
  }
}
