/** A mistake, with as much of its place as is known. */
export interface Mistake {
  /** The place, the cause and the suggestion, on one line. */
  message: string;
  cause: string;
  function?: string;
  block?: string;
  /** The offending word, and what it was probably meant to be. */
  word?: string;
  suggestion?: string;
  /** From 1, if the input was JSON text. */
  line?: number;
  column?: number;
  /** The byte, from 0, if the input was text or bytes. */
  offset?: number;
}

/** What a wrong input or option throws. Its own fields are those of the first mistake. */
export class ReloopError extends Error implements Mistake {
  override name = 'ReloopError';
  declare cause: string;
  declare function?: string;
  declare block?: string;
  declare word?: string;
  declare suggestion?: string;
  declare line?: number;
  declare column?: number;
  declare offset?: number;

  constructor(readonly errors: [Mistake, ...Mistake[]]) {
    super(errors[0].message);
    Object.assign(this, errors[0]);
  }
}
