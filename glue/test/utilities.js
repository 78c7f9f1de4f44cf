// The `jest` and `vi` objects.
import native from 'gyre:native';
import { waitFor } from './runs.js';
import { NO_MODULE_MOCKS, refuse, root } from './suites.js';

const { now: realNow } = Date;

/** @param {object} self @param {'jest' | 'vi'} owner */
function addFakeTimers(self, owner) {
  let clock;
  /** Jest only warns, and Vitest throws. @param {Function} action */
  const whenFake =
    (action) =>
    (...values) => {
      if (clock) return action(...values);
      const message = `The timers are not fake: call ${owner}.useFakeTimers() first`;
      if (owner === 'vi') throw new Error(message);
      console.warn(message);
    };
  const toOptions = (given) => (typeof given === 'number' ? { timeout: given } : given);
  const advance = (ms) => clock?.tick(ms);
  Object.assign(self, {
    /** @param {Record<string, any>} options */
    useFakeTimers({
      doNotFake = [],
      toNotFake = doNotFake,
      advanceTimers,
      timerLimit = owner === 'vi' ? 1e4 : 1e5,
      legacyFakeTimers,
      ...config
    } = {}) {
      if (legacyFakeTimers) native.refuse('legacyFakeTimers', 'use the default fake timers');
      const { install, timers } = require('gyre:test_fake_timers');
      const kept = [...toNotFake, ...(owner === 'vi' ? ['nextTick', 'queueMicrotask'] : [])];
      const now = config.now ?? Date.now();
      self.useRealTimers();
      clock = native.quietly(() =>
        install({
          toFake: Object.keys(timers).filter((name) => !kept.includes(name)),
          loopLimit: timerLimit,
          shouldClearNativeTimers: true,
          ignoreMissingTimers: true,
          shouldAdvanceTime: Boolean(advanceTimers),
          advanceTimeDelta: typeof advanceTimers === 'number' ? advanceTimers : undefined,
          ...config,
          now,
        }),
      );
      return self;
    },
    useRealTimers: () => ((clock = void clock?.uninstall()), self),
    isFakeTimers: () => Boolean(clock),
    getTimerCount: whenFake(() => clock.countTimers()),
    setSystemTime: (time) =>
      void (clock
        ? clock.setSystemTime(new Date(time))
        : self.useFakeTimers({ now: new Date(time), toFake: ['Date'] })),
    now: () => clock?.now ?? realNow(),
    getMockedSystemTime: () => (clock ? new Date(clock.now) : null),
    getRealSystemTime: realNow,
    runAllTicks: whenFake(() => void clock.runMicrotasks()),
    clearAllTimers: () => void clock?.reset(),
    // Timers that are due at the same moment make one step.
    advanceTimersToNextTimer: whenFake((steps = 1) => {
      for (; steps > 0 && clock.countTimers(); steps--) (clock.next(), clock.tick(0));
      return self;
    }),
    advanceTimersToNextTimerAsync: whenFake(async (steps = 1) => {
      for (; steps > 0; steps--) (await clock.nextAsync(), clock.tick(0));
    }),
    waitFor: (condition, options) => waitFor(condition, toOptions(options), advance),
    waitUntil: (condition, options) => {
      // Only a false result is tried again.
      /** @returns {Promise<{ value?: unknown, error?: unknown, threw?: boolean }>} */
      const attempt = async () =>
        (await (async () => condition())().then(
          (value) => value && { value },
          (error) => ({ error, threw: true }),
        )) || Promise.reject(new Error('Timed out in waitUntil'));
      return waitFor(attempt, toOptions(options), advance).then(({ value, error, threw }) =>
        threw ? Promise.reject(error) : value,
      );
    },
  });
  for (const [name, method] of Object.entries({
    advanceTimersByTime: 'tick',
    advanceTimersToNextFrame: 'runToFrame',
    runAllTimers: 'runAll',
    runOnlyPendingTimers: 'runToLast',
  })) {
    self[name] = whenFake((...values) => (clock[method](...values), self));
    if (method !== 'runToFrame')
      self[`${name}Async`] = whenFake(async (...values) => void (await clock[`${method}Async`](...values)));
  }
}

/** Properties that are replaced until `restore` is called. */
function makeStubs() {
  const undoing = [];
  return {
    set(object, key, value) {
      const before = Object.getOwnPropertyDescriptor(object, key);
      const restore = () => void (before ? Object.defineProperty(object, key, before) : delete object[key]);
      undoing.unshift(restore);
      Object.defineProperty(object, key, { value, writable: true, configurable: true, enumerable: true });
      return { restore, replaceValue: (next) => void (object[key] = next) };
    },
    restore: () => undoing.splice(0).forEach((undo) => undo()),
  };
}

/** @param {'jest' | 'vi'} owner */
export function makeUtilities(owner) {
  const [globals, variables, properties] = [makeStubs(), makeStubs(), makeStubs()];
  const mocks = () => require('gyre:test_expect').mocks[owner];
  const self = {
    setTimeout: (timeout) => void (root.options.timeout = timeout),
    setConfig: ({ testTimeout, ...rest }) =>
      void (Object.keys(rest).length
        ? native.refuse(`The setting ${Object.keys(rest)[0]}`, 'only testTimeout can be set')
        : self.setTimeout(testTimeout)),
    stubGlobal: (name, value) => (globals.set(globalThis, name, value), self),
    unstubAllGlobals: () => (globals.restore(), self),
    stubEnv: (name, value) => (
      variables.set(process.env, name, String(value)),
      value === undefined && delete process.env[name],
      self
    ),
    unstubAllEnvs: () => (variables.restore(), self),
    replaceProperty: properties.set,
    restoreAllMocks: () => (properties.restore(), mocks().restoreAllMocks(), self),
    mocked: (value) => value,
    retryTimes: () => self, // A retry would only hide the failure that is looked for.
  };
  addFakeTimers(self, owner);
  for (const name of ['fn', 'spyOn', 'isMockFunction', 'clearAllMocks', 'resetAllMocks'])
    self[name] = (...values) => mocks()[name](...values);
  refuse(
    self,
    `${owner}.`,
    'mock doMock unmock doUnmock setMock unstable_mockModule hoisted resetModules isolateModules requireActual ' +
      'requireMock importActual importMock createMockFromModule',
    NO_MODULE_MOCKS,
  );
  const isMissing = (key) => typeof key === 'string' && key !== 'then' && !(key in self);
  return new Proxy(self, {
    get: (_, key) =>
      isMissing(key)
        ? () => native.refuse(`${owner}.${String(key)}`, 'docs/proving-tests.md lists what there is')
        : self[key],
  });
}
