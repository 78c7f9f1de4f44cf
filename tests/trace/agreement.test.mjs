// Tracing never changes behaviour.
import assert from 'node:assert/strict';
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { folder, gyre, project, run } from '../support/gyre.mjs';

const traceFile = join(folder({}), 'trace.json');
const result = ({ status, stdout }) => {
  const { notes, ...rest } = stdout ? JSON.parse(stdout) : {};
  return { status, ...rest, notes: notes?.length };
};

function assertAgreement(args, options) {
  const plain = gyre(['run', '--json', ...args], options);
  const traced = gyre(['run', '--json', '--trace', traceFile, ...args], options);
  assert.deepEqual(result(traced), result(plain), args.join(' '));
  return traced;
}

test('every ordering case gives the same result traced, in the usual order and in a random one', (t) => {
  const cases = globSync(join(project, 'tests/orderings/{browser,node,races}/*.{js,mjs,cjs,html}'));
  let ran = 0;
  for (const path of cases) {
    const args = path.includes('/node/') ? [path, '--host', 'node'] : [path];
    const traced = assertAgreement(args);
    if (traced.status === 2) continue;
    assert.doesNotMatch(traced.stderr, /cannot read/, path);
    if (!process.env.GYRE_SANITIZED) assertAgreement([...args, '--seed', '7']);
    ran++;
  }
  t.diagnostic(`${ran} cases`);
  assert.ok(ran > 50);
});

const programs = {
  'directives': `function f() { 'use strict'; return this } function g() { "a"\n"use strict"\nreturn this } function h() { 'use strict' }\nconsole.log(f(), g(), h())`,
  'function text': `class A { m() { if (1) return 1 } } const f = (a) => (b) => a + b, g = async function* () { for await (const x of []) yield x }; console.log(String(A), String(f), String(f(1)), String(g))`,
  'function names': `const f = () => () => {}, o = { a: () => class {} }; console.log(f.name, f().name, o.a().name)`,
  'semicolons left out': `let a = 1, b = 2\na\n++b\nif (a) a++\nelse b++\ndo a++\nwhile (0) console.log(a, b)`,
  'a dangling else': `if (1) if (0) console.log('a'); else console.log('b'); for (const x of [1]) if (0) ; else console.log('c')`,
  'labels': `a: b: for (const x of [1, 2]) { for (;;) continue a } c: { console.log(1); break c }`,
  'a proxy in with': `with (new Proxy({}, { has: (_, key) => (console.log(key), false) })) { let a = 1; a++ }`,
  'the globals': `console.log(Reflect.ownKeys(globalThis).join(), typeof $gyre$at, typeof $gyre$loop)`,
  'a setter on the prototype': `Object.defineProperty(Object.prototype, '$gyre$at', { set() { console.log('seen') } }); console.log(1)`,
  'completion values': `console.log(eval('1; if (0) 2'), eval('3; var x'), (0, eval)('do { 4; break } while (0)'))`,
  'the place of an error': `function f(o) { let a = 1; return o.b.c }\nconst g = () => f({}); try { g() } catch (e) { console.log(e.stack) }\nif (1) g()`,
  'an error with no place of its own': `console.log(1);\nconst { a } = null;`,
  'a thrown value': `function f() { if (1) throw 5 }\nf()`,
  'a syntax error': `let a = 1;\nif (a) let b = ;`,
  'deep recursion': `const f = (n) => { if (n) return 1 + f(n - 1); return 0 }; console.log(f(10000))`,
  'a limit': `setTimeout(function spin() { queueMicrotask(spin) })`,
  'ticks': `let n = 0; (function count() { if (++n < 40) queueMicrotask(count) })();
    (async () => { for await (const x of (async function* () { yield 1; yield* [2] })()) console.log(n); return Promise.resolve() })().then(() => console.log(n))`,
  'the clock': `const end = Date.now() + 5; let turns = 0; while (Date.now() < end) turns++; console.log(turns, performance.now())`,
  'a loop that is folded': `let sum = 0; for (let i = 0; i < 100000; i++) sum += ((x) => x * 2)(i); console.log(sum)`,
};
for (const [name, input] of Object.entries(programs))
  test(`tracing does not change ${name}`, () => {
    const { stderr } = assertAgreement(['-', '--max-microtasks', '5000', '--trace-steps', '30000'], { input });
    assert.doesNotMatch(stderr, /cannot read/);
  });

test('tracing does not change the place of an error among scripts that share a line', () => {
  const page = `<script>function a(o) { let x; o.b.c }</script><script>function b() { let y; a({}) }</script><p onclick="let z; b()">p</p>`;
  const { stdout } = assertAgreement([join(folder({ 'a.html': page }), 'a.html'), '--click', 'p']);
  assert.match(stdout, /at a \(a.html:1:36\)/);
});

test('tracing adds no microtask', () => {
  run('(async () => { await 1; await 2 })(); Promise.resolve().then(() => {}); queueMicrotask(() => {})', '--trace', traceFile);
  assert.equal(JSON.parse(readFileSync(traceFile)).otherData.microtasks, 4);
});

test('syntax that the tracer cannot read runs untraced, with a note', () => {
  const { stdout, stderr } = run('var l\\u0065t = 1; for (let in {}); var yield = 2; yield: console.log(yield ? eval("1") : 0)', '--trace', traceFile);
  assert.equal(stdout, '1\n');
  assert.match(stderr, /stdin has syntax that the tracer cannot read.*\n.*eval or Function runs untraced/);
});
