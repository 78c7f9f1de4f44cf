import assert from 'node:assert/strict';
import { test } from 'node:test';
import { check, orders, output, run } from '../../support/gyre.mjs';
import { likeNode } from './support.mjs';

likeNode({
  parsing: String.raw`for (const text of ['HTTP://u:p@Example.COM:80/a/../b c?d=\'é"#f g', '//h', '?q', 'data:a b?\'', 'http://0x7f.1',
    'http://[::ffff:1.2.3.4]', 'https://bücher.example/語\ud800', 'file:///C|/a', 'http://', 'http://a b'])
    log(JSON.stringify(URL.parse(text, 'https://base.example/x/y')), URL.canParse(text));`,
  setters: `const u = new URL('http://a/'); Object.assign(u, { protocol: 'https', username: 'u', port: 8, pathname: 'p q', search: 1, hash: 'h' });
    log(u, thrown(() => (u.href = 'nope')), String(u))`,
  'linked parameters': `const u = new URL('http://a/?a=1'), p = u.searchParams; p.append('b c', 'é&'); log(u.href);
    u.search = 'z=1'; log([...p], p === u.searchParams)`,
  'ways to make parameters': `for (const init of [undefined, null, '?a=1&a=%zz+', { a: 1, b: [2] }, new Map([[1, 2]]), new URLSearchParams('x')])
    log(String(new URLSearchParams(init))); log([[[1]], [1], ['ab'], { a: Symbol() }].map((init) => thrown(() => new URLSearchParams(init))))`,
  methods: `const p = new URLSearchParams('b=1&a=2&b=3&c'); p.delete('b', 3); p.set('c', undefined); p.sort();
    log(p.size, p.get('x'), p.getAll('b'), p.has('a', 1), p.has('a', undefined), [...p.keys()], p.values().toArray(), thrown(() => p.get()))`,
  'changes during a loop': `const p = new URLSearchParams('a=1&b=2&c=3'); p.forEach((value, key, self) => { log(key, value, self === p); p.delete('b'); });
    log(thrown(() => p.forEach(() => null.a)))`,
  "results belong to the program's realm": `const p = new URLSearchParams('a=1'); let error; try { new URL('x'); } catch (e) { error = e; }
    log(error instanceof TypeError, p.getAll('a') instanceof Array, [...p][0] instanceof Array, p.keys().next() instanceof Object)`,
  subclasses: `class Mine extends URL {} log(new Mine('a:b') instanceof Mine, Object.prototype.toString.call(new URLSearchParams().keys()))`,
});

test('replaced built-ins change nothing', () => {
  const source = `Array.prototype.push = String.prototype.toLowerCase = Object.create = RegExp.prototype.exec = null;
    TextEncoder = Set = Symbol = Uint8Array = null;
    console.log(new URL('HTTP://É.example/?a=é').searchParams.get('a'), new Map([[1, 2]]));`;
  assert.deepEqual(output(source), ['é Map(1) { 1 => 2 }']);
});

test("an error points at the program's line", () => {
  assert.match(run(`\n\nnew URL('nope');`).stderr, /TypeError: Invalid URL: nope[^]*:3:\d+/);
});

test('a search may load the library in any branch', () => {
  const report = check(`const show = (text) => () => console.log(new URL(text).host);
    setTimeout(show('http://é')); const { port1, port2 } = new MessageChannel(); port1.onmessage = show('http://b'); port2.postMessage(0);`);
  assert.deepEqual(orders(report), ['b xn--9ca', 'xn--9ca b']);
});
