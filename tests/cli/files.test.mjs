// Files as people really save and name them.
import assert from 'node:assert/strict';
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
