// The order of events, ticks and microtasks within one API's work. Each output is what Node 26 prints.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { folder, gyre, orders } from '../support/gyre.mjs';

const HEAD = `const log = (...values) => console.log(...values), { Worker, receiveMessageOnPort } = process.getBuiltinModule('worker_threads');
  const both = (name) => (process.nextTick(log, 'tick-' + name), queueMicrotask(() => log('micro-' + name)));
  const storage = () => new (process.getBuiltinModule('async_hooks').AsyncLocalStorage)();
  const thread = (code) => new Worker('const port = require("worker_threads").parentPort;' + code, { eval: true });\n`;
const CAUGHT = `process.on('uncaughtException', (error) => log('caught', error));`;
const PORTS = 'const { port1, port2 } = new MessageChannel();';

const MODULES = {
  'plain.cjs': '',
  'waits.mjs': 'console.log("ran"); await 0;',
  'store.mjs': 'console.log(globalThis.context.getStore());',
  'back.mjs': 'import "./main.mjs";',
  'cycle.cjs': 'for (const name of ["main", "back"]) try { require(`./${name}.mjs`) } catch (error) { console.log(error.code) }',
};

function check(source, name = 'main.cjs') {
  const cwd = folder({ [name]: HEAD + source, ...MODULES });
  return JSON.parse(gyre(['check', name, '--host', 'node', '--json'], { cwd }).stdout);
}

// By title: the program, its outputs, and its file if that is an ES module.
const CASES = {
  'a main script that throws still gets its checkpoint': [
    `${CAUGHT} both('a'); setImmediate(log, 'immediate'); throw 1`, 'caught 1 tick-a micro-a immediate'],
  'what a throwing tick leaves at the start runs in the first poll phase': [
    `${CAUGHT} for (let i = 0; i < 5; i++) process.nextTick(() => { throw i }); setImmediate(log, 'immediate')`,
    'caught 0 caught 1 caught 2 caught 3 immediate caught 4'],
  'a request that throws may have completed in the first poll phase, or later': [
    `${CAUGHT} require('fs').stat('.', () => { process.nextTick(log, 'tick'); setImmediate(log, 'immediate'); throw 1 })`,
    ['caught 1 immediate tick', 'caught 1 tick immediate']],
  'a port whose listener throws leaves the next message for the next round': [
    `${CAUGHT} ${PORTS} port1.on('message', (n) => { throw n }); port2.postMessage(1); port2.postMessage(2); port2.close(); setImmediate(log, 'immediate')`,
    'caught 1 immediate caught 2'],
  'a module that throws lets four more microtasks run': [
    `(async () => { for (let i = 0; i < 9; i++) log(await i) })(); process.on('uncaughtExceptionMonitor', (error, origin) => log(origin)); throw 1`,
    '0 1 2 3 unhandledRejection', 'main.mjs'],
  'the exit code of an unsettled await is set before the exit event': [
    `process.on('exit', (code) => log(code, process.exitCode)); await new Promise(() => {})`, '13 13', 'main.mjs'],
  'a rejection in an exit listener is reported': [
    `process.on('unhandledRejection', (reason) => log(reason)); process.on('exit', async () => { throw 'late' })`, 'late'],
  'rejections are reported as one batch': [
    `process.on('unhandledRejection', (n) => (log(n), second.catch(() => {}))); Promise.reject(1); const second = Promise.reject(2)`, '1 2'],
  'the rest of the batch is lost if a listener throws': [
    `${CAUGHT} process.on('unhandledRejection', (n) => { throw n }); Promise.reject(1); Promise.reject(2)`, 'caught 1'],
  'a reason that is no error is wrapped': [
    `process.on('uncaughtExceptionMonitor', (error) => log(error.name, error.message.split('reason ')[1])); Promise.reject({})`,
    'UnhandledPromiseRejection "#<Object>".'],
  'an unhandled rejection has the store in which it was rejected': [
    `const a = storage(); process.on('unhandledRejection', () => log(a.getStore())); a.run(1, () => Promise.reject())`, '1'],
  'a timer that is refreshed after it ran takes the new store': [
    `const a = storage(); let n = 0; const timer = a.run(1, () => setTimeout(() => { log(a.getStore()); if (!n++) setImmediate(() => a.run(2, () => timer.refresh())) }))`, '1 2'],
  'run restores only its own storage': [
    `const a = storage(), b = storage(); a.run(1, () => b.enterWith(2)); log(a.getStore(), b.getStore())`, 'undefined 2'],
  'close takes a callback': [`${PORTS} port1.close(() => log('closed'))`, 'closed'],
  "a port's two kinds of listener are one list": [
    `${PORTS} port1.on('message', log).on('message', log); log(port1.listenerCount('message')); port1.removeEventListener('message', log);
     port1.addEventListener('message', log); port1.removeAllListeners('message'); log(port1.hasRef()); port2.postMessage(1); port2.close()`, '1 true'],
  'a port lets the process end however its last listener goes': [
    `${PORTS} const controller = new AbortController(); port1.start(); port1.onmessage = log; log(port1.hasRef()); port1.onmessage = null;
     port2.addEventListener('message', log, { signal: controller.signal }); controller.abort(); log(port1.hasRef(), port2.hasRef())`, 'true false false'],
  'a broadcast channel that closes hears no more': [
    `const a = new BroadcastChannel('x'), b = new BroadcastChannel('x'); for (const n of [1, 2, 3]) a.postMessage(n); a.close();
     log(receiveMessageOnPort(b).message); b.onmessage = ({ data }) => (log(data), b.close())`, '1 2'],
  "a worker's messages wait from one listener to the next": [
    `const worker = thread('port.postMessage(1); port.postMessage(2); port.once("message", () => {})');
     worker.once('message', (n) => (log(n), setImmediate(() => worker.once('message', (n) => (log(n), worker.postMessage(0))))))`, '1 2'],
  'a worker that waits for its parent has not ended': [
    `const worker = thread('port.on("message", () => {}).postMessage(1)'); worker.on('message', (n) => (both(n), worker.terminate().then(log)))`, 'tick-1 micro-1 1'],
  'a listener for messages keeps a worker that was let go': [`const worker = thread('port.postMessage(1)'); worker.unref(); worker.on('message', log)`, '1'],
  "a worker's error keeps its data, and follows the ticks": [
    `process.on('worker', () => log('worker'));
     thread('process.nextTick(() => port.postMessage("tick")); throw Object.assign(new Error(), { data: [1] })').on('message', log).on('error', (error) => log(error.data))`,
    'worker tick [ 1 ]'],
  "a worker's failing listener fails only the worker": [
    `thread('process.on("uncaughtException", () => { throw 2 }); throw 1').on('error', log).on('exit', log)`, '2 1'],
  "a worker's file is not found as by require": [`new Worker('./none.js').on('error', (error) => log(error.code))`, 'MODULE_NOT_FOUND'],
  'the console waits for a corked stream': [`process.stdout.cork(); process.stdout.write('a\\n'); log('b'); process.stdout.uncork()`, 'a b'],
  'aborted gives the event, and a signal has no limit on listeners': [
    `const controller = new AbortController(); require('util').aborted(controller.signal, log).then((event) => log(event.type)); controller.abort();
     log(require('events').getMaxListeners(controller.signal))`, '0 abort'],
  'require runs no part of a module that awaits': [`try { require('./waits.mjs') } catch (error) { log(error.code) } import('./waits.mjs')`,
    'ERR_REQUIRE_ASYNC_MODULE ran'],
  'require refuses a module that is still running': ['import "./cycle.cjs"', 'ERR_REQUIRE_CYCLE_MODULE ERR_REQUIRE_CYCLE_MODULE', 'main.mjs'],
  "an imported module sees its importer's store": [`(globalThis.context = storage()).run(1, () => import('./store.mjs'))`, '1'],
  "an abort's reason has Node's words": [`const signal = AbortSignal.timeout(1); signal.onabort = () => log(signal.reason.message);
     log(AbortSignal.abort().reason.message); setTimeout(() => {}, 2000)`, 'This operation was aborted The operation was aborted due to timeout'],
  'a listener that is added during a dispatch runs, unless the last one added it': [`const target = new EventTarget(), on = (f) => target.addEventListener('x', f);
     on(() => on(() => (log('added'), on(() => log('never'))))); on(() => log('second')); target.dispatchEvent(new Event('x'))`, 'second added'],
  'only the first listener has a current target': [`const target = new EventTarget();
     for (const _ of [1, 2]) target.addEventListener('x', function (event) { log(event.currentTarget === this, event.eventPhase) });
     target.dispatchEvent(new Event('x'))`, 'true 2 false 0'],
  'a handler keeps its place through null': [`const controller = new AbortController(), { signal } = controller;
     signal.onabort = () => {}; signal.addEventListener('abort', () => log('listener')); signal.onabort = null; log(signal.onabort);
     signal.onabort = () => log('handler'); controller.abort();
     const other = new AbortController(); other.signal.onabort = log; other.signal.onabort = null; other.abort()`, 'null handler listener'],
  'a port runs again once it has a handler again': [`${PORTS} port1.onmessage = () => {}; port1.onmessage = null;
     port1.onmessage = ({ data }) => (log(data), port1.close()); port2.postMessage(2)`, '2'],
  'reading a folder names it': [`require('fs').readFile('.', (error) => log(error.code, error.path))`, 'EISDIR .'],
};

for (const [title, [source, outputs, name]] of Object.entries(CASES)) {
  test(title, () => {
    const report = check(source, name);
    assert.deepEqual([orders(report), report.sampled, report.complete], [[outputs].flat(), [], true]);
  });
}

test('what Node does in another way is sampled', () => {
  for (const [source, what] of [
    ['log(+setTimeout(() => {}))', /number of a timer/],
    ['process.stdout.end(); log(1)', /end of stdout/],
    [`const controller = new AbortController(), target = new EventTarget(); controller.signal.onabort = () => target.dispatchEvent(new Event('x'));
      target.addEventListener('x', log, controller); controller.abort()`, /passes an abort on/],
    ['log(setTimeout(() => {}))', /printed form/],
    ['try { structuredClone(Promise.resolve()) } catch (error) { log(error.message) }', /words of a DOMException/],
    ['import("./plain.cjs"); (async () => { for (let i = 0; i < 20; i++) await 0 })()', /import\(\)/],
    ['const worker = thread("console.log(1); console.log(2); port.on(\'message\', () => {}).postMessage(0)").on("message", () => worker.terminate())', /terminated/],
    ['thread("port.postMessage(1)").on("message", both).on("exit", log)', /whether a worker has ended/],
    ['thread("port.postMessage(1)").on("online", log).on("message", log)', /whether a worker has ended/],
  ]) assert.match(check(source).sampled.join(), what, source);
});

test('an exit code counts as the system takes it', () => {
  assert.deepEqual([256, 257].map((code) => check(`process.exit(${code})`).verdict), ['guaranteed', 'failing']);
});

test('sharing memory is refused, and is no failure of the program', () => {
  assert.equal(check('thread("").postMessage(new Int32Array(new SharedArrayBuffer(4)))').verdict, 'incomplete');
});
