// Graphviz, which is large and so has a worker to itself: DOT in, positions out.
import { instance } from '@viz-js/viz';
import { answerWith } from './channel';

const graphviz = instance();

answerWith(async (dot: string) => (await graphviz).renderString(dot, { format: 'json0', yInvert: true }));
