// Graphviz, which is large and so has a worker to itself: DOT in, positions out.
import { instance } from '@viz-js/viz';
import { answerWith } from './channel';

export interface Positions {
  /** Graphviz's JSON. */
  output: string;
  /** How long it took. */
  ms: number;
}

const loading = instance();

answerWith(async (dot: string): Promise<Positions> => {
  const graphviz = await loading;
  const start = performance.now();
  const output = graphviz.renderString(dot, { format: 'json0', yInvert: true });
  return { output, ms: performance.now() - start };
});
