// Files, modules, errors and usage.
import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { folder, gyre, lines, run } from '../support/gyre.mjs';

const runIn = (files, ...args) => gyre(['run', ...args], { cwd: folder(files) });
const outcomesIn = (files, name) =>
  JSON.parse(gyre(['check', name, '--json'], { cwd: folder(files) }).stdout).outcomes.map((outcome) => outcome.output.join(' ')).sort();

const errors = [
  ['a syntax error', 'let a;\nlet b = ;', /^a.js:2:9\nlet b = ;\n {8}\^\nUncaught SyntaxError/],
  ['a syntax error in a module', 'export {};\nlet b = ;', /^a.js:2:9\nlet b = ;\n/],
  ['a throw in a timer', 'function f() {\n  null.x;\n}\nsetTimeout(() => f());', /^a.js:2:\d+\n {2}null.x;\n.*\nUncaught TypeError.*\n {4}at f \(a.js:2:\d+\)\n {4}at .*a.js:4/],
  ['a throw in a module, once', 'export {};\nthrow new Error("x");', /^a.js:2:\d+\n.*\n.*\nUncaught Error: x\n {4}at [^\n]*\n$/],
  ['a throw after a top-level await', 'await 0;\nthrow new Error("x");', /^a.js:2:\d+\n.*\n.*\nUncaught Error: x\n {4}at [^\n]*\n$/],
  ['a thrown string', '\nthrow "up";', /^a.js:2:\d+\nthrow "up";\n.*\nUncaught up/],
  ['a rejection', '\nPromise.reject(new RangeError("no"));', /^a.js:2:\d+\n[^]*Uncaught \(in promise\) RangeError: no/],
  ['a missing import', '\nimport "./gone.js";', /^a.js:2:\d+\n[^]*gone.js does not exist/],
  ['a bare import', '\nimport "left-pad";', /^a.js:2:\d+\n[^]*"left-pad"/],
];

for (const [name, source, report] of errors) {
  test(`reported with its place: ${name}`, () => {
    const { status, stderr } = runIn({ 'a.js': source }, 'a.js');
    assert.equal(status, 1);
    assert.match(stderr, report);
  });
}

test('a file as people save it gives the same output, line and column', () => {
  const source = '// é\nconsole.log(`a\nü`);\n"日本"; null.x;\n';
  const clean = runIn({ 'a.js': source }, 'a.js');
  assert.match(clean.stderr, /^a.js:4:12\n/);
  const variants = [`\ufeff${source}`, source.replaceAll('\n', '\r\n'), source.replaceAll('\n', '\r'), source.replace('// é', '#!/usr/bin/env node')];
  for (const variant of variants) {
    const { stdout, stderr } = runIn({ 'a.js': variant }, 'a.js');
    assert.deepEqual([stdout, stderr], [clean.stdout, clean.stderr]);
  }
});

test('what fs cannot show of the disk is named, and is not guaranteed', () => {
  const cwd = folder({ big: ' '.repeat(2 << 20), 'dir/small': '' });
  symlinkSync('small', join(cwd, 'dir/link'));
  for (const [call, report] of [
    ['readFileSync("big")', /^stable[^]*big is larger than 1 MB.*--max-source/],
    ['appendFileSync("big", "x")', /^stable[^]*big is larger than 1 MB.*--max-source/],
    ['lstatSync("dir/link")', /^stable[^]*symbolic link/],
    ['readdirSync("dir", { withFileTypes: true })', /^stable[^]*symbolic link/],
    ['statSync("big").mode', /^stable/],
    ['statSync("dir/link")', /^guaranteed/],
  ]) {
    const input = `try { require('fs').${call} } catch {}`;
    assert.match(gyre(['check', '-', '--host', 'node', '--max-source', '1'], { cwd, input }).stdout, report);
  }
});

test('bad usage and unreadable input exit 2 and name the cause', () => {
  const files = { 'a.js': '', 'wide.js': Buffer.from('1', 'utf16le'), 'old.js': Buffer.from('\n"é"', 'latin1'), 'big.js': ' '.repeat(2 << 20), 'dir/b.js': '' };
  const refusals = [
    [['gone.js'], /gone.js does not exist/],
    [['dir'], /is a folder/],
    [['wide.js'], /not UTF-8/],
    [['old.js'], /not UTF-8.*line 2/],
    [['big.js', '--max-source', '1'], /larger than 1 MB/],
    [[], /give a file/],
    [['a.js', 'b.js'], /one file/],
    [['a.js', '--frob'], /no option --frob/],
    [['a.js', '--seed'], /needs a value/],
    [['a.js', '--seed', '-1'], /whole number/],
    [['a.js', '--late', 'soon'], /duration/],
    [['a.js', '--budget', '1'], /not an option of this command/],
    [['a.js', '--clock', 'sundial'], /virtual or real/],
    [['a.js', '--date', '2030-02-30'], /takes a date/],
    [['a.js', '--time-zone', 'Mars/Olympus'], /no time zone/],
    [['a.js', '--root', 'gone'], /not a folder/],
  ];
  const cwd = folder(files);
  for (const [args, cause] of refusals) {
    const { status, stderr } = gyre(['run', ...args], { cwd });
    assert.equal(status, 2, args.join(' '));
    assert.match(stderr, cause);
  }
});

test('a file is a module only if it has module syntax', () => {
  assert.equal(run('var a = 1; console.log(this === globalThis, globalThis.a)').stdout, 'true 1\n');
  assert.equal(run('var a = 1; console.log(this, globalThis.a); await 0;').stdout, 'undefined undefined\n');
  assert.equal(runIn({ 'A.MJS': 'console.log(this)' }, 'A.MJS').stdout, 'undefined\n');
});

test('modules resolve as URLs do, under the root', () => {
  const { stdout } = runIn({
    'package.json': '{}',
    'src/main.js': `import { url } from '../lib/a b.js'; import '/lib/./a%20b.js'; import data from './d.json' with { type: 'json' };
      console.log(url, data, import.meta.resolve('../../x.js')); await import('../lib/a b.js?again');`,
    'src/d.json': '[1]',
    'lib/a b.js': 'console.log("ran"); export const { url } = import.meta;',
  }, 'src/main.js');
  assert.deepEqual(lines(stdout), ['ran', 'http://gyre.test/lib/a%20b.js [ 1 ] http://gyre.test/x.js', 'ran']);
});

test('no import reaches outside the root', () => {
  const cwd = folder({
    'secret.js': 'console.log("leaked")',
    'site/main.js': `for (const path of ['../secret.js', './link.js', './%2e%2e/secret.js', './..%2fsecret.js'])
      await import(path).catch((error) => console.log(error.name));`,
  });
  symlinkSync(join(cwd, 'secret.js'), join(cwd, 'site/link.js'));
  assert.deepEqual(lines(gyre(['run', 'site/main.js'], { cwd }).stdout), Array(4).fill('TypeError'));
});

test('two modules load in either order, and only Chromium reorders two imports of one', () => {
  const modules = { 'a.js': '', 'b.js': '' };
  const main = (first, second) => `import('./${first}.js').then(() => console.log(1)); import('./${second}.js').then(() => console.log(2));`;
  assert.deepEqual(outcomesIn({ ...modules, 'main.js': main('a', 'b') }, 'main.js'), ['1 2', '2 1']);
  const { stdout } = gyre(['check', 'main.js'], { cwd: folder({ ...modules, 'main.js': main('a', 'a') }) });
  assert.match(stdout, /^racy: 2 [^]*Outcome 2[^]*departs from the standard: Chromium settles the calls of import/);
});

test('an import of a module that throws is only a rejection', () => {
  const { status, stdout } = runIn({ 'a.js': 'import("./b.js").catch((error) => console.log(error.message))', 'b.js': 'throw new Error("x")' }, 'a.js');
  assert.deepEqual([status, stdout], [0, 'x\n']);
});

test('a top-level await that nothing settles is noted', () => {
  assert.match(run('await new Promise(() => {})').stderr, /never finished/);
});
