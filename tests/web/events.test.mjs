import { allows, prints } from './cases.mjs';
/* global log, attempt */

prints([
  ['capturing listeners go first at a node, and duplicates are dropped', () => {
    const target = document.createElement('p');
    const plain = (event) => log('plain', event.eventPhase);
    target.addEventListener('a', plain);
    target.addEventListener('a', plain, { once: true });
    target.addEventListener('a', () => log('capture'), true);
    target.addEventListener('b', () => log('other'));
    target.dispatchEvent(new Event('a'));
    target.removeEventListener('a', plain, true);
    target.dispatchEvent(new Event('a'));
  }, 'capture plain:2 capture plain:2'],
  ['a dispatch skips listeners that were added or removed during it', () => {
    const target = new EventTarget();
    const second = () => log('second');
    target.addEventListener('a', () => {
      target.removeEventListener('a', second);
      target.addEventListener('a', second);
      log('first');
    }, { once: true });
    target.addEventListener('a', second);
    for (let i = 0; i < 2; i++) log(target.dispatchEvent(new Event('a')));
  }, 'first true second true'],
  ['a once listener is gone before a nested dispatch', () => {
    addEventListener('a', () => log('once', dispatchEvent(new Event('a'))), { once: true });
    dispatchEvent(new Event('a'));
  }, 'once:true'],
  ['passive listeners cannot cancel, and stopping is reset afterwards', () => {
    const target = new EventTarget();
    const event = new Event('a', { cancelable: true });
    target.addEventListener('a', () => event.preventDefault(), { passive: true });
    log(target.dispatchEvent(event));
    target.addEventListener('a', () => {
      event.preventDefault();
      event.stopImmediatePropagation();
      log(attempt(() => target.dispatchEvent(event)), event.composedPath()[0] === target);
    });
    target.addEventListener('a', () => log('never'));
    log(target.dispatchEvent(event), event.cancelBubble, event.currentTarget, event.target === target);
  }, 'true InvalidStateError:true false:false:null:true'],
  ['a signal removes its listener, even in the middle of a dispatch', () => {
    const target = new EventTarget();
    const controller = new AbortController();
    const listener = () => log('heard');
    target.addEventListener('a', () => controller.abort());
    target.addEventListener('a', listener, { signal: controller.signal });
    log(target.dispatchEvent(new Event('a')));
    target.addEventListener('a', listener);
    target.dispatchEvent(new Event('a'));
    log(attempt(() => target.addEventListener('a', listener, { signal: null })));
  }, 'true heard TypeError'],
  ['handleEvent is looked up at each dispatch', () => {
    const listener = {};
    onerror = (message, file, line, column, error) => (log(error.name), true);
    addEventListener('a', listener);
    dispatchEvent(new Event('a'));
    listener.handleEvent = function (event) {
      log(this === listener, window.event === event);
    };
    dispatchEvent(new Event('a'));
    log(window.event);
  }, 'TypeError true:true undefined'],
  ['a handler keeps its place until it is cleared, and cancels by returning false', () => {
    const send = () => log(dispatchEvent(new Event('message', { cancelable: true })));
    onmessage = () => log('old');
    addEventListener('message', () => log('listener'));
    onmessage = () => (log('new'), false);
    send();
    onmessage = 5;
    log(onmessage);
    onmessage = () => log('last');
    send();
  }, 'new listener false null listener last true'],
  ['init dictionaries are converted, with their defaults', () => {
    const error = new ErrorEvent('e', { lineno: -1, message: 7, filename: '\ud800', bubbles: 1 });
    log(error.lineno, error.colno, error.message, error.filename, error.error, error.bubbles);
    const message = new MessageEvent('m');
    log(message.data, message.source, Object.isFrozen(message.ports), message.isTrusted);
    const custom = new CustomEvent('c');
    custom.initCustomEvent('d', true, false, 3);
    log(custom.type, custom.detail, attempt(() => new PromiseRejectionEvent('p', {})));
  }, '4294967295:0:7:\ufffd:undefined:true null:null:true:false d:3:TypeError'],
  ['both classes can be extended', () => {
    class Ping extends CustomEvent {}
    class Bus extends EventTarget {}
    const bus = new Bus();
    bus.addEventListener(0, (event) => log(event instanceof Ping, event.detail, event.type));
    bus.dispatchEvent(new Ping('0', { detail: 1 }));
  }, 'true:1:0'],
  ['dependent signals are all marked before any hears of it', () => {
    const controller = new AbortController();
    const first = AbortSignal.any([controller.signal, controller.signal]);
    const second = AbortSignal.any([first]);
    second.onabort = () => log('second', second.reason);
    first.onabort = () => log('first');
    controller.signal.onabort = (event) => log('source', second.aborted, event.isTrusted);
    controller.abort('why');
    controller.abort('again');
    log(attempt(() => AbortSignal.any([AbortSignal.abort()]).throwIfAborted()));
  }, 'source:true:true first second:why AbortError'],
]);

allows([
  ['microtasks run between listeners only when the stack is empty', () => {
    for (const name of ['a', 'b']) {
      addEventListener('message', () => {
        log(name);
        queueMicrotask(() => log(`after-${name}`));
      });
    }
    dispatchEvent(new Event('message'));
    postMessage(0);
  }, 'a b after-a after-b a after-a b after-b'],
  ['timeout signals keep their order, but not against timers', () => {
    AbortSignal.timeout(5).onabort = (event) => log(event.target.reason.name);
    AbortSignal.timeout(5).onabort = () => log('second');
    setTimeout(log, 5, 'timer');
  }, 'TimeoutError second timer', 'TimeoutError timer second', 'timer TimeoutError second'],
]);
