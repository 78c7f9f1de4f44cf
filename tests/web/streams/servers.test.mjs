// Server scripts, WebSocket and EventSource.
/* global sleep, state, WebSocketPair */
import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { folder, gyre, lines, orders, project } from '../../support/gyre.mjs';

const log = 'const log = (...values) => console.log(...values), sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));';
const site = (page, server, more) => folder({ 'page.mjs': `${log} await (${page})();`, 'server.js': `${log} const state = {}; export default { fetch: ${server} };`, ...more });
const OWN = ['--server', 'server.js'];
const check = (cwd, args = OWN) => JSON.parse(gyre(['check', 'page.mjs', '--json', ...args], { cwd }).stdout);
function printed(cwd, args = OWN) {
  const { status, stdout, stderr } = gyre(['run', 'page.mjs', ...args], { cwd });
  assert.equal(status, 0, stderr);
  return lines(stdout);
}

test('a server gets the method, headers and body, and the files of its origin go first', () => {
  const cwd = site(async () => {
    const response = await fetch('/api?x', { method: 'PUT', headers: { a: 'b' }, body: 'é' });
    log(response.status, response.statusText, response.headers.get('c'), await response.text());
    log(await (await fetch('file.txt')).text(), (await fetch('file.txt', { method: 'POST' })).status);
    const body = new Blob(['up', 'load']).stream();
    log(await (await fetch('/api', { method: 'POST', body, duplex: 'half' })).text());
  }, async (request) => new Response([request.method, request.url, request.headers.get('a'), await request.text()].join(), { status: 201, statusText: 'Made', headers: { c: 'd' } }), { 'file.txt': 'static' });
  assert.deepEqual(printed(cwd), ['201 Made d PUT,http://gyre.test/api?x,b,é', 'static 201', 'POST,http://gyre.test/api,,upload']);
});

test('a double submit is found, and its cure is proved', () => {
  const page = async () => {
    await Promise.all([0, 30].map((ms) => sleep(ms).then(() => fetch('/order', { method: 'POST' }))));
    log(await (await fetch('/count')).json());
  };
  const server = (isCured) => `async ({ method }) => {
    if (method === 'POST' && !state.isPaid) {
      state.isPaid = ${isCured};
      await sleep(10);
      state.isPaid = true;
      state.charges = (state.charges ?? 0) + 1;
    }
    return Response.json(state.charges ?? 0);
  }`;
  const cwd = site(page, server(false));
  const report = check(cwd);
  assert.deepEqual([printed(cwd), orders(report)], [['1'], ['1', '2']]);
  for (const { schedule, output } of report.outcomes) assert.deepEqual(printed(cwd, [...OWN, '--schedule', schedule]), output);
  const cured = check(site(page, server(true)));
  assert.deepEqual([cured.verdict, orders(cured)], ['guaranteed', ['1']]);
});

test('another origin is preflighted, checked and followed, from a page and from Node', () => {
  const cwd = site(async () => {
    const response = await fetch('https://api.test/old', { method: 'PUT' });
    log(response.redirected, response.url, await response.text());
    log(await fetch('https://api.test/closed').then(({ status }) => status, ({ name }) => name));
  }, ({ method, url }) => {
    (state.seen ??= []).push(method);
    const headers = url.endsWith('closed') ? {} : { 'access-control-allow-origin': '*', 'access-control-allow-methods': 'PUT', location: '/new' };
    return new Response(state.seen.join(), { status: url.endsWith('old') && method === 'PUT' ? 307 : 200, headers });
  });
  assert.deepEqual(printed(cwd, ['--origin', 'api.test=server.js']), ['true https://api.test/new OPTIONS,PUT,OPTIONS,PUT', 'TypeError']);
  assert.deepEqual(printed(cwd, ['--origin', 'api.test=server.js', '--host', 'node']), ['true https://api.test/new PUT,PUT', '200']);
});

test('a server outside the root has imports and top-level await, and the page cannot read it', () => {
  const cwd = folder({
    'public/page.mjs': "console.log(await (await fetch('/server.js')).text())",
    'back/server.js': "import { word } from './word.js'; await new Promise((r) => setTimeout(r, 50)); export default { fetch: () => new Response(word) };",
    'back/word.js': "export const word = 'served';",
  });
  assert.equal(gyre(['run', 'public/page.mjs', '--origin', 'gyre.test=back/server.js'], { cwd }).stdout, 'served\n');
  const confined = gyre(['run', 'public/page.mjs', '--server', '../back/server.js'], { cwd });
  assert.deepEqual([confined.status, confined.stdout], [2, '']);
  assert.match(confined.stderr, /use --origin gyre\.test=FILE/);
});

test("a server's faults are named", () => {
  const page = async () => log(await fetch('/').then(({ status }) => status, ({ name }) => name));
  for (const [server, seen, message] of [
    ["export default { fetch() { throw new Error('oops') } }", '500', /oops[^]*server\.js:1/],
    ['export default { fetch: async () => 1 }', '500', /must return a Response/],
    ['export const fetch = 1', 'TypeError', /server\.js must have `export default/],
    ['export default {', 'TypeError', /SyntaxError/],
  ]) {
    const { status, stdout, stderr } = gyre(['run', 'page.mjs', ...OWN], { cwd: site(page, '', { 'server.js': server }) });
    assert.deepEqual([status, stdout], [1, `${seen}\n`]);
    assert.match(stderr, message);
  }
  assert.match(gyre(['run', 'page.mjs', '--origin', 'a.test=none.js'], { cwd: site(page, '') }).stderr, /none\.js/);
});

test('an endless response waits for its reader, and hears of an abort', () => {
  const cwd = site(async () => {
    const stop = new AbortController();
    const reader = (await fetch('/', { signal: stop.signal })).body.getReader();
    for (let i = 0; i < 40; i++) if ((await reader.read()).value[0] !== i) log('out of order');
    stop.abort();
    await reader.read().catch(({ name }) => log(name));
  }, ({ signal }) => {
    let next = 0;
    return new Response(new ReadableStream({ pull: (out) => out.enqueue(Uint8Array.of(next++)), cancel: () => log('canceled', signal.aborted, next < 60) }));
  });
  assert.deepEqual(printed(cwd), ['AbortError', 'canceled true true']);
});

const parts = () => new Response(new ReadableStream({
  async start(out) {
    for (const part of ['one ', 'two']) await sleep(60).then(() => out.enqueue(new TextEncoder().encode(part)));
    out.close();
  },
}));

test("a server's chunks may be joined or cut, but not for a reader of the whole", () => {
  const chunks = async () => log((await Array.fromAsync((await fetch('/')).body, (bytes) => new TextDecoder().decode(bytes))).join('|'));
  const found = orders(check(site(chunks, parts)));
  for (const each of ['one |two', 'one two', 'on|e |two']) assert.ok(found.includes(each), each);
  const whole = check(site(async () => { const response = await fetch('/'); if (response.body) log(await response.text()); }, parts));
  assert.deepEqual([whole.verdict, orders(whole)], ['guaranteed', ['one two']]);
  const cloned = check(site(async () => { const response = await fetch('/'); log(await response.clone().text(), await response.text()); }, parts));
  assert.deepEqual([cloned.verdict, orders(cloned)], ['guaranteed', ['one two one two']]);
});

test('an XMLHttpRequest has progress for each chunk', () => {
  const cwd = site(() => {
    const request = new XMLHttpRequest();
    request.open('GET', '/');
    request.onprogress = request.onload = ({ type, loaded }) => log(type, loaded, request.readyState, request.responseText);
    request.send();
  }, parts);
  assert.deepEqual(printed(cwd), ['progress 4 3 one ', 'progress 7 3 one two', 'load 7 4 one two']);
});

const echo = ({ headers, url }) => {
  if (url.endsWith('refused')) return new Response(null, { status: 403 });
  const [client, server] = Object.values(new WebSocketPair());
  server.accept();
  server.send(`hello ${(state.count = (state.count ?? 0) + 1)}`);
  server.onmessage = ({ data }) => (data === 'leave' ? server.close(1012, 'restart') : server.send(data));
  server.onclose = ({ code }) => url.endsWith('loud') && log('server', code);
  const protocol = headers.get('sec-websocket-protocol');
  const response = new Response(null, { status: 101, webSocket: client, headers: protocol ? { 'sec-websocket-protocol': protocol.split(',')[0] } : {} });
  return new Response(response.body, response); // As middleware does.
};

test('a WebSocket opens, carries text and bytes, and closes from either end', () => {
  const cwd = site(async () => {
    const next = (socket, type) => new Promise((resolve) => socket.addEventListener(type, resolve, { once: true }));
    const closed = (socket) => next(socket, 'close').then(({ code, reason, wasClean }) => log(code, reason, wasClean, socket.readyState));
    let socket = new WebSocket('/loud', ['a', 'b']);
    try { socket.send(''); } catch ({ name }) { log(name, socket.url); }
    const { data, origin } = await next(socket, 'message');
    log(data, origin, socket.protocol);
    socket.send(Uint8Array.of(1, 2));
    log((await next(socket, 'message')).data.size);
    socket.close(3000, 'bye');
    await closed(socket);
    await next((socket = new WebSocket('ws://gyre.test')), 'open');
    socket.send('leave');
    await closed(socket);
    for (const url of ['/refused', 'wss://nobody.test', '/']) {
      (socket = new WebSocket(url)).onerror = () => log('error');
      if (url === '/') socket.close();
      await closed(socket);
    }
    for (const bad of [() => new WebSocket('ftp://a'), () => new WebSocket('/#a'), () => new WebSocket('/', ['a', 'a']), () => socket.close(1001)])
      try { bad(); } catch ({ name }) { log(name); }
  }, echo);
  assert.deepEqual(printed(cwd), ['InvalidStateError ws://gyre.test/loud', 'hello 1 ws://gyre.test a', '2', 'server 3000', '3000 bye true 3', '1012 restart true 3',
    ...Array(3).fill(['error', '1006  false 3']).flat(), 'SyntaxError', 'SyntaxError', 'SyntaxError', 'InvalidAccessError']);
});

test("a socket's messages keep their order, and race a fetch, in a worker too", () => {
  const source = `const socket = new WebSocket('/');
    socket.onopen = () => { socket.send('echo'); fetch('page.mjs').then(() => console.log('fetched')); };
    socket.onmessage = ({ data }) => console.log(data);`;
  for (const page of [`() => { ${source} }`, "() => new Worker('worker.js')"])
    assert.deepEqual(orders(check(site(page, echo, { 'worker.js': source }))), ['fetched hello 1 echo', 'hello 1 echo fetched', 'hello 1 fetched echo']);
});

test('an EventSource parses its stream, reconnects with the last ID, and gives up on a 204', () => {
  const cwd = site(() => {
    const source = new EventSource('/');
    for (const type of ['open', 'message', 'news', 'error'])
      source.addEventListener(type, ({ data, lastEventId }) => log(type, source.readyState, JSON.stringify([data, lastEventId])));
  }, ({ headers }) => (headers.get('last-event-id') === '7' ? new Response(null, { status: 204 })
    : new Response('\ufeffretry: 20\r\n: remark\ndata:a\rdata\n\nevent: news\nid: 7\ndata:  b\r\n\r\nevent: lost\n\nid: 8\ndata: unfinished\n', { headers: { 'content-type': 'text/event-stream' } })));
  const expected = ['open 1 [null,null]', 'message 1 ["a\\n",""]', 'news 1 [" b","7"]', 'error 0 [null,null]', 'error 2 [null,null]'];
  const report = check(cwd);
  assert.deepEqual([report.verdict, orders(report)], ['guaranteed', [expected.join(' ')]]);
});

test('recordings replay sockets and event streams', () => {
  const message = (type, time, data, opcode = 1) => ({ type, time, data, opcode });
  const socket = (_webSocketMessages) => ({ request: { method: 'GET', url: 'wss://app.example/live' }, response: { status: 101 }, _webSocketMessages });
  const page = async () => {
    for (let i = 0; i < 2; i++) {
      const live = Object.assign(new WebSocket('/live'), { binaryType: 'arraybuffer' });
      live.onmessage = ({ data }) => {
        log(data.byteLength ?? data);
        if (data === 'who?') sleep(500).then(() => (log('sent'), live.send('me')));
        if (data === 'again') live.close();
      };
      log((await new Promise((resolve) => (live.onclose = resolve))).code);
    }
    const events = new EventSource('/events');
    events.addEventListener('tick', ({ data, lastEventId }) => (log(JSON.stringify(data), lastEventId), events.close()));
  };
  for (const unit of [1, 1000]) {
    const entries = [
      socket([message('receive', 1.7e9 * unit, 'who?'), message('send', (1.7e9 + 1) * unit, 'me'), message('receive', (1.7e9 + 2) * unit, 'AQID', 2)]),
      socket([message('receive', -1, 'again')]),
      { request: { url: 'https://app.example/events' }, response: { status: 200, content: { size: 9, mimeType: 'text/event-stream' } }, _eventSourceMessages: [{ eventName: 'tick', eventId: '4', data: 'a\nb' }] },
    ];
    const cwd = site(page, '', { 'a.har': JSON.stringify({ log: { entries } }) });
    assert.deepEqual(printed(cwd, ['--har', 'a.har']), ['who?', 'sent', '3', '1006', 'again', '1005', '"a\\nb" 4']);
  }
});

function withPackage(name, cwd) {
  cpSync(join(project, 'node_modules', name), join(cwd, 'node_modules', name), { recursive: true });
  return cwd;
}

test('reconnecting-websocket comes back, and sends what it held', () => {
  const cwd = withPackage('reconnecting-websocket', site(async () => {
    const { default: Reconnecting } = await import('reconnecting-websocket');
    const socket = new Reconnecting('ws://gyre.test/', [], { minReconnectionDelay: 200, connectionTimeout: 60_000 });
    socket.send('leave');
    socket.onclose = ({ code }) => code === 1012 && socket.send('held');
    socket.onmessage = ({ data }) => (log(data), data === 'held' && socket.close());
  }, echo));
  const report = check(cwd);
  assert.deepEqual([report.complete, orders(report)], [true, ['hello 1 hello 2 held']]);
});

test('eventsource-parser gives the same events wherever its input is cut', () => {
  const cwd = withPackage('eventsource-parser', site(async () => {
    const { EventSourceParserStream } = await import('eventsource-parser/stream');
    const { body } = await fetch('events.txt');
    for await (const { data } of body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream())) log(data);
  }, '', { 'events.txt': 'data: café\r\n\r\ndata: two\n\n' }));
  const report = check(cwd, []);
  assert.deepEqual([report.complete, orders(report)], [true, ['café two']]);
  assert.ok(report.schedules > 8);
});

test('a server hears when a worker or a frame with a socket goes away', () => {
  const source = "new WebSocket('/loud').onopen = () => (self.parent ?? self).postMessage(0)";
  const inWorker = () => { const worker = new Worker('worker.js'); worker.onmessage = () => worker.terminate(); };
  const inFrame = () => {
    const frame = document.body.appendChild(Object.assign(document.createElement('iframe'), { src: 'frame.html' }));
    globalThis.onmessage = () => frame.remove();
  };
  for (const page of [inWorker, inFrame])
    assert.deepEqual(printed(site(page, echo, { 'worker.js': source, 'frame.html': `<script>${source}</script>` })), ['server 1006']);
});

test('a test is proved with its server', () => {
  const source = "test('counts', async () => expect((await Promise.all([1, 2].map(async () => (await fetch('/api')).json()))).sort()).toEqual([1, 2]))";
  const cwd = site('', () => Response.json((state.count = (state.count ?? 0) + 1)), { 'a.test.js': source });
  const { status, stdout } = gyre(['test', 'a.test.js', '--host', 'browser', ...OWN], { cwd });
  assert.equal(status, 0, stdout);
});

test('a message that was sent with another may still come after an idle period', () => {
  const page = () => {
    new EventSource('/').onmessage = ({ data, target }) => (data === 'a' ? requestIdleCallback(() => log('idle')) : (log(data), target.close()));
  };
  const server = () => new Response('data: a\n\ndata: b\n\n', { headers: { 'content-type': 'text/event-stream' } });
  assert.deepEqual(orders(check(site(page, server))), ['b idle', 'idle b']);
});
