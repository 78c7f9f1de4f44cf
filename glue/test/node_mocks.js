// node:test's `mock`.
import { makeMockTimers } from './node_timers.js';
import { NO_MODULE_MOCKS, refuse } from './suites.js';

export function makeMocks() {
  const made = [];
  const fn = (...given) => {
    const [original = function () {}, first = original] = given.filter((item) => typeof item === 'function');
    const times = given.find((item) => typeof item === 'object')?.times ?? Infinity;
    const once = new Map();
    let implementation = first;
    let calls = [];
    const mock = {
      get calls() {
        return [...calls];
      },
      callCount: () => calls.length,
      resetCalls: () => void (calls = []),
      mockImplementation: (next) => void (implementation = next),
      mockImplementationOnce: (next, call = calls.length) => void once.set(call, next),
      restore: () => void (implementation = original),
    };
    made.push(mock);
    const record = (call, perform) => {
      try {
        return (call.result = perform(once.get(calls.length) ?? (calls.length < times ? implementation : original)));
      } catch (error) {
        throw (call.error = error);
      } finally {
        calls.push({ error: undefined, result: undefined, target: undefined, ...call });
      }
    };
    return new Proxy(original, {
      apply: (_, self, values) =>
        record({ arguments: values, this: self }, (chosen) => Reflect.apply(chosen, self, values)),
      construct: (target, values, made) =>
        record({ arguments: values, target }, (chosen) => Reflect.construct(chosen, values, made)),
      get: (target, key) => (key === 'mock' ? mock : target[key]),
    });
  };
  const replace =
    (part) =>
    (object, key, ...rest) => {
      let owner = object;
      while (owner && !Object.hasOwn(owner, key)) owner = Object.getPrototypeOf(owner);
      const before = owner && Object.getOwnPropertyDescriptor(owner, key);
      const options = rest.find((item) => typeof item === 'object');
      const field = options?.getter ? 'get' : options?.setter ? 'set' : part;
      if (typeof before?.[field] !== 'function')
        throw new TypeError(`Cannot mock ${String(key)}, which is not a method`);
      const spy = fn(before[field], ...rest);
      spy.mock.restore = () => void Object.defineProperty(object, key, before);
      Object.defineProperty(object, key, { ...before, [field]: spy });
      return spy;
    };
  const property = (object, key, ...given) => {
    const before = Object.getOwnPropertyDescriptor(object, key);
    if (!before) throw new TypeError(`Cannot mock ${String(key)}, which is not a property of the object`);
    let value = given.length ? given[0] : object[key];
    const accesses = [];
    const mock = refuse(
      {
        accesses,
        accessCount: () => accesses.length,
        resetAccesses: () => void (accesses.length = 0),
        mockImplementation: (next) => void (object[key] = next),
        restore: () => void Object.defineProperty(object, key, before),
      },
      "A mock property's ",
      'mockImplementationOnce',
      'use mock.getter',
    );
    made.push(mock);
    Object.defineProperty(object, key, {
      get: () => (accesses.push({ type: 'get', value }), value),
      set(next) {
        accesses.push({ type: 'set', value: (value = next) });
      },
    });
    return new Proxy(object, { get: (target, name) => (name === 'mock' ? mock : target[name]) });
  };
  const timers = makeMockTimers();
  const restoreAll = () => made.forEach((mock) => mock.restore());
  const mocks = {
    fn,
    timers,
    property,
    restoreAll,
    method: replace('value'),
    getter: replace('get'),
    setter: replace('set'),
    reset: () => (restoreAll(), timers.reset()),
  };
  return refuse(mocks, 'mock.', 'module', NO_MODULE_MOCKS);
}
