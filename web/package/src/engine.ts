// The C++ library as a WebAssembly instance. src/browser/entry.cpp is the other side.
import { type Mistake, ReloopError } from './error.js';
import { type Input, bytesOf, encode } from './input.js';
import type { Response, Stats } from './results.js';

interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  malloc(size: number): number;
  free(address: number): void;
  reloop_answer(head: number, headSize: number, input: number, inputSize: number): number;
  reloop_release(reply: number): void;
}

interface ReplyHead {
  errors?: [Mistake, ...Mistake[]];
  stats: Stats;
  warnings?: string[];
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
      clock_time_get(_clock: number, _precision: bigint, result: number) {
        new DataView(memory().buffer).setBigUint64(result >>> 0, BigInt(Math.round(performance.now() * 1e6)), true);
        return 0;
      },
      proc_exit() {
        throw new Error('reloop stopped unexpectedly');
      },
    },
  };
}

export class Engine {
  #exports: Exports | undefined;

  private constructor(private readonly module: WebAssembly.Module) {}

  static async load(source: WasmSource = new URL('./reloop.wasm', import.meta.url)): Promise<Engine> {
    const given = typeof source === 'string' || source instanceof URL ? await read(source) : source;
    return new Engine(given instanceof WebAssembly.Module ? given : await WebAssembly.compile(given));
  }

  /** `head` is a request without its input. */
  answer(head: object, input: Input): Response {
    const { bytes, isVerbatim } = bytesOf(input);
    const headBytes = encode(JSON.stringify({ ...head, verbatim: isVerbatim }));
    const exports = this.#exports ?? this.#instantiate();
    // If the call ends in a trap, the heap may be half updated, and the next call starts afresh.
    this.#exports = undefined;
    const [{ errors, stats, warnings = [], log = '' }, output] = call(exports, headBytes, bytes);
    this.#exports = exports;
    if (errors) throw new ReloopError(errors);
    return { output: output as Response['output'], stats, warnings, log };
  }

  #instantiate(): Exports {
    const exports = new WebAssembly.Instance(this.module, importsOf(() => exports.memory)).exports as unknown as Exports;
    exports._initialize();
    return exports;
  }
}

function call(exports: Exports, head: Uint8Array, input: Uint8Array): [ReplyHead, unknown] {
  const view = (address = 0, size = 0) => new Uint8Array(exports.memory.buffer, address, size);
  const request = exports.malloc(head.length + input.length) >>> 0;
  if (request === 0) throw failure('out of memory');
  view(request, head.length).set(head);
  view(request + head.length, input.length).set(input);
  const reply = exports.reloop_answer(request, head.length, request + head.length, input.length) >>> 0;
  const [headAt, headSize, outputAt, outputSize, kind = 0] = new Uint32Array(exports.memory.buffer, reply, 5);
  const answer = JSON.parse(decode(view(headAt, headSize))) as ReplyHead;
  const output = answer.errors ? undefined : READERS[kind]?.(view(outputAt, outputSize));
  exports.reloop_release(reply);
  exports.free(request);
  return [answer, output];
}
