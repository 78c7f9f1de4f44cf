import { allows, prints } from '../cases.mjs';
/* global log */

allows([
  ['a free lock is granted in a task', () => {
    navigator.locks.request('a', () => log('granted'));
    setTimeout(log, 0, 'timer');
    queueMicrotask(() => log('microtask'));
  }, 'microtask granted timer', 'microtask timer granted'],
  ['a lock is held across tasks, and a reader does not pass a waiting writer', () => {
    for (const [who, mode] of [['one', 'shared'], ['two', 'shared'], ['writer', 'exclusive'], ['late', 'shared']])
      navigator.locks.request('a', { mode }, () => new Promise((resolve) => setTimeout(resolve, 5, log(who))));
  }, 'one two writer late'],
  ...['worker.terminate()', 'worker.postMessage(0)'].map((ending) => [`a worker's lock is released after ${ending}`, `() => {
    const source = 'onmessage = () => close(); navigator.locks.request("a", () => new Promise(() => postMessage(0)))';
    const worker = new Worker(URL.createObjectURL(new Blob([source])));
    worker.onmessage = () => { navigator.locks.request('a', () => log('mine')); ${ending}; };
  }`, 'mine']),
]);

prints([
  ['a stolen lock rejects, and an aborted request is never granted', () => {
    const controller = new AbortController();
    navigator.locks.request('a', () => new Promise(() => {
      navigator.locks.request('a', { signal: controller.signal }, () => log('never')).catch(log);
      navigator.locks.request('a', { ifAvailable: true }, log).then(() => navigator.locks.request('a', { steal: true }, () => {}));
      controller.abort('bored');
    })).catch((error) => log(error.name));
  }, 'bored null AbortError'],
  ['a query lists holders and waiters', () => navigator.locks.request('a', async () => {
    navigator.locks.request('a', { mode: 'shared' }, () => {});
    const { held, pending } = await navigator.locks.query();
    log(isSecureContext, held.map(({ mode }) => mode), pending.map(({ mode }) => mode));
  }), 'true:exclusive:shared'],
]);
