import assert from 'node:assert/strict';
import { test } from 'node:test';
import { check, folder, orders, output, run } from '../../support/gyre.mjs';
import { withSpawn } from './support.mjs';

const root = ['--root', folder({
  'js/classic.js': "importScripts('a.js', 'b.js'); try { importScripts('none.js') } catch (e) { postMessage([a + b, e.name, name, location.href].join()) }",
  'js/a.js': 'var a = 1', 'js/b.js': 'var b = a + 1', 'js/throws.js': '\nthrow new RangeError("oh")',
  'js/module.js': "import n from './n.js'; onmessage = (e) => postMessage(e.data + n)", 'js/n.js': 'export default 2', 'js/broken.js': "import './none.js'",
})];
const LOG = 'const log = (e) => console.log(e.data);';

for (const [name, source, expected] of [
  ['a classic worker', "new Worker('js/classic.js#h', { name: 'n' }).onmessage = log", ['3,NetworkError,n,http://gyre.test/js/classic.js#h']],
  ['a module worker', "const w = new Worker('js/module.js', { type: 'module' }); w.onmessage = log; w.postMessage(1)", ['3']],
  ['a data URL has an opaque origin', "new Worker('data:,postMessage(origin + typeof window)').onmessage = log", ['nullundefined']],
  ['a nested worker', 'spawn(() => { spawn(() => postMessage(1)).onmessage = (e) => postMessage(e.data + 1); }).onmessage = log', ['2']],
  ['a missing script', "new Worker('none.js').onerror = (e) => console.log(e.constructor.name)", ['Event']],
  ['a missing import', "new Worker('js/broken.js', { type: 'module' }).onerror = (e) => console.log(e.constructor.name)", ['Event']],
  ['an error reaches the Worker, then the page', `new Worker('js/throws.js').onerror = (e) => console.log(e.message, e.filename, e.lineno, e.error);
    onerror = () => (console.log('page'), true)`, ['Uncaught RangeError: oh http://gyre.test/js/throws.js 2 null page']],
  ['close ends the tasks but not the running one', `spawn(() => { setTimeout(() => postMessage('timer')); close();
    queueMicrotask(() => postMessage('microtask')); postMessage('after'); }).onmessage = log`, ['after microtask']],
  ['terminate drops what is on its way', 'const w = spawn(() => { postMessage(1); postMessage(2); }); w.onmessage = (e) => { log(e); w.terminate(); }', ['1']],
  ['terminate ends nested workers', `const w = spawn(() => { spawn(() => { setInterval(() => {}, 500); postMessage(0); }).onmessage = () => postMessage('up'); });
    w.onmessage = (e) => { log(e); w.terminate(); }`, ['up']],
  ['ports and buffers move', `const { port1, port2 } = new MessageChannel(), bytes = new Uint8Array([7]);
    spawn(() => { onmessage = (e) => e.ports[0].postMessage(e.data[0]); }).postMessage(bytes, [port2, bytes.buffer]);
    port1.onmessage = log; console.log(bytes.length)`, ['0 7']],
  ['built-in objects arrive whole', `const w = spawn(() => { onmessage = (e) => postMessage(e.data); });
    w.onmessage = (e) => console.log(e.data.map((each) => each.constructor.name).join(), e.data[0].test('A'));
    w.postMessage([/a/i, new Map(), new Set(), new Date(0), new DataView(new ArrayBuffer(1)), new Int8Array(1), new RangeError(), new Blob(), Object(1n)])`,
  ['RegExp,Map,Set,Date,DataView,Int8Array,RangeError,Blob,BigInt true']],
  ['another origin is refused', "try { new Worker('//other.test/a.js') } catch (e) { console.log(e.name) }", ['SecurityError']],
  ['a broadcast reaches a worker only once it listens', `const channel = new BroadcastChannel('c'); channel.onmessage = log;
    spawn(() => { const own = new BroadcastChannel('c'); own.onmessage = () => own.postMessage('heard'); });
    setTimeout(() => channel.postMessage(0), 50)`, ['', 'heard']],
]) {
  test(name, () => {
    const report = check(withSpawn(LOG + source), ...root);
    assert.deepEqual(orders(report), expected);
    assert.ok(report.complete && report.outcomes.every((outcome) => !outcome.error));
    assert.ok(expected.includes(output(withSpawn(LOG + source), ...root).join(' ')));
  });
}

test("an error that nobody handles is shown with the worker's line", () => {
  const { status, stderr } = run("new Worker('js/throws.js')", ...root);
  assert.equal(status, 1);
  assert.match(stderr, /js\/throws\.js:2.*Uncaught RangeError: oh/s);
});

test("a worker's busy wait does not hold up the page", () => {
  const source = withSpawn(`${LOG} spawn(() => { const end = Date.now() + 100; while (Date.now() < end); console.log('done'); postMessage('message'); }).onmessage = log;
    setTimeout(() => console.log('early'), 60); setTimeout(() => console.log('late'), 200)`);
  assert.deepEqual(output(source), ['early', 'done', 'message', 'late']);
  const found = orders(check(source));
  for (const order of ['done message early late', 'early late done message']) assert.ok(found.includes(order), order);
});

test('an endless loop in a worker can be terminated', () => {
  const source = withSpawn(`const w = spawn(async () => { postMessage(0); try { for (;;); } finally { console.log('never'); } });
    w.onmessage = () => { w.terminate(); console.log('ended'); }`);
  assert.deepEqual(output(source), ['ended']);
  assert.match(run(withSpawn('spawn(() => { for (;;); })'), '--max-steps', '20000000').stderr, /is this loop endless/);
});

test('output that could interleave within a task is not guaranteed', () => {
  assert.equal(check(withSpawn("spawn(() => console.log('worker')); console.log('page')")).verdict, 'stable');
  assert.equal(check(withSpawn("console.log('page'); spawn(() => console.log('worker'))")).verdict, 'guaranteed');
});

test('shared workers are refused by name', () => {
  assert.match(run("new SharedWorker('a.js')").stderr, /SharedWorker is not provided by gyre/);
});
