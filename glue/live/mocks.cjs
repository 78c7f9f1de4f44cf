// A mock that answers at once hides the races that a network would show, so its answer may be late.
'use strict';
const { existsSync, readFileSync } = require('node:fs');
const { setTimeout: realSetTimeout } = require('node:timers');
const { inspect, types } = require('node:util');
const { native } = require('./native.cjs');

/** @typedef {typeof import('./tracer.cjs')} Tracer */

/** The answers that have been held. @type {{ hasArrived: boolean, wasOvertaken: boolean }[]} */
const held = [];
/** @type {any} */
let realm = globalThis;
/** @type {Tracer | undefined} */
let tracer;
/** @type {unknown} */
let realFetch;
let assignsFetch = false;
let spying = 0;
/** What each of our wrappers stands for. @type {WeakMap<Function, Function>} */
const originals = new WeakMap();

const isMock = (/** @type {any} */ value) => Boolean(value._isMockFunction || types.isProxy(value));
const isPending = (/** @type {unknown} */ promise) =>
  /^[^{]*{\s+<pending>/.test(inspect(promise, { depth: 0, customInspect: false }));

/** Then the test owns the clock, and has given the answers no time. */
function hasFakeTimers() {
  const { setTimeout } = realm;
  const isReplaced = /** @type {any} */ (require('node:timers')).setTimeout !== realSetTimeout;
  return isReplaced || !setTimeout || 'clock' in setTimeout || '_isMockFunction' in setTimeout;
}

/** @param {Promise<unknown>} answer */
function deliver(answer) {
  const delay = native.chooseMock();
  const noteAnswer = tracer?.noteMock();
  for (const other of held) other.wasOvertaken ||= !other.hasArrived;
  if (!delay) return (noteAnswer?.(false), answer);
  const state = { hasArrived: false, wasOvertaken: false };
  held.push(state);
  answer.catch(() => {});
  return new realm.Promise((/** @type {(answer: unknown) => void} */ resolve) => {
    const arrive = () => {
      state.hasArrived = true;
      for (const other of held) other.wasOvertaken ||= !other.hasArrived;
      noteAnswer?.(true);
      resolve(answer);
    };
    const wait = () => realSetTimeout(arrive, Math.ceil(delay));
    void (tracer ? tracer.unseen(wait) : wait());
  });
}

/**
 * A mock's promise that is still pending is one that the test itself settles, in the order that it means.
 * @param {unknown} implementation
 * @param {boolean} [isNetwork]
 */
function wrap(implementation, isNetwork) {
  if (typeof implementation !== 'function' || spying || originals.has(implementation)) return implementation;
  const wrapper = new Proxy(implementation, {
    apply(target, self, given) {
      const answer = Reflect.apply(target, self, given);
      return types.isPromise(answer) && (isNetwork || !isPending(answer)) && !hasFakeTimers()
        ? deliver(answer)
        : answer;
    },
  });
  originals.set(wrapper, implementation);
  return wrapper;
}

const unwrap = (/** @type {Function} */ value) => originals.get(value) ?? value;

/** @param {object} target @param {string} key @param {unknown} value */
function assign(target, key, value) {
  Object.defineProperty(target, key, { value, configurable: true, enumerable: true, writable: true });
}

/**
 * Jest and Vitest make mock functions in many ways, and each ends by assigning these methods.
 * @param {Function} prototype
 */
function watchMockFunctions(prototype) {
  /** @type {Record<string, (method: Function) => Function>} */
  const wrappers = { getMockImplementation: (get) => () => unwrap(get()) };
  for (const key of ['mockImplementation', 'mockImplementationOnce'])
    wrappers[key] = (set) =>
      /** @this {unknown} */
      function (/** @type {unknown} */ implementation) {
        return set.call(this, wrap(implementation));
      };
  for (const [key, decorate] of Object.entries(wrappers))
    Object.defineProperty(prototype, key, {
      configurable: true,
      set(method) {
        assign(this, key, typeof method === 'function' && !method._isMockFunction ? decorate(method) : method);
      },
    });
}

/** A spy that calls the real function is no mock. @param {any} owner @param {string} key */
function spareSpies(owner, key) {
  const spyOn = owner[key];
  owner[key] = function (/** @type {unknown[]} */ ...given) {
    spying++;
    try {
      return spyOn.apply(this, given);
    } finally {
      spying--;
    }
  };
}

/** Whatever has taken the place of `fetch` is a stub, as msw's is. Mock functions are seen to above. */
const wrapStub = (/** @type {unknown} */ stub) =>
  typeof stub !== 'function' || stub === realFetch || isMock(stub) ? stub : wrap(stub, true);

/** msw leaves `http` and XMLHttpRequest to interceptors, which await each listener of a request in turn. */
function wrapInterceptors() {
  for (const key of Object.getOwnPropertySymbols(realm)) {
    if (!/^(http|xhr|(client-request|xhr)-interceptor)$/.test(key.description ?? '')) continue;
    const emitter = realm[key]?.emitter;
    if (!emitter?.listeners || Object.hasOwn(emitter, 'listeners')) continue;
    const { listeners } = emitter;
    const travel = wrap(() => Promise.resolve(), true);
    emitter.listeners = (/** @type {string} */ event) => [
      ...(event === 'request' ? [travel] : []),
      ...listeners.call(emitter, event),
    ];
  }
}

function wrapFetch() {
  wrapInterceptors();
  const found = Object.getOwnPropertyDescriptor(realm, 'fetch');
  if (!found?.configurable || !('value' in found)) return;
  let value = wrapStub(found.value);
  // Only an accessor sees a stub that is assigned in the test itself, but it confuses some libraries.
  if (assignsFetch)
    Object.defineProperty(realm, 'fetch', {
      get: () => value,
      set(stub) {
        value = wrapStub(stub);
      },
    });
  else if (value !== found.value) Object.defineProperty(realm, 'fetch', { value });
}

/** @param {string} file */
function useFile(file) {
  assignsFetch = existsSync(file) && /\.fetch\s*=[^=]/.test(readFileSync(file, 'latin1'));
}

/** @param {typeof globalThis} testRealm @param {string} file @param {Tracer} [replayTracer] */
function watch(testRealm, file, replayTracer) {
  if (testRealm !== realm || !realFetch) realFetch = testRealm.fetch;
  realm = testRealm;
  tracer = replayTracer;
  useFile(file);
  for (const each of [globalThis, realm]) watchMockFunctions(each.Function.prototype);
}

/** Many correct tests rely on a mock being instant. They fail before its answer, or with no rival to it. */
const excusesFailure = () => held.some((answer) => !answer.hasArrived || !answer.wasOvertaken);

module.exports = { watch, useFile, wrap, wrapStub, wrapFetch, spareSpies, excusesFailure };
