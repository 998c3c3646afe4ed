// Completes keys and fixed words from the schema, and instructions from the library's opcode table.
import type { Completion, CompletionContext, CompletionResult } from '@codemirror/autocomplete';
import cfgSchema from '../../../../docs/cfg.schema.json?raw';
import type { Catalogue } from '../inspection';
import { type StringPlace, stringPlace } from './json-place';

interface Schema {
  $ref?: string;
  oneOf?: Schema[];
  then?: Schema;
  else?: Schema;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  items?: Schema;
  enum?: string[];
  definitions?: Record<string, Schema>;
}

const ROOT = JSON.parse(cfgSchema) as Schema;
const KEYS_OF_CODE = new Set(['code', 'if', 'switch', 'tail_call', 'init', 'offset', 'items']);
// To scan more at each keystroke would hold up the page.
const MAX_SCANNED = 1_000_000;

/** With all that they refer to, and all their alternatives. */
function expand(schemas: (Schema | boolean | undefined)[]): Schema[] {
  const isSchema = (one: Schema | boolean | undefined) => typeof one === 'object';
  const all = new Set(schemas.filter(isSchema));
  for (const { $ref = '', oneOf = [], then, else: otherwise } of all) {
    const named = ROOT.definitions?.[$ref.replace('#/definitions/', '')];
    for (const one of [named, ...oneOf, then, otherwise].filter(isSchema)) all.add(one);
  }
  return [...all];
}

const schemasAt = (path: StringPlace['path']) => path.reduce(
  (schemas, key) => expand(schemas.map((one) => (key === null ? one.items : one.properties?.[key] ?? one.additionalProperties))),
  expand([ROOT]),
);

export function complete({ state, pos, explicit }: CompletionContext, instructions: Catalogue['instructions']): CompletionResult | null {
  const place = pos > MAX_SCANNED ? undefined : stringPlace(state.sliceDoc(0, pos));
  if (!place) return null;
  const offer = (word: string, options: Completion[]) => ({ from: pos - word.length, options, validFor: /^[\w.$]*$/ });
  const { path, isKey, typed } = place;
  const schemas = schemasAt(path);
  if (isKey) {
    const isClosed = /^\w*"/.test(state.sliceDoc(pos, pos + 40));
    const keys = new Set(schemas.flatMap(({ properties = {} }) => Object.keys(properties)));
    return offer(typed, [...keys].map((label) => ({ label, apply: isClosed ? label : `${label}": ` })));
  }
  if (!KEYS_OF_CODE.has(path.findLast((key) => key !== null) ?? '')) {
    return offer(typed, schemas.flatMap((one) => one.enum ?? []).map((label) => ({ label })));
  }
  // An instruction is the first word of a line, or follows its destinations. A single letter is likelier a variable.
  const word = /(?:^|= )\s*([a-z][\w.]*|)$/.exec(typed)?.[1];
  if (word === undefined || (word.length < 2 && !explicit)) return null;
  return offer(word, instructions.map(({ name, types }) => ({ label: name, detail: types })));
}
