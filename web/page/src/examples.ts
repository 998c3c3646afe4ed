// The project's examples, each with what to look for in it.
import type { CompileOptions } from 'reloop';
import deadEnd from '../../../examples/dead-end.json?raw';
import diamond from '../../../examples/diamond.json?raw';
import duffsDevice from '../../../examples/duffs-device.json?raw';
import exceptions from '../../../examples/exceptions.json?raw';
import interpreter from '../../../examples/interpreter.json?raw';
import irreducible from '../../../examples/irreducible.json?raw';
import nestedLoops from '../../../examples/nested-loops.json?raw';
import shapes from '../../../examples/shapes.json?raw';

export interface Example {
  title: string;
  lesson: string;
  input: string;
  options?: CompileOptions;
  args: Record<string, string>;
}

/** What the Relooper first allowed the copies of a dead end to add. */
export const DEAD_END_BUDGET = 0.2;

export const EXAMPLES: Example[] = [
  {
    title: 'A diamond',
    lesson: 'Two paths part and meet again. Each has a block to itself, and these become the arms of a Multiple; the block that both reach has to follow it.',
    input: diamond,
    args: { a: '3', b: '10' },
  },
  {
    title: 'Nested loops',
    lesson: 'A compiler thinks in gotos, and WebAssembly has none. The Relooper finds the nesting that hides in a graph: here two loops, the inner one with two ways out.',
    input: nestedLoops,
    args: { limit: '20' },
  },
  {
    title: 'A shared dead end',
    lesson: 'Three checks fail into the same small block. With a copy for each, none has to branch far. Turn off “Copy dead ends” to see them meet in one place instead.',
    input: deadEnd,
    options: { 'dead-end-budget': DEAD_END_BUDGET },
    args: { hour: '9', minute: '30' },
  },
  {
    title: 'Duff’s device',
    lesson: 'A switch jumps into the middle of an unrolled loop, but a Wasm loop opens only at its top. Compare the two ways round that: Dispatch and Split.',
    input: duffsDevice,
    args: { n: '10' },
  },
  {
    title: 'A two-entry loop',
    lesson: 'Neither entry always comes first, so no nesting fits: the loop is irreducible. Dispatch gives it a new entry that reads a label; Split copies blocks instead.',
    input: irreducible,
    options: { irreducible: 'dispatch' },
    args: { n: '27' },
  },
  {
    title: 'An interpreter',
    lesson: 'One switch in one loop. Each opcode’s handler is an arm of a Multiple and ends by continuing the loop. Run it to see which handlers are hot.',
    input: interpreter,
    args: { n: '5' },
  },
  {
    title: 'Exceptions',
    lesson: 'A handler is one more edge, drawn dotted, and the block that it leads to is placed like any other. Run it to see the odd numbers take that edge, and with a negative n to see an exception that nothing catches.',
    input: exceptions,
    args: { n: '5' },
  },
  {
    title: 'Structs and casts',
    lesson: 'The engine collects these objects, so the module has no memory. One loop builds a list of two kinds of shape, and the other tells them apart with a test and a cast.',
    input: shapes,
    args: { n: '4' },
  },
];

export const FIRST_EXAMPLE = 1;
