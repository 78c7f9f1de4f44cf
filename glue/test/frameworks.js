// What a test file finds in the place of its framework. src/test/harness.c calls the exports.
import native from 'gyre:native';
import { globals, onTestFinished, vitest } from './bdd.js';
import { nodeTest, waitFor } from './node_test.js';
import { NO_MODULE_MOCKS, NO_SNAPSHOTS, current, refuse, root } from './suites.js';

export { collect, run } from './suites.js';
export { current, NO_SNAPSHOTS };

const library = () => require('gyre:test_expect');

/** The `jest` and `vi` objects. */
function makeUtilities(owner) {
  let clock;
  const fake = () => {
    if (!clock) throw new Error(`The timers are not fake: call ${owner}.useFakeTimers() first`);
    return clock;
  };
  const self = {
    useFakeTimers({ doNotFake = [], ...config } = {}) {
      const { install, timers } = require('gyre:test_fake_timers');
      const kept = owner === 'vi' ? ['nextTick', 'queueMicrotask'] : doNotFake;
      self.useRealTimers();
      clock = install({ now: Date.now(), toFake: Object.keys(timers).filter((name) => !kept.includes(name)), shouldAdvanceTime: Boolean(config.advanceTimers), ...config });
      return self;
    },
    useRealTimers: () => ((clock = void clock?.uninstall()), self),
    isFakeTimers: () => Boolean(clock),
    getTimerCount: () => fake().countTimers(),
    setSystemTime: (time) => void (clock ? clock.setSystemTime(time) : self.useFakeTimers({ now: time, toFake: ['Date'] })),
    setTimeout: (timeout) => void (root.options.timeout = timeout),
    stubGlobal: (name, value) => ((globalThis[name] = value), self),
    mocked: (value) => value,
    retryTimes: () => self, // A retry would only hide the failure that is looked for.
    waitFor: (condition, options) => waitFor(condition, typeof options === 'number' ? { timeout: options } : options),
  };
  for (const [name, method] of Object.entries({ advanceTimersByTime: 'tick', advanceTimersToNextTimer: 'next', runAllTimers: 'runAll', runOnlyPendingTimers: 'runToLast' })) {
    self[name] = (...values) => (fake()[method](...values), self);
    self[`${name}Async`] = async (...values) => void (await fake()[`${method}Async`](...values));
  }
  self.runAllTicks = () => void fake().runMicrotasks();
  self.clearAllTimers = () => void clock?.reset();
  for (const name of ['fn', 'spyOn', 'isMockFunction', 'clearAllMocks', 'resetAllMocks', 'restoreAllMocks']) self[name] = (...values) => library().spy[name](...values);
  refuse(self, `${owner}.`, 'mock doMock unmock doUnmock setMock unstable_mockModule hoisted resetModules isolateModules requireActual requireMock importActual importMock createMockFromModule', NO_MODULE_MOCKS);
  const isMissing = (key) => typeof key === 'string' && key !== 'then' && !(key in self);
  return new Proxy(self, { get: (_, key) => (isMissing(key) ? () => native.refuse(`${owner}.${key}`, 'docs/testing.md lists what there is') : self[key]) });
}

/** @param {object} target @param {string[]} names Exports of the assertion library, which loads at first use. */
function addLazily(target, names) {
  for (const name of names) {
    const set = (value) => Object.defineProperty(target, name, { value, writable: true });
    Object.defineProperty(target, name, { get: () => library()[name], set, configurable: true, enumerable: true });
  }
  return target;
}

export function install() {
  const [jest, vi] = [makeUtilities('jest'), makeUtilities('vi')];
  addLazily(Object.assign(globalThis, globals, { jest, vi }), ['expect']);
  native.provide({
    __proto__: null,
    ...refuse({}, 'The framework ', 'ava tape', 'it runs the tests of node:test, Mocha, Jest and Vitest'),
    mocha: globals,
    '@jest/globals': addLazily({ ...globals, jest }, ['expect']),
    vitest: addLazily(refuse({ ...vitest, vi, vitest: vi, onTestFinished }, "Vitest's ", 'bench expectTypeOf assertType inject onTestFailed', 'docs/testing.md lists what there is'), ['expect', 'assert', 'chai']),
    ...(native.onNode && { 'node:test': nodeTest }),
  });
}

/** Loads the assertion library once for the file, rather than once in each test. */
export const warm = () => native.usesExpect && void library();
