// The command line's options, under the same names. A test compares them with the table in src/service.

export interface CommonOptions {
  /** 0: no passes. 1 or 's': the smallest download (the default). 'z': the fewest bytes. 2 or 3: speed too. */
  O?: 0 | 1 | 2 | 3 | 's' | 'z';
  /** Exactly these passes, in this order. */
  passes?: readonly string[] | string;
  /** The level's passes, without these. */
  'skip-passes'?: readonly string[] | string;
  /** Keeps the calls to functions whose name matches a pattern, in which `*` stands for any text. */
  'no-inline'?: readonly string[] | string;
  /** Only this function, by name or position, in text outputs and the log. */
  function?: string | number;
  /** Accepted, and without effect: this build has one thread. */
  jobs?: number;
  /** Accepted, and without effect: `request` always gives the stats. */
  stats?: boolean;
  /** Checks the code after each pass, and each plan. */
  'verify-each'?: boolean;
  'max-input-bytes'?: number;
  'max-depth'?: number;
  'max-blocks'?: number;
  'max-edges'?: number;
}

export interface EngineOptions extends CommonOptions {
  algorithm?: 'linear' | 'classic';
  /** For a loop with several entries: choose by cost (the default), use a label variable, or copy blocks. */
  irreducible?: 'auto' | 'dispatch' | 'split';
  /** The fraction by which `auto` may grow a function by copying. */
  'growth-budget'?: number;
  /** The fraction by which the copies of one shared dead end may grow a function. */
  'dead-end-budget'?: number;
  'max-copied-blocks'?: number;
  'max-classic-blocks'?: number;
  'max-merges'?: number;
  /** Gives `request`'s response a `source_map`. The value is the name of the file that you will save it in. */
  'output-source-map'?: string;
  /** Where the output says that its source map is; by default the name of that file. */
  'output-source-map-url'?: string;
}

export interface CompileOptions extends EngineOptions {
  emit?: 'wasm' | 'wat' | 'cfg' | 'object';
  'stack-size'?: number;
  /** Also removes the imports that nothing uses. Some hosts bind imports by position. */
  'remove-unused-imports'?: boolean;
  /** Lets the output use these features too, such as `sign-ext`. */
  enable?: readonly string[] | string;
  /** Keeps these features out of the output, and refuses an input that needs one. */
  disable?: readonly string[] | string;
  /** Writes the module to the response's `log` after each run of these passes. */
  'print-after'?: readonly string[] | string;
  /** Writes to the `log` what the passes did to each loop and call, or why not. */
  remarks?: boolean;
  /** Makes the module count how often each branch goes each way. */
  instrument?: boolean;
  /** Such counts, as JSON text, to take the edges' weights from. */
  profile?: string;
  /** Writes the positions as DWARF. At `O: 0`, each named variable also gets a local of its own. */
  g?: boolean;
  /** The source map of a binary input, as JSON text. */
  'input-source-map'?: string;
  /** Leaves out names, positions, and the custom sections that no engine or loader needs. */
  strip?: boolean;
  'max-lines'?: number;
}

export interface StructureOptions extends EngineOptions {
  emit?: 'plan' | 'shapes' | 'js' | 'dot';
  /** In JavaScript, makes the functions whose name matches a pattern async. `*` stands for any text. */
  async?: readonly string[] | string;
  /** The same for generators. */
  generator?: readonly string[] | string;
  /** In JavaScript, puts each block's id in a comment before its text. */
  'block-ids'?: boolean;
}

export interface AnalyzeOptions extends CommonOptions {
  /** `loops` by default. */
  show?: 'order' | 'dominators' | 'loops' | 'liveness' | 'reaching' | 'available';
  /** Gives an object instead of text. */
  json?: boolean;
  'max-lines'?: number;
  'max-listing-bytes'?: number;
}
