// Files and attributes as their makers write them.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { folder, gyre, lines, output } from '../../support/gyre.mjs';

const printed = (files, ...args) => lines(gyre(['run', ...args], { cwd: folder(files) }).stdout);
const pairs = (headers) => Object.entries(headers).map(([name, value]) => ({ name, value }));
const entry = (url, { headers = {}, ...response }, asked = {}) =>
  ({ request: { method: 'GET', url, headers: pairs(asked) }, response: { status: 200, headers: pairs(headers), ...response } });
const har = (...entries) => JSON.stringify({ log: { entries: [entry('http://app.test/', { content: { mimeType: 'text/html', text: '' } }), ...entries] } });
const hash = (name, text) => `${name}-${createHash(name).update(text).digest('base64')}`;

test("Playwright's recordings: side files, missing bodies, failures and CORS", () => {
  const text = { content: { text: 'ok' } };
  const rows = [
    [entry('http://app.test/side', { content: { size: -1, _file: 'body.txt' } }), 'beside'],
    [entry('http://app.test/above', { content: { size: -1, _file: '../a.mjs' } }), 'TypeError'],
    [entry('http://app.test/omitted', { headers: { 'content-length': '15' }, content: { size: -1 } }), 'TypeError'],
    [entry('http://app.test/empty', { headers: { 'content-length': '0' }, content: { size: -1 } }), ''],
    [entry('http://app.test/broken', { ...text, _failureText: 'net::ERR_CONTENT_LENGTH_MISMATCH' }), 'TypeError'],
    [entry('http://cdn.test/closed', text), 'TypeError'],
    [entry('http://cdn.test/open', { ...text, headers: { 'access-control-allow-origin': 'http://app.test' } }), 'ok'],
    [entry('http://cdn.test/frame', { ...text, headers: { 'access-control-allow-origin': 'http://b.test' } }, { Origin: 'http://b.test' }), 'ok'],
  ];
  assert.deepEqual(printed({
    'saved/a.har': har(...rows.map(([each]) => each)),
    'saved/body.txt': 'beside',
    'a.mjs': `for (const url of ${JSON.stringify(rows.map(([each]) => each.request.url))})
      console.log(await fetch(url).then((got) => got.text(), (error) => error.name));`,
  }, 'a.mjs', '--har', 'saved/a.har'), rows.map(([, expected]) => expected));
});

test('only a browser hides a manual redirect', () => {
  const files = {
    'a.har': har(entry('http://app.test/old', { status: 302, headers: { location: '/new' } })),
    'a.mjs': `const got = await fetch('http://app.test/old', { redirect: 'manual' }); console.log(got.type, got.status, got.headers.get('location'));`,
  };
  assert.deepEqual(printed(files, 'a.mjs', '--har', 'a.har', '--host', 'node'), ['basic 302 /new']);
  assert.deepEqual(printed(files, 'a.mjs', '--har', 'a.har'), ['opaqueredirect 0 null']);
});

test('each hash is right at every length around a block', () => {
  const files = { 'a.html': '' };
  for (const length of [0, 55, 56, 63, 64, 111, 112, 127, 128, 1000]) {
    const text = (files[`${length}.js`] = ';'.repeat(length));
    for (const name of ['sha256', 'sha384', 'sha512'])
      for (const hashed of [text, `${text} `])
        files['a.html'] += `<script src=${length}.js integrity="${hash(name, hashed)}" onload="console.log(1)" onerror="console.log(0)"></script>`;
  }
  assert.equal(printed(files, 'a.html').join(''), '10'.repeat(30));
});

test('integrity goes by the strongest hash, for scripts, modules, links and import maps', () => {
  const [good, bad] = [hash('sha384', ''), hash('sha384', 'other')];
  const loads = (tag) => printed({ 'a.js': '', 'a.css': '', 'a.html': `<${tag} onload="console.log('load')" onerror="console.log('error')"></script>` }, 'a.html')[0];
  for (const tag of ['script src=a.js', 'script type=module src=a.js', 'link rel=stylesheet href=a.css'])
    assert.deepEqual([`${bad} ${good}`, 'md5-abc', `${hash('sha256', '')} ${bad}`].map((list) => loads(`${tag} integrity="${list}"`)), ['load', 'load', 'error'], tag);
  assert.deepEqual(printed({ 'a.js': '', 'b.js': '', 'a.html': `
    <script type=importmap>{ "integrity": { "./a.js": "${good}", "./b.js": "${bad}" } }</script>
    <script type=module>for (const url of ['./a.js', './b.js']) console.log(await import(url).then(() => 'load', (error) => error.name))</script>` }, 'a.html'), ['load', 'TypeError']);
});

test('a late import map changes only what has not been resolved', () => {
  assert.deepEqual(printed({ 'a.js': 'export default "a"', 'b.js': 'export default "b"', 'a.html': `<script type=module>
    await import('./a.js');
    await import('fresh').catch(() => {});
    const textContent = JSON.stringify({ imports: { '/a.js': './b.js', fresh: './b.js' }, scopes: { '/': { './a.js': './b.js' } } });
    document.head.append(Object.assign(document.createElement('script'), { type: 'importmap', textContent }));
    console.log((await import('./a.js')).default, (await import('fresh')).default);</script>` }, 'a.html'), ['a b']);
});

test('a declared encoding holds for bytes that are UTF-8 too, but not for recorded text', () => {
  const source = 'console.log("é”".length)';
  assert.deepEqual(printed({
    'a.html': `<meta charset=windows-1252><script>${source}</script><script src=a.js></script><script src=recorded.js></script>`,
    'a.js': source,
    'a.har': har(entry('http://app.test/recorded.js', { content: { text: source } })),
  }, 'a.html', '--har', 'a.har'), ['5', '5', '2']);
});

test("a request's header is a byte string", () => {
  assert.deepEqual(output(`const request = new XMLHttpRequest(); request.open('GET', 'a');
    for (const header of [['a', '報'], ['報', 'a'], ['é', 'a'], ['a', 'é']])
      try { request.setRequestHeader(...header); console.log('set'); } catch (error) { console.log(error.name); }`), ['TypeError', 'TypeError', 'SyntaxError', 'set']);
});

test('a source map counts UTF-16 units, and other comments may follow its own', () => {
  // Column 0 is from line 1. Column 23, where the throw starts, is from line 2 at unit 6.
  const map = { version: 3, sources: ['a.ts'], sourcesContent: ['first\n"😀"; throw second'], mappings: 'AAAA,uBACM' };
  const cwd = folder({ 'a.js': `"${'😀'.repeat(10)}";throw Error();\n//# sourceMappingURL=a.map\n//# debugId=1\n/* licence */\n`, 'a.map': JSON.stringify(map) });
  assert.match(gyre(['run', 'a.js'], { cwd }).stderr, /a\.ts:2:6\b/);
});

test('each end in a trace is named as its beginning', () => {
  const cwd = folder({ 'a.js': 'setTimeout(async function greet() { await 0; throw 1; })' });
  gyre(['run', 'a.js', '--trace', 'trace.json'], { cwd });
  const open = [], ended = [];
  for (const { ph, cat, name } of JSON.parse(readFileSync(join(cwd, 'trace.json'), 'utf8')).traceEvents) {
    if (ph === 'B') open.push([cat, name]);
    if (ph === 'E') assert.deepEqual([cat, ended[ended.push(name) - 1]], open.pop());
  }
  assert.deepEqual(open, []);
  assert.ok(ended.includes('greet'));
});
