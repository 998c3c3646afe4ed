// Prints the benchmark tables as Markdown. Each file in tables/ is one table, and exports:
//   title, method    its heading, and how it is measured
//   takesGraphs      true if it can measure graph files that the caller names
//   needsFolder      a suffix, if it measures the named folders that hold such files, and nothing without one
//   measure(files)   returns the rows, as objects whose keys are the columns' headings
import { existsSync, readdirSync, statSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { basename } from 'node:path';
import { WASM_OPT, execute } from './measure.mjs';

const tables = new Map();
for (const file of readdirSync(new URL('tables', import.meta.url)).sort()) {
  tables.set(basename(file, '.mjs'), await import(`./tables/${file}`));
}

function markdown(rows) {
  const headings = Object.keys(rows[0]);
  const spell = (cell) => (typeof cell === 'number' ? cell.toLocaleString('en-US') : cell.replaceAll('|', '\\|'));
  const lines = [headings, headings.map((_, i) => (i === 0 ? '---' : '---:')), ...rows.map(Object.values)];
  return lines.map((cells) => `| ${cells.map(spell).join(' | ')} |`).join('\n');
}

const words = process.argv.slice(2);
const files = words.filter((word) => !tables.has(word));
const unknown = files.find((file) => !existsSync(file));
if (unknown !== undefined) {
  const wantsHelp = ['-h', '--help'].includes(unknown);
  if (!wantsHelp) console.error(`error: '${unknown}' is neither a table nor a file`);
  console.error('usage: ./dev bench [TABLE...] [GRAPHS.json...] [BRIL_FOLDER] [BITCODE_FOLDER]\n\ntables (* takes graph files):');
  for (const [name, table] of tables) console.error(`  ${name.padEnd(12)}${table.takesGraphs ? '*' : ' '} ${table.title}`);
  process.exit(wantsHelp ? 0 : 2);
}

const named = words.filter((word) => tables.has(word)).map((name) => tables.get(name));
const holds = (folder, suffix) => readdirSync(folder, { recursive: true }).some((name) => name.endsWith(suffix));
const inputsOf = ({ needsFolder }) =>
  files.filter((file) => (statSync(file).isDirectory() ? needsFolder && holds(file, needsFolder) : !needsFolder));
const suits = (table) =>
  files.length === 0 ? !table.needsFolder : (table.takesGraphs || table.needsFolder) && inputsOf(table).length > 0;
const chosen = named.length > 0 ? named : [...tables.values()].filter(suits);
const peer = execute(WASM_OPT, ['--version']).stdout.trim();
console.log(`Measured on ${cpus()[0].model}, ${availableParallelism()} cores, with ${peer} and Node ${process.version}.`);
for (const table of chosen) {
  console.log(`\n## ${table.title}\n\n${table.method}\n`);
  console.log(markdown(await table.measure(inputsOf(table))));
}
