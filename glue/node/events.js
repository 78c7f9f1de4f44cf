// npm's `events`, with what Node has added since.
const EventEmitter = require('events');
const { abortError, codedError, refuse, requireType } = require('./shared.js');

const errorMonitor = Symbol('events.errorMonitor');
const capturing = Symbol('captureRejections');
const captureRejectionSymbol = Symbol.for('nodejs.rejection');
const { emit } = EventEmitter.prototype;
const { init } = /** @type {typeof EventEmitter & { init(): void }} */ (EventEmitter);

function Emitter(options) {
  init.call(this);
  if (options?.captureRejections ?? module.exports.captureRejections)
    Object.defineProperty(this, capturing, { value: true });
}
Object.defineProperty(Emitter, 'name', { value: 'EventEmitter' });
Object.defineProperty(
  Emitter,
  'defaultMaxListeners',
  Object.getOwnPropertyDescriptor(EventEmitter, 'defaultMaxListeners'),
);
Emitter.prototype = Object.assign(EventEmitter.prototype, {
  constructor: Emitter,
  /** @this {InstanceType<typeof EventEmitter>} */
  emit(type, ...values) {
    if (type === 'error' && this._events?.[errorMonitor]) emit.call(this, errorMonitor, ...values);
    if (type === 'error' && !this._events?.error && !(values[0] instanceof Error)) {
      throw Object.assign(
        codedError(Error, 'ERR_UNHANDLED_ERROR', `Unhandled error. (${require('gyre:native').inspect({}, values[0])})`),
        { context: values[0] },
      );
    }
    if (!this[capturing] || type === 'error') return emit.call(this, type, ...values);
    /** @type {Function[]} */
    const listeners = this.rawListeners(type);
    const pass = (error) =>
      this[captureRejectionSymbol] ? this[captureRejectionSymbol](error, type, ...values) : this.emit('error', error);
    for (const listener of listeners)
      listener.apply(this, values)?.then?.(undefined, (error) => process.nextTick(pass, error));
    return listeners.length > 0;
  },
});

// The port prints its warning of a leak at once, where Node emits it in a tick.
for (const name of ['on', 'prependListener']) {
  const add = EventEmitter.prototype[name];
  EventEmitter.prototype[name] = function (type, listener) {
    requireType(typeof listener === 'function', 'listener', 'of type function');
    const limit = this._maxListeners;
    const most = limit ?? Emitter.defaultMaxListeners;
    this._maxListeners = 0;
    try {
      add.call(this, type, listener);
    } finally {
      if (this._maxListeners === 0) this._maxListeners = limit;
    }
    const listeners = this._events[type];
    if (!most || !Array.isArray(listeners) || listeners.length <= most || listeners.warned) return this;
    listeners.warned = true;
    process.emitWarning(
      `Possible EventEmitter memory leak detected. ${listeners.length} ${String(type)} listeners added to ` +
        `[${this.constructor.name}]. MaxListeners is ${most}. Use emitter.setMaxListeners() to increase limit`,
      'MaxListenersExceededWarning',
    );
    return this;
  };
}
EventEmitter.prototype.addListener = EventEmitter.prototype.on;
refuse(Emitter, 'events', 'EventEmitterAsyncResource', 'use EventEmitter');

/** Listens to an emitter or an EventTarget. @returns {() => void} Stops listening. */
function listen(source, type, listener) {
  const isEmitter = typeof source.on === 'function';
  source[isEmitter ? 'on' : 'addEventListener'](type, listener);
  return () => source[isEmitter ? 'removeListener' : 'removeEventListener'](type, listener);
}

/** Calls `fail` on an error event or an abort. @returns {() => void} Stops all listening. */
function watch(source, type, signal, listener, fail) {
  const stops = [listen(source, type, listener)];
  if (type !== 'error' && typeof source.on === 'function') stops.push(listen(source, 'error', fail));
  if (signal) stops.push(listen(signal, 'abort', () => fail(abortError(signal))));
  return () => stops.forEach((stop) => stop());
}

async function once(source, type, { signal = undefined } = {}) {
  if (signal?.aborted) throw abortError(signal);
  return new Promise((resolve, reject) => {
    const stop = watch(
      source,
      type,
      signal,
      (...values) => (stop(), resolve(values)),
      (error) => (stop(), reject(error)),
    );
  });
}

function on(source, type, { signal = undefined, close = [] } = {}) {
  if (signal?.aborted) throw abortError(signal);
  const events = [];
  const readers = [];
  let failure;
  let finished = false;
  const finish = () => {
    stops.forEach((stop) => stop());
    finished = true;
    for (const reader of readers.splice(0)) reader.resolve({ value: undefined, done: true });
    return Promise.resolve({ value: undefined, done: true });
  };
  const fail = (error) => {
    if (readers.length) readers.shift().reject(error);
    else failure = { error };
    finish();
  };
  const arrive = (...value) => (readers.length ? readers.shift().resolve({ value, done: false }) : events.push(value));
  const stops = [watch(source, type, signal, arrive, fail), ...close.map((name) => listen(source, name, finish))];
  return {
    next() {
      if (events.length) return Promise.resolve({ value: events.shift(), done: false });
      const failed = failure && Promise.reject(failure.error);
      failure = undefined;
      return failed ?? (finished ? finish() : new Promise((resolve, reject) => readers.push({ resolve, reject })));
    },
    return: finish,
    throw: fail,
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}

module.exports = Object.assign(Emitter, {
  EventEmitter: Emitter,
  init,
  once,
  on,
  errorMonitor,
  captureRejectionSymbol,
  captureRejections: false,
  listenerCount: (source, type) => source.listenerCount(type),
  getEventListeners: (source, type) =>
    source.listeners ? source.listeners(type) : require('gyre:native').listeners(source, type),
  getMaxListeners: (source) => source.getMaxListeners?.() ?? Emitter.defaultMaxListeners,
  setMaxListeners(count, ...sources) {
    if (!sources.length) Emitter.defaultMaxListeners = count;
    for (const source of sources) source.setMaxListeners?.(count); // gyre's EventTargets have no such limit.
  },
  addAbortListener(signal, listener) {
    if (signal.aborted) queueMicrotask(() => listener());
    else signal.addEventListener('abort', listener, { once: true });
    return { [Symbol.dispose]: () => signal.removeEventListener('abort', listener) };
  },
});
