// CFG JSON, version 1.

export type ReferenceType =
  | `${'func' | 'extern' | 'exn' | 'any' | 'eq' | 'i31' | 'struct' | 'array' | 'null' | 'nullfunc' | 'nullextern' | 'nullexn'}ref`
  | `(ref ${string})`;

export type ValueType = 'i32' | 'i64' | 'f32' | 'f64' | 'v128' | ReferenceType;

/** `7` and `"7"` are the same id. */
export type BlockId = string | number;

/** A variable or a literal. Write an i64 past 2^53 as a string or a BigInt. */
export type Operand = string | number | bigint;

/** An operand, or an instruction with one result: `"i32.lt_s i n"`. */
export type Value = Operand;

/** A literal, an instruction such as `"global.get base"`, or a list of them in stack order. */
export type Constant = Operand | readonly Operand[];

/** A thing's name, or its position in the module's list. */
export type Reference = string | number;

interface Commented {
  comment?: unknown;
}

export type Edge = BlockId | Commented & {
  to: BlockId;
  /** One for each parameter of the target. */
  args?: readonly Operand[];
  /** How often it is taken, compared with the block's other edges; 1 by default. */
  weight?: number;
};

export type Terminator =
  | { goto: Edge }
  | { if: Value; then: Edge; else: Edge }
  | { switch: Value; cases: readonly Edge[] | Readonly<Record<string, Edge>>; default: Edge }
  | { return: readonly Operand[] }
  | { tail_call: string }
  | { throw: Operand }
  | { throw_ref: string }
  | { unreachable: true };

/** A handler. The `params` of `to` get `args`, then the values of `tag`, then with `ref` the exception. */
export interface Catch extends Commented {
  /** Without one, it takes every exception. */
  tag?: Reference;
  to: BlockId;
  args?: readonly Operand[];
  ref?: boolean;
  weight?: number;
}

/** Where in the source the block's next lines and its terminator come from. */
export interface Position extends Commented {
  /** `"FILE:LINE"` or `"FILE:LINE:COLUMN"`, counted from 1; `null` for nowhere. */
  at: string | null;
}

export type Block = Commented & Terminator & {
  id: BlockId;
  /** The variables that incoming edges assign, each `"name"` or `"name: type"`. */
  params?: readonly string[];
  /** Lines such as `"t = i32.rem_u a b"`. To `structure` they are text in any language. */
  code?: readonly (string | Position)[];
  /** Its size in bytes, for `structure`. */
  cost?: number;
  /** They cover the block's lines and its terminator, but for a tail call. The first that matches wins. */
  catch?: readonly Catch[];
};

interface Named extends Commented {
  name?: string;
  /** What the name section calls it instead. */
  debug_name?: string;
}

interface Entity extends Named {
  /** True for its own name in the module `env`. */
  import?: true | readonly [module: string, field: string, order?: number];
  /** True for its own name. */
  export?: boolean | string | readonly string[];
}

/** `"[name:] [mut] type"`, where the type may also be `i8` or `i16`. */
export type Field = string | Commented & { type: string; debug_name?: string };

export type CfgType = Named & {
  /** Its supertype, which comes before it. */
  extends?: Reference;
  /** By default, it is unless a type extends it. */
  final?: boolean;
} & ({ struct: readonly Field[] } | { array: Field } | { params?: readonly string[]; results?: readonly string[] });

/** A recursion group. A cast can tell its members apart, even if they are defined alike. */
export interface TypeGroup extends Commented {
  group: readonly CfgType[];
}

/** What an object tells the linker of an export or an import. */
interface Linked extends Entity {
  weak?: boolean;
  visibility?: 'default' | 'hidden' | 'exported';
}

export interface CfgFunction extends Linked {
  /** Each `"name: type"` or `"type"`. */
  params?: readonly string[];
  results?: readonly string[];
  locals?: readonly string[];
  /** A declared type with the same `params` and `results`. */
  type?: Reference;
  /** False keeps the calls to it. */
  inline?: boolean;
  /** Makes it a constructor, which runs before the start function. Lower ones run first. */
  init_priority?: number;
  /** The first block by default. */
  entry?: BlockId;
  /** Absent if it is imported. */
  blocks?: readonly Block[];
}

interface Limits {
  address?: 'i32' | 'i64';
  min?: number;
  max?: number;
}

export interface CfgMemory extends Entity, Limits {
  shared?: boolean;
}

export interface CfgGlobal extends Linked {
  type: ValueType;
  mutable?: boolean;
  init?: Constant;
}

export interface CfgTable extends Entity, Limits {
  type?: ReferenceType;
  /** What each entry starts as; null by default. */
  init?: Constant;
}

export interface CfgTag extends Linked {
  type?: Reference;
  params?: readonly string[];
}

/** Data whose address reloop or the linker chooses. It holds `text` or `base64`, and then zeros up to `size`. */
export interface CfgStatic extends Omit<Linked, 'debug_name'> {
  name: string;
  text?: string;
  base64?: string;
  size?: number;
  align?: number;
  read_only?: boolean;
  /** By offset, the addresses that it holds: a static, `"static+4"` or a function. */
  pointers?: Readonly<Record<string, string>>;
}

export interface ElementSegment extends Named {
  mode?: 'active' | 'passive' | 'declared';
  table?: Reference;
  offset?: Constant;
  type?: ReferenceType;
  functions?: readonly Reference[];
  items?: readonly Constant[];
}

type Bytes = { text: string } | { base64: string };

export type DataSegment = Named & Bytes & { mode?: 'active' | 'passive'; memory?: Reference; offset?: Constant };

export type CustomSection = Commented & Bytes & { name: string; after?: number };

export interface CfgModule extends Commented {
  name?: string;
  types?: readonly (CfgType | TypeGroup)[];
  functions?: readonly CfgFunction[];
  memories?: readonly CfgMemory[];
  globals?: readonly CfgGlobal[];
  tables?: readonly CfgTable[];
  tags?: readonly CfgTag[];
  statics?: readonly CfgStatic[];
  elements?: readonly ElementSegment[];
  data?: readonly DataSegment[];
  start?: Reference;
  /** The names of the exports that come first, in this order. */
  export_order?: readonly string[];
  custom_sections?: readonly CustomSection[];
}

/** A module, or one function that is exported under its name. */
export type Cfg = (CfgModule | CfgFunction) & { version?: 1; $schema?: string };
