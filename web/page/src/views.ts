// The graph, the shapes and the Wasm of one function, with the steps, an analysis or a run laid over them.
import { javascriptListing, wasmListing } from './code/listings';
import { OutputView } from './code/output-view';
import { byId, part } from './dom';
import { drawChanges } from './graph/change-drawing';
import { type BlockChange, changesBetween } from './graph/changes';
import { drawBare } from './graph/drawing';
import { type Overlay, combine, dominanceMarks, drawWith, pathMarks } from './graph/overlays';
import { GraphView } from './graph/view';
import type { Catalogue, Inspection, Picture } from './inspection';
import type { Selection } from './selection';
import { ShapesView } from './shapes-view';
import { Stages } from './stages';
import { Stepper } from './steps/stepper';
import type { Run } from './workers/run';

interface Circumstances {
  isCompiled: boolean;
  /** The one that the visitor chose. */
  stage: number | undefined;
  run: Run | undefined;
}

export class Views {
  #picture: Picture | undefined;
  /** What the chosen stage made of the one before. */
  #difference: { previous: Picture; changes: Map<string, BlockChange> } | undefined;
  #run: Run | undefined;
  #shownStep: number | undefined;
  readonly #graph: GraphView;
  readonly #shapes: ShapesView;
  readonly #output: OutputView;
  readonly #stepper: Stepper;
  readonly #stages: Stages;
  readonly #overlay = byId('overlay', HTMLSelectElement);
  readonly #language = byId('language', HTMLSelectElement);

  /** `ask` has the function inspected again, at another stage or for its liveness, its steps or its JavaScript. */
  constructor(private readonly selection: Selection, ask: (change?: { stage: number | undefined }) => void, onCall: (callee: string) => void) {
    this.#stages = new Stages((stage) => ask({ stage }));
    this.#stepper = new Stepper(() => this.#paint(), ask);
    this.#graph = new GraphView(selection);
    this.#shapes = new ShapesView(selection);
    this.#output = new OutputView(selection, onCall);
    this.#language.addEventListener('change', () => {
      this.#output.reset();
      ask();
    });
    selection.listen(() => {
      if (this.#overlay.value === 'dominators') this.#paintGraph();
    });
    this.#overlay.addEventListener('change', () => {
      this.#stepper.close();
      if (this.wantsLiveness) ask();
      else this.#paint();
    });
  }

  set passes(passes: Catalogue['passes']) {
    this.#stages.passes = passes;
  }

  get wantsLiveness(): boolean {
    return this.#overlay.value === 'liveness';
  }

  get wantsJavaScript(): boolean {
    return this.#language.value === 'javascript';
  }

  get isStepping(): boolean {
    return this.#stepper.isOpen;
  }

  /** For another function or another input. */
  reset(): void {
    this.#stepper.close();
    this.#graph.reset();
    this.#shapes.reset();
    this.#output.reset();
    this.selection.set(undefined);
  }

  /** Without an inspection, the last one stays, and is marked as outdated. */
  show(inspection: Inspection | undefined, { isCompiled, stage, run }: Circumstances): void {
    const { shown, previous: { picture: previous } = {}, code } = inspection ?? {};
    for (const id of ['graph-pane', 'shapes-pane']) part(id).classList.toggle('outdated', !inspection);
    part('wasm-pane').classList.toggle('outdated', shown?.javascript ? false : !isCompiled);
    this.#run = run;
    if (!inspection) {
      if (this.#output.language !== this.#language.value) this.#showOutput(undefined);
      return this.#stepper.outdate();
    }
    this.#picture = shown?.picture;
    this.#difference = previous && this.#picture && { previous, changes: changesBetween(previous, this.#picture) };
    this.#stages.list(code?.stages, stage);
    this.#stepper.load(this.#picture);
    this.#paint();
    if (isCompiled || this.wantsJavaScript) this.#showOutput(inspection);
    else if (this.#output.language !== 'wasm') this.#showOutput(undefined);
    if (this.#picture) return;
    const outcome = isCompiled ? ' It compiled all the same: read the Wasm, run it or download it.' : '';
    this.#graph.showNotice(shown ? `This graph is too large to draw: ${shown.too_large ?? ''}.${outcome}` : 'No function here has blocks.');
    this.#shapes.showNotice(shown ? 'Too many shapes to show.' : '');
  }

  /** Empties the views, so that nothing of an earlier input passes for the new one's. */
  clear(): void {
    this.#picture = undefined;
    this.#stepper.load(undefined);
    this.#stages.list();
    this.#paint();
    this.#graph.showNotice('');
    this.#shapes.showNotice('');
    this.#showOutput(undefined);
  }

  showRun(run: Run | undefined): void {
    this.#run = run;
    if (run) {
      this.#stepper.close();
      if (this.#overlay.value === 'rewritten') this.#overlay.value = 'none';
    }
    this.#paint();
  }

  #showOutput(inspection: Inspection | undefined): void {
    this.#output.show(inspection, (this.wantsJavaScript ? javascriptListing : wasmListing)(inspection));
  }

  #paintNote(): void {
    const hidesRun = this.#run && this.#overlay.value === 'rewritten';
    const note = hidesRun ? ['The run is hidden under this overlay: it counts blocks, and not their copies.'] : this.#stages.describe(this.#difference?.changes);
    part('graph-note').replaceChildren(...note);
  }

  #paint(): void {
    this.#paintNote();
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
    const isNewStep = replay?.index !== this.#shownStep;
    this.#shownStep = replay?.index;
    if (replay) return void this.#graph.show(drawBare(picture.blocks, replay.graph), replay.marks(), isNewStep);
    const overlay = this.#overlay.value as Overlay;
    const path = this.#run && overlay !== 'rewritten' ? pathMarks(picture, this.#run) : undefined;
    if (this.#difference && overlay === 'none' && !path) {
      return void this.#graph.show(...drawChanges(this.#difference.previous, picture, this.#difference.changes));
    }
    const dominance = overlay === 'dominators' ? dominanceMarks(picture, this.selection.id) : undefined;
    void this.#graph.show(drawWith(picture, overlay), combine(dominance, path));
  }
}
