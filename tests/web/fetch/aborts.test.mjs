// In what order an abort reaches listeners and requests. Each output is that of Chromium and Firefox, or of Node.
/* global log, listen, abort, signal, control */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { folder, gyre, orders } from '../../support/gyre.mjs';

// A listener prints (x), and x from a microtask. The numbers are a chain of microtasks from just after the abort.
const helpers = `const control = new AbortController(), { signal } = control, log = (text) => () => console.log(text);
  const listen = (to, name) => to.addEventListener('abort', () => { log('(' + name + ')')(); queueMicrotask(log(name)); });
  const abort = () => { control.abort(); Promise.resolve().then(log(1)).then(log(2)); };`;
const files = { 'a.txt': 'a', 'server.js': "export default { fetch: () => new Response('a') };" };

function check(body, url, ...args) {
  const cwd = folder({ ...files, 'main.mjs': `${helpers} await (${body})('${url}');` });
  const report = JSON.parse(gyre(['check', 'main.mjs', '--json', ...args], { cwd }).stdout);
  return [report.verdict, ...orders(report)];
}
const SERVED = ['http://gyre.test/api', '--server', 'server.js'];

for (const [name, body, inBrowsers, onNode] of [
  ['listeners go before requests', (url) => {
    listen(signal, 'x');
    fetch(url, { signal }).catch(log('a'));
    listen(signal, 'y');
    abort();
  }, '(x) (y) x y a 1 2', ['stable', '(x) (y) x y 1 a 2']],
  ['requests go in the order of their fetches, not of their reads', async (url) => {
    const a = await fetch(url, { signal }), b = await fetch(url, { signal });
    fetch(url, { signal }).catch(log('c'));
    b.text().catch(log('b'));
    a.json().catch(log('a'));
    abort();
  }, 'a b c 1 2', ['guaranteed', '1 a b c 2']],
  ['what starts afterwards fails at once', async (url) => {
    const a = await fetch(url, { signal });
    abort();
    a.text().catch(log('a'));
    fetch(url, { signal }).catch(log('b'));
    fetch('http://').catch(log('c'));
  }, '1 a b c 2', ['guaranteed', '1 2 a b c']],
  ['requests and dependent signals go in the order in which they were made', (url) => {
    fetch(url, { signal }).catch(log('a'));
    const any = AbortSignal.any([signal]);
    fetch(url, { signal: any }).catch(log('b'));
    listen(any, 'd');
    abort();
  }, '(d) a d b 1 2', ['stable', '(d) d 1 a b 2']],
  ["a request's signal has its place from the start, and outlives the request", (url) => {
    (() => {
      const p = new Request(url, { signal }), q = new Request(url, { signal });
      listen(q.clone().signal, 'r');
      listen(q.signal, 'q');
      listen(p.signal, 'p');
    })();
    abort();
  }, '(p) (q) (r) p q r 1 2', ['stable', '(p) (q) (r) p q r 1 2']],
]) {
  test(`an abort: ${name}`, () => {
    assert.deepEqual(check(body, 'a.txt'), ['guaranteed', inBrowsers]);
    assert.deepEqual(check(body, ...SERVED), ['guaranteed', inBrowsers]);
    assert.deepEqual(check(body, ...SERVED, '--host', 'node'), onNode);
  });
}

test('a read after an abort uses the body on Node, but not in browsers', () => {
  const body = async (url) => {
    const a = await fetch(url, { signal });
    control.abort('stop');
    console.log(await a.text().catch(String), a.bodyUsed, await a.text().catch((error) => error.name ?? error));
  };
  assert.deepEqual(check(body, 'a.txt'), ['guaranteed', 'stop false stop']);
  assert.deepEqual(check(body, ...SERVED), ['guaranteed', 'stop false stop']);
  assert.deepEqual(check(body, ...SERVED, '--host', 'node'), ['guaranteed', 'stop true TypeError']);
});

test('what Chromium and Firefox do not agree on is not guaranteed', () => {
  const readAgain = async (url) => {
    const a = await fetch(url, { signal });
    await a.text();
    control.abort();
    await a.text().catch((error) => console.log(error.name));
  };
  assert.deepEqual(check(readAgain, 'a.txt'), ['stable', 'TypeError']);
  const resetWhenDone = (url) => {
    const x = Object.assign(new XMLHttpRequest(), { onload: log('load'), onreadystatechange: () => x.readyState === 4 && x.abort() });
    x.open('GET', url);
    x.send();
  };
  assert.deepEqual(check(resetWhenDone, 'a.txt'), ['stable', 'load']);
});

test('an abort of a response and its clone is guaranteed only where it is exact', () => {
  const body = async (url) => {
    const a = await fetch(url, { signal });
    a.clone().text().catch(log('b'));
    a.text().catch(log('a'));
    abort();
  };
  assert.deepEqual(check(body, 'a.txt'), ['guaranteed', 'b a 1 2']);
  assert.notEqual(check(body, ...SERVED)[0], 'guaranteed');
  assert.notEqual(check(body, ...SERVED, '--host', 'node')[0], 'guaranteed');
});
