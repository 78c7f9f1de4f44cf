// Where responses come from: the root, further origins and HAR files.
import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { check, folder, orders, output, run } from '../../support/gyre.mjs';

const SHOW = `const show = (url, init) => fetch(url, init).then(
  async (r) => console.log(r.status, r.type, r.headers.get('content-type'), await r.text()), (e) => console.log(e.name, e.message));`;
const fetchAll = (requests, ...args) => output(`${SHOW} for (const each of ${JSON.stringify(requests)}) await show(...[each].flat());`, ...args);

const site = folder({
  'secret.txt': 'secret', 'root/a b.json': '[1]', 'root/docs/index.html': 'index', 'root/raw': 'raw',
  'other/open.txt': 'open', 'other/open.txt.headers': 'Access-Control-Allow-Origin: *\r\nX-Hidden: 1\r\n', 'other/closed.txt': 'closed',
  'other/lib.js': 'export default 1', 'other/lib.js.headers': 'Access-Control-Allow-Origin: http://gyre.test',
});
symlinkSync(join(site, 'secret.txt'), join(site, 'root/link.txt'));
symlinkSync(site, join(site, 'root/up'));
const root = ['--root', join(site, 'root')];
const other = [...root, '--origin', `other.test=${join(site, 'other')}`];

test('the root is served as a web server would', () => {
  assert.deepEqual(fetchAll(['a b.json?v=1', 'docs', '/docs/', 'raw', 'none', ['raw', { method: 'HEAD' }]], ...root), [
    '200 basic application/json [1]', '200 basic text/html index', '200 basic text/html index',
    '200 basic application/octet-stream raw', '404 basic text/plain Not Found', '200 basic application/octet-stream ']);
});

test('no URL or link leaves the root', () => {
  const urls = ['../secret.txt', '%2e%2e/secret.txt', '..%2fsecret.txt', '..\\secret.txt', 'link.txt', 'up/secret.txt', 'raw%00.txt', `/./${site}/secret.txt`];
  assert.deepEqual(fetchAll(urls, ...root), urls.map(() => '404 basic text/plain Not Found'));
  assert.match(fetchAll([`file://${site}/secret.txt`], ...root)[0], /^TypeError/);
});

test('any other URL is a network error that names both options', () => {
  assert.match(fetchAll(['https://elsewhere.test/'])[0], /^TypeError Failed to fetch .*--har FILE.*--allow-net elsewhere\.test$/);
});

test('another origin is behind CORS', () => {
  const [open, closed, opaque, same, credentials, put] = fetchAll([
    'http://other.test/open.txt', 'http://other.test/closed.txt', ['http://other.test/closed.txt', { mode: 'no-cors' }],
    ['http://other.test/open.txt', { mode: 'same-origin' }], ['http://other.test/open.txt', { credentials: 'include' }],
    ['http://other.test/open.txt', { method: 'PUT' }]], ...other);
  assert.deepEqual([open, opaque], ['200 cors text/plain open', '0 opaque null ']);
  assert.match(closed, /no Access-Control-Allow-Origin/);
  assert.match(same, /another origin/);
  assert.match(credentials, /with credentials/);
  assert.match(put, /Allow-Methods/);
  assert.deepEqual(output("console.log((await fetch('//other.test/open.txt')).headers.has('x-hidden'))", ...other), ['false']);
});

test('modules load from other origins and from data and blob URLs', () => {
  assert.deepEqual(output(`import one from 'http://other.test/lib.js'; import two from 'data:text/javascript,export default 2';
    const three = await import(URL.createObjectURL(new Blob(['export default 3'], { type: 'text/javascript' })));
    console.log(one, two, three.default)`, ...other), ['1 2 3']);
});

const entry = (url, text, response = {}, request = {}) => ({
  time: 30, request: { method: 'GET', url, ...request },
  response: { status: 200, headers: [{ name: ':status', value: '200' }], content: { mimeType: 'text/plain', size: 1, text }, ...response },
});
const har = (text) => ['--har', join(folder({ 'x.har': text }), 'x.har')];
const archive = JSON.stringify({ log: { entries: [
  entry('https://app.test/', 'page'), entry('https://app.test/api/me', 'me'),
  entry('https://api.test/poll', 'first'), entry('https://api.test/poll', 'second'),
  entry('https://api.test/q', 'for a', {}, { method: 'POST', postData: { text: 'a' } }),
  entry('https://api.test/q', 'for b', {}, { method: 'POST', postData: { text: 'b' } }),
  entry('https://api.test/binary', '', { content: { text: 'aGk=', encoding: 'base64', mimeType: 'x/y' } }),
  entry('https://api.test/old', undefined, { status: 302, redirectURL: '/binary' }),
  entry('https://api.test/cached', 'cached', { status: 304 }),
  entry('https://api.test/blocked', undefined, { status: 0 }), entry('https://api.test/bodiless', undefined),
] } }, null, 2);

test('a HAR file answers as it was recorded', () => {
  const api = (path, ...init) => [`https://api.test/${path}`, ...init];
  const lines = fetchAll(['/api/me', api('poll'), api('poll'), api('poll'), api('q', { method: 'POST', body: 'b' }), api('old'),
    api('cached'), api('blocked'), api('bodiless')], ...har(`\ufeff${archive.replaceAll('\n', '\r\n')}`));
  assert.deepEqual(lines.slice(0, 7), ['200 basic text/plain me', ...['first', 'second', 'second', 'for b'].map((text) => `200 cors text/plain ${text}`),
    '200 cors x/y hi', '200 cors text/plain cached']);
  assert.match(lines[7], /failed when it was recorded/);
  assert.match(lines[8], /saved without its body/);
});

test('each schedule starts a recording afresh', () => {
  const source = "for (const n of 'ab') fetch('https://api.test/poll').then((r) => r.text()).then((t) => console.log(n, t))";
  assert.deepEqual(orders(check(source, ...har(archive))), ['a first b second', 'b second a first']);
});

test('bad options are refused with the cause', () => {
  for (const [args, cause] of [
    [har('{"log":'), /not JSON/], [har('[]'), /no log\.entries/], [har('{"log":{"entries":[{}]}}'), /entry 1 .* no request\.url/],
    [['--har', join(site, 'none.har')], /does not exist/], [['--origin', 'a.test'], /NAME=DIR/], [['--origin', `a.test=${site}/none`], /not a folder/],
    [['--origin', `gyre.test=${site}`], /--root/], [['--allow-net', '*'], /takes a host/],
  ]) {
    const { status, stderr } = run('', ...args);
    assert.equal(status, 2);
    assert.match(stderr, cause);
  }
});
