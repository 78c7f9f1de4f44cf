import { likeNode, printing } from './support.mjs';

likeNode({
  primitives: String.raw`log([undefined, null, -0, NaN, 2 ** 40, 1n, -(2n ** 99n), '', 'é\ud800\0😀'].map((v) => structuredClone(v)))`,
  'built-in types': `log(structuredClone([Object(1n), Object('a'), Object(false), new Date(NaN), /a\\/b/dv, new RegExp('')]))`,
  'only own, enumerable, named properties': `log(structuredClone(Object.defineProperty(
    { __proto__: { inherited: 1 }, [Symbol()]: 2, get got() { return 3; }, ['__proto__']: 4, 'Ã©': 5, é: 6 }, 'hidden', { value: 7 })))`,
  arrays: `log(structuredClone(Object.assign([1, , 3, ,], { a: 1, 3e9: 2 })))`,
  'identity and cycles': `const a = new Map(), b = [a, a]; a.set(b, new Set([a])); const c = structuredClone(b); log(c, c[0] === c[1], c[0] === a)`,
  'getters that change the value': `const map = new Map([[1, { get a() { map.set(2, 2); } }]]);
    log(structuredClone({ get a() { delete this.b; this.c = 1; }, b: 1 }), structuredClone(map))`,
  'views share their buffer': `const b = new Uint8Array([1, 2, 3, 4]).buffer;
    const [x, y] = structuredClone([new Uint16Array(b, 2), new DataView(b, 1, 2)]); log(x, y, x.buffer === y.buffer)`,
  'resizable buffers': `const b = new ArrayBuffer(4, { maxByteLength: 8 });
    const [x, y] = structuredClone([new Uint8Array(b), new Uint8Array(b, 0, 2)], { transfer: [b] });
    x.buffer.resize(8); log(x.length, y.length, b.detached, structuredClone(x.buffer).maxByteLength)`,
  errors: `for (const e of [new URIError('a', { cause: [1] }), new (class A extends TypeError {})(), new AggregateError([], 'b'),
      Object.assign(new Error('c'), { name: 'EvalError', extra: 1 })]) {
    const c = structuredClone(e); log(c.constructor.name, c.message, c.cause, c.extra, c.stack === e.stack, Object.hasOwn(c, 'message')); }`,
  DOMException: `const c = structuredClone(new DOMException('m', 'AbortError')); log(c instanceof DOMException, c.name, c.message, c.code)`,
  'what cannot be cloned': `log([Symbol(), Object(Symbol()), () => {}, new WeakMap(), Promise.resolve(), new Proxy({}, {}), [].values(),
    new URL('a:b')].map((v) => thrown(() => structuredClone({ v }))))`,
  transfer: `const a = new Uint8Array([7]); log(structuredClone(a, { transfer: new Set([a.buffer]) }), a.length)`,
  'a failure detaches nothing': `const b = new ArrayBuffer(1);
    log(thrown(() => structuredClone(Symbol(), { transfer: [b] })), thrown(() => structuredClone(b, { transfer: [b, b] })), b.detached)`,
  'bad transfer lists': `const gone = new ArrayBuffer(1); gone.transfer();
    log([[gone], [{}], [new Uint8Array(1)], 1, null].map((transfer) => thrown(() => structuredClone(1, { transfer }))),
      thrown(() => structuredClone(gone)), thrown(() => structuredClone()), thrown(() => structuredClone(1, 1)))`,
});

printing({
  'the list is checked before the value': [
    `log(thrown(() => structuredClone({ get a() { log('read'); } }, { transfer: [{}] })))`,
    'DataCloneError',
  ],
  'a view out of bounds': [
    `const b = new ArrayBuffer(4, { maxByteLength: 4 }), view = new Uint8Array(b, 0, 4); b.resize(1);
     log(thrown(() => structuredClone(view)))`,
    'DataCloneError',
  ],
  'a primitive in the list': [`log(thrown(() => structuredClone(1, { transfer: [1] })))`, 'TypeError'],
  'an endless value': [`const make = () => ({ get a() { return make(); } }); log(thrown(() => structuredClone(make())))`, 'RangeError'],
  'a quota error': [
    `const c = structuredClone(new QuotaExceededError('m', { quota: 1 })); log(c.constructor.name, c.quota, c.requested)`,
    'QuotaExceededError 1 null',
  ],
});
