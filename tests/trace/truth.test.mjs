// Cases that the generated programs do not reach.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { folder, gyre, lines, run } from '../support/gyre.mjs';
import { picture, pictureOf, stepsOf, story } from './support.mjs';

const leaving = (source, ...args) => story(picture(source, ...args).run, /^(return|throw|abort)$/).filter((step) => !step.endsWith('stdin')).join(', ');
const traceOf = (files, ...args) => pictureOf([Object.keys(files)[0], ...args], { cwd: folder(files) }).run;

const exits = {
  'an error that a built-in module catches': [`function a() { return fs.existsSync('/tmp/none') } function b() { try { return a() } finally {} } b()`, 'return a, return b'],
  'an error from a built-in module': [`function a() { assert.fail() } function b() { try { a() } finally {} } try { b() } catch {}`, 'throw a, throw b'],
  'an error through a built-in module': [`function a() { assert.throws(function b() { throw 1 }) } a()`, 'throw b, return a'],
  'a promise’s executor': ['function a() { new Promise(function b() { throw 1 }).catch(Number) } a()', 'throw b, return a'],
  'a throw into a generator': ['function* g() { try { yield } finally {} } function a() { const it = g(); it.next(); it.throw(1) } try { a() } catch {}', 'throw g, throw a'],
  'for await': ['async function* g() { throw 1 } async function a() { for await (const x of g()); } a().catch(Number)', 'throw g, throw a'],
  'process.exit': ['function a() { process.exit() } setTimeout(function b() { a() })', 'abort a, abort b'],
  'a task that is folded': ['function a() { for (let i = 0; i < 3e4; i++) try { b() } catch {} b() } function b() { throw 1 } try { a() } catch {}', /throw a$/],
};
for (const [name, [source, expected]] of Object.entries(exits))
  test(`how functions leave the stack: ${name}`, () => {
    const found = leaving(`const fs = require('fs'), assert = require('assert');\n${source}`, '--host', 'node', '--trace-steps', '1000');
    (typeof expected === 'string' ? assert.equal : assert.match)(found, expected);
  });

test('a syntax error has its file and line, wherever it is', () => {
  const bad = '\n\nlet x = ;';
  const programs = [{ 'a.mjs': 'import "./b.mjs"', 'b.mjs': bad }, { 'a.cjs': 'require("./b.cjs")', 'b.cjs': bad }, { 'a.js': 'new Worker("b.js")', 'b.js': bad }, { 'b.ts': bad }, { 'b.html': `<script>${bad}</script>` }];
  for (const files of programs) assert.match(stepsOf(traceOf(files)).find(({ kind }) => kind === 'fail').place, /^b\.\w+:3$/);
});

test('a message keeps the line that sent it while its port is not started, or is sent on', () => {
  const programs = [
    { 'a.js': `const { port1, port2 } = new MessageChannel(); port1.start();\nport2.postMessage(1);\nnew Worker('w.js').postMessage(0, [port1])`, 'w.js': 'onmessage = ({ ports }) => { ports[0].onmessage = function got() {} }' },
    { 'a.cjs': `const worker = new (require('worker_threads').Worker)(__dirname + '/w.cjs');\nworker.postMessage(1)`, 'w.cjs': `require('worker_threads').parentPort.once('message', function got() {})` },
  ];
  for (const files of programs) {
    const steps = stepsOf(traceOf(files)).filter(({ item, kind }) => item?.callee?.name === 'got' && kind !== 'queue');
    assert.deepEqual(steps.map(({ kind, lane }) => `${kind} ${lane}`), ['wait 0', 'ready 1', 'start 1', 'end 1']);
    assert.equal(steps[0].item.line, 2);
  }
});

test('the limits on microtasks and tasks are exact', () => {
  const ten = Array.from({ length: 10 }, (_, i) => String(i));
  for (const [call, limit, ...more] of [['queueMicrotask', '--max-microtasks=10'], ['process.nextTick', '--max-microtasks=10', '--host=node'], ['setImmediate', '--max-tasks=11', '--host=node']]) {
    const { status, stdout } = run(`for (let i = 0; i < 50; i++) ${call}(() => console.log(i))`, limit, ...more);
    assert.deepEqual([status, lines(stdout)], [1, ten], call);
  }
  assert.equal(run('for (let i = 0; i < 10; i++) queueMicrotask(() => {})', '--max-microtasks=10').status, 0);
});

test('starvation is counted in full, though the trace is cut', () => {
  const { findings } = picture('(function f() { queueMicrotask(f) })()', '--max-microtasks=5000', '--trace-steps=1000').run;
  assert.deepEqual(findings.map(({ kind, amount }) => [kind, amount]), [['starvation', 5000], ['stopped', 0]]);
});

test('a page is not painted before its style sheet has come', () => {
  const cwd = folder({ 'a.html': '<script>setTimeout(() => {}, 50)</script><link rel=stylesheet href=a.css><p>a</p>', 'a.css': 'p {}' });
  const { run: trace, other_runs: others } = pictureOf(['a.html'], { cwd });
  const paints = [trace, ...Object.values(others)].flatMap(stepsOf).filter(({ kind, text }) => kind === 'paint' && text.includes('<p>'));
  assert.ok(paints.length > 1 && paints.every(({ text }) => text.includes('.sheet="0"')));
  assert.deepEqual(trace.sheets.map((sheet) => trace.strings[sheet]), ['p {}']);
});

test('check names each request of a race by its line', () => {
  const source = (start) => `const { readFile } = require('node:fs/promises');\n${start}.then(readFile).then(() => console.log('a'));\nreadFile(__filename).then(() => console.log('b'));`;
  const report = (start) => gyre(['check', 'main.cjs'], { cwd: folder({ 'main.cjs': source(start) }) }).stdout;
  assert.match(report('Promise.resolve(__filename)'), /request made at main.cjs:2 runs before the file request made at main.cjs:3\./);
  assert.match(report('Promise.resolve().then(() => __filename)'), /request made because of main.cjs:2 runs before/);
  const inWorker = folder({ 'main.js': `new Worker('w.js')`, 'w.js': 'setTimeout(() => console.log(1), 2);\nsetTimeout(() => console.log(2), 1);' });
  assert.match(gyre(['check', 'main.js'], { cwd: inWorker }).stdout, /timer set at w.js:1 runs before the 1 ms timer set at w.js:2/);
});

test('if the usual order fails, its race is with one that passes', () => {
  const { run: first, other_runs: others } = picture('let ready;\nsetTimeout(() => { ready = {} }, 2);\nsetTimeout(() => ready.x, 1);');
  const [usual, passing] = first.race.sides;
  assert.deepEqual([usual.schedule, usual.name, usual.line, passing.name, passing.line], ['s2', 'the 1 ms timer', 3, 'the 2 ms timer', 2]);
  assert.equal(stepsOf(first)[usual.step].item.line, 3);
  assert.deepEqual(story(others[passing.schedule], /fail/), []);
});

test('runs that part within a task have their race there', () => {
  const { check, other_runs: others } = picture('setTimeout(() => {\nconsole.log(performance.now() > 100) })');
  const late = others[check.outcomes[1].schedule];
  assert.equal(stepsOf(late)[late.race.sides[1].step].line, 2);
  assert.match(late.race.why, /how soon a task starts/);
});

test('the rule that orders two lines is that of the tasks which led to them', () => {
  const rules = [
    ['log(1); log(2)', 'call-stack'],
    ['queueMicrotask(() => log(2)); log(1)', 'microtask-queue'],
    ['setTimeout(log, 0, 2); queueMicrotask(() => log(1))', 'microtask-or-task'],
    ['setTimeout(() => queueMicrotask(() => log(1)), 1); setTimeout(() => setTimeout(log, 0, 2), 1)', 'set-timeout'],
    ['onmessage = async ({ data }) => log(await data); postMessage(1); postMessage(2)', 'task-sources'],
    ['setTimeout(async () => { await 0; log(1); requestAnimationFrame(() => log(2)) })', 'task-queue'],
    [`scheduler.postTask(() => log(2)); scheduler.postTask(() => log(1), { priority: 'user-blocking' })`, 'idle-and-priority'],
    ['setTimeout(log, 5000, 2); setTimeout(log, 0, 1)', ''],
  ];
  for (const [source, entry] of rules) {
    const { reasons } = picture(`const { log } = console; ${source}`);
    assert.equal(reasons.rules[reasons.pairs[1][0]].entry, entry, source);
  }
});
