// Orders that real engines gave, each for a rule of the loop's models.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { check, folder, gyre, orders, output, run } from '../support/gyre.mjs';

const LOG = 'var log = (text) => () => console.log(text);';
const WORK = 'for (let i = 0, sum = 0; i < 4e6; i++) sum += i;';
const NODE = ['--host', 'node'];
const withLog = (source) => (source.startsWith('<') ? source.replace('<script>', `<script>${LOG}`) : LOG + source);

const usualOrders = [
  ['a data: URL keeps its place among posted tasks', "setTimeout(log('a')); fetch('data:,').then(log('b')); setTimeout(log('c'))", 'a b c'],
  ['parsing ends behind the tasks of a script', "<script>onload = log('load'); setTimeout(log('timer'))</script>", 'timer load'],
  ['so it does where only such a task looks', 'setTimeout(() => console.log(document.readyState))', 'loading'],
  ['a frame goes first after a click', "<button onclick=\"setTimeout(log('timer')); requestAnimationFrame(log('frame'))\"></button><script></script>", 'frame timer', '--click', 'button'],
  ['a timer falls due during computation', `setTimeout(log('5'), 5); ${WORK} setTimeout(log('1'), 1)`, '5 1'],
  ['the same on Node', `setTimeout(log('5'), 5); ${WORK} setTimeout(log('1'), 1)`, '5 1', ...NODE],
  ['Node’s first print outlasts a short timer', "setTimeout(log('timer'), 2); setImmediate(log('immediate')); log('start')()", 'start timer immediate', ...NODE],
  ['a timer that falls due in a task comes after what that task posts', `setTimeout(log('timer'), 1); ${WORK} onmessage = log('message'); postMessage(0)`, 'message timer'],
  ['but before what the next task posts', `setTimeout(log('timer'), 1); ${WORK} onmessage = () => setTimeout(log('next')); postMessage(0)`, 'timer next'],
  ['a repeat of 0 ms is posted before its callback', `let n = 0; const id = setInterval(() => { if (n++) return clearInterval(id), log('repeat')(); ${WORK} onmessage = log('message'); postMessage(0); })`, 'repeat message'],
  ['a signal’s timeout waits for a short timer within 8 ms', "AbortSignal.timeout(2).onabort = log('abort'); setTimeout(log('7'), 7); setTimeout(log('12'), 12)", '7 abort 12'],
  ['so does a delayed task', "scheduler.postTask(log('task'), { delay: 2 }); setTimeout(log('7'), 7); setTimeout(log('12'), 12)", '7 task 12'],
  ['and a timer of 32 ms or more', "setTimeout(log('31'), 31); setTimeout(log('33'), 33); setTimeout(() => setTimeout(log('37'), 12), 25)", '31 37 33'],
  ['but not on Node', "setTimeout(log('33'), 33); setTimeout(() => setTimeout(log('37'), 12), 25)", '33 37', ...NODE],
  ['the parser yields after a long script', `<body><script>onmessage = log('message'); postMessage(0); ${WORK}</script><p>Text</p><script>log('second')()</script>`, 'message second'],
  ['and goes on after a short one', "<body><script>onmessage = log('message'); postMessage(0)</script><p>Text</p><script>log('second')()</script>", 'second message'],
  ['a quiet page is idle before a frame that it asks for later', "setTimeout(() => { requestIdleCallback(log('idle')); requestAnimationFrame(log('frame')); }, 40)", 'idle frame'],
  ['but not before one that it has asked for', "setTimeout(() => { requestAnimationFrame(log('frame')); requestIdleCallback(log('idle')); }, 40)", 'frame idle'],
  ['a broadcast waits for a traversal', "history.pushState(1, ''); onpopstate = log('back'); history.back(); new BroadcastChannel('c').onmessage = log('broadcast'); new BroadcastChannel('c').postMessage(0)", 'back broadcast'],
  ['a socket that is closed as it connects fails at once', "const socket = new WebSocket('socket'); socket.onclose = log('close'); socket.close(); setTimeout(log('timer'))", 'close timer'],
  ['a FileReader starts at once', "Object.assign(new FileReader(), { onloadstart: log('start') }).readAsText(new Blob(['x'])); setTimeout(log('timer'))", 'start timer'],
  ['Node polls between one timer and the next, however late that is', "log('start')(); setTimeout(() => { setTimeout(log('timer')); require('node:fs/promises').stat('.').then(log('file')); }, 5)", 'start file timer', ...NODE],
  ['Node’s first port loads its streams', "setTimeout(log('timer'), 3); setImmediate(log('immediate')); new MessageChannel()", 'timer immediate', ...NODE],
  ['unless a print has', "log('start')(); setTimeout(log('timer'), 3); setImmediate(log('immediate')); new MessageChannel()", 'start immediate timer', ...NODE],
];
for (const [name, source, expected, ...args] of usualOrders) {
  test(name, () => assert.equal(output(withLog(source), ...args).join(' '), expected));
}

test('usual times rule out no order of a faster machine', () => {
  for (const args of [[], NODE])
    assert.deepEqual(orders(check(`${LOG} setTimeout(log('5'), 5); Date.now(); ${WORK} setTimeout(log('1'), 1)`, ...args)), ['1 5', '5 1']);
  const source = `${LOG} setTimeout(log('timer'), 2); setImmediate(log('immediate')); log('start')()`;
  assert.deepEqual(orders(check(source, ...NODE)), ['start immediate timer', 'start timer immediate']);
});

test('what Chromium usually does with its timers rules out no order of the standard', () => {
  assert.deepEqual(orders(check(`${LOG} AbortSignal.timeout(2).onabort = log('abort'); setTimeout(log('7'), 7)`)), ['7 abort', 'abort 7']);
  assert.deepEqual(orders(check(`${LOG} setTimeout(log('timer'), 1); ${WORK} onmessage = log('message'); postMessage(0)`)), ['message timer', 'timer message']);
});

test('idle work may overtake what was begun before the end of parsing', () => {
  for (const start of ["setTimeout(log('other'))", "fetch('data:,').then(log('other'))"])
    assert.deepEqual(orders(check(`${LOG} ${start}; requestIdleCallback(log('idle'))`)), ['idle other', 'other idle']);
});

test('what a thread has left may come between a callback and its immediate', () => {
  const source = `${LOG} new (require('node:worker_threads').Worker)("require('node:worker_threads').parentPort.postMessage(0)", { eval: true }).on('message', log('worker'));
    const { port1, port2 } = new MessageChannel();
    port1.on('message', () => { port1.close(); log('port')(); setImmediate(log('immediate')); });
    port2.postMessage(0);`;
  assert.deepEqual(orders(check(source, ...NODE)), ['port immediate worker', 'port worker immediate', 'worker port immediate']);
});

test('intersection observers of one frame come in either order', () => {
  const source = `${LOG} for (const name of 'ab') new IntersectionObserver(log(name)).observe(document.body)`;
  assert.deepEqual(orders(check(source)), ['a b', 'b a']);
});

test('computation takes the same time with a trace as without, and a short task none', () => {
  const source = `const step = (i) => i + 1;
    for (let rounds = 49_000; rounds < 52_000; rounds += 100)
      setTimeout(() => { const start = performance.now(); for (let i = 0; i < rounds; i = step(i)); console.log(Math.floor(performance.now() - start)); });`;
  const times = output(source);
  assert.deepEqual([...new Set(times)], ['0', '1']);
  assert.deepEqual(output(source, '--trace', join(folder({}), 'trace.json')), times);
});

test('no round is owed to an unreferenced timer after a timer that Node waited for', () => {
  const source = `${LOG} setTimeout(() => { setTimeout(log('late'), 5).unref(); for (const end = Date.now() + 20; Date.now() < end; ); }, 5)`;
  assert.deepEqual(output(source, ...NODE), []);
  assert.deepEqual(orders(check(source, ...NODE)), ['', 'late']);
});

const PORTS = 'const [a, b] = [0, 1].map(() => new MessageChannel()); a.port1.onmessage = b.port1.onmessage = ({ data }) => log(data)();';
const HASH = "onhashchange = log('hash'); location.hash = 'next';";
// Rows of [name, program, the standard's orders, those that depart from it].
const departures = [
  ['a broadcast is overtaken', `new BroadcastChannel('c').onmessage = log('heard'); new BroadcastChannel('c').postMessage(0); ${HASH}`, ['heard hash'], ['hash heard']],
  ['but overtakes nothing', `${HASH} new BroadcastChannel('c').onmessage = log('heard'); new BroadcastChannel('c').postMessage(0);`, ['hash heard'], []],
  ['an event of localStorage is overtaken', `<iframe></iframe><script>onload = () => { frames[0].onstorage = log('heard'); localStorage.a = 1; ${HASH} }</script>`, ['heard hash'], ['hash heard']],
  ['going back keeps its aim', "history.replaceState(1, ''); history.pushState(2, ''); onpopstate = ({ state }) => log(state)(); history.back(); history.pushState(3, '');", ['1'], ['', '2']],
  ['ports take turns', `${PORTS} for (const text of ['a1', 'a2', 'a3', 'b1', 'b2']) (text < 'b' ? a : b).port2.postMessage(text);`, ['a1 a2 a3 b1 b2'], ['a1 b1 a2 a3 b2', 'a1 b1 a2 b2 a3']],
  ['one message for each port keeps its order', `${PORTS} a.port2.postMessage('a'); b.port2.postMessage('b');`, ['a b'], []],
];
for (const [name, source, standard, departing] of departures) {
  test(name, () => {
    const { outcomes } = check(withLog(source));
    assert.deepEqual(orders({ outcomes: outcomes.filter(({ departure }) => !departure) }), standard);
    assert.deepEqual(orders({ outcomes: outcomes.filter(({ departure }) => departure) }), departing);
  });
}

test('imports of one module settle in any order, and the first is late only by a departure', () => {
  const cwd = folder({ 'lib.js': '', 'main.js': `${LOG} for (const name of 'abc') import('./lib.js').then(log(name));` });
  const { outcomes } = JSON.parse(gyre(['check', 'main.js', '--json'], { cwd }).stdout);
  assert.equal(outcomes.length, 6);
  assert.deepEqual(orders({ outcomes: outcomes.filter(({ departure }) => !departure) }), ['a b c', 'a c b']);
});

test('or all before any microtask, as in Firefox', () => {
  const main = `${LOG} import('./lib.js').then(log('a')).then(log('after a')); import('./lib.js').then(log('b'));`;
  const { outcomes } = JSON.parse(gyre(['check', 'main.js', '--json'], { cwd: folder({ 'lib.js': '', 'main.js': main }) }).stdout);
  assert.match(outcomes.find(({ output }) => `${output}` === 'a,b,after a').departure, /Firefox/);
});

test('a program that ends or fails after ten minutes is not endless', () => {
  const poll = (last) => `let tries = 0; const id = setInterval(() => { if (++tries === 3000) { ${last} } }, 1000);`;
  for (const args of [[], NODE]) {
    assert.deepEqual(output(poll("clearInterval(id); console.log('done');"), ...args), ['done']);
    assert.equal(check(poll("throw new Error('gave up');"), ...args).verdict, 'failing');
    assert.equal(check(poll(''), ...args).verdict, 'stable');
  }
  assert.deepEqual(output(poll("clearInterval(id); console.log('done');"), '--trace', join(folder({}), 'trace.json')), ['done']);
  assert.equal(run(poll("throw new Error('gave up');"), '--until', '600000').status, 0);
});

test('nor is one that a distant timer ends', () => {
  const source = "const id = setInterval(() => {}, 100); setTimeout(() => { clearInterval(id); console.log('done'); }, 3 * 3600e3);";
  assert.deepEqual(output(source), ['done']);
});

test('nor is one that is that long only in an unusual order', () => {
  const { outcomes } = check(`let ready, tries = 0;
    fetch('data:,').then(() => (ready = true));
    setTimeout(() => { if (!ready) { const id = setInterval(() => { if (++tries > 900) { clearInterval(id); throw new Error('gave up'); } }, 1000); } }, 10);`);
  assert.deepEqual(outcomes.map(({ error }) => Boolean(error)), [false, true]);
});
