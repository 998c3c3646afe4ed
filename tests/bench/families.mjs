// Graphs that make structurizers slow. Each family takes a size, and returns the successors of each block.

/** `successors(i)` for all but the last block, which returns. Targets past the end go to that block. */
function graph(size, successors) {
  const last = size - 1;
  return Array.from({ length: size }, (_, i) => (i === last ? [] : [...new Set(successors(i).map((to) => Math.min(to, last)))]));
}

const upTo = (end) => Array.from({ length: end }, (_, i) => i + 1);

export const families = {
  'if after if': (size) => graph(size, (i) => (i % 2 === 0 ? [i + 1, i + 2] : [i + 1])),
  'loop after loop': (size) => graph(size, (i) => (i % 2 === 1 ? [i - 1, i + 1] : [i + 1])),
  'loop in loop': (size) => graph(size, (i) => (2 * i < size ? [i + 1] : [size - 1 - i, i + 1])),
  'chain of clean-ups': (size) => graph(size, (i) => (2 * i < size ? [i + 1, size - 1 - i] : [i + 1])),
  'one shared exit': (size) => graph(size, (i) => [i + 1, size]),
  'overlapping jumps': (size) => graph(size, (i) => [i + 1, i + 7]),
  'switch in a loop': (size) => graph(size, (i) => (i === 0 ? upTo(size - 1) : [0])),
  'two-way list (irreducible)': (size) => graph(size, (i) => (i === 0 ? [1, size - 2] : [Math.max(i - 1, 1), i + 1])),
  'state machine (irreducible)': (size) => graph(size, (i) => [i + 1, (Math.imul(i + 1, 0x9e3779b1) >>> 4) % size]),
};
