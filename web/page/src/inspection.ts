// The answers to the page's own requests, as src/browser writes them.
import type { CompileOptions, ValueType } from 'reloop';

/** What the page shows: one function of an input, as it is after some of the passes. */
export interface Subject {
  input: string | Uint8Array;
  options: CompileOptions;
  /** The first function with code, if no function has this name. */
  function?: string | undefined;
  /** A place in the list of stages; the output if absent. */
  stage?: number | undefined;
}

export interface Block {
  id: string;
  params: string[];
  code: string[];
  /** The terminator without its edges; empty for a goto. */
  exit: string;
  /** For each edge, when it is taken and what it passes. */
  edges: string[];
  /** How many of the edges, the last, lead to handlers. */
  handlers: number;
  /** Added from `analyze`, if the overlay needs it. */
  live_in?: string[] | undefined;
}

export interface GraphNode {
  /** The block whose code it has; null for a dispatcher. */
  block: number | null;
  successors: number[];
  /** Its place in reverse postorder; null if nothing reaches it. */
  rank: number | null;
  dominator: number | null;
  /** The innermost loop around it. Loop 0 is the whole function. */
  loop: number;
}

export interface Graph {
  entry: number;
  /** The first nodes are the blocks; copies and dispatchers follow. */
  nodes: GraphNode[];
  loops: { parent: number; headers: number[] }[];
}

/** One of a tree of shapes, in preorder. */
export interface Shape {
  kind: 'simple' | 'loop' | 'multiple' | 'group';
  depth: number;
  node: number | null;
}

/** src/structure/explain.h says what `node` and `nodes` hold for each kind. */
export interface EngineEvent {
  kind: 'find-live' | 'split-dead-end' | 'split-loop' | 'dispatch' | 'own' | 'invalidate' | 'simple' | 'loop' | 'multiple';
  node: number | null;
  nodes: number[];
  shapes_made: number;
}

export interface Classic {
  shapes: Shape[];
  events: EngineEvent[];
}

export interface Picture {
  blocks: Block[];
  graph: Graph;
  /** The graph once it has its copies and dispatchers. Shapes and events name its nodes. */
  rewritten: Graph;
  shapes: Shape[];
  /** On request. */
  classic?: Classic;
}

export interface Callable {
  name: string;
  params: { name: string; type: ValueType }[];
  results: ValueType[];
}

/** Where a line of the Wasm came from. One that only nests the code, or that several blocks share, has no origin. */
export interface WasmLine {
  /** With `to`, it is the code of an edge between the two. */
  block?: string;
  to?: string;
  dispatcher?: true;
  /** The position in the input of the function that it names. */
  callee?: number;
}

/** On request. It has a mistake, or else all the rest. */
export interface JavaScript {
  text?: string;
  /** For each line, the blocks whose text is in it. */
  lines?: string[][];
  /** The code is in another language, and is shown in strings. */
  sketch?: boolean;
  mistake?: string;
}

export interface Inspection {
  /** Those of the input. An imported one has no blocks. */
  functions: { name: string; position: number; blocks: number }[];
  /** Absent if no function has blocks. It has a picture, or else says why not. */
  shown?: { function: string; picture?: Picture; too_large?: string; javascript?: JavaScript };
  /** The same at the stage before, if a stage was asked for. */
  previous?: { picture?: Picture };
  /** Absent from a sketch. */
  code?: {
    /** The input, whose `pass` is empty; for CFG JSON, `(ssa)`; and then each pass. */
    stages: { pass: string; changed: boolean; blocks: number; instructions: number }[];
    stage: number;
    exports: Callable[];
    /** The passes would remove the function, so they ran as if it were exported. */
    pinned: boolean;
    wat: string;
    lines: WasmLine[];
    /** For each function number in the Wasm, its position in the input; null if a pass made it. */
    positions: (number | null)[];
    /** The function as CFG JSON, if the input is binary. */
    listing?: string;
    /** On request, a module of that function alone, unless the input is already what is shown. */
    document?: string;
  };
}

/**
 * A module that calls the import `reloop.enter(from, clause, to)` whenever the shown function enters a block. `clause` is
 * the one of `from` that caught an exception, or -1.
 */
export interface TracedBuild {
  base64: string;
  blocks: string[];
  /** The other imports: functions, each under `host` and its position here. */
  imports: Callable[];
  /** Each is exported as `(tag POSITION)`. */
  tags: { name: string; params: ValueType[] }[];
}

export interface Catalogue {
  passes: { name: string; help: string }[];
  instructions: { name: string; types: string }[];
}
