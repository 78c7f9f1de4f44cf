// Files as people really save and name them.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { folder, gyre, output } from '../support/gyre.mjs';

test('a folder may have the signs of a URL in its name', () => {
  const cwd = folder({
    'package.json': '{}',
    'C# é?%/a.mjs': 'import "./b c.mjs"; import "./b c.mjs?again";',
    'C# é?%/a.cjs': 'import("./a.mjs");',
    'C# é?%/a.html': '<script type=module src=a.mjs></script>',
    'C# é?%/b c.mjs': 'console.log("b");',
  });
  for (const [file, ...options] of [['a.mjs'], ['a.html'], ['a.cjs'], ['a.mjs', '--host', 'node']]) {
    const { stdout, stderr } = gyre(['run', `C# é?%/${file}`, ...options], { cwd });
    assert.equal(stdout, 'b\nb\n', stderr);
  }
});

test('a script, worker or frame that is not UTF-8 is named', () => {
  for (const html of ['<script src=other.js></script>', '<script>new Worker("other.js")</script>', '<iframe src=other.js></iframe>']) {
    for (const bytes of [Buffer.from('"é"', 'latin1'), Buffer.from('1', 'utf16le')]) {
      const cwd = folder({ 'a.html': html, 'other.js': bytes });
      assert.match(gyre(['run', 'a.html'], { cwd }).stderr, /other.js is not UTF-8/);
    }
  }
});

test('a package.json that cannot be used is named, with the cause', () => {
  for (const [bytes, cause] of [['{,}', /package.json: it is not a JSON/], [Buffer.from('{}', 'utf16le'), /package.json: it is not UTF-8/]]) {
    const cwd = folder({ 'a.mjs': 'import "p";', 'node_modules/p/package.json': bytes });
    for (const host of ['browser', 'node']) assert.match(gyre(['run', 'a.mjs', '--host', host], { cwd }).stderr, cause);
  }
});

test('standard input may be a page', () => {
  assert.deepEqual(output('<!doctype html><p id=a>text</p><script>console.log(a.textContent)</script>'), ['text']);
});

const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
const savings = {
  'a byte order mark': (text) => `\ufeff${text}`,
  CRLF: (text) => text.replaceAll('\n', '\r\n'),
  CR: (text) => text.replaceAll('\n', '\r'),
  'UTF-16LE': utf16,
  'UTF-16BE': (text) => utf16(text).swap16(),
  'no-break spaces': (text) => text.replaceAll('\n\n', '\u00a0\n\n'),
  'a shebang': (text) => text.replace(/^\/\/ first/, '#!/usr/bin/env node'),
  'upper-case tags': (text) => text.replace(/<\/?\w+/g, (tag) => tag.toUpperCase()),
};
const code = '// first\nconsole.log(`é\n日本`)\n\nasync function f() { for await (const x of [1]) "ü", null.x; }\n\nf();\n';
const programs = {
  'a.js': { 'a.js': code },
  'a.cjs': { 'a.cjs': code },
  'a.ts': { 'a.ts': code.replace('`)', '`) as "é"') },
  'a.mjs': { 'a.mjs': 'import "./b é.mjs";', 'b é.mjs': code },
  'inline.html': { 'inline.html': `<p>é\n<script>\n${code}</script>` },
  'linked.html': { 'linked.html': '<script src="b é.js"></script>', 'b é.js': code },
  'frame.html': { 'frame.html': '<iframe src=b.html></iframe>', 'b.html': `<p>é\n<script>\n${code}</script>` },
  'worker.js': { 'worker.js': 'new Worker("b.js");', 'b.js': code },
};

for (const [entry, files] of Object.entries(programs)) {
  test(`${entry} gives the same output, places and trace however it is saved`, () => {
    const runSaved = (save, name = entry) => {
      const cwd = folder(Object.fromEntries(Object.entries(files).map(([path, text]) => [path === entry ? name : path, save(text)])));
      const { stdout, stderr } = gyre(['run', name, '--explain'], { cwd });
      return (stdout + stderr).replaceAll(cwd, '').replaceAll(name, entry).replaceAll('\u00a0', '');
    };
    const clean = runSaved((text) => text);
    assert.match(clean, /é\n日本[^]*\w:[57]:59\nasync function f/);
    assert.doesNotMatch(clean, /untraced/);
    for (const [how, save] of Object.entries(savings)) assert.equal(runSaved(save), clean, how);
    assert.equal(runSaved((text) => text, entry.toUpperCase()), clean);
  });
}

test('a page is read in the encoding that it declares, and so are its scripts and frames', () => {
  for (const [meta, name, bytes, text] of [
    ['<META CHARSET=iso-8859-1>', 'windows-1252', 'e980', 'é€'],
    ['<!-- <meta charset=koi8-r> --><meta http-equiv="Content-Type" content="text/html; charset=windows-1251">', 'windows-1251', 'c4e0', 'Да'],
    ['<meta charset="Shift_JIS">', 'Shift_JIS', '955c8740', '表①'],
    ['<meta charset="latin1">', 'windows-1252', 'c3a9', 'Ã©'],
  ]) {
    const around = (before, after) => Buffer.concat([Buffer.from(before), Buffer.from(bytes, 'hex'), Buffer.from(after)]);
    const cwd = folder({
      'a.html': around(`${meta}<script>console.log(document.characterSet, "`, '")</script><script src=b.js></script><iframe src=c.html></iframe>'),
      'b.js': around('console.log("', '")'),
      'c.html': around('<script>console.log("', '")</script>'),
    });
    const { stdout, stderr } = gyre(['run', 'a.html'], { cwd });
    assert.deepEqual([stdout, stderr], [`${name} ${text}\n${text}\n${text}\n`, '']);
  }
});

test('a page or a HAR file in an encoding that it does not declare is refused, with the line', () => {
  const cwd = folder({ 'a.html': Buffer.from('<p>\né', 'latin1'), 'b.html': Buffer.from('<p>', 'utf16le'), 'a.har': Buffer.from('\n"é"', 'latin1') });
  assert.match(gyre(['run', 'a.html'], { cwd }).stderr, /a.html is not UTF-8 text \(see line 2\)/);
  assert.match(gyre(['run', 'b.html'], { cwd }).stderr, /UTF-16 without a byte order mark/);
  assert.match(gyre(['run', '-', '--har', 'a.har'], { cwd, input: '' }).stderr, /a.har is not UTF-8 text \(see line 2\)/);
});

test('a HAR file may be UTF-16, and hold URLs as they were typed', () => {
  const entries = [{ request: { url: 'https://app.test/é é' }, response: { status: 200, content: { text: '日本' } } }];
  const har = join(folder({ 'a b.HAR': utf16(JSON.stringify({ log: { entries } })) }), 'a b.HAR');
  assert.deepEqual(output('console.log(await (await fetch("/é é")).text())', '--har', har), ['日本']);
});
