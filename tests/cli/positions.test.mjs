// Source positions, from CFG JSON and from clang, through the passes, to source maps and DWARF.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { Session } from 'node:inspector';
import { join } from 'node:path';
import { test } from 'node:test';

import { codeOf, compileWithMap, customNames, framesOf, framesOfTrap, placesByDwarf, placesByMap, save, sectionsOf, tool, work } from './positions.mjs';
import { generateModule } from './programs/generate.mjs';
import { observeInterpreted, observeWasm } from './programs/observe.mjs';
import { Random } from './programs/random.mjs';
import { instantiate, output, run, serve } from './reloop.mjs';

const LEVELS = ['-O0', '-O1', '-O2'];
const at = (place) => ({ at: place });
const unary = (name, blocks, more) => ({ name, params: ['n: i32'], results: ['i32'], blocks, ...more });

const traps = {
  memories: [{ min: 1 }],
  functions: [
    unary('ratio', [{ id: 0, code: [at('C:\\lib:1\\ü.c:70000:300'), 'q = i32.div_u 100 n', at('lib.c:3:1')], return: ['q'] }]),
    unary('main', [
      { id: 0, code: [at('main.c:1:2')], switch: 'n', cases: ['divide', 'load', 'stop'], default: 'divide' },
      { id: 'divide', code: [at('main.c:2:3'), 'r = call ratio n'], return: ['r'] },
      { id: 'load', code: [at('main.c:4:5'), 'p = i32.shl n 20', at('main.c:4:9'), 'r = i32.load p', at('main.c:5:1')], return: ['r'] },
      { id: 'stop', code: [at('main.c:6:7')], unreachable: true },
    ], { export: true }),
  ],
};
const TRAP_PLACES = ['C:\\lib:1\\ü.c:70000:300', 'main.c:4:9', 'main.c:6:7'];
const trapOffsets = (bytes) => [0, 1, 2].map((n) => framesOfTrap(() => instantiate(bytes).main(n))[0]);

test('a trap leads to its file, line and column at each level, also from inlined code', () => {
  for (const level of LEVELS) {
    const { bytes, map, stderr } = compileWithMap(traps, level, '-g');
    assert.equal(stderr, '');
    assert.deepEqual(placesByMap(map, trapOffsets(bytes)), TRAP_PLACES, level);
    assert.deepEqual(placesByDwarf(bytes, trapOffsets(bytes)), TRAP_PLACES, level);
    assert.match(tool('llvm-dwarfdump-19', '--verify', save('whole.wasm', bytes)), /No errors/);
  }
});

test('positions survive CFG JSON, a rewrite by default, and a rewrite of the source map', () => {
  const first = compileWithMap(traps, '-O0');
  const again = [
    compileWithMap(output('compile', traps, '-O0', '--emit', 'cfg')),
    compileWithMap(first.bytes, '--input-source-map', save('in.map', `\ufeff${first.map}`)),
    compileWithMap(output('compile', output('compile', traps, '-O0', '-g'), '-O0')),
  ];
  for (const { bytes, map, stderr } of again) {
    assert.equal(stderr, '');
    assert.deepEqual(placesByMap(map, trapOffsets(bytes)), TRAP_PLACES);
  }
  assert.match(String(output('compile', traps, '-g', '--emit', 'wat')), /;;@ main\.c:6:7\n\s*unreachable/);
});

test('a source map keeps its names, contents and ignored files', () => {
  const bytes = output('compile', traps, '-O0');
  const given = { version: 3, sourceRoot: 'src', sources: ['a.ts'], sourcesContent: ['text'], ignoreList: [0], names: ['f'] };
  const { map } = compileWithMap(bytes, '-O0', '--input-source-map', save('in.map', JSON.stringify({ ...given, mappings: 'AAEEA' })));
  const { mappings, ...rest } = JSON.parse(map);
  assert.deepEqual(rest, { version: 3, sources: ['src/a.ts'], sourcesContent: ['text'], ignoreList: [0], names: ['f'] });
  assert.match(mappings, /^\w+AEEA,/);
});

test('an access that takes over a check for null names the line of that check', () => {
  const code = [at('n.c:1:1'), 'sure = ref.as_non_null maybe', at('n.c:2:1'), 'x = struct.get box 0 sure'];
  const functions = [{ name: 'f', export: true, params: ['maybe: (ref null box)'], results: ['i32'], blocks: [{ id: 0, code, return: ['x'] }] }];
  const module = { types: [{ name: 'box', struct: ['i32'] }], functions };
  assert.doesNotMatch(String(output('compile', module, '--emit', 'wat')), /as_non_null/);
  const { bytes, map } = compileWithMap(module);
  assert.deepEqual(placesByMap(map, framesOfTrap(() => instantiate(bytes).f(null))), ['n.c:1:1']);
});

test('the last function has no position if it was given none', () => {
  const last = unary('last', [{ id: 0, unreachable: true }], { export: true });
  const { bytes, map } = compileWithMap({ ...traps, functions: [...traps.functions, last] }, '-O0');
  assert.deepEqual(placesByMap(map, framesOfTrap(() => instantiate(bytes).last(0))), [null]);
});

test('with -g at -O0, a variable may have a type that no code names', () => {
  const types = [{ name: 'box', struct: ['i32'] }];
  for (const blocks of [[{ id: 0, return: ['n'] }], [{ id: 0, return: ['n'] }, { id: 1, code: ['unused = struct.new box n'], goto: 0 }]]) {
    const functions = [unary('f', blocks, { export: true, locals: ['unused: (ref null box)'] })];
    assert.equal(instantiate(output('compile', { types, functions }, '-g', '-O0')).f(3), 3);
  }
});

test('a stack that overflows names the first line of the function, or the line that grows it', () => {
  const overflow = (code) => ({ functions: [{ name: 'host', import: true, params: ['i32'] },
    unary('main', [{ id: 0, code: [at('s.c:1:1'), 'call host n', at('s.c:2:1'), code, 'call host s'], return: [0] }], { export: true })] });
  for (const level of LEVELS) {
    for (const [code, expected] of [['s = stack 1000', 's.c:1:1'], ['s = stack.grow n', 's.c:2:1']]) {
      const { bytes, map } = compileWithMap(overflow(code), level, '--stack-size', '100');
      assert.deepEqual(placesByMap(map, framesOfTrap(() => instantiate(bytes, { env: { host() {} } }).main(1000))), [expected], level);
    }
  }
});

test('code that is merged from different places has no position', () => {
  const divide = (place, mask = 54321) => [at(place), 'q = i32.div_u 100 n', 'q = i32.mul q 12345', `q = i32.xor q ${mask}`, 'q = i32.rotl q n'];
  const twins = (second, mask) => ({ functions: [
    unary('a', [{ id: 0, code: divide('t.c:1:1'), return: ['q'] }]),
    unary('b', [{ id: 0, code: divide(second, mask), return: ['q'] }]),
    unary('main', [{ id: 0, code: ['x = call b n', 'y = call a x'], return: ['y'] }], { export: true }),
  ] });
  const tails = (second) => unary('main', [
    { id: 0, if: 'n', then: 1, else: 2 },
    { id: 1, code: divide('t.c:1:1'), return: ['q'] },
    { id: 2, code: divide(second), return: ['q'] },
  ]);
  for (const [make, pass] of [[twins, 'merge-functions'], [(second) => twins(second, 7), 'similar-functions'], [tails, 'merge-tails']]) {
    for (const [second, expected] of [['t.c:2:1', null], ['t.c:1:1', 't.c:1:1']]) {
      const { bytes, map } = compileWithMap(make(second), '--passes', pass, '-g');
      const offsets = framesOfTrap(() => instantiate(bytes).main(0)).slice(0, 1);
      assert.deepEqual(placesByMap(map, offsets), [expected], pass);
      if (expected) assert.deepEqual(placesByDwarf(bytes, offsets), [expected], pass);
    }
  }
});

/** Gives each line and terminator a position of its own. `lines` says what stands there. */
function withPositions(module) {
  const lines = new Map();
  const place = (text) => {
    const name = `p.c:${lines.size + 1}:1`;
    lines.set(name, text);
    return at(name);
  };
  const mark = ({ code = [], ...block }) => ({ ...block, code: [...code.flatMap((line) => [place(line), line]), place(JSON.stringify(block))] });
  const functions = module.functions.map((func) => (func.blocks ? { ...func, blocks: func.blocks.map(mark) } : func));
  return { marked: { ...module, functions }, lines };
}

test('in random programs, positions change no code, and each trap has the right one or none', () => {
  const counts = { known: 0, all: 0 };
  for (let seed = 0; seed < Number(process.env.SEEDS ?? 6); seed++) {
    const module = generateModule(seed, { count: 14, mostBlocks: 16, exceptions: seed % 2 === 1, addresses: seed % 3 === 0, objects: seed % 4 === 2 });
    const { marked, lines } = withPositions(module);
    const expected = observeInterpreted(module);
    const [truth, ...others] = [['-O0', '-g'], ['-O0'], ['-O1', '-g'], ['-O2', '-g'], ['-Oz']].map((flags, i) => {
      const { bytes, map } = compileWithMap(marked, ...flags);
      if (i > 0) assert.ok(codeOf(bytes).content.equals(codeOf(output('compile', module, flags[0])).content), `seed ${seed}, ${flags}`);
      const offsets = [];
      assert.deepEqual(observeWasm(module, bytes, (trap) => offsets.push(framesOf(trap)[0])), expected, `seed ${seed}, ${flags}`);
      if (flags.includes('-g') && offsets.length > 0) assert.deepEqual(placesByDwarf(bytes, offsets), placesByMap(map, offsets));
      return placesByMap(map, offsets);
    });
    for (const place of truth) assert.match(lines.get(place), /div|rem|trunc|load|store|memory\.|table\.|call_indirect|unreachable|throw_ref|struct\.|array\.|ref\.|i31\.|call_ref/);
    for (const places of others) {
      places.forEach((place, i) => {
        // Two loads may change places, and a store may give way to one that overwrites it.
        const areAlike = [/load/, /store|struct\.set/].some((kind) => [place, truth[i]].every((one) => kind.test(lines.get(one))));
        const tookOverCheck = /as_non_null/.test(lines.get(truth[i])) && /array\.(?!len)|call_ref/.test(lines.get(place));
        if (place !== null && !areAlike && !tookOverCheck) assert.equal(place, truth[i], `seed ${seed}: ${lines.get(place)} for ${lines.get(truth[i])}`);
        counts.known += place === null ? 0 : 1;
        counts.all++;
      });
    }
  }
  assert.ok(counts.known > 0.8 * counts.all, JSON.stringify(counts));
});

test('with -g at -O0, a debugger stops on a source line and reads its variables', () => {
  const sum = unary('sum', [
    { id: 'start', code: [at('sum.c:2:3'), 'unused = 42', 'before = n'], goto: 'test' },
    { id: 'test', code: [at('sum.c:3:3')], if: 'n', then: 'step', else: 'done' },
    { id: 'step', code: [at('sum.c:4:5'), 'total = i32.add total n', at('sum.c:5:5'), 'n = i32.sub n 1', at('sum.c:6:5')], goto: 'test' },
    { id: 'done', code: [at('sum.c:8:3')], return: ['total'] },
  ]);
  const { bytes, map } = compileWithMap(sum, '-O0', '-g');
  const places = placesByMap(map, [...bytes.keys()]);
  const session = new Session();
  const ask = (method, params) => {
    let answer;
    session.post(method, params, (error, result) => (answer = error ?? result));
    return answer;
  };
  const propertiesOf = ({ objectId }) => ask('Runtime.getProperties', { objectId }).result;
  const stops = [];
  let script;
  session.connect();
  session.on('Debugger.scriptParsed', ({ params }) => (script = params.scriptLanguage === 'WebAssembly' ? params : script));
  session.on('Debugger.paused', ({ params: { callFrames: [frame] } }) => {
    const locals = propertiesOf(frame.scopeChain.find(({ type }) => type === 'local').object);
    const read = (name) => propertiesOf(locals.find((local) => local.name === `$${name}`).value).find((part) => part.name === 'value').value.value;
    stops.push([places[frame.location.columnNumber], ...['n', 'total', 'before', 'unused'].map(read)].join(' '));
  });
  ask('Debugger.enable');
  const exports = instantiate(bytes);
  assert.equal(script.sourceMapURL, 'out.wasm.map');
  for (const place of ['sum.c:5:5', 'sum.c:6:5', 'sum.c:8:3'])
    ask('Debugger.setBreakpoint', { location: { scriptId: script.scriptId, lineNumber: 0, columnNumber: places.indexOf(place) } });
  assert.equal(exports.sum(2), 3);
  session.disconnect();
  assert.deepEqual(stops, ['sum.c:5:5 2 2 2 42', 'sum.c:6:5 1 2 2 42', 'sum.c:5:5 1 3 2 42', 'sum.c:6:5 0 3 2 42', 'sum.c:8:3 0 3 2 42']);
});

function compileC(...flags) {
  save('ratio.h', 'static int ratio(int a, int b) {\n  return a / b;\n}\n');
  save('main.c', `#include "ratio.h"
    int dropped_by_the_linker(int n) { return n * n; }
    __attribute__((noinline)) int load(int *p) { return p[1] + 1; }
    __attribute__((export_name("main"))) int entry(int n) {
      if (n == 1) return load((int *)(n << 30)) + 2;
      if (n == 2) __builtin_trap();
      return ratio(100, n);
    }`);
  tool('clang-19', '--target=wasm32', '-c', ...flags, 'main.c', '-o', 'main.o');
  tool('wasm-ld-19', '--no-entry', 'main.o', '-o', 'main.wasm');
  return readFileSync(join(work, 'main.wasm'));
}

test('a C program names the same lines for its traps before and after a rewrite', () => {
  for (const flags of [['-O0', '-gdwarf-4'], ['-O2', '-gdwarf-4'], ['-O1', '-gdwarf-5'], ['-O0', '-gdwarf-2']]) {
    const input = compileC(...flags);
    const before = placesByDwarf(input, trapOffsets(input));
    assert.deepEqual(before.map((place) => place.match(/\w+\.\w:\d+/)[0]), ['ratio.h:2', 'main.c:3', 'main.c:6']);
    for (const level of LEVELS) {
      const { stdout, stderr } = run(['compile', '-', level], input);
      assert.deepEqual(placesByDwarf(stdout, trapOffsets(stdout)), before, `${flags} ${level}`);
      assert.match(stderr, /^.*warning: kept the source lines, but dropped the variables.* that '.debug_info' describes\n$/);
    }
  }
  assert.equal(run(['compile', '-'], compileC('-gline-tables-only')).stderr, '');
});

test('an object has the lines of its functions, which the linker moves, drops and replaces with them', () => {
  const other = (name, more) => unary(name, [{ id: 0, code: [at(`${name}.c:9:1`), 'q = i32.rem_u 7 n'], return: ['q'] }], { export: true, ...more });
  const module = { functions: [other('dropped'), other('choice', { weak: true }), ...traps.functions] };
  save('strong.c', 'int choice(int n) {\n  return 5 / n;\n}\n');
  tool('clang-19', '--target=wasm32', '-g', '-c', 'strong.c');
  for (const level of LEVELS) {
    save('lines.o', output('compile', module, level, '-g', '--emit', 'object'));
    assert.match(tool('llvm-dwarfdump-19', '--verify', 'lines.o'), /No errors/);
    for (const objects of [['lines.o', 'strong.o'], ['strong.o', 'lines.o']]) {
      tool('wasm-ld-19', '--no-entry', '--fatal-warnings', '--export=main', '--export=choice', ...objects, '-o', 'linked.wasm');
      const bytes = readFileSync(join(work, 'linked.wasm'));
      const places = placesByDwarf(bytes, [...trapOffsets(bytes), ...framesOfTrap(() => instantiate(bytes).choice(0))]);
      assert.deepEqual(places, [...TRAP_PLACES, join(work, 'strong.c:2:12')], level);
    }
  }
});

test('with -g at -O0, DWARF says which local holds each variable that is a number', () => {
  const blocks = [{ id: 0, code: [at('f.c:1'), 'half = f64.const 0.5', 'nothing = ref.null func', 'wide = i64.extend_i32_u n'], return: ['n'] }];
  const variables = (...flags) => [...tool('llvm-dwarfdump-19', save('f.wasm', output('compile', unary('f', blocks), '-g', ...flags)))
    .matchAll(/DW_TAG_(formal_parameter|variable)\s.*"(\w+)".*\s.*"(\w+)".*\s.*DW_OP_WASM_location 0x0 0x(\w+)/g)].map((match) => match.slice(1).join(' '));
  const locals = [...String(output('compile', unary('f', blocks), '-g', '-O0', '--emit', 'wat')).matchAll(/\((?:param|local) (\$\w+)/g)].map(([, name]) => name);
  const expected = ['formal_parameter n i32 0', `variable half f64 ${locals.indexOf('$half')}`, `variable wide i64 ${locals.indexOf('$wide')}`];
  assert.deepEqual(variables('-O0'), expected);
  assert.deepEqual(variables('-O0', '--emit', 'object'), expected);
  assert.deepEqual(variables('-O1'), []);
});

test('a damaged line table gives a warning, and the same code', () => {
  const input = compileC('-g');
  const code = codeOf(output('compile', input)).content;
  const random = new Random(1);
  const tables = sectionsOf(input).filter(({ name }) => /^\.debug_(line|abbrev|info)$/.test(name));
  const requests = random.list(90, () => {
    const { start, content } = random.pick(tables);
    const damaged = Buffer.from(input);
    damaged[start + random.below(content.length)] = random.pick([0, 0x80, 0xff, random.below(256)]);
    return { command: 'compile', input: damaged.toString('base64') };
  });
  const responses = serve(requests);
  for (const response of responses) assert.deepEqual(codeOf(Buffer.from(response.output, 'base64')).content, code);
  assert.ok(responses.some(({ warnings }) => /damaged line table.*at byte 0/.test(warnings)));
});

test('--strip leaves only what a loader needs', () => {
  const module = { ...traps, custom_sections: [{ name: 'dylink.0', text: '', after: 0 }, { name: 'notes', text: 'x' }] };
  assert.deepEqual(customNames(output('compile', output('compile', module, '-g'), '--strip')), ['dylink.0']);
  const { stdout, stderr } = run(['compile', '-', '--strip'], compileC('-g'));
  assert.deepEqual([customNames(stdout), stderr], [[], '']);
  const { bytes, map } = compileWithMap(output('compile', traps, '-g'), '--strip');
  assert.deepEqual([customNames(bytes), placesByMap(map, trapOffsets(bytes))], [[], TRAP_PLACES]);
});

test('a request gets its source map in the response', () => {
  const [{ output: text, source_map: map }] = serve([{ command: 'compile', input: traps, options: { 'output-source-map': 'maps/a b#.map' } }]);
  const bytes = Buffer.from(text, 'base64');
  assert.deepEqual(placesByMap(map, trapOffsets(bytes)), TRAP_PLACES);
  assert.equal(String(sectionsOf(bytes).at(-1).content.subarray(1)), 'a%20b%23.map');
});

test('a malformed position or source map is refused, with its place', () => {
  for (const item of [at('a.c'), at('a.c:0'), at('a.c:1:0'), at('a.c:-1:2'), at(':3'), at('a.c:4294967297'), at(7), {}, { at: 'a.c:1', line: 2 }]) {
    const { status, stderr } = run(['compile', '-'], { blocks: [{ id: 'b', code: [item], return: [] }] });
    assert.equal(status, 1, JSON.stringify(item));
    assert.match(stderr, /line 1, column \d+.*block 'b'/);
  }
  const bytes = output('compile', traps);
  const maps = [['{', /line 1/], [{ version: 2 }, /version 3/], [{ mappings: 'AA' }, /segment 1.*2 numbers/], [{ mappings: 'A,A!' }, /segment 2.*base64/],
    [{ mappings: 'ACAA' }, /source that/], [{ mappings: 'AADA' }, /out of range/], [{ mappings: 'g' }, /does not end/],
    [{ mappings: 'gggB' }, /past the end/], [{ mappings: 'A;A' }, /several lines/]];
  for (const [map, cause] of maps) {
    const text = typeof map === 'string' ? map : JSON.stringify({ version: 3, sources: ['a'], ...map });
    const { status, stderr } = run(['compile', '-', '--input-source-map', save('bad.map', text)], bytes);
    assert.equal(status, 1);
    assert.match(stderr, /in the source map, line 1, column/);
    assert.match(stderr, cause);
  }
});

test('a source map never replaces the input or the output', () => {
  const [input, out] = [save('traps.json', JSON.stringify(traps)), join(work, 'new.wasm')];
  for (const map of [input, `${work}/./new.wasm`])
    assert.match(run(['compile', input, '-o', out, '--output-source-map', map]).stderr, /error: the source map is the same file/);
  assert.deepEqual(JSON.parse(readFileSync(input)), traps);
});
