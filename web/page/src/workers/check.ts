// Tries a binary module before it takes the place of what is on show. Answers with its first mistake, or nothing.
import { ReloopError } from 'reloop';
import { answerWith } from './channel';
import { request } from './engine';

answerWith(async (input: Uint8Array) => {
  try {
    await request('compile', input, { O: 0 });
    return '';
  } catch (error) {
    if (!(error instanceof ReloopError)) throw error;
    return error.message;
  }
});
