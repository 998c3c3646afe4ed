// Calls an export of a traced build, and records where the shown function goes.
import type { ValueType } from 'reloop';
import type { Callable, Subject, TracedBuild } from '../inspection';
import { at, fromBase64, messageOf } from '../util';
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
  path: number[];
  visits: number[];
  /** How often each edge was taken, by `from * blocks.length + to`. */
  crossings: Map<number, number>;
  /** The first calls of imports. */
  calls: string[];
  outcome?: { results: string[] } | { trap: string };
}

const MAX_PATH = 200;
const MAX_CALLS = 50;
const REPORT_MS = 100;

const spell = (value: unknown) => (Object.is(value, -0) ? '-0' : String(value));

function zeroOf(type: ValueType): Value {
  if (type === 'i64') return 0n;
  return type.endsWith('ref') ? null : 0;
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
  return (from: number, to: number) => {
    run.visits[to] = at(run.visits, to) + 1;
    const edge = from * run.blocks.length + to;
    if (from >= 0) run.crossings.set(edge, (run.crossings.get(edge) ?? 0) + 1);
    if (run.length < MAX_PATH) run.path.push(to);
    if (++run.length % 4096 === 0 && performance.now() - reported > REPORT_MS) {
      reported = performance.now();
      report(run);
    }
  };
}

answerWith<Run>(async (call: Call, report) => {
  const { base64, blocks, imports } = await ask<TracedBuild>('trace', call);
  const run: Run = { blocks, length: 0, path: [], visits: blocks.map(() => 0), crossings: new Map(), calls: [] };
  const module = await WebAssembly.compile(fromBase64(base64));
  const host = Object.fromEntries(imports.map((callable, position) => [position, standIn(callable, run)]));
  try {
    const { exports } = await WebAssembly.instantiate(module, { host, reloop: { enter: tracer(run, report) } });
    const result = (exports[call.name] as (...args: Value[]) => unknown)(...call.args);
    run.outcome = { results: result === undefined ? [] : [result].flat().map(spell) };
  } catch (error) {
    run.outcome = { trap: messageOf(error) };
  }
  return run;
});
