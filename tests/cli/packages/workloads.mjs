// Published npm packages, and real work for each to do with a given build of its WebAssembly module.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const require = createRequire(import.meta.url);
const installed = (path) => fileURLToPath(new URL(`../../../node_modules/${path}`, import.meta.url));

const SQL = `
  CREATE TABLE sales(id INTEGER PRIMARY KEY, shop TEXT, amount REAL, note TEXT);
  WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000)
    INSERT INTO sales SELECT i, 'shop ' || (i * 7919 % 37), i * 104729 % 1009 / 7.0, hex(i * i) FROM n;
  CREATE INDEX by_shop ON sales(shop, amount);
  UPDATE sales SET amount = -amount WHERE note LIKE '%3132%';
  DELETE FROM sales WHERE id % 11 = 3;
  SELECT shop, count(*), printf('%.4f', avg(amount)), max(note) FROM sales GROUP BY shop ORDER BY 3;
  SELECT id, rank() OVER (PARTITION BY shop ORDER BY amount, id) FROM sales ORDER BY note DESC LIMIT 20;
  SELECT count(*) FROM sales a JOIN sales b ON a.shop = b.shop AND a.amount = b.amount + 1;
  SELECT json_group_array(date('2020-02-01', id || ' days')) FROM sales WHERE id < 40;
  PRAGMA integrity_check;`;

const LUA = `
  local function fib(n) if n < 2 then return n end return fib(n - 1) + fib(n - 2) end
  local words, seed = {}, 1
  for i = 1, 5000 do
    seed = seed * 48271 % 2147483647
    words[i] = string.format('%x:%.3f', seed, math.sqrt(seed))
  end
  table.sort(words)
  local squares = coroutine.wrap(function() for i = 1, 100 do coroutine.yield(i * i) end end)
  local sum = 0
  for _ = 1, 100 do sum = sum + squares() end
  local _, message = pcall(error, 'caught')
  local text, replaced = table.concat(words, ' '):gsub('(%a)(%d)', '%2%1')
  return table.concat({ fib(24), sum, message, replaced, text:sub(-200) }, '|')`;

// Each `load` takes the path of a module, and returns a function that does the work once.
export const packages = {
  'sql.js': {
    wasm: installed('sql.js/dist/sql-wasm.wasm'),
    async load(path) {
      const { Database } = await require('sql.js')({ wasmBinary: readFileSync(path) });
      return () => {
        const database = new Database();
        const rows = database.exec(SQL);
        database.close();
        return rows;
      };
    },
  },
  wasmoon: {
    wasm: installed('wasmoon/dist/glue.wasm'),
    async load(path) {
      const lua = await new (require('wasmoon').LuaFactory)(path).createEngine();
      return () => lua.doStringSync(LUA);
    },
  },
  'brotli-wasm': {
    wasm: installed('brotli-wasm/pkg.web/brotli_wasm_bg.wasm'),
    async load(path) {
      // Only the web build takes a module from its caller, and Node would read its file as CommonJS.
      const source = readFileSync(installed('brotli-wasm/pkg.web/brotli_wasm.js'));
      const brotli = await import(`data:text/javascript;base64,${source.toString('base64')}`);
      await brotli.default(readFileSync(path));
      return () => [1, 5, 11].map((quality) => {
        const packed = brotli.compress(source, { quality });
        return [packed, brotli.decompress(packed)].map((bytes) => Buffer.from(bytes).toString('base64'));
      });
    },
  },
  'esbuild-wasm': {
    wasm: installed('esbuild-wasm/esbuild.wasm'),
    async load(path, input = 'wasm_exec.js') {
      globalThis.self = globalThis; // only the browser build takes a module from its caller
      const esbuild = require('esbuild-wasm/lib/browser.js');
      await esbuild.initialize({ wasmModule: await WebAssembly.compile(readFileSync(path)), worker: false });
      const source = readFileSync(installed(`esbuild-wasm/${input}`), 'utf8');
      return async () => (await esbuild.transform(source, { minify: true, target: 'es2016' })).code;
    },
  },
};

/** Does a package's work in a process of its own, with V8's `flags`. Returns its `result`, and the `ms` of the fastest round. */
export async function runWorkload(name, wasm, rounds = 1, { flags = [], input = [] } = {}) {
  const script = fileURLToPath(new URL('run.mjs', import.meta.url));
  const { stdout } = await promisify(execFile)(process.execPath, [...flags, script, name, wasm, rounds, ...input], { timeout: 300_000 });
  return JSON.parse(stdout);
}
