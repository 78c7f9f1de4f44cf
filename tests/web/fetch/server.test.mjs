// Real HTTP, against two servers that this file starts on loopback.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { after, test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { binary, lines } from '../../support/gyre.mjs';

async function serve() {
  const seen = [];
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://server');
    seen.push(`${request.method} ${pathname}`);
    const body = await text(request);
    for (const name of ['origin', 'methods', 'headers']) response.setHeader(`access-control-allow-${name}`, '*');
    if (pathname === '/go') response.writeHead(302, { location: searchParams.get('to') }).end();
    else if (pathname === '/zip') response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync('unzipped'));
    else if (pathname === '/silent') response.writeHead(200);
    else if (pathname === '/parts') {
      response.writeEarlyHints({ link: '</a>; rel=preload' });
      response.writeHead(201, 'Made 1', { 'access-control-expose-headers': '*', 'x-head': 'a' }).addTrailers({ 'x-trailer': 'b' });
      response.end('body');
    } else if (pathname === '/large') response.end('x'.repeat(2 << 20));
    else response.end(`${request.method} ${request.headers.origin} ${request.headers['x-a']} ${body}`);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  after(() => server.close());
  return { host: `127.0.0.1:${server.address().port}`, seen };
}

const [allowed, forbidden] = [await serve(), await serve()];

const gyre = (command, source, ...args) => new Promise((resolve) => {
  allowed.seen.length = 0;
  const child = execFile(binary, [command, '-', ...args], (error, stdout) => resolve(stdout));
  child.stdin.end(`const get = (path, init) => fetch('http://${allowed.host}' + path, init).then((r) => r.text()).catch((e) => e.message).then(console.log); ${source}`);
});
const allow = ['--allow-net', allowed.host];

test('nothing is sent without --allow-net', async () => {
  assert.match(await gyre('run', "get('/')"), /--allow-net/);
  assert.deepEqual(allowed.seen, []);
});

test('requests carry their method, headers and body, after a preflight', async () => {
  const printed = await gyre('run', `await get('/', { method: 'PUT', headers: { 'X-A': 'b' }, body: 'c' });
    await get('/go?to=/there', { method: 'POST', body: 'lost' }); await get('/zip')`, ...allow);
  assert.deepEqual(lines(printed), ['PUT http://gyre.test b c', 'GET http://gyre.test undefined ', 'unzipped']);
  assert.deepEqual(allowed.seen, ['OPTIONS /', 'PUT /', 'POST /go', 'GET /there', 'GET /zip']);
});

test('a redirect cannot leave the allowed hosts', async () => {
  assert.match(await gyre('run', `get('/go?to=http://${forbidden.host}/')`, ...allow), /--allow-net/);
  assert.deepEqual(forbidden.seen, []);
});

test('a body past the limit is refused', async () => {
  assert.match(await gyre('run', "get('/large')", ...allow, '--max-source', '1'), /--max-source/);
});

test('a server that does not answer is given up on', async () => {
  assert.match(await gyre('run', "get('/silent')", ...allow, '--max-fetch-seconds', '1'), /more than 1 s.*--max-fetch-seconds/);
});

test('trailers and interim responses add no headers', async () => {
  const source = `const { status, statusText, headers } = await fetch('http://${allowed.host}/parts');
    console.log(status, statusText, ...['x-head', 'x-trailer', 'link'].map((name) => headers.get(name)))`;
  assert.equal(await gyre('run', source, ...allow), '201 Made 1 a null null\n');
});

test('check makes each request once, and guarantees nothing', async () => {
  const report = JSON.parse(await gyre('check', "for (const ms of [1, 0]) setTimeout(() => get('/'), ms)", '--json', ...allow));
  assert.equal(report.verdict, 'stable');
  assert.ok(report.schedules > 1);
  assert.deepEqual(allowed.seen, ['GET /']);
});

test('run sends a request each time that it is made', async () => {
  await gyre('run', "for (const n of [1, 2]) await get('/', { method: 'POST' })", ...allow);
  assert.deepEqual(allowed.seen, ['POST /', 'POST /']);
});
