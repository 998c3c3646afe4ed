// What the kernels share. A kernel is one function, `run(p, end)`, in CFG JSON on i32 alone. It reads the bytes
// from p to end, and keeps what must outlive a call in memory below INPUT.
export const STATE = 4096;
export const INPUT = 8192;
export const PAGES = 32;

export function seeded(seed) {
  return (limit) => (seed = (seed * 48271) % 2147483647) % limit;
}

export const codesOf = (text) => [...text].map((character) => character.charCodeAt(0));

/** Cases that send each of some characters to one block. */
export const onEach = (text, target) => Object.fromEntries(codesOf(text).map((code) => [code, target]));

export function moduleOf(blocks) {
  return {
    memories: [{ name: 'memory', min: PAGES, export: true }],
    functions: [{ name: 'run', export: true, params: ['p: i32', 'end: i32'], results: ['i32'], blocks }],
  };
}

function withTargets(block, rename) {
  const renamed = { ...block };
  for (const key of ['goto', 'then', 'else', 'default']) if (key in block) renamed[key] = rename(block[key]);
  if (block.cases) {
    renamed.cases = Object.fromEntries(Object.entries(block.cases).map(([value, to]) => [value, rename(to)]));
  }
  return renamed;
}

/** The same machine as `loop { switch (state) }`: each jump to one of `states` goes through a variable. */
export function asLoopAndSwitch({ blocks, states }) {
  const rename = (to) => (states.includes(to) ? `to ${to}` : to);
  return [
    ...blocks.map((block) => withTargets(block, rename)),
    ...states.map((to, number) => ({ id: `to ${to}`, code: [`state = ${number}`], goto: 'the loop' })),
    { id: 'the loop', switch: 'state', cases: states, default: 'no state' },
    { id: 'no state', unreachable: true },
  ];
}
