// Compiles the input, and gathers what the views show.
import { type Analysis, type Mistake, ReloopError, type Stats } from 'reloop';
import type { Catalogue, Inspection, Subject } from '../inspection';
import { answerWith } from './channel';
import { ask, request } from './engine';

export interface Question extends Subject {
  /** Of the function to show if none has the name any more, as when it is being renamed. */
  position?: number | undefined;
  wantsCatalogue: boolean;
  wantsLiveness: boolean;
  wantsSteps: boolean;
  wantsJavaScript: boolean;
}

export interface Answer {
  catalogue?: Catalogue | undefined;
  mistakes: Mistake[];
  /** Absent if there are mistakes. */
  build?: { bytes: Uint8Array<ArrayBuffer>; stats: Stats; warnings: string[] };
  /** With mistakes, as much as can be shown in spite of them. */
  inspection?: Inspection;
}

async function addLiveness({ shown, code }: Inspection, { input }: Question): Promise<void> {
  if (!shown?.picture) return;
  const options = { show: 'liveness', json: true, function: code?.document === undefined ? shown.function : undefined };
  const { functions } = (await request('analyze', code?.document ?? input, options)).output as Analysis<'liveness'>;
  const live = new Map(functions[0]?.blocks.map((block) => [block.id, block.in]));
  for (const block of shown.picture.blocks) block.live_in = live.get(block.id);
}

async function inspect(command: 'inspect' | 'sketch', question: Question): Promise<Inspection> {
  const wanted = { document: question.wantsLiveness, steps: question.wantsSteps, javascript: question.wantsJavaScript };
  const inspection = await ask<Inspection>(command, question, wanted);
  const shown = inspection.shown?.function;
  const heir = inspection.functions.find(({ position, blocks }) => position === question.position && blocks > 0)?.name ?? shown;
  return shown === question.function || shown === heir ? inspection : ask(command, { ...question, function: heir }, wanted);
}

async function compile(question: Question): Promise<Pick<Answer, 'build' | 'inspection'>> {
  const { output, stats, warnings } = await request('compile', question.input, { ...question.options, emit: 'wasm' });
  const inspection = await inspect('inspect', question);
  if (question.wantsLiveness) await addLiveness(inspection, question);
  return { build: { bytes: output as Uint8Array<ArrayBuffer>, stats, warnings }, inspection };
}

answerWith(async (question: Question): Promise<Answer> => {
  const catalogue = question.wantsCatalogue ? await ask<Catalogue>('catalogue', { input: '', options: {} }) : undefined;
  try {
    return { catalogue, mistakes: [], ...await compile(question) };
  } catch (error) {
    if (!(error instanceof ReloopError)) throw error;
    const answer = { catalogue, mistakes: error.errors };
    return inspect('sketch', question).then((inspection) => ({ ...answer, inspection }), () => answer);
  }
});
