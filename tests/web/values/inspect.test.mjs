import assert from 'node:assert/strict';
import { test } from 'node:test';
import { check, folder, gyre } from '../../support/gyre.mjs';
import { likeNode, printing } from './support.mjs';

const each = (values) => `for (const value of [${values}]) log(value), log({ a: { b: { value } } });`;
const dir = (value, ...options) => options.map((option) => `console.dir(${value}, ${option});`).join('');
const nested = `{ b: [1, 'two', { z: null, y: undefined }], a: new Map([[1n, Symbol('s')]]), text: 'x'.repeat(90), d: new Date(0) }`;

likeNode({
  numbers: each(`0, -0, -2147483648, 1.5, 1e21, 1e-7, NaN, -Infinity, 5n, -(2n ** 80n)`),
  'other primitives': each(`null, undefined, true, Symbol(), Symbol('a b'), Symbol.iterator`),
  quotes: `log(["it's", 'a"b\\'c', 'a"b\\'c\`', 'a"b\\'\${', ''])`,
  escapes: String.raw`log(['\0\b\t\n\v\f\r\x1b\x7f\x9f\xa0\\', '\ud800', 'a\udfff😀'])`,
  'lone surrogates': String.raw`log('a\ud800b', '\udc00', '😀', '한')`,
  'long strings': `log(['line one\\n'.repeat(12)], { a: 'x'.repeat(10002) }, ['x'.repeat(9999) + '😀'])`,
  keys: `log({ 1: 1, a_1: 2, 'a-b': 3, $: 4, '': 5, é: 6, [Symbol("it's\\n")]: 7, ['__proto__']: 8 })`,
  accessors: `log({ get a() { throw 1; }, set b(v) {}, get c() {}, set c(v) {} })`,
  functions: each(`function f() {}, () => {}, async function g() {}, function* h() {}, async function* i() {},
    Math.max, log.bind(), Object.assign(function j() {}, { a: 1 }), ({ class() {} }).class,
    Object.setPrototypeOf(function k() {}, null)`),
  classes: each(`class A {}, class B extends Map { static x = 1; }, class {}, new (class C { x = 1; })(),
    new (class D extends Array {})(2), new (class E extends Map {})([[1, 2]]), (class F {}).prototype,
    new (class G { get [Symbol.toStringTag]() { return 'tag'; } })(), new (class {})()`),
  prototypes: each(`Object.create(null), { __proto__: null, a: 1 }, Object.create({ a: 1 }), Object.prototype,
    Object.create(Object.create(null)), Object.setPrototypeOf([1], null), Object.setPrototypeOf(new Set([1]), null),
    { [Symbol.toStringTag]: 'own' }, Math, JSON, { constructor: Map }`),
  'sparse arrays': each(`[, 1, , , 2, ,], Array(5), Object.assign([1], { x: 1, 4e9: 2, '-1': 3 }), Array(2 ** 32 - 1)`),
  'long arrays': `for (const n of [6, 7, 16, 17, 99, 100, 101, 500]) log(Array.from({ length: n }, (_, i) => i * 37));`,
  'columns of text': `log('the quick brown 狐狸 jumps ✅ over 😀 the lazy dog again and again'.split(' '))`,
  arguments: each(`(function () { return arguments; })(1, 'a')`),
  buffers: each(`new Uint8Array(3), new Float64Array([-0, 0.5]), new BigInt64Array(1), new Int16Array(200),
    new Float16Array(0), new ArrayBuffer(2), new ArrayBuffer(101), new DataView(new ArrayBuffer(4), 1),
    Object.assign(new Uint8Array(1), { a: 1 }), ((b) => (b.transfer(), b))(new ArrayBuffer(1))`),
  collections: each(`new Map(), new Map([[{ a: 1 }, [2]], ['b', 3]]), new Set(['a', {}]), new WeakMap(), new WeakSet(),
    new Set(Array(120).keys()), Object.assign(new Set(), { a: 1 })`),
  iterators: each(`new Map([[1, 2]]).entries(), new Map([[1, 2]]).values(), new Set([1]).entries(), new Set().values(),
    ((i) => (i.next(), i))(new Set([1, 2]).keys()), [1].values(), (function* () {})(), (async function* () {})()`),
  promises: each(`new Promise(() => {}), Promise.resolve({ a: 1 }), ((p) => (p.catch(() => {}), p))(Promise.reject(3))`),
  proxies: `const traps = new Proxy({}, { get() { throw new Error('a trap ran'); } });
    const { proxy, revoke } = Proxy.revocable({}, {}); revoke();
    log(new Proxy({ a: 1 }, traps), new Proxy(new Proxy([1], traps), traps), proxy);`,
  'boxed values': each(`Object(-0), Object('ab'), Object(true), Object(1n), Object(Symbol('s')),
    Object.assign(Object('a'), { b: 1 }), new (class N extends Number {})(1)`),
  'dates and patterns': each(String.raw`new Date(0), new Date(NaN), Object.assign(new Date(1e12), { a: 1 }), /a\/b/dgimsuy,
    new RegExp(''), /[a]/v, Object.assign(/a/, { b: 1 }), new (class R extends RegExp {})('a')`),
  errors: each(`stacked(new TypeError('bad')), stacked(new Error('no frames'), ''), stacked(new Error('a\\0b')), stacked(new Error('two\\nlines')),
    Object.assign(stacked(new Error('x')), { code: 1, name: 'Other' }), stacked(new (class Mine extends Error {})('m')),
    stacked(new (class HttpError extends Error {})('m')), stacked(new Error('a', { cause: stacked(new Error('b')) })),
    stacked(new AggregateError([stacked(new Error('a')), 2], 'all')), Object.create(Error.prototype),
    stacked(new DOMException('m', 'AbortError'))`),
  'frames shared with a cause': `log(stacked(new Error('a', { cause: stacked(new Error('b'), 'xbcdefy') }), 'abcdefg'))`,
  cycles: `const a = { list: [] }, b = new Map(); a.list.push(a, b); b.set(b, a); log(a, [a, a]);
    function f() {} f.f = f; log(f);`,
  'custom inspection': `const key = Symbol.for('nodejs.util.inspect.custom');
    log({ a: { [key]: () => 'one\\ntwo' }, b: { [key]: () => ({ c: 1 }) }, d: { [key]() { return this; } } });
    log([{ [key]: (depth, options, inspect) => depth + options.stylize('s', 'special') + inspect([[1]], { depth: 0 }) }]);
    log(thrown(() => log({ a: [1, { [key]() { throw new RangeError(); } }] })));`,
  options: dir(nested, '{ depth: 0 }', '{ depth: null }', '{ colors: true }', '{ compact: false }', '{ compact: true }',
    '{ compact: 1 }', '{ sorted: true }', '{ breakLength: Infinity }', '{ maxArrayLength: 1, maxStringLength: 2 }'),
  'numeric separators': dir('[1234567, -123456.78912, 1e21, 12345n, 123]', '{ numericSeparator: true }'),
  'calling getters': dir(`{ get a() { return 1; }, get b() { return {}; }, set b(v) {} }`, '{ getters: true }', `{ getters: 'set' }`),
  'hidden properties': `log('%o %o %o %o', [1], new Uint8Array(1), new Proxy({}, {}), new (class A { get x() {} m() {} })());`,
  specifiers: `for (const specifier of 'sdifjOc')
    for (const value of ['12.5px', '', -0, 3.7, null, undefined, Symbol('s'), [[1]], { a: { b: 1 } }, new Date(0), () => 1])
      log('<%' + specifier + '>', value);`,
  'conversions to a string': `log('%s %s %s %s %d %i %f', { toString: () => 'own' }, new (class { toString() { return 'class'; } })(),
    Object.create(null), 1n, 2n, 3n, 4n);`,
  'percent signs': `log('%%'); log('%% %s %s %', 1); log('%x%%s', 1, 'a'); log(1, '%s', 2); log('%s', '%s', 3); log();`,
  'a cycle as JSON': `const a = {}; a.a = a; log('%j', a, thrown(() => log('%j', 1n)))`,
  'platform objects': `log(new URL('http://a/?b=1'), new URLSearchParams('a=1&b'), new URLSearchParams(), new TextDecoder());
    log('%s', new URL('http://a'), new AbortController());`,
});

printing({
  'very deep input is refused': [
    `let a = []; for (let i = 0; i < 1e5; i++) a = [a]; log(a, thrown(() => console.dir(a, { depth: null })))`,
    '[ [ [ [Array] ] ] ] RangeError',
  ],
  'endless custom inspection is refused': [
    `const make = () => ({ [Symbol.for('nodejs.util.inspect.custom')]: make }); log(thrown(() => log(make())))`,
    'RangeError',
  ],
  'a ring of prototypes ends': [
    `const a = {}; Object.setPrototypeOf(a, new Proxy(a, { get() {} })); log(thrown(() => console.dir(a)))`,
    'Object <Object <Object <Object <Complex prototype>>>> {}\nnothing',
  ],
});

test('a module namespace', () => {
  const root = folder({ 'a.mjs': `import * as self from './a.mjs'; export const a = 1; console.log(self); export let b;` });
  assert.equal(gyre(['run', `${root}/a.mjs`]).stdout, '[Module: null prototype] { a: 1, b: <uninitialized> }\n');
});

test('a printed time is a sampled input', () => {
  assert.match(check(`console.log(performance.mark('a'))`).verdict, /^(stable|racy)$/);
  assert.equal(check(`console.log(new AbortController())`).verdict, 'guaranteed');
});
