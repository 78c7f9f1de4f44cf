// node:test's `mock.timers`. Unlike Sinon's clock, this one jumps to the end of a tick before any timer runs.
import native from 'gyre:native';

const APIS = ['setTimeout', 'setInterval', 'setImmediate', 'Date', 'scheduler.wait', 'AbortSignal.timeout'];
const fault = (code, message, more) => Object.assign(new Error(message, more), { code });
const aborted = (signal) =>
  Object.assign(fault('ABORT_ERR', 'The operation was aborted', { cause: signal.reason }), { name: 'AbortError' });

export function makeMockTimers() {
  /** @type {Set<{ due: number, period?: number, fire(): void }>} Oldest first. */
  const waiting = new Set();
  /** @type {(() => void)[] | undefined} Set while the timers are enabled. */
  let undoing;
  let now = 0;

  const clear = (timer) => void waiting.delete(timer);
  function start(repeats, callback, delay = 1, ...values) {
    const ms = delay <= 2 ** 31 - 1 ? Number(delay) : 1;
    const timer = {
      due: now + ms,
      period: repeats ? ms : undefined,
      fire: () => callback(...values),
      hasRef: () => true,
      ref: () => timer,
      unref: () => timer,
      refresh: () => timer,
      close: () => (clear(timer), timer),
      [Symbol.dispose]: () => clear(timer),
    };
    waiting.add(timer);
    return timer;
  }

  async function wait(ms, value, { signal = undefined } = {}) {
    if (signal?.aborted) throw aborted(signal);
    const { promise, resolve, reject } = Promise.withResolvers();
    const timer = start(false, resolve, ms);
    signal?.addEventListener('abort', () => (clear(timer), reject(aborted(signal))));
    await promise;
    return value;
  }

  function replace(owner, name, value) {
    const before = Object.getOwnPropertyDescriptor(owner, name);
    undoing.unshift(() => (before ? Object.defineProperty(owner, name, before) : delete owner[name]));
    Object.defineProperty(owner, name, { value, writable: true, configurable: true });
  }

  function replaceTimer(name, set, promised) {
    const timers = process.getBuiltinModule('timers');
    for (const owner of [globalThis, timers]) {
      replace(owner, `set${name}`, set);
      replace(owner, `clear${name}`, clear);
    }
    replace(timers.promises, `set${name}`, promised);
  }

  const installers = {
    setTimeout: () => replaceTimer('Timeout', (...given) => start(false, ...given), wait),
    setInterval: () =>
      replaceTimer(
        'Interval',
        (...given) => start(true, ...given),
        () => native.refuse('A mock of the setInterval of timers/promises', 'leave setInterval out of apis'),
      ),
    setImmediate: () =>
      replaceTimer(
        'Immediate',
        (callback, ...values) => start(false, callback, -1, ...values),
        (...given) => wait(-1, ...given),
      ),
    'scheduler.wait': () =>
      replace(process.getBuiltinModule('timers').promises.scheduler, 'wait', (ms, options) =>
        wait(ms, undefined, options),
      ),
    'AbortSignal.timeout': () =>
      replace(AbortSignal, 'timeout', (ms) => {
        const controller = new AbortController();
        start(false, () => controller.abort(), ms);
        return controller.signal;
      }),
    Date: () =>
      replace(
        globalThis,
        'Date',
        new Proxy(Date, {
          apply: (Real) => String(new Real(now)),
          construct: (Real, given, made) => Reflect.construct(Real, given.length ? given : [now], made),
          get: (Real, key) => (key === 'now' ? () => now : Real[key]),
        }),
      ),
  };

  function requireEnabled() {
    if (!undoing) throw fault('ERR_INVALID_STATE', 'The timers are not mocked: call enable() first');
  }

  const self = {
    enable({ apis = APIS, now: time = 0 } = {}) {
      if (undoing) throw fault('ERR_INVALID_STATE', 'The timers are mocked already');
      const unknown = apis.find((api) => !APIS.includes(api));
      if (unknown) throw fault('ERR_INVALID_ARG_VALUE', `${unknown} cannot be mocked`);
      [undoing, now] = [[], Number(time)];
      for (const api of apis) installers[api]();
    },
    tick(ms = 1) {
      requireEnabled();
      now += ms;
      while (waiting.size) {
        const first = waiting.values().reduce((best, timer) => (timer.due < best.due ? timer : best));
        if (first.due > now) return;
        if (first.period === undefined) clear(first);
        else first.due += first.period;
        first.fire();
      }
    },
    runAll: () => self.tick(waiting.values().reduce((last, { due }) => Math.max(last, due), now) - now),
    setTime: (ms) => void (requireEnabled(), (now = ms)),
    reset() {
      undoing?.forEach((undo) => undo());
      undoing = undefined;
      waiting.clear();
    },
    [Symbol.dispose]: () => self.reset(),
  };
  return self;
}
