import { readFileSync, writeFileSync } from 'node:fs';
import { graphFiles } from '../graphs.mjs';
import { reloop, scratch, sum } from '../measure.mjs';

export const title = 'Labels in JavaScript';
export const method = 'Labelled statements for 100 blocks in `structure --emit js`. With a line of code in every block, no tests can be ' +
  'joined and no `return` copied; without any code, all can that the graph allows. Real programs lie between the two.';
export const takesGraphs = true;

const target = (edge) => edge.to ?? edge;

/** The block's edges, with JavaScript in place of its text. */
function asJavaScript(block, code) {
  const { id } = block;
  if ('goto' in block) return { id, code, goto: target(block.goto) };
  if ('if' in block) return { id, code, if: 'test()', then: target(block.then), else: target(block.else) };
  if (!('switch' in block)) return { id, code, ...(block.unreachable ? { unreachable: true } : { return: ['result'] }) };
  return { id, code, switch: 'value()', cases: Object.values(block.cases).map(target), default: target(block.default) };
}

function countLabels(functions, code) {
  const rewritten = functions.map(({ entry, blocks }) => ({ entry, blocks: blocks.map((block) => asJavaScript(block, code)) }));
  writeFileSync(scratch('graphs.json'), JSON.stringify({ functions: rewritten }));
  reloop('structure', scratch('graphs.json'), '--emit', 'js', '-o', scratch('graphs.js'));
  return readFileSync(scratch('graphs.js'), 'utf8').match(/\$L\d+:/g)?.length ?? 0;
}

export function measure(files) {
  const rows = graphFiles(files).map(([name, path]) => {
    const document = JSON.parse(readFileSync(path, 'utf8'));
    const functions = (document.functions ?? [document]).filter(({ blocks }) => blocks);
    return { name, blocks: sum(functions.map(({ blocks }) => blocks.length)), full: countLabels(functions, ['step()']), bare: countLabels(functions, []) };
  });
  const total = (key) => sum(rows.map((row) => row[key]));
  rows.push({ name: 'all', blocks: total('blocks'), full: total('full'), bare: total('bare') });
  return rows.map(({ name, blocks, full, bare }) => ({
    graphs: name,
    blocks,
    'code in every block': ((100 * full) / blocks).toFixed(1),
    'no code': ((100 * bare) / blocks).toFixed(1),
  }));
}
