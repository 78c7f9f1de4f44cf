// Each runaway ends with its line and its limit, and keeps what it printed.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { binary, check, folder, gyre, lines, output, project, run } from '../support/gyre.mjs';

const steps = ['--max-steps', '200000'];
const runaways = [
  ['an empty loop', 'while (true) {}', steps],
  ['a loop on a flag', 'while (!globalThis.done);', steps],
  ['a loop that catches', 'for (;;) try { for (;;); } catch {} finally { continue; }', steps],
  ['a loop in an async function', '(async () => { for (;;); })().catch(() => console.log("caught"));', steps],
  ['a loop in a promise executor', 'new Promise(() => { for (;;); }).catch(() => console.log("caught"));', steps],
  ['a regular expression', '/(a+)+$/.test("a".repeat(99) + "b");', steps],
  ['a slow loop', 'for (;;) "x".repeat(500).split("");', ['--max-task-seconds', '1']],
  ['queued microtasks', '(function f() { queueMicrotask(f); })();', ['--max-microtasks', '5000']],
  ['awaits', '(async () => { while (true) await 0; })();', ['--max-microtasks', '5000']],
  ['a promise chain', '(function f() { return Promise.resolve().then(f); })();', ['--max-microtasks', '5000']],
  ['timers that breed', '(function f() { setTimeout(f); setTimeout(f); })();', ['--max-pending', '5000']],
  ['messages', 'onmessage = () => postMessage(0, "*"); postMessage(0, "*");', ['--max-tasks', '5000']],
  ['a growing array', 'for (const kept = []; ; ) try { kept.push({}); } catch {}', ['--max-heap', '8']],
  ['one huge buffer', 'try { new ArrayBuffer(1e9); } catch {}', ['--max-heap', '8']],
  ['output', 'for (;;) console.error("x".repeat(999));', ['--max-output', '1']],
];

for (const [name, line, limit] of runaways) {
  test(`runaway: ${name}`, () => {
    const source = `console.log('before');\nlet unrelated = 0;\n${line}\nunrelated++;`;
    const { status, stdout, stderr } = run(source, ...limit);
    assert.deepEqual([status, stdout], [1, 'before\n']);
    assert.match(stderr, new RegExp(`^stdin:3:\\d+\\n.*\\n *\\^\\nStopped: .* ${limit[1]} [^]*${limit[0]}`, 'm'));
  });
}

test('an endless loop in one order does not spoil the search of the others', () => {
  const report = check(`let ready;
    setTimeout(() => console.log('last'), 3);
    setTimeout(() => { while (!ready); }, 2);
    setTimeout(() => (ready = true), 1);`, ...steps);
  assert.equal(report.complete, true);
  assert.deepEqual(report.outcomes.map((outcome) => [outcome.output, Boolean(outcome.error), outcome.count]).sort(),
    [[[], true, 1], [['last'], false, 3], [['last'], true, 1]]);
});

test('recursion goes 10,000 deep, and then is a RangeError at its line', () => {
  assert.deepEqual(output('const depth = (n) => n && 1 + depth(n - 1); console.log(depth(10000))'), ['10000']);
  const { status, stderr } = run('function f() {\n  f();\n}\nf();');
  assert.equal(status, 1);
  assert.match(stderr, /^stdin:2:\d+\n {2}f\(\);\n.*\nUncaught RangeError: Maximum call stack size exceeded/);
  assert.ok(lines(stderr).length < 20);
});

test('an endless interval ends at a stated time, with a note', () => {
  const { status, stdout, stderr } = run('setInterval(() => console.log("tick"), 1000)');
  assert.deepEqual([status, lines(stdout).length], [0, 600]);
  assert.match(stderr, /ended at 600 s of virtual time/);
  assert.equal(output('setInterval(() => console.log("tick"), 1000)', '--until', '3s').length, 3);
});

test('long timers are not taken for endless ones', () => {
  assert.deepEqual(output('setTimeout(() => setTimeout(() => console.log("done"), 2e9), 2e9)'), ['done']);
});

test('a stack overflow inside nested event dispatch is reported as one', () => {
  const source = 'const t = new EventTarget(); t.addEventListener("x", () => t.dispatchEvent(new Event("x"))); t.dispatchEvent(new Event("x"));';
  for (const host of ['browser', 'node']) assert.match(run(source, '--host', host).stderr, /Uncaught RangeError: Maximum call stack size exceeded/);
});

test('a promise chain that fills the heap is called starvation', () => {
  assert.match(run('const f = () => Promise.resolve().then(f); f();', '--max-heap', '8').stderr, /starving every task.* 8 MB/);
});

test('one step that takes too long is stopped too', () => {
  const source = `let top = document.createElement('i');
    for (let i = 0; i < 1e5; i++) { const parent = document.createElement('i'); parent.append(top); top = parent; }
    console.log('before');
    top.querySelector('b i');`;
  const { status, stdout, stderr } = run(source, '--max-task-seconds', '1');
  assert.deepEqual([status, stdout], [1, 'before\n']);
  assert.match(stderr, /more than 1 s[^]*--max-task-seconds/);
});

const DEEP = 20000;
const small = ['--max-stack', '1'];

test('a deep tree takes no stack', () => {
  assert.deepEqual(output(`let top = document.createElement('i');
    const leaf = top;
    for (let i = 1; i < ${DEEP}; i++) { const parent = document.createElement('i'); parent.append(top); top = parent; }
    document.body.append(top);
    top.onclick = () => console.log('heard');
    leaf.click();
    console.log(top.outerHTML.length / 7, top.cloneNode(true).isEqualNode(top), document.querySelectorAll('i').length, leaf.offsetTop >= 0);
    document.body.innerHTML = '';`, ...small), ['heard', `${DEEP} true ${DEEP} true`]);
});

test('deep values and deep source are a RangeError', () => {
  const uses = ['structuredClone(deep)', 'postMessage(deep, "*")', 'JSON.stringify(deep)', 'console.dir(deep, { depth: null })', 'deep.flat(Infinity)', 'String(deep)',
    ...['(', '[', '{', 'a=>', '`${', 'for await (a of b) '].map((text) => `eval("async () => {" + ${JSON.stringify(text)}.repeat(${DEEP}))`),
    `JSON.parse("[".repeat(${10 * DEEP}) + "]".repeat(${10 * DEEP}))`, `RegExp("(?:".repeat(${DEEP}))`];
  const source = `let deep = []; for (let i = 0; i < ${DEEP}; i++) deep = [deep];
    ${uses.map((use) => `try { ${use}; } catch (error) { console.log(error.name); }`).join('\n')}`;
  assert.deepEqual(output(source, ...small), uses.map(() => 'RangeError'));
});

test('deep files of data are refused', () => {
  const nested = (depth) => `${'{"default":'.repeat(depth)}"./a.js"${'}'.repeat(depth)}`;
  const cwd = folder({ 'a.cjs': 'require("p")', 'node_modules/p/package.json': `{"exports":${nested(3e5)}}`, 'deep.json': nested(3e5) });
  assert.match(gyre(['run', 'a.cjs'], { cwd }).stderr, /Maximum call stack size|Invalid package config/);
  assert.match(gyre(['run', 'a.cjs', '--har', 'deep.json'], { cwd }).stderr, /deep.json is not a HAR file/);
  assert.match(gyre(['merge', 'deep.json'], { cwd }).stderr, /deep.json is not the whole output/);
});

test('text on which the parser of TypeScript never ends is refused', () => {
  assert.match(gyre(['run', join(folder({ 'a.ts': 'p>{t </s:r[]\x7f\x18' }), 'a.ts')]).stderr, /a.ts:1 is not TypeScript/);
});

test('the stack can be made larger', () => {
  assert.deepEqual(output('const depth = (n) => n && 1 + depth(n - 1); console.log(depth(40000))', '--max-stack', '100'), ['40000']);
});

test('a large HAR file, and endless distinct requests, are refused with the option', () => {
  assert.match(run('', '--har', join(folder({ 'a.har': ' '.repeat(2 << 20) }), 'a.har'), '--max-har', '1').stderr, /1 MB.*--max-har/);
  assert.match(run('for (let i = 0; ; i++) await fetch("/?" + i)', '--max-heap', '4').stderr, /responses so far.*--max-heap/);
});

test('under a cap on memory, the cap is named', { skip: Boolean(process.env.GYRE_SANITIZED) && 'sanitizers reserve terabytes' }, () => {
  const input = 'try { (function f() { f(); })(); } catch {} for (const kept = []; ; ) kept.push(new ArrayBuffer(1e6));';
  assert.match(spawnSync('sh', ['-c', 'ulimit -v 150000; exec "$0" run -', binary], { input, encoding: 'utf8' }).stderr, /out of memory[^]*ulimit -v/);
});

test('the table of limits has the defaults that the commands have', () => {
  const rows = readFileSync(join(project, 'docs/commands.md'), 'utf8').match(/^.*\| `--[\w-]+` \|( [\d,]*( s| MB)? ?\|){2}/gm).map((row) => row.split('|'));
  for (const [command, column] of [['run', 3], ['serve', 4]]) {
    const given = gyre([command, '--help']).stdout.matchAll(/^ {2}(--max-[\w-]+|--trace-steps) .*\((\d+)\)$/gm);
    assert.deepEqual(rows.map((cells) => [cells[2].replace(/[ `]/g, ''), cells[column].replace(/\D/g, '')]).filter(([, value]) => value).sort(),
      [...given].map(([, name, value]) => [name, value]).sort());
  }
});
