// Large files take other routes through the rewriter and the compiler, and must mean the same.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { folder, gyre, lines } from '../support/gyre.mjs';

const repeat = (count, line) => Array.from({ length: count }, (_, i) => line(i)).join('\n');

function runFile(name, source, ...args) {
  const cwd = folder({ [name]: source, 'page.html': `<script src="${name}"></script><script>console.log(a69999)</script>` });
  return { cwd, ...gyre(['run', ...(args.length ? args : [name])], { cwd }) };
}

for (const keyword of ['const', 'let', 'var'])
  for (const name of ['a.js', 'a.mjs', 'a.cjs'])
    test(`70,000 of ${keyword} in ${name}`, () => {
      const { stdout, stderr } = runFile(name, `${repeat(70000, (i) => `${keyword} a${i} = ${i}`)}\nconsole.log(a1 + a69999)`);
      assert.equal(stdout, '70000\n', stderr);
    });

test('a script in parts hoists, is strict, has its places, and shares its globals', () => {
  const { stdout, stderr } = runFile('a.js', `'use strict';
console.log(f69998(), late, (function () { return this; })());
try { a69999 } catch (error) { console.log(error.name) }
${repeat(70000, (i) => (i % 2 ? `const a${i} = ${i}` : `function f${i}() { return ${i}; }`))}
var late = 1;
  null.x;`, 'page.html');
  assert.deepEqual(lines(stdout), ['69998 undefined undefined', 'ReferenceError', '69999']);
  assert.match(stderr, /a\.js:70005:8/);
});

test("a module's declarations stay in reach of what comes before them", () => {
  const source = `const early = () => a15000;\n${repeat(20000, (i) => `const a${i} = ${i};`)}\nconsole.log(early(), await a19999)`;
  for (const [name, text] of [['a.mjs', source], ['a.cjs', source.replace('await ', '')]])
    assert.equal(runFile(name, text).stdout, '15000 19999\n');
});

test('a scope that cannot be divided is refused by name', () => {
  const { status, stderr } = runFile('a.js', `(() => { var ${repeat(66000, (i) => `a${i},`)} z })()`);
  assert.equal(status, 2);
  assert.match(stderr, /more than 65,535 variables is not provided/);
});

// Each of these could throw a skimmer off its count of brackets.
const traps = ['/[/}]/.test("{")', '`}${{ a: `{` }.a}`', '(i++ / 2) / 1 /* } */', '"\\"}"', '{ if (i) /}/.test(""); }.i', '({}) / 1 + "/}"', '{} / 1 + "/}"'];

for (const trap of traps)
  test(`for await in a large file, after ${trap}`, () => {
    const code = trap.startsWith('{ if') ? trap.slice(0, -2) : `return ${trap}`;
    const { cwd, stdout, stderr } = runFile('a.mjs', `const all = [${repeat(5000, () => `function (i) { ${code} },`)}];
      const source = { [Symbol.asyncIterator]: () => ({ next: async () => ({ value: all.length }), return: async () => (await 0, console.log('closed'), {}) }) };
      async function main() { outer: for await (const { length = 1 } of source) { if (length) { break outer; } } console.log('after'); }
      await main(); for await (const one of [1]) { console.log(one, 'for await'); }`);
    assert.equal(stdout, spawnSync(process.execPath, ['a.mjs'], { cwd, encoding: 'utf8' }).stdout, stderr);
    assert.equal(stdout, 'closed\nafter\n1 for await\n');
  });

test('each test of a large file starts from the loaded file', () => {
  const cwd = folder({ 'a.test.cjs': `const assert = require('node:assert'), { test } = require('node:test');
    const marks = new Uint8Array(8 << 20);
    for (let i = 0; i < 40; i++) test('same name', async () => {
      await Promise.all([1, 2, 3, 4].slice(i % 5).map((ms) => new Promise((done) => setTimeout(done, ms))));
      assert.equal(marks[i << 17]++, 0);
    });` });
  const { counts } = JSON.parse(gyre(['test', '--host', 'node', '--json'], { cwd }).stdout);
  assert.deepEqual([counts.passed, counts.failed], [40, 0]);
});
