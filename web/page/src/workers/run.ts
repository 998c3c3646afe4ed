// Calls an export of a traced build, and records where the shown function goes.
import type { ValueType } from 'reloop';
import type { Callable, Subject, TracedBuild } from '../inspection';
import { at, fromBase64, isReference, messageOf } from '../util';
import { answerWith } from './channel';
import { ask } from './engine';

export type Value = number | bigint | null;

export interface Call extends Subject {
  name: string;
  args: Value[];
}

export interface Run {
  blocks: string[];
  /** How many blocks were entered, and the first of them. */
  length: number;
  /** With whether an exception led to each. */
  path: { block: number; isCaught: boolean }[];
  visits: number[];
  /** How often each ordinary edge was taken, by `from * blocks.length + to`. */
  crossings: Map<number, number>;
  /** How often each clause caught an exception, by `clause * blocks.length + from`. */
  catches: Map<number, number>;
  /** The first calls of imports. */
  calls: string[];
  outcome?: { results: string[] } | { trap: string } | { exception: string };
}

const MAX_PATH = 200;
const MAX_CALLS = 50;
const REPORT_MS = 100;

/** A struct or an array is opaque, and cannot even be made a string. */
function spell(value: unknown): string {
  if (typeof value === 'function') return 'a function';
  if (typeof value === 'object' && value !== null) return 'an object';
  return Object.is(value, -0) ? '-0' : String(value);
}

function zeroOf(type: ValueType): Value {
  if (type === 'i64') return 0n;
  return isReference(type) ? null : 0;
}

/** Stands in for an imported function: notes the call, and returns zeros. */
function standIn({ name, results }: Callable, run: Run) {
  const zeros = results.map(zeroOf);
  return (...args: unknown[]) => {
    if (run.calls.length < MAX_CALLS) run.calls.push(`${name}(${args.map(spell).join(', ')})`);
    return zeros.length === 1 ? zeros[0] : zeros;
  };
}

/** The run may never end, so it reports as it goes. */
function tracer(run: Run, report: (run: Run) => void) {
  let reported = 0;
  const add = (counts: Map<number, number>, key: number) => counts.set(key, (counts.get(key) ?? 0) + 1);
  return (from: number, clause: number, to: number) => {
    run.visits[to] = at(run.visits, to) + 1;
    if (clause >= 0) add(run.catches, clause * run.blocks.length + from);
    else if (from >= 0) add(run.crossings, from * run.blocks.length + to);
    if (run.length < MAX_PATH) run.path.push({ block: to, isCaught: clause >= 0 });
    if (++run.length % 4096 === 0 && performance.now() - reported > REPORT_MS) {
      reported = performance.now();
      report(run);
    }
  };
}

/** JavaScript cannot read a vector or an exception, so the type stands in for those. */
function valueOf(exception: WebAssembly.Exception, tag: WebAssembly.Tag, position: number, type: string): string {
  try {
    return spell(exception.getArg(tag, position));
  } catch {
    return type;
  }
}

function describe(exception: WebAssembly.Exception, tags: TracedBuild['tags'], exports: WebAssembly.Exports): string {
  for (const [position, { name, params }] of tags.entries()) {
    const tag = exports[`(tag ${position})`] as WebAssembly.Tag | undefined;
    if (!tag || !exception.is(tag)) continue;
    return `${name}(${params.map((type, i) => valueOf(exception, tag, i, type)).join(', ')})`;
  }
  return 'from the start function';
}

answerWith<Run>(async (call: Call, report) => {
  const { base64, blocks, imports, tags } = await ask<TracedBuild>('trace', call);
  const run: Run = { blocks, length: 0, path: [], visits: blocks.map(() => 0), crossings: new Map(), catches: new Map(), calls: [] };
  const module = await WebAssembly.compile(fromBase64(base64));
  const host = Object.fromEntries(imports.map((callable, position) => [position, standIn(callable, run)]));
  let exports: WebAssembly.Exports = {};
  try {
    ({ exports } = await WebAssembly.instantiate(module, { host, reloop: { enter: tracer(run, report) } }));
    const result = (exports[call.name] as (...args: Value[]) => unknown)(...call.args);
    run.outcome = { results: result === undefined ? [] : [result].flat().map(spell) };
  } catch (error) {
    run.outcome = error instanceof WebAssembly.Exception ? { exception: describe(error, tags, exports) } : { trap: messageOf(error) };
  }
  return run;
});
