// Headers, Request, Response, Blob and FormData, held against Node's own.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { output } from '../../support/gyre.mjs';

const URL_ = "'http://a.test/x'";
const expressions = [
  "[...new Headers({ B: ' 1 ', a: 'é' })]",
  "[...new Headers([['b', '1'], ['A', '2'], ['B', '3'], ['set-cookie', 'x'], ['set-cookie', 'y']])]",
  "new Headers([['set-cookie', 'x'], ['set-cookie', 'y']]).get('Set-Cookie')",
  "new Headers([['set-cookie', 'x'], ['set-cookie', 'y']]).getSetCookie()",
  "((h) => (h.set('A', '2'), h.delete('b'), [h.has('a'), h.get('b'), [...h.keys()], [...h.values()]]))(new Headers({ a: 1, b: 2 }))",
  "((seen) => (new Headers(new Headers({ a: '' })).forEach((v, k) => seen.push(k, v)), seen))([])",
  "new Headers({ 'a b': 1 })", "new Headers({ a: 'x\\ny' })", "new Headers({ a: 'x\\0' })", "new Headers({ a: '€' })", "new Headers([['a']])", 'new Headers(1)',
  `((r) => [r.method, r.url, r.mode, r.credentials, r.cache, r.redirect, r.referrer, r.body, r.signal.aborted])(new Request(${URL_}))`,
  `((r) => [r.method, [...r.headers]])(new Request(${URL_}, { method: 'post', body: new URLSearchParams('a=b c') }))`,
  `new Request(${URL_}, { method: 'post', body: new URLSearchParams('a=b c') }).text()`,
  `new Request(${URL_}, { body: 'x' })`, `new Request(${URL_}, { method: 'TRACE' })`, `new Request(${URL_}, { mode: 'odd' })`,
  `new Request(${URL_}, { method: 'PUT', mode: 'no-cors' })`, "new Request('http://u:p@a.test/')", "new Request('http://')",
  `new Request(${URL_}, { signal: AbortSignal.abort(7) }).clone().signal.reason`,
  `((r) => [new Request(r).method, r.bodyUsed])(new Request(${URL_}, { method: 'PUT', body: 'x' }))`,
  "((r) => [r.status, r.ok, r.statusText, r.type, r.url, [...r.headers]])(new Response('x', { status: 404, statusText: 'No' }))",
  "new Response('x', { status: 204 })", 'new Response(null, { status: 99 })', 'new Response().text()', 'new Response().json()',
  "new Response('{bad').json()", "new Response('\\ufeff[1]').json()", 'new Response(new Uint8Array([97, 0xe2, 0x82, 98, 0xff])).text()',
  "new Response('é').bytes().then((b) => [...b])", "new Response('x').blob().then((b) => [b.size, b.type])",
  "((r) => Promise.all([r.clone().text(), r.text(), r.bodyUsed]))(new Response('x'))",
  "((r) => (r.text(), r.text()))(new Response('x'))", "((r) => (r.text(), r.clone()))(new Response('x'))",
  "((r) => r.text().then((t) => [t, r.status, [...r.headers]]))(Response.json({ a: 1 }, { status: 201 }))", 'Response.json(undefined)',
  `((r) => [r.status, [...r.headers]])(Response.redirect(${URL_}, 307))`, `Response.redirect(${URL_}, 200)`,
  '[Response.error().type, Response.error().status]', "Response.error().headers.set('a', 'b')",
  "new Blob(['a', new Uint8Array([98]), new Blob(['c']), 1, '\\ud800']).text()", "new Blob([], { type: 'A/B' }).type", "new Blob('x')",
  "new Blob(['abcdef']).slice(-4, -1).text()", "new Blob(['abc']).slice(2, 1, 'x/y').size", "structuredClone(new Blob(['a'])).text()",
  "((f) => [f.name, f.size, f.lastModified, f instanceof Blob])(new File(['ab'], 'n', { lastModified: 5 }))",
  "((f) => (f.append('a', 1), f.append('b', new Blob(['x'])), f.append('a', 2), f.set('a', 3), [f.getAll('a'), f.get('b').name, f.has('c'), [...f.keys()]]))(new FormData())",
  "((f) => (f.append('a\"', 'x\\ny'), f.append('b', new Blob(['z']), 'n'), new Response(f).text().then((t) => t.replace(/^--.*/gm, '--'))))(new FormData())",
  "fetch('data:,a%20b#c').then(async (r) => [r.status, [...r.headers], await r.text()])",
  "fetch('data:image/png;base64,/wA=').then(async (r) => [[...r.headers], [...(await r.bytes())]])", "fetch('data:;base64,*')", "fetch('data:x')",
  "fetch(URL.createObjectURL(new Blob(['a'], { type: 'x/y' }))).then(async (r) => [[...r.headers], await r.text()])",
  "((u) => (URL.revokeObjectURL(u), fetch(u)))(URL.createObjectURL(new Blob(['a'])))",
  "fetch('data:,a', { signal: AbortSignal.abort() })",
];

test('the interfaces answer as they do in Node', async () => {
  const program = `(async (log) => {${expressions.map((each) => `
    try { log(JSON.stringify(await (${each}))); } catch (error) { log(error.name); }`).join('')}})`;
  const expected = [];
  await (0, eval)(program)((line) => expected.push(line));
  const labelled = (lines) => lines.map((line, i) => `${expressions[i]} => ${line}`);
  assert.deepEqual(labelled(output(`${program}(console.log)`)), labelled(expected));
});

test('plain URLs resolve as the URL parser has them', () => {
  const pieces = ['', '.', '..', 'a', '/', '?', '#', '%2e', ':', '@', 'http://b.test', 'https://b.test:443', 'http://1.2', ':080'];
  const inputs = pieces.flatMap((a) => pieces.flatMap((b) => pieces.flatMap((c) => [a + b + c, `/x/${a}/${b}/${c}`])));
  const base = 'http://gyre.test/stdin';
  const usable = [...new Set(inputs)].filter((input) => !URL.parse(input, base)?.username && !URL.parse(input, base)?.password).filter((_, i) => i % 3 === 0);
  const printed = output(`for (const input of ${JSON.stringify(usable)}) try { console.log(new Request(input).url); } catch { console.log('bad'); }`);
  assert.deepEqual(printed, usable.map((input) => URL.parse(input, base)?.href ?? 'bad'));
});
