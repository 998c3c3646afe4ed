// What the commands give. Block ids are always strings here.

/** An open set: later releases may add kinds, for graphs that use features added with them. */
export type Step =
  | { kind: 'block' | 'loop' | 'else' | 'end' }
  | { kind: 'if'; block: string; negate: boolean }
  | { kind: 'br'; depth: number }
  | { kind: 'br_if'; block: string; negate: boolean; depth: number }
  | { kind: 'br_table'; block: string; cases: string[]; depths: number[] }
  | { kind: 'code'; block: string }
  | { kind: 'edge_code'; block: string; edge: number; to: string }
  | { kind: 'return'; block: string; implicit: boolean }
  | { kind: 'unreachable'; block?: string }
  | { kind: 'set_label'; label: number }
  | { kind: 'if_label'; label: number; negate: boolean }
  | { kind: 'br_if_label'; label: number; negate: boolean; depth: number }
  | { kind: 'br_table_label'; label: number; depths: number[] }
  | { kind: 'try'; block: string; depths: number[] }
  | { kind: 'landing' | 'handler_code'; block: string; clause: number; to: string };

export interface FunctionPlan {
  name: string;
  /** If not 0, the function needs one integer label variable. */
  dispatchers: number;
  copied_blocks: number;
  steps: Step[];
}

export interface Plan {
  version: 1;
  functions: FunctionPlan[];
}

type Edges = [from: string, to: string][];

interface Sets {
  blocks: { id: string; in: string[]; gen: string[]; kill: string[]; out: string[] }[];
}

/** What each analysis says of a function. */
export interface Facts {
  order: { blocks: { id: string; position: number; predecessors: string[]; successors: string[] }[] };
  dominators: { blocks: { id: string; idom: string | null; depth: number; children: string[] }[] };
  loops: {
    loops: {
      id: string;
      parent: string | null;
      depth: number;
      entries: string[];
      blocks: string[];
      entry_edges: Edges;
      back_edges: Edges;
      exits: Edges;
      /** Why, if it is. */
      irreducible?: string;
    }[];
  };
  liveness: Sets;
  reaching: Sets;
  available: Sets;
}

export interface Analysis<Name extends keyof Facts = keyof Facts> {
  analysis: Name;
  functions: ({ name: string; unreachable: string[] } & Facts[Name])[];
}

export interface Stats {
  functions: number;
  blocks: number;
  dispatchers: number;
  copied_blocks: number;
  ms: { read: number; passes: number; structure: number; write: number };
  pass_ms: Record<string, number>;
}

export interface Response {
  output: Uint8Array<ArrayBuffer> | string | Plan | Analysis;
  /** As JSON text, with the option `output-source-map`. */
  source_map?: string;
  stats: Stats;
  /** What had to be dropped from a binary input. */
  warnings: string[];
  /** What options such as `print-after` ask to see. */
  log: string;
}
