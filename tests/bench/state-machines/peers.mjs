// Gives a kernel to the peers: to clang as C with `goto`, and to Binaryen's Relooper block for block.
import { INPUT, PAGES, STATE } from './machine.mjs';

const OPERATORS = { add: '+', sub: '-', mul: '*', xor: '^', shl: '<<', shr_u: '>>', eq: '==', gt_u: '>', ge_u: '>=' };

/** One line or condition as {to, op, offset, args}. A copy has no op. */
function parse(line) {
  const words = line.split(' ');
  const to = words[1] === '=' ? words.splice(0, 2)[0] : undefined;
  const op = words[0].startsWith('i32.') ? words.shift().slice(4) : undefined;
  const offset = words[0].startsWith('offset=') ? Number(words.shift().slice(7)) : 0;
  return { to, op, offset, args: words };
}

function variablesOf(blocks) {
  const assigned = blocks.flatMap((block) => (block.code ?? []).map((line) => parse(line).to));
  return [...new Set(['p', 'end', ...assigned.filter(Boolean)])];
}

function expressionInC({ op, offset, args: [a, b] }, memory) {
  // The pointer's own arithmetic lets clang use the instruction's offset, as the kernel does.
  const place = (type) => `*(${type}*)(${memory ? `${memory} + ${a} + ` : a === '0' ? '' : `(char*)${a} + `}${offset})`;
  if (op === 'load8_u') return place('unsigned char');
  if (op === 'load') return place('unsigned');
  if (op === 'store') return `${place('unsigned')} = ${b}`;
  if (op === 'rotl') return `__builtin_rotateleft32(${a}, ${b})`;
  return op ? `${a} ${OPERATORS[op]} ${b}` : a;
}

/** `memory` names an array that stands for Wasm's. */
export function asC(blocks, memory) {
  const label = (id) => id.replaceAll(' ', '_') + '_';
  const jump = (id) => `goto ${label(id)};`;
  const statement = (line) => `${parse(line).to ? `${parse(line).to} = ` : ''}${expressionInC(parse(line), memory)};`;
  const exit = (block) => {
    if (block.goto) return jump(block.goto);
    if (block.if) return `if (${expressionInC(parse(block.if), memory)}) ${jump(block.then)} else ${jump(block.else)}`;
    if (!block.switch) return block.return ? `return ${block.return[0]};` : '__builtin_trap();';
    const cases = Object.entries(block.cases).map(([value, to]) => `case ${value}: ${jump(to)}`);
    return `switch (${block.switch}) { ${cases.join(' ')} default: ${jump(block.default)} }`;
  };
  return [
    `__attribute__((${memory ? 'noinline' : 'export_name("run")'})) unsigned run(unsigned p, unsigned end) {`,
    ...variablesOf(blocks).slice(2).map((name) => `  unsigned ${name} = 0;`),
    ...blocks.map((block) => `${label(block.id)}: ${(block.code ?? []).map(statement).join(' ')} ${exit(block)}`),
    '}\n',
  ].join('\n');
}

/** A program that reads the kernel's input, and prints its checksum and its best milliseconds. */
export const asNativeProgram = ({ blocks, chunk }, rounds) => `
#include <stdio.h>
#include <string.h>
#include <time.h>
static char memory[${PAGES * 65536}];
${asC(blocks, 'memory')}
static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}
int main(void) {
  const unsigned end = ${INPUT} + fread(memory + ${INPUT}, 1, sizeof memory - ${INPUT}, stdin), chunk = ${chunk ?? 'end'};
  double best = 1e9;
  int sum = 0;
  for (int round = 0; round < ${rounds}; round++) {
    memset(memory + ${STATE}, 0, ${INPUT - STATE});
    const double start = now();
    for (unsigned p = ${INPUT}; p < end; p += chunk) sum = run(p, p + chunk < end ? p + chunk : end);
    const double took = now() - start;
    if (took < best) best = took;
  }
  printf("[%d, %f]", sum, best);
}
`;

export const CLANG_FLAGS = [
  ...['--target=wasm32', '-O2', '-nostdlib', '-Wl,--no-entry,--compress-relocations,--strip-all'],
  `-Wl,-z,stack-size=1024,--initial-memory=${PAGES * 65536}`,
];

export function throughBinaryen(binaryen, blocks) {
  const module = new binaryen.Module();
  const { i32, local } = module;
  const variables = variablesOf(blocks);
  const operand = (word) => (/^\d/.test(word) ? i32.const(Number(word)) : local.get(variables.indexOf(word), binaryen.i32));
  const build = (line) => {
    const { to, op, offset, args } = parse(line);
    const operands = args.map(operand);
    const value = !op ? operands[0] : /load|store/.test(op) ? i32[op](offset, 0, ...operands) : i32[op](...operands);
    return to ? local.set(variables.indexOf(to), value) : value;
  };
  module.setMemory(PAGES, PAGES, 'memory');

  const relooper = new binaryen.Relooper(module);
  const nodes = new Map();
  for (const block of blocks) {
    const code = (block.code ?? []).map(build);
    if (block.return) code.push(module.return(operand(block.return[0])));
    if (block.unreachable) code.push(module.unreachable());
    const body = module.block(null, code);
    nodes.set(block.id, block.switch ? relooper.addBlockWithSwitch(body, operand(block.switch)) : relooper.addBlock(body));
  }
  for (const block of blocks) addBranches(relooper, nodes, block, build);

  const body = module.block(null, [relooper.renderAndDispose(nodes.get(blocks[0].id), variables.length), module.unreachable()]);
  const locals = Array(variables.length - 1).fill(binaryen.i32);
  module.addFunction('run', binaryen.createType([binaryen.i32, binaryen.i32]), binaryen.i32, locals, body);
  module.addFunctionExport('run', 'run');
  binaryen.setOptimizeLevel(2);
  binaryen.setShrinkLevel(0);
  module.optimize();
  return module.emitBinary();
}

// The Relooper takes one branch to each target.
function addBranches(relooper, nodes, block, build) {
  const from = nodes.get(block.id);
  if (block.if) relooper.addBranch(from, nodes.get(block.then), build(block.if), 0);
  if (block.if ?? block.goto) relooper.addBranch(from, nodes.get(block.else ?? block.goto), 0, 0);
  if (!block.switch) return;
  const cases = Object.entries(block.cases).filter(([, to]) => to !== block.default);
  for (const target of new Set(cases.map(([, to]) => to))) {
    const values = cases.filter(([, to]) => to === target).map(([value]) => Number(value));
    relooper.addBranchForSwitch(from, nodes.get(target), values, 0);
  }
  relooper.addBranchForSwitch(from, nodes.get(block.default), [], 0);
}
