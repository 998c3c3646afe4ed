// Where the cursor is in JSON that is still being typed, which a parser would make little sense of.

export interface StringPlace {
  /** The keys that lead to it. An item of a list is null. */
  path: (string | null)[];
  /** If so, the path leads to its object. */
  isKey: boolean;
  /** What stands between the opening quote and the cursor. */
  typed: string;
}

const TOKENS = /"((?:[^"\\\n]|\\.)*)("?)|[{}[\],]/g;

/** Undefined unless `before`, the text up to the cursor, ends inside a string. */
export function stringPlace(before: string): StringPlace | undefined {
  // For each open list null, and for each open object its latest key, or undefined while a key is due.
  const open: (string | null | undefined)[] = [];
  for (const { 0: token, 1: text, 2: closingQuote, index } of before.matchAll(TOKENS)) {
    const isKey = open.length > 0 && open.at(-1) === undefined;
    if (text !== undefined && closingQuote === '' && index + token.length === before.length) {
      return { path: open.filter((key) => key !== undefined), isKey, typed: text };
    }
    if (token === '{' || token === '[') open.push(token === '[' ? null : undefined);
    else if (token === '}' || token === ']') open.pop();
    else if (token === ',' ? typeof open.at(-1) === 'string' : isKey) open[open.length - 1] = text;
  }
  return undefined;
}
