import assert from 'node:assert/strict';
import { test } from 'node:test';
import { check, output, run } from '../../support/gyre.mjs';
import { seeded } from '../../support/random.mjs';
import { likeNode, printing } from './support.mjs';

const { below, pick } = seeded(1);
const samples = (make) => JSON.stringify(Array.from({ length: 400 }, () => Array.from({ length: below(9) }, make)));
const edges = [0, 0x41, 0x80, 0x9f, 0xa0, 0xbb, 0xbf, 0xc0, 0xc2, 0xd8, 0xdc, 0xe0, 0xed, 0xef, 0xf0, 0xf4, 0xfe, 0xff];

const decoding = (label) => `for (const bytes of ${samples(() => pick(edges))}) {
  const decoder = new TextDecoder('${label}'), whole = decoder.decode(new Uint8Array(bytes));
  const streamed = bytes.map((byte) => decoder.decode(Uint8Array.of(byte), { stream: true })).join('') + decoder.decode();
  log(bytes.join(), JSON.stringify(whole), streamed === whole,
    thrown(() => new TextDecoder('${label}', { fatal: true }).decode(new Uint8Array(bytes)))); }`;

likeNode({
  encode: String.raw`const e = new TextEncoder(); log(e.encoding, e.encode(), e.encode('aé語😀\ud800'), e.encode(null))`,
  encodeInto: String.raw`for (let n = 0; n < 12; n++) { const a = new Uint8Array(n); log(new TextEncoder().encodeInto('aé😀\udc00', a), a.join()); }
    log(thrown(() => new TextEncoder().encodeInto('a', new Int8Array(1))))`,
  'utf-8': decoding('utf-8'),
  'utf-16le': decoding('utf-16le'),
  'utf-16be': decoding('utf-16be'),
  'windows-1252': `log(escape(new TextDecoder(' Latin1\\n').decode(Uint8Array.from(Array(256).keys()))))`,
  'byte order marks': `const marks = Uint8Array.of(0xef, 0xbb, 0xbf, 0xef, 0xbb, 0xbf), d = new TextDecoder();
    log(d.decode(marks).length, d.decode(marks).length, new TextDecoder('utf8', { ignoreBOM: true }).decode(marks).length)`,
  'inputs to decode': `const b = Uint8Array.of(97, 98, 99).buffer, d = new TextDecoder();
    log(d.decode(b), d.decode(new DataView(b, 1, 1)), thrown(() => d.decode('a')), thrown(() => new TextDecoder('utf-8 utf8')))`,
  btoa: `for (const codes of ${samples(() => below(262))}) { let out; log(thrown(() => (out = btoa(String.fromCharCode(...codes)))), out); }`,
  atob: `for (const parts of ${samples(() => pick(['Q', 'w', '9', '/', '+z', '=', ' ', 'AA', 'é']))}) {
    let out; log(parts.join(''), thrown(() => (out = escape(atob(parts.join(''))))), out); }`,
  'arrays that crypto refuses': `log([new Float32Array(1), new DataView(new ArrayBuffer(1)), new Uint8Array(65537), new BigInt64Array(8192)]
    .map((array) => thrown(() => crypto.getRandomValues(array))))`,
});

printing({
  'random values stay inside the view': [
    `const all = new Uint8Array(13), view = all.subarray(1, 12);
     log(crypto.getRandomValues(view) === view, all[0], all[12], new Set(view).size > 5)`,
    'true 0 0 true',
  ],
});

test('identifiers are well formed, repeatable and sampled', () => {
  const source = 'console.log(crypto.randomUUID()); console.log(crypto.randomUUID());';
  const [first, second] = output(source);
  assert.match(first, /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/);
  assert.notEqual(first, second);
  assert.deepEqual(output(source), [first, second]);
  assert.equal(check(source).verdict, 'stable');
});

test('what is missing is named', () => {
  assert.match(run('crypto.subtle.sign(1, 2, 3)').stderr, /sign\(\) is not provided/);
  assert.match(run('crypto.subtle.digest("sha-256", Uint8Array.of(97, 98, 99)).then((sum) => console.log(new Uint8Array(sum).toHex()))').stdout, /^ba7816bf8f01cfea/);
  assert.match(run(`new TextDecoder('shift_jis')`).stderr, /RangeError: The encoding "shift_jis" is not provided/);
});
