import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { folder, gyre, output, run } from '../support/gyre.mjs';
import { FUNCTION_STEPS as frames, picture, pictureOf, rows, story } from './support.mjs';

const calls = (source) => story(picture(source).run, frames).filter((step) => !step.endsWith('stdin')).join(', ');
const findings = (source, ...args) => picture(source, '--budget', '0.1', ...args).run.findings.map(({ kind }) => kind);

test('a timer waits, becomes ready and runs, after the microtasks', () => {
  const { run } = picture('setTimeout(function t() {}, 5);\nqueueMicrotask(function m() {\nconsole.log(1) })');
  assert.deepEqual(story(run), [
    'queue script', 'start script', 'call stdin', 'statement 1', 'wait timer', 'statement 2', 'queue-microtask microtask', 'return stdin',
    'checkpoint', 'start-microtask microtask', 'call m', 'statement 3', 'print 1', 'return m', 'drained', 'end script',
    'sleep timer', 'ready timer', 'start timer', 'call t', 'return t', 'end timer', 'finish',
  ]);
  assert.deepEqual(rows(run.items, 10).slice(1).map((item) => [run.sites[item[4] * 5 + 1], item[5]]), [[1, 0], [2, 0]]);
});

test('calls are those of the real stack', () => {
  assert.equal(calls('const f = (x) => x; f(1) + f(2)'), 'call f, return f, call f, return f');
  assert.equal(calls('function f() { g() } function g() { throw 1 } try { f() } catch {}'), 'call f, call g, throw g, throw f');
  assert.equal(calls('async function f() { [await 1, await 2] } f()'), 'call f, await f, resume f, await f, resume f, return f');
  assert.equal(calls('function* g() { for (let i = 0; i < 2; i++) yield i; 0 } [...g()]'), 'call g, yield g, resume g, yield g, resume g, return g');
});

test('the top level of a module, and of a CommonJS file, is named after its file', () => {
  const root = folder({ 'a.mjs': 'import "./b.mjs";\nawait 0', 'b.mjs': '1', 'c.cjs': 'let a = 1' });
  assert.deepEqual(story(pictureOf([join(root, 'a.mjs')]).run, frames), ['call b.mjs', 'return b.mjs', 'call a.mjs', 'await a.mjs', 'resume a.mjs', 'return a.mjs']);
  const { run } = pictureOf([join(root, 'c.cjs')]);
  assert.deepEqual(story(run, /call|statement/), ['call c.cjs', 'statement 1']);
  assert.deepEqual(rows(run.sites, 5)[rows(run.steps, 6).find(([kind]) => run.kinds[kind] === 'statement')[3]], [0, 1, 0, 1, 9]);
});

test('a cancelled timer never becomes ready, and an interval waits again', () => {
  const { run } = picture('clearTimeout(setTimeout(() => {}, 1)); let n = 0; const id = setInterval(() => n++ && clearInterval(id), 5)');
  assert.deepEqual(story(run, /^(wait|cancel|ready)$/).map((step) => step.split(' ')[0]), ['wait', 'cancel', 'wait', 'ready', 'wait', 'ready']);
});

test('each option of a choice names a schedule that takes it', () => {
  const source = `for (const ms of [30, 20, 10]) setTimeout(() => console.log(ms), ms)`;
  const { run, other_runs: others } = picture(source);
  const schedules = rows(run.choices[0].options, 4).map((option) => run.strings[option[3]]);
  assert.deepEqual(schedules.map((id) => output(source, '--schedule', id)[0]), ['10', '20', '30']);
  assert.deepEqual(story(others[schedules[2]], /print/), ['print 30', 'print 10', 'print 20']);
});

test('a run with a seed is given a schedule that repeats it', () => {
  const source = `for (let ms = 6; ms; ms--) setTimeout(() => console.log(ms), ms)`;
  assert.deepEqual(output(source, '--schedule', picture(source, '--seed', '3').run.schedule), output(source, '--seed', '3'));
});

test('a worker has a lane of its own, and its messages lead back to the sender', () => {
  const root = folder({ 'main.js': `new Worker('w.js').onmessage = (e) => console.log(e.data)`, 'w.js': 'postMessage(1)' });
  const { run } = pictureOf([join(root, 'main.js')]);
  const items = rows(run.items, 10);
  assert.equal(run.lanes.length, 2);
  assert.ok(items.some(([lane, , , , , parent]) => lane === 0 && items[parent]?.[0] === 1));
});

test('many writes give one paint, between tasks, and a read after a write forces a layout', () => {
  const root = folder({ 'a.html': `<p id=p>a</p><script>setTimeout(() => { p.textContent = 'b'; p.offsetHeight; p.textContent = 'c' }, 100)</script>` });
  const steps = story(pictureOf([join(root, 'a.html')]).run, /^(paint|forced-layout|start|end)$/).filter((step) => !/(script|networking|manipulation)$/.test(step));
  assert.deepEqual(steps.map((step) => step.replace(/<!?.*"p">(\w).*/, '$1')), ['paint a', 'start timer', 'forced-layout', 'end timer', 'paint c']);
});

test('a handler attribute is one call', () => {
  const root = folder({ 'a.html': '<title>a</title>\n<p onclick="console.log(1)">p</p>' });
  assert.deepEqual(story(pictureOf([join(root, 'a.html'), '--click', 'p']).run, /call|statement/), ['call onclick', 'statement 2']);
});

test('diagnostics', () => {
  const busy = 'const end = Date.now() + 80; while (Date.now() < end);';
  assert.deepEqual(findings(`setTimeout(() => {}, 5); requestAnimationFrame(() => {}); ${busy}`), ['long-task', 'dropped-frames', 'late-timer']);
  assert.deepEqual(findings('setTimeout(() => {}, 1); for (const end = Date.now() + 5; Date.now() < end; ); onmessage = () => {}; postMessage(0)'), ['blocked-timer']);
  assert.deepEqual(findings('setTimeout(() => {}, 33); setTimeout(() => setTimeout(() => {}, 12), 25)'), ['lax-timer']);
  assert.deepEqual(findings('let n = 0; (function f() { if (n++ < 9) setTimeout(f) })()'), ['clamped']);
  assert.ok(findings('setTimeout(() => {}); (function f() { queueMicrotask(f) })()', '--max-microtasks', '500').includes('starvation'));
  assert.deepEqual(findings('setTimeout(() => {}, 100); requestAnimationFrame(() => {})'), []);
});

test('heavy work takes no virtual time, so it is flagged by measure and shown on the real clock', () => {
  const { run, other_runs: others } = picture(`setTimeout(() => {}, 1); const text = '[' + '[1.5],'.repeat(3e5) + '1]'; JSON.parse(text); JSON.parse(text); JSON.parse(text)`);
  assert.deepEqual(run.findings.map(({ kind }) => kind), ['heavy-task']);
  if (!process.env.GYRE_SANITIZED) assert.ok(others['real:s2'].findings.some(({ kind }) => kind === 'late-timer'));
});

test('a long task is folded, a long run is cut, and their output is kept', () => {
  const folded = picture('for (let i = 0; i < 1e4; i++) i++;\nsetTimeout(function later() { console.log(1) })', '--trace-steps', '1000').run;
  assert.deepEqual(story(folded, /^(fold|cut|call|print)$/), ['call stdin', 'fold', 'call later', 'print 1']);
  const cut = picture('(async () => { for (let i = 0; i < 1e4; i++) await 0; console.log(1) })()', '--trace-steps', '1000').run;
  assert.deepEqual(story(cut).slice(-3), ['cut', 'print 1', 'finish']);
});

test('--trace writes slices that nest, and an arrow to each task', () => {
  const path = join(folder({}), 'trace.json');
  const { stdout } = run('async function f() { await 0; console.log("</script>\\"") } setTimeout(f, 5)', '--trace', path);
  assert.equal(stdout, '</script>"\n');
  const events = JSON.parse(readFileSync(path)).traceEvents;
  const of = (phase) => events.filter(({ ph }) => ph === phase);
  assert.deepEqual(of('B').map(({ name }) => name), ['script', 'stdin', 'timer set', 'f', 'microtask checkpoint', 'promise reaction', 'f']);
  assert.equal(of('E').length, of('B').length);
  assert.deepEqual(of('f').map(({ id }) => id), of('s').map(({ id }) => id));
  assert.equal(of('B')[2].ts, 5001);
});

test('a trace is not written over the program, and an unwritable one is an error', () => {
  const path = join(folder({ 'a.js': '1' }), 'a.js');
  for (const args of [['run', path, '--trace', path], ['view', path, '-o', path]]) assert.match(gyre(args).stderr, /is the program itself/);
  assert.equal(readFileSync(path, 'utf8'), '1');
  assert.equal(run('1', '--trace', join(path, 'trace.json')).status, 2);
});

test('view writes a temporary page and hands it to the browser', () => {
  const { status, stdout } = gyre(['view', '-'], { input: '1', env: { ...process.env, BROWSER: 'echo', TMPDIR: folder({}) } });
  const [printed, opened] = stdout.trim().split('\n');
  assert.equal(status, 0);
  assert.equal(opened, printed);
  assert.match(readFileSync(printed, 'utf8'), /"mode":"export"/);
});

test('--explain narrates in each voice with the program’s own names', () => {
  const tell = (voice) => run('setTimeout(function boil() {}, 1); requestAnimationFrame(() => {})', '--explain', '--voice', voice).stdout;
  assert.match(tell('kitchen'), /1\.0 ms +The pile is empty, so the chef takes `boil`/);
  assert.match(tell('developer'), /takes `boil` from the timer queue\.\n +\? .* could have run instead\.\n +--schedule s2-/);
  assert.match(tell('spec'), /oldest runnable task, `boil`/);
  assert.match(gyre(['explain', '--voice', 'pirate']).stderr, /kitchen, developer or spec/);
});
