// The C++ library as a WebAssembly instance. src/browser/entry.cpp is the other side.
import { type Mistake, ReloopError } from './error.js';
import { type Input, bytesOf, encode } from './input.js';
import type { Response, Stats } from './results.js';

interface Exports {
  memory: WebAssembly.Memory;
  __data_end: WebAssembly.Global<'i32'>;
  _initialize(): void;
  malloc(size: number): number;
  reloop_answer(head: number, headSize: number, input: number, inputSize: number): number;
}

interface Instance {
  exports: Exports;
  /** The static data before any call. The allocator's state is part of it, so to put it back frees the whole heap. */
  statics: Uint8Array;
}

interface ReplyHead {
  errors?: [Mistake, ...Mistake[]];
  stats: Stats;
  warnings?: string[];
  source_map?: string;
  log?: string;
}

/** `reloop.wasm`, or where to find it. */
export type WasmSource = WebAssembly.Module | BufferSource | URL | string;

// Node's, which needs no import for a bundler to trip over.
declare const process: { getBuiltinModule(name: string): { readFile(url: URL): Promise<BufferSource> } };

const PAGE_BYTES = 65536;
const MAX_PAGES = 65536;

const decode = (bytes: Uint8Array) => new TextDecoder().decode(bytes);

// By the C++ OutputKind: text, JSON or binary.
const READERS = [decode, (bytes: Uint8Array) => JSON.parse(decode(bytes)) as unknown, (bytes: Uint8Array) => bytes.slice()];

const failure = (cause: string) => new ReloopError([{ message: cause, cause }]);

async function read(url: URL | string): Promise<BufferSource> {
  if (String(url).startsWith('file:')) return process.getBuiltinModule('node:fs/promises').readFile(new URL(url));
  const response = await fetch(url);
  if (!response.ok) throw new Error(`could not fetch ${String(url)}: status ${response.status}`);
  return response.arrayBuffer();
}

function importsOf(memory: () => WebAssembly.Memory): WebAssembly.Imports {
  return {
    env: {
      emscripten_get_now: () => performance.now(),
      // The allocator grows the memory by just what it lacks, and each growth may cost a garbage collection.
      emscripten_notify_memory_growth() {
        const pages = memory().buffer.byteLength / PAGE_BYTES;
        try {
          memory().grow(Math.min(pages >> 1, 1024, MAX_PAGES - pages));
        } catch {
          // An engine may stop short of 4 GB, and the job may fit without the reserve.
        }
      },
    },
    wasi_snapshot_preview1: {
      proc_exit() {
        throw new Error('reloop stopped unexpectedly');
      },
    },
  };
}

export class Engine {
  #instance: Instance | undefined;

  private constructor(private readonly module: WebAssembly.Module) {}

  static async load(source: WasmSource = new URL('./reloop.wasm', import.meta.url)): Promise<Engine> {
    const given = typeof source === 'string' || source instanceof URL ? await read(source) : source;
    return new Engine(given instanceof WebAssembly.Module ? given : await WebAssembly.compile(given));
  }

  /** `head` is a request without its input. */
  answer(head: object, input: Input): Response {
    const { bytes, isVerbatim } = bytesOf(input);
    const headBytes = encode(JSON.stringify({ ...head, verbatim: isVerbatim }));
    const instance = this.#instance ?? this.#instantiate();
    // If the call ends in a trap, the stack pointer is lost, and the next call starts afresh.
    this.#instance = undefined;
    const [{ errors, stats, warnings = [], log = '', source_map }, output] = call(instance, headBytes, bytes);
    this.#instance = instance;
    if (errors) throw new ReloopError(errors);
    return { output: output as Response['output'], stats, warnings, log, ...(source_map !== undefined && { source_map }) };
  }

  #instantiate(): Instance {
    const exports = new WebAssembly.Instance(this.module, importsOf(() => exports.memory)).exports as unknown as Exports;
    exports._initialize();
    return { exports, statics: new Uint8Array(exports.memory.buffer.slice(0, exports.__data_end.value)) };
  }
}

function call({ exports, statics }: Instance, head: Uint8Array, input: Uint8Array): [ReplyHead, unknown] {
  const view = (address = 0, size = 0) => new Uint8Array(exports.memory.buffer, address, size);
  const request = exports.malloc(head.length + input.length) >>> 0;
  if (request === 0) throw failure('out of memory');
  view(request, head.length).set(head);
  view(request + head.length, input.length).set(input);
  let reply;
  try {
    reply = exports.reloop_answer(request, head.length, request + head.length, input.length) >>> 0;
  } catch (error) {
    // The one C++ exception that gets out: memory was too full even for a message.
    throw error instanceof Error ? error : failure('out of memory');
  }
  const [headAt, headSize, outputAt, outputSize, kind = 0] = new Uint32Array(exports.memory.buffer, reply, 5);
  const answer = JSON.parse(decode(view(headAt, headSize))) as ReplyHead;
  const output = answer.errors ? undefined : READERS[kind]?.(view(outputAt, outputSize));
  view(0, statics.length).set(statics);
  return [answer, output];
}
