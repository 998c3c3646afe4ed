// Random graphs whose text is JavaScript that asks a script what happens next, and a direct walk to compare with.
import { Random } from './random.mjs';

export const TAGS = [{ name: 'plain' }, { name: 'valued', params: ['i32'] }];

/** Decides each branch and each throw from a seed, and records what it was asked, with the variables `a` and `b`. */
export class Script {
  path = [];
  #random;

  /** `host.exception(tag, value)` makes an exception, and `host.trap()` ends a run that is long enough. */
  constructor(seed, host = { exception: (tag, value) => ({ tag, value }), trap: () => { throw { isTrap: true }; } }, length = 60) {
    this.#random = new Random(seed);
    Object.assign(this, { host, length });
  }

  /** A number below `ways`. */
  ask(place, a, b, ways = 100) {
    if (this.path.push(`${place} ${a} ${b}`) >= this.length) this.host.trap();
    return this.#random.below(ways);
  }

  /** The same, or an exception. One without a tag stands for any other value. */
  risk(place, a, b, ways) {
    const answer = this.ask(place, a, b, ways);
    if (this.#random.chance(12)) throw this.host.exception(this.#random.pick(['plain', 'valued', undefined]), answer);
    return answer;
  }
}

/**
 * `blocks` is for `walk`, and `source` is the function in CFG JSON. `forPlan` keeps to what a client of a plan may do:
 * arguments do not throw. Without `ends`, only the last block leaves the function.
 */
export function randomGraph(seed, { exceptions = false, forPlan = false, ends = true, size = 2 + (seed % 13) } = {}) {
  const random = new Random(seed);
  const takesArguments = random.list(size, (id) => id > 0 && random.chance(25));
  const later = (id) => Math.min(size - 1, id + 1 + random.below(3));
  const clause = (tag) => {
    const to = random.below(size);
    return { tag, to: tag === 'valued' && !takesArguments[to] ? takesArguments.indexOf(true) : to };
  };
  const clauses = () => [...random.list(random.below(3), () => random.pick(['plain', 'valued'])), ...(random.chance(60) ? [undefined] : [])]
    .map(clause).filter(({ to }) => to >= 0).map((one) => ({ ...one, passes: takesArguments[one.to] }));
  const covers = ends ? [[], clauses(), clauses()] : random.list(20, () => [...clauses().filter(({ tag }) => tag), { to: 0 }]);
  let cover = [];
  const blocks = random.list(size, (id) => {
    const ways = id === size - 1 ? 0 : random.pick([ends ? 0 : 2, 1, 1, 2, 2, 2, 2, 2, 4]);
    const edges = random.list(ways, () => (random.chance(seed % 2 ? 85 : 50) ? later(id) : random.below(size)))
      .map((to) => ({ to, passes: takesArguments[to] }));
    if (exceptions && random.chance(40)) cover = random.pick(covers);
    const end = random.pick(['nothing', 'nothing', 'result', 'result', 'tail_call', 'unreachable', exceptions ? 'throw' : 'result']);
    // A cycle of blocks without any text would never end.
    const hasCode = forPlan || random.chance(60) || (ways === 1 && edges[0].to <= id);
    return { id, edges, end, hasCode, hasConstant: hasCode && random.chance(20), catch: cover };
  });
  const call = exceptions ? 'risk' : 'ask';
  blocks.calls = { text: call, argument: forPlan ? 'ask' : call };
  const source = { name: `f${seed}`, params: ['s'], locals: ['a', 'b'], blocks: blocks.map((block) => spell(block, blocks.calls, takesArguments[block.id])) };
  return { blocks, source };
}

function spell({ id, edges, end, hasCode, hasConstant, catch: clauses }, calls, takesArguments) {
  const ask = (place, ways = 100, a = 'a') => `s.${calls.text}('${place}${id}', ${a}, b, ${ways})`;
  const a = hasConstant ? `kept${id}` : 'a';
  const ways = edges.map(({ to, passes }) => (passes ? { to, args: [`s.${calls.argument}('edge', a, b)`, 'a'] } : to));
  const block = { id, params: takesArguments ? ['a', 'b'] : [], code: hasCode ? [ask('code'), ...(hasConstant ? [`const ${a} = a`] : [])] : [] };
  if (clauses.length > 0) block.catch = clauses.map(({ tag, to, passes }) => ({ tag, to, args: !passes ? [] : tag === 'valued' ? ['b'] : ['b', 'a'] }));
  if (ways.length === 1) return { ...block, goto: ways[0] };
  if (ways.length === 2) return { ...block, if: id % 3 ? `${ask('test', 2, a)} === 0` : `${ask('test', 2, a)} ? 0 : 1`, then: ways[0], else: ways[1] };
  if (ways.length > 2) return { ...block, switch: ask('test', ways.length, a), cases: ways.slice(0, -1), default: ways.at(-1) };
  const ends = { nothing: { return: [] }, result: { return: [ask('end', 100, a)] }, tail_call: { tail_call: ask('end') }, unreachable: { unreachable: true }, throw: { throw: `valued ${ask('end', 100, a)}` } };
  return { ...block, ...ends[end] };
}

/** The variables of one run, and what each part of a block does to them. */
export class Walker {
  a = 0;
  b = 0;

  constructor(blocks, script) {
    Object.assign(this, { calls: blocks.calls, script });
  }

  #ask(place, ways) {
    return this.script[this.calls.text](place, this.a, this.b, ways);
  }

  /** Runs all that the block's `catch` covers, but for arguments. Gives the number of the edge to take, or else the result. */
  enter({ id, edges, end, hasCode }) {
    if (hasCode) this.#ask(`code${id}`);
    if (edges.length > 0) return edges.length === 1 ? 0 : this.#ask(`test${id}`, edges.length);
    if (end === 'throw') throw { tag: 'valued', value: this.#ask(`end${id}`) };
    return end === 'result' ? this.#ask(`end${id}`) : undefined;
  }

  leave({ id, end }, result) {
    if (end === 'unreachable') throw { isTrap: true };
    return end === 'tail_call' ? this.#ask(`end${id}`) : result;
  }

  pass({ passes }) {
    if (passes) [this.a, this.b] = [this.script[this.calls.argument]('edge', this.a, this.b), this.a];
  }

  deliver({ tag, passes }, exception) {
    if (passes) [this.a, this.b] = [this.b, tag === 'valued' ? exception.value : this.a];
  }
}

export const findClause = (clauses, exception) => clauses.find(({ tag }) => !exception.isTrap && (tag === undefined || tag === exception.tag));

/** Returns or throws what the function would. */
export function walk(blocks, script) {
  const walker = new Walker(blocks, script);
  for (let block = blocks[0]; ; ) {
    let answer;
    try {
      answer = walker.enter(block);
      if (block.edges.length > 0) {
        walker.pass(block.edges[answer]);
        block = blocks[block.edges[answer].to];
        continue;
      }
    } catch (exception) {
      const clause = findClause(block.catch, exception);
      if (!clause) throw exception;
      walker.deliver(clause, exception);
      block = blocks[clause.to];
      continue;
    }
    return walker.leave(block, answer);
  }
}

/** The path of a run, and how it ended. */
export function outcome(script, run, describe = (exception) => exception) {
  try {
    return { path: script.path, result: run(script) };
  } catch (exception) {
    return { path: script.path, exception: describe(exception) };
  }
}
