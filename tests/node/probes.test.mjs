// Each line of a file in probes/ is an expression. Its value, or its error, must print as in real Node.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { folder, gyre } from '../support/gyre.mjs';

const files = {
  'package.json': '{ "name": "own", "imports": { "#a": "./lib/a.js", "#bad": "../a.js" } }',
  'lib.js': 'module.exports = "lib.js";',
  'lib/index.js': 'module.exports = "lib/index.js";',
  'lib/a.js': 'module.exports = (id) => require(id);',
  'lib/deep/b.js': 'module.exports = (id) => require(id);',
  'lib/default.mjs': 'export default 1; export let count = 0; export const add = () => count++;',
  'lib/named.mjs': 'export const a = 1;',
  'lib/marked.mjs': 'export default 1; export const __esModule = false;',
  'lib/whole.mjs': 'const value = [1]; export { value as "module.exports" }; export default 2;',
  'lib/common.cjs': 'exports.a = 1;',
  'lib/throws.cjs': 'throw new RangeError("no");',
  'lib/bad.json': '{',
  'lib/data.json': '{ "a": 1 }',
  'node_modules/pack.js': 'module.exports = "pack.js";',
  'node_modules/pack/index.js': 'module.exports = "pack/index.js";',
  'node_modules/listed/package.json': '{ "exports": { ".": ["bad", "./a.js"], "./up": "./../pack.js", "./x/*": "./*.js", "./gone": "./gone.js" } }',
  'node_modules/listed/a.js': 'module.exports = "listed";',
  'node_modules/mixed/package.json': '{ "exports": { ".": "./a.js", "node": "./a.js" } }',
  'node_modules/mixed/a.js': '',
};

const HEAD = `const assert = require('assert'), util = require('util'), fs = require('fs'), path = require('path'), url = require('url'),
    events = require('events'), stream = require('stream'), timers = require('timers/promises'), fsp = fs.promises;
  const { StringDecoder } = require('string_decoder'), top = fs.mkdtempSync(path.join(require('os').tmpdir(), 'gyre-'));
  let dir;
  const at = (name) => dir + '/' + name, call = (f, ...given) => new Promise((done) => f(...given, (error, ...rest) => done([error?.code ?? error, ...rest])));
  const code = (f) => { try { return f(); } catch (error) { return error.code ?? error.name; } };
  // How many microtasks pass before the promise settles.
  const ticks = async (f) => { let n = 0, over = false; f().then(() => over = true, () => over = true); while (!over && n < 99) await n++; return n; };
  async function probe(n, f) {
    fs.mkdirSync((dir = top + '/' + n) + '/d/e', { recursive: true }), fs.writeFileSync(at('f'), 'héllo'), fs.writeFileSync(at('d/g'), 'a\\nb\\n');
    console.log('@@' + n);
    try {
      const [value] = await f();
      console.log(value);
      if (isOfPrinting) console.log(util.inspect(value));
    } catch (error) {
      console.log(error.name, error.code, error.message.replaceAll(dir, '').replaceAll(__dirname, ''));
    }
  }`;

for (const name of readdirSync(join(import.meta.dirname, 'probes'))) {
  test(`the probes of ${name} print what Node prints`, () => {
    const lines = readFileSync(join(import.meta.dirname, 'probes', name), 'utf8').trim().split('\n');
    const body = lines.map((line, n) => `await probe(${n}, async () => [(${line})]);`).join('\n');
    const cwd = folder({ ...files, 'main.cjs': `const isOfPrinting = ${name === 'printing.txt'};\n${HEAD}\n(async () => {\n${body}\nfs.rmSync(top, { recursive: true });\n})();` });
    const real = spawnSync(process.execPath, ['main.cjs'], { cwd, encoding: 'utf8' });
    const ours = gyre(['run', 'main.cjs'], { cwd });
    const [expected, actual] = [real, ours].map(({ stdout }) => stdout.split(/^@@\d+\n/m).slice(1));
    assert.equal(expected.length, lines.length, real.stderr);
    assert.equal(actual.length, lines.length, `${lines[actual.length - 1]}\n${ours.stderr}`);
    const differences = lines.flatMap((line, n) => (actual[n] === expected[n] ? [] : `${line}\nNode: ${expected[n]}gyre: ${actual[n]}`));
    assert.ok(!differences.length, differences.join('\n'));
  });
}
