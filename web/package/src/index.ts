import { Engine, type WasmSource } from './engine.js';
import type { Input } from './input.js';
import type { AnalyzeOptions, CompileOptions, StructureOptions } from './options.js';
import type { Analysis, Facts, Plan, Response } from './results.js';

export type * from './cfg.js';
export { type Mistake, ReloopError } from './error.js';
export type * from './options.js';
export type * from './results.js';
export type { Input, WasmSource };

/** Each call is synchronous. A mistake throws a ReloopError, and the next call works as before. */
export interface Reloop {
  /** CFG JSON or a binary module to a binary module, an object or text. */
  compile(input: Input, options?: CompileOptions & { emit?: 'wasm' | 'object' }): Uint8Array<ArrayBuffer>;
  compile(input: Input, options: CompileOptions & { emit: 'wat' | 'cfg' }): string;
  compile(input: Input, options: CompileOptions): Uint8Array<ArrayBuffer> | string;

  /** Structures the graphs alone. Their code is text in any language. */
  structure(input: Input, options?: StructureOptions & { emit?: 'plan' }): Plan;
  structure(input: Input, options: StructureOptions & { emit: 'shapes' | 'js' | 'dot' }): string;
  structure(input: Input, options: StructureOptions): Plan | string;

  /** One analysis of each function, as text or as an object. */
  analyze<Name extends keyof Facts = 'loops'>(input: Input, options: AnalyzeOptions & { show?: Name; json: true }): Analysis<Name>;
  analyze(input: Input, options?: AnalyzeOptions & { json?: false }): string;
  analyze(input: Input, options: AnalyzeOptions): Analysis | string;

  /** Any of the three, with its stats, warnings and log. */
  request(command: 'compile', input: Input, options?: CompileOptions): Response;
  request(command: 'structure', input: Input, options?: StructureOptions): Response;
  request(command: 'analyze', input: Input, options?: AnalyzeOptions): Response;
}

export interface LoadOptions {
  /** By default, the `reloop.wasm` beside this file. */
  wasm?: WasmSource;
}

export async function load({ wasm }: LoadOptions = {}): Promise<Reloop> {
  const engine = await Engine.load(wasm);
  const request = (command: string, input: Input, options?: object) => engine.answer({ command, options: { ...options } }, input);
  const outputOf = (command: string) => (input: Input, options?: object) => request(command, input, options).output;
  return { compile: outputOf('compile'), structure: outputOf('structure'), analyze: outputOf('analyze'), request } as Reloop;
}
