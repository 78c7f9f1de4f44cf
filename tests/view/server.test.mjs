import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { after, test } from 'node:test';
import { folder, gyre } from '../support/gyre.mjs';
import { serve } from '../support/playground.mjs';
import { story } from '../trace/support.mjs';

const home = folder({ 'secret.mjs': 'console.log("the secret")' });
const { url, stop } = await serve({ cwd: home, args: ['--max-request', '1', '--max-output', '1'] });
after(async () => assert.equal(await stop(), 0));

async function send(path, { body, ...options } = {}) {
  const [response] = await once(request(new URL(path, url), { agent: false, ...options }).end(body), 'response');
  return { status: response.statusCode, body: await text(response) };
}
const post = (body, headers) => send('/run', { method: 'POST', body, headers });
const job = (source, ...options) => JSON.stringify({ want: 'run', files: [{ name: 'main.js', text: source }], options });
const printed = async (...args) => story(JSON.parse((await post(job(...args))).body).run, /^(print|fail)/).join('\n');

test('it listens on loopback alone', () => {
  const port = Number(new URL(url).port).toString(16).toUpperCase().padStart(4, '0');
  assert.match(readFileSync('/proc/net/tcp', 'utf8'), new RegExp(`: 0100007F:${port} 00000000:0000 0A`));
  assert.match(gyre(['serve', '--port', new URL(url).port]).stderr, /choose another with --port/);
});

test('it refuses a foreign Host or Origin', async () => {
  assert.equal((await send('/')).status, 200);
  assert.equal((await send('/', { headers: { host: `example.test:${new URL(url).port}` } })).status, 403);
  for (const origin of ['http://example.test', 'null', `${new URL(url).origin}.example.test`]) assert.equal((await post(job('1'), { origin })).status, 403);
  assert.equal((await post(job('1'), { origin: new URL(url).origin })).status, 200);
});

test('it refuses a large or malformed request, by name', async () => {
  for (const headers of [{}, { 'transfer-encoding': 'chunked' }]) {
    const { status, body } = await post(job(' '.repeat(8 << 20)), headers);
    assert.equal(status, 413);
    assert.match(body, /1 MB.*--max-request/);
  }
  assert.match((await post(JSON.stringify({ want: 'run', files: [{ name: '--help', text: '' }], options: ['--click'] }))).body, /needs a value/);
  for (const body of ['', '{', '['.repeat(1e5), '{"want":"run"}', '{"want":"run","files":[{"name":"a.js"}]}']) {
    const answer = await post(body);
    assert.equal(answer.status, 400);
    assert.match(answer.body, /request|file/);
  }
});

test('a program can read no file but its own', async () => {
  assert.equal((await send('/secret.mjs')).status, 404);
  for (const path of ['./secret.mjs', `${home}/secret.mjs`]) assert.match(await printed(`import(${JSON.stringify(path)})`), /does not exist|404/);
  const onNode = `const fs = require('fs'); console.log(fs.readdirSync('.'), fs.existsSync(${JSON.stringify(`${home}/secret.mjs`)}), process.cwd())`;
  assert.equal(await printed(onNode, '--host=node'), "print [ 'main.js' ] false /playground");
  for (const option of [`--root=${home}`, '--har=secret.mjs', '--allow-net=example.test', '--output=x', '--max-heap=9999'])
    assert.match((await post(job('1', option))).body, /has no option/);
});

test('a program gets the limits that the server was given', async () => {
  assert.match(await printed('console.log("x".repeat(2e6))'), /more than 1 MB/);
});

test('a runaway is stopped, and the server goes on serving meanwhile', async () => {
  const runaways = Promise.all([printed('for (;;);'), printed('for (const all = []; ; ) all.push(new ArrayBuffer(1e7))')]);
  assert.equal(await printed('console.log(1)'), 'print 1');
  const [endless, greedy] = await runaways;
  assert.match(endless, /is this loop endless/);
  assert.match(greedy, /out of memory/);
});
