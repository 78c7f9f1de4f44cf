// What V8 has and the engine lacks: each is as in Node, or is named.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { check, folder, gyre, run } from '../support/gyre.mjs';

function assertAsNode(source, name = 'a.cjs') {
  const cwd = folder({ [name]: source });
  const real = spawnSync(process.execPath, [name], { cwd, encoding: 'utf8', env: { TZ: 'UTC' } });
  assert.equal(real.status, 0, real.stderr);
  assert.equal(gyre(['run', name, '--host', 'node'], { cwd }).stdout, real.stdout);
}

test('a short list is sorted by the same comparisons, and a long one stably', () => assertAsNode(`
  let seed = 1;
  const list = (length) => Array.from({ length }, (_, index) => [(seed = seed * 48271 % 2147483647) % 7, index]);
  for (let length = 0; length < 64; length += 3) {
    for (const compare of [(a, b) => a[0] > b[0] ? 1 : -1, (a, b) => a[0] > b[0], () => -1]) console.log(list(length).sort(compare).join(' '));
  }
  console.log(list(777).sort((a, b) => a[0] - b[0]).join(' '), new Float64Array(list(300).map(([n]) => n)).sort().join());`));

test('base64 and hex', () => assertAsNode(`
  const attempt = (action) => { try { return String(action()); } catch (error) { return error.name; } };
  for (const text of ['', 'Z', 'Zg', 'Zh', 'Zg=', 'Zg==', 'Zm8', 'Zm8=', 'Zm8==', 'Zm9v', 'Zm9v=', 'Zm 9vY', '-_8', '+/8=', '==', 'Z===']) {
    for (const lastChunkHandling of [undefined, 'strict', 'stop-before-partial']) console.log(text, attempt(() => Uint8Array.fromBase64(text, { lastChunkHandling })));
  }
  for (const hex of ['', 'fb', 'fbFF', 'fbff00', 'f', 'zz']) {
    console.log(attempt(() => { const bytes = Uint8Array.fromHex(hex); return [bytes.toHex(), bytes.toBase64(), bytes.toBase64({ alphabet: 'base64url', omitPadding: true })]; }));
  }`));

test('dates, disposal, paths, async listeners and stores', () => assertAsNode(`
  import { AsyncLocalStorage } from 'node:async_hooks';
  import fs from 'node:fs';
  console.log(String(new Date(0)), new Date(1e12).toTimeString(), String(new Date(NaN)), Symbol.dispose, Symbol.asyncDispose);
  setTimeout(() => console.log('never'))[Symbol.dispose]();
  console.log(import.meta.resolve('./absent.js') === new URL('absent.js', import.meta.url).href);
  process.on('uncaughtException', (error, origin) => console.log(error, origin));
  const target = new EventTarget();
  target.addEventListener('a', async () => { throw 'listener'; });
  target.dispatchEvent(new Event('a'));
  const byPort = (done) => { const { port1, port2 } = new MessageChannel(); port1.on('message', () => { done(); port1.close(); }); port2.postMessage(0); };
  const byClose = (done) => new MessageChannel().port1.on('close', done).close();
  const byAbort = (done) => { AbortSignal.timeout(1).onabort = done; setTimeout(() => {}, 5); };
  const storage = new AsyncLocalStorage();
  for (const start of [process.nextTick, queueMicrotask, setImmediate, setTimeout, (done) => fs.stat('.', done), byPort, byClose, byAbort]) {
    console.log(await new Promise((resolve) => storage.run('inside', () => start(() => resolve(storage.getStore())))), storage.getStore());
  }`, 'a.mjs'));

test("Node's error codes, and the microtasks of a body that is in memory", () => assertAsNode(`
  const emitter = new (require('events'))();
  for (const action of [() => emitter.emit('error', 1), () => emitter.on('a', 1), () => Buffer.from(1), () => require('path').join('a', 1), () => new URL('a')]) {
    try { action(); } catch (error) { console.log(error.name, error.code); }
  }
  (async () => {
    for (const body of ['1', new Uint8Array([49]), new URLSearchParams('1')]) for (const as of ['text', 'arrayBuffer', 'bytes', 'blob']) {
      let ticks = 0, done;
      new Response(body)[as]().then(() => { done = true; });
      while (!done && ticks++ < 20) await null;
      console.log(as, ticks);
    }
  })();`));

test('what is lacking is named, and is never guaranteed', () => {
  for (const [source, name] of [
    ['/(a)/.test("a"); RegExp.$1', 'RegExp.$1'], ['document.createElement("textarea").rows = 2', 'HTMLTextAreaElement.rows'], ['document.body.ariaBusy', 'Element.ariaBusy'],
    ['new WheelEvent("a").wheelDelta', 'WheelEvent.wheelDelta'], ['typeof SVGPathElement', 'SVGPathElement'], ['Error.prepareStackTrace = () => 1; new Error().stack', 'Error.prepareStackTrace'],
  ]) {
    const { verdict, notes } = check(source);
    assert.deepEqual([verdict, notes[0].split(' is not provided')[0]], ['stable', name]);
  }
  assert.equal(check('document.body.mine = document.body.other; JSON.rawJSON = 1; console.log("mine" in document.body, JSON.rawJSON)').verdict, 'guaranteed');
  for (const source of ['{ using a = null; }', 'async () => { await using a = null; }', 'for (using a of []);']) assert.match(run(source).stderr, /`using`, at .*:1, is not provided/);
});

test("where V8 leaves the standard, a browser's verdict says so", () => {
  const source = '(async () => { try { for await (const _ of { [Symbol.iterator]: () => ({ next() { throw 1; }, return() { console.log("closed"); } }) }); } catch {} })()';
  assert.match(check(source).notes[0], /leaves the standard/);
  assert.deepEqual([check(source).verdict, check(source, '--host', 'node').verdict], ['stable', 'guaranteed']);
});

test('a rejection with no error, and a file that ends early, have a place', () => {
  for (const host of ['browser', 'node']) assert.match(run('\nPromise.reject(3)', '--host', host).stderr, /:2:\d+\n/);
  assert.match(gyre(['run', 'a.cjs'], { cwd: folder({ 'a.cjs': 'function f() {\n  1;\n' }) }).stderr, /^a\.cjs:3:1\n[^]*Unexpected end of input/);
});
