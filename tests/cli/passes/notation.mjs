// A short notation for CFG JSON, one block to a line:
//
//   [private] func NAME(a: i32) -> i32 i64
//     ID(PARAMS): LINE; LINE; TERMINATOR
//
// A terminator is `goto E`, `if C then E else E`, `switch X cases 1:E 2:E default E`, `return A B` or `unreachable`,
// and an edge E is `ID` or `ID(ARGS)`.

const EDGE = String.raw`\w+(?:\([^)]*\))?`;
const split = (text, separator) => (text ?? '').split(separator).filter(Boolean);

function parseEdge(text) {
  const [, to, args] = text.match(/^(\w+)(?:\((.*)\))?$/);
  return { to, args: split(args, ', ') };
}

function parseTerminator(text) {
  const [kind, ...words] = text.split(' ');
  if (kind === 'return') return { return: words };
  if (kind === 'unreachable') return { unreachable: true };
  if (kind === 'goto') return { goto: parseEdge(words.join(' ')) };
  const edgeAfter = (word) => parseEdge(text.match(`${word} (${EDGE})`)[1]);
  if (kind === 'if') return { if: words[0], then: edgeAfter('then'), else: edgeAfter('else') };
  const cases = [...text.matchAll(`(-?\\d+):(${EDGE})`)].map(([, value, edge]) => [value, parseEdge(edge)]);
  return { switch: words[0], cases: Object.fromEntries(cases), default: edgeAfter('default') };
}

export function parseFunctions(lines) {
  const functions = [];
  for (const line of lines) {
    const header = line.match(/^(private )?func (\w+)\((.*)\)(?: -> (.*))?$/);
    if (header) {
      const [, isPrivate, name, params, results] = header;
      functions.push({
        name,
        ...(!isPrivate && { export: true }),
        params: split(params, ', '),
        results: split(results, ' '),
        blocks: [],
      });
      continue;
    }
    const [, id, params, rest] = line.match(/^ +(\w+)(?:\((.*?)\))?: (.*)$/);
    const code = rest.split('; ');
    functions.at(-1).blocks.push({ id, params: split(params, ', '), ...parseTerminator(code.pop()), code });
  }
  return functions;
}

const withList = (name, items = []) => (items.length > 0 ? `${name}(${items.join(', ')})` : `${name}`);
const printEdge = (edge) => withList(edge.to ?? edge, edge.args);

function printTerminator(block) {
  if ('goto' in block) return `goto ${printEdge(block.goto)}`;
  if ('if' in block) return `if ${block.if} then ${printEdge(block.then)} else ${printEdge(block.else)}`;
  if ('return' in block) return ['return', ...block.return].join(' ');
  if ('unreachable' in block) return 'unreachable';
  const cases = Object.entries(block.cases).map(([value, edge]) => `${value}:${printEdge(edge)}`);
  return `switch ${block.switch} cases ${cases.join(' ')} default ${printEdge(block.default)}`;
}

/** The numbers in names that the compiler made up count from 1, so that they do not depend on its numbering. */
function renumber(lines) {
  const numbers = new Map();
  const number = (name) => numbers.get(name) ?? numbers.set(name, numbers.size + 1).get(name);
  return lines.map((line) => line.replace(/\b(v|[a-z]\w*\.)\d+\b/g, (name, stem) => stem + number(name)));
}

export function printFunction(func) {
  const results = func.results?.length > 0 ? ` -> ${func.results.join(' ')}` : '';
  const blocks = func.blocks.map((block) => {
    const params = block.params?.map((param) => param.split(':')[0]);
    return `  ${withList(block.id, params)}: ${[...(block.code ?? []), printTerminator(block)].join('; ')}`;
  });
  return renumber([
    `${func.export ? '' : 'private '}func ${func.name}(${(func.params ?? []).join(', ')})${results}`,
    ...blocks,
  ]);
}
