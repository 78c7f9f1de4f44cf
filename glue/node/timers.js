const { abortError } = require('./shared.js');

const { setTimeout, clearTimeout, setInterval, clearInterval, setImmediate, clearImmediate } = globalThis;

/** @param {(resolve: (value: unknown) => void) => object} start @param {(timer: object) => void} clear */
function promised(start, clear, { signal = undefined, ref = true } = {}) {
  if (signal?.aborted) return Promise.reject(abortError(signal));
  const { promise, resolve, reject } = Promise.withResolvers();
  const timer = start(resolve);
  if (!ref) timer.unref();
  if (!signal) return promise;
  const cancel = () => (clear(timer), reject(abortError(signal)));
  signal.addEventListener('abort', cancel);
  // As in Node, the listener is taken off through further promises, which cost microtasks.
  return new Promise((ok, fail) =>
    new Promise((...both) => promise.then(...both))
      .finally(() => signal.removeEventListener('abort', cancel))
      .then(ok, fail),
  );
}

const promises = {
  setTimeout: (ms, value, options) => promised((resolve) => setTimeout(resolve, ms, value), clearTimeout, options),
  setImmediate: (value, options) => promised((resolve) => setImmediate(resolve, value), clearImmediate, options),
  async *setInterval(ms, value, { signal = undefined, ref = true } = {}) {
    if (signal?.aborted) throw abortError(signal);
    let owed = 0;
    let wake;
    const interval = setInterval(() => (owed++, wake?.(), (wake = undefined)), ms);
    const cancel = () => (clearInterval(interval), wake?.(Promise.reject(abortError(signal))), (wake = undefined));
    if (!ref) interval.unref();
    signal?.addEventListener('abort', cancel, { once: true });
    try {
      while (!signal?.aborted) {
        if (!owed) await new Promise((resolve) => (wake = resolve));
        for (; owed > 0; owed--) yield value;
      }
      throw abortError(signal);
    } finally {
      clearInterval(interval);
      signal?.removeEventListener('abort', cancel);
    }
  },
  scheduler: {
    wait: (ms, options) => promises.setTimeout(ms, undefined, options),
    yield: () => promises.setImmediate(),
  },
};

module.exports = { setTimeout, clearTimeout, setInterval, clearInterval, setImmediate, clearImmediate, promises };
