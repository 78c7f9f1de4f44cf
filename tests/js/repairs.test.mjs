import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { check, folder, gyre, lines, output, run } from '../support/gyre.mjs';
import { nodeOutput } from './node.mjs';

const helpers = `
const log = (...items) => console.log(items.map(String).join(' '));
async function* count(n = 3) { try { for (let i = 0; i < n; i++) yield i } finally { await 0; log('closed') } }
const attempt = (...steps) => steps.forEach((step) => { try { step() } catch (error) { log(error) } });
const frames = (error, n) => error.stack.split('\\n').slice(0, n + 1).join('|').replace(/\\(?\\S*:(\\d+:\\d+)\\)?/g, '$1');
`;
const inAsync = (body) => `(async () => {\n${body}\n})().then(() => log('end'), (error) => log('threw', error));`;

const likeNode = {
  'loops without braces or semicolons': inAsync(`
    for await (const x of count(1)) log(x) // a comment
    for await (const x of count()) { break } /* another */ log('after')
    if (false) for await (const x of count()) break; else log('else')
    for await (const x of count(2)) for await (const y of count()) if (y) break; else log(x, y)
    for await(const x of[1]);log('tight')
    for // before
    await /* between */ (const x of count() // after
    ) break
    log('last')`),
  'continue to any label of a loop': inAsync(`
    first: b: c: for (const x of [1, 2, 3]) { for (;;) if (x === 1) continue first; else if (x === 2) continue b; else break; log(x) }
    a: /* */ longer: for await (const x of count(2)) { log(x); inner: do continue a; while (true) }
    attempt(...['a: b: { continue a }', 'a: b: for (;;) () => { b: for (;;) continue a }', 'a: b: for (let i = 0; i < 2; i++) { log(i); continue a }']
      .map((text) => () => { try { eval(text) } catch ({ name }) { log(name) } }));`),
  'await on a promise whose constructor throws': inAsync(`
    const bad = Object.defineProperty(Promise.resolve(), 'constructor', { get() { throw 'getter' } });
    Promise.resolve().then(() => log('tick'));
    for (let i = 0; i < 3; i++) {
      try { await bad } catch (error) { log(error) } finally { log('finally') }
      if (i) await 0;
    }
    try { for await (const x of [bad]); } catch (error) { log(error) }
    await (async function* () { try { await bad } catch (error) { log(error) } })().next();
    await bad;`),
  'bindings of a loop': inAsync(`
    const closures = []; let async; const target = {};
    for await (let x of count()) closures.push(() => x);
    log(closures.map((f) => f()));
    for await (async of [4]) log(async);
    for await (target.key of [5]) log(target.key);
    for await({ key: target.key }of[{ key: 7 }])log(target.key);
    for await (let [first] of [[8]]) log(first);
    for await (var hoisted of [6]);
    log(hoisted);
    const x = [1];
    for await (const x of x);`),
  'a loop whose head awaits, yields or holds a loop': inAsync(`
    async function* outer() { for await (const { x = yield 2 } of yield await 1) yield x }
    const it = outer(); await it.next(); log((await it.next(count())).value); await it.return();
    for await (const x of await (async () => { for await (const y of count()) return [y] })()) log(x);`),
  'words that only look like a loop': inAsync(`
    log('for await (x of y) z', \`for await\`, /for await/.source); // for await
    const names = { for /* await */ : 1 }; log(names.for /* await */);
    for /* not await */ (const x of [1]) log(x);
    for await (const x of count()) break;`),
  'a changed Object.prototype': inAsync(`
    Object.prototype.return = () => log('wrong');
    for await (const x of count()) break;`),
  'the global object after a loop': `
    const before = Reflect.ownKeys(globalThis).length;
    eval('(async () => { for await (const x of []); })');
    log(Reflect.ownKeys(globalThis).length - before, typeof InternalError);`,
  'the text of rewritten functions': `
    async function f() { /* é😀 */ for await (const x of (() => 1)) { g = () => x } }
    class C { async m() { for await (const x of y) z } constructor() {} }
    log(f, C, C.prototype.m, Math.max.name, (async () => {}).constructor('a', 'for await (a of a);'));
    const kept = eval('(async () => { for await (const kept of []); })');
    for (let i = 0; i < 200; i++) eval('(async () => { for await (const x' + i + ' of []); })');
    log(kept);`,
  'invalid loops': `
    for (const text of ['function f() { for await (x of y); }', 'async () => { for await (x of a, b); }',
      'async () => { for await (x in y); }', 'async () => { for await (x of y) {', 'async () => { for await (x of y) let z }'])
      try { eval(text); log('accepted') } catch (error) { log(error.name) }`,
  'requests queued on a finished generator': `
    const it = count();
    for (const name of ['return', 'next', 'throw', 'next', 'return', 'next'])
      it[name](name).then(({ value }) => log(value), (error) => log('threw', error));`,
  'places in stacks': `
    function make() { return new Error('made') }
    const object = { method: () => make() };
    log(frames(make(), 1), frames((() => { try { object.a.b } catch (error) { return error } })(), 1));
    (async function loop() { /* é */ for await (const x of [make()]) log(frames(x, 2), frames(make(), 2)); log(frames(make(), 2)) })();`,
  'headings of stacks': `
    class Named extends Error { constructor() { super('text'); this.name = 'Named' } }
    log(frames(new Named(), 1), frames(new TypeError(), 1), new Error().stack.endsWith('\\n'));
    const error = new Error('x'); error.stack = 'set'; log(error.stack, Object.keys(error), JSON.stringify(error));
    log(Object.freeze(new Error('frozen')).stack.split('\\n')[0], new Error('not a function').message);
    try { JSON.parse('{') } catch (thrown) { log(Reflect.ownKeys(thrown).sort()) }`,
  'stackTraceLimit and captureStackTrace': `
    const deep = (n) => { const error = n ? deep(n - 1) : new Error('deep'); return error };
    for (const limit of [Error.stackTraceLimit, 0, 25, 'none']) {
      Error.stackTraceLimit = limit;
      log(deep(40).stack?.split('\\n').length);
    }
    Error.stackTraceLimit = 10;
    function inner(until) { const object = { message: 'own' }; Error.captureStackTrace(object, until); return object }
    function outer(until) { const object = inner(until); return object }
    log(frames(outer(), 2), frames(outer(inner), 1), outer(log).stack);`,
  'the wording of errors': `
    const o = { a: {}, list: () => [] }, fixed = 1;
    attempt(() => missing, () => o.b.c, () => null.c, () => (o.b.c = 1), () => { early; let early }, () => { fixed = 2 },
      () => { const local = 1; local++ }, () => o.a.b(1), () => fixed(), () => o.list(1).nope(), () => o?.a.z(...[1]),
      () => new o.a(), () => o.a[0](), () => new Array(-1), function recurse() { recurse(); recurse() },
      () => { for (let text = 'x'; ; ) text += text });
    const cycle = Promise.resolve().then(() => cycle);
    cycle.catch(log);
    Promise.any([]).catch((error) => log(error.stack.split('\\n')[0]));
    Promise.any([Promise.reject(1)]).catch((error) => log(error, error.errors));`,
  'the wording of conversions and the like': `
    class A { #own; static read(object) { return object.#own } }
    attempt(() => Symbol() + '', () => +Symbol(), () => +1n, () => '' + Object.create(null), () => (1).toString(1), () => decodeURI('%'),
      () => decodeURIComponent('%c0%80'), () => encodeURI('\\ud800'), () => new WeakMap().set(1, 1), () => new WeakSet().add(1), () => A.read({}),
      () => new (class extends A { constructor() { super(); super() } })());`,
  'faults in JSON, at each place and of each kind': `
    const show = (text) => { try { JSON.parse(text) } catch (error) { log(error.name, escape(error.message)) } };
    ['', ' ', 'undefined', 'NaN', {}, '<!DOCTYPE html><html></html>', 'Not Found', '['.repeat(1e5)].forEach(show);
    for (const text of ['{"é€": [1, -0.5e+3, true],\\r\\n "b\\\\n\\\\u00e9": {"c": null, "d": []},\\r"e": {}} ', '[false, "x"]', '10'])
      for (let at = 0; at <= text.length; at++) {
        show(text.slice(0, at));
        for (const put of ['', ...'x0-.e",:]}[{\\\\\\n\\0é€']) for (const cut of [0, 1]) show(text.slice(0, at) + put + text.slice(at + cut));
      }
    new Response('<html>').json().catch(log);`,
  'Array.fromAsync': inAsync(`
    class List extends Array {}
    log(Array.fromAsync.length, (await List.fromAsync(count())) instanceof List, await Array.fromAsync('ab', function (x, i) { return x + i + this }, '!'));
    for (const given of [[null], [[], 1], [{ length: 2 ** 32 }]]) await Array.fromAsync(...given).catch((error) => log(error.name));`),
  'a weak target outlives its job': `
    const reference = new WeakRef({ alive: true });
    Promise.resolve().then().then(() => log(reference.deref().alive));`,
};

for (const [name, source] of Object.entries(likeNode))
  test(`as in Node: ${name}`, () => assert.deepEqual(output(helpers + source), nodeOutput(helpers + source)));

test('for await at the top of a module and of its import', () => {
  const loop = `for await (const x of count()) break\nlog('after')`;
  const root = folder({ 'main.mjs': `import './other.mjs';${helpers}${loop}`, 'other.mjs': helpers + loop });
  assert.deepEqual(lines(gyre(['run', join(root, 'main.mjs')]).stdout), ['closed', 'after', 'closed', 'after']);
});

test('the first await of a module can throw', () => {
  const root = folder({ 'main.mjs': `try { await Object.defineProperty(Promise.resolve(), 'constructor', { get() { throw 1 } }) } catch { console.log('caught') }` });
  assert.deepEqual(lines(gyre(['run', join(root, 'main.mjs')]).stdout), ['caught']);
});

test('a syntax error beside a loop is reported at its own column', () => {
  const { status, stderr } = run('\nasync function f() { for await (const x of y) { 1 +* 2 } }');
  assert.equal(status, 1);
  assert.match(stderr, /SyntaxError/);
  assert.match(stderr, /:2:52\b/);
});

test('a loop that the rewriter cannot read is refused', () => {
  const { status, stdout, stderr } = run(`console.log('ran');\nasync function f() { for await (x of y) { var using; using\n[0] } }`);
  assert.deepEqual([status, stdout], [2, '']);
  assert.match(stderr, /`for await` at .*:2 /);
});

test('yield in the head of a loop is refused by name', () => {
  for (const source of ['function* g() { for (const x of yield); }', 'function* g() { try { for ([x = yield] of y); } finally { x } }'])
    assert.match(run(source).stderr, /`yield` in the head of a for-of loop is not provided/);
});

test('deep nesting beside a loop does not crash', () => {
  const { status, stderr } = run(`async () => { for await (x of y) ${'['.repeat(50_000)}${']'.repeat(50_000)} }`);
  if (status !== 0) assert.match(stderr, /RangeError/);
});

test('a weak target is released after its job', () => {
  assert.deepEqual(output('const weak = new WeakRef({}); setTimeout(() => console.log(weak.deref()))'), ['undefined']);
});

for (const source of ['new WeakRef({}).deref()', 'new FinalizationRegistry(() => {}).register({})', 'try { (function f() { f(); f() })() } catch {}'])
  test(`not guaranteed: ${source}`, () => assert.equal(check(source).verdict, 'stable'));
