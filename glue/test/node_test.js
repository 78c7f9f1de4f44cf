// node:test. A subtest is a part of its parent, and is explored with it.
import native from 'gyre:native';
import { NO_MODULE_MOCKS, NO_SNAPSHOTS, addHook, addSuite, addTest, current, fullName, isAsync, newSuite, refuse, runWithHooks, untilDone } from './suites.js';

const { setTimeout } = globalThis;

function makeMocks() {
  const made = [];
  let clock;
  const fn = (...given) => {
    const [original = function () {}, first = original] = given.filter((item) => typeof item === 'function');
    const times = given.find((item) => typeof item === 'object')?.times ?? Infinity;
    const once = new Map();
    let implementation = first;
    let calls = [];
    const mock = {
      get calls() { return [...calls]; },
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
      apply: (_, self, values) => record({ arguments: values, this: self }, (chosen) => Reflect.apply(chosen, self, values)),
      construct: (target, values, made) => record({ arguments: values, target }, (chosen) => Reflect.construct(chosen, values, made)),
      get: (target, key) => (key === 'mock' ? mock : target[key]),
    });
  };
  const replace = (part) => (object, key, ...rest) => {
    let owner = object;
    while (owner && !Object.hasOwn(owner, key)) owner = Object.getPrototypeOf(owner);
    const before = owner && Object.getOwnPropertyDescriptor(owner, key);
    const options = rest.find((item) => typeof item === 'object');
    const field = options?.getter ? 'get' : options?.setter ? 'set' : part;
    if (typeof before?.[field] !== 'function') throw new TypeError(`Cannot mock ${String(key)}, which is not a method`);
    const spy = fn(before[field], ...rest);
    spy.mock.restore = () => void Object.defineProperty(object, key, before);
    Object.defineProperty(object, key, { ...before, [field]: spy });
    return spy;
  };
  const timers = {
    enable({ apis = ['setTimeout', 'setInterval', 'setImmediate', 'Date'], now = 0 } = {}) {
      clock = require('gyre:test_fake_timers').install({ now, toFake: apis.flatMap((api) => (api === 'Date' ? api : [api, api.replace('set', 'clear')])) });
    },
    tick: (ms = 1) => void clock.tick(ms),
    runAll: () => void clock.runToLast(),
    setTime: (ms) => clock.setSystemTime(ms),
    reset: () => void (clock = void clock?.uninstall()),
  };
  const restoreAll = () => made.forEach((mock) => mock.restore());
  const mocks = { fn, timers, restoreAll, method: replace('value'), getter: replace('get'), setter: replace('set'), reset: () => (restoreAll(), timers.reset()) };
  return refuse(refuse(mocks, 'mock.', 'property', 'use mock.getter'), 'mock.', 'module', NO_MODULE_MOCKS);
}

/** test([name][, options][, body]). Without --test-only, Node runs every test. */
function parse(given, more) {
  const body = given.find((item) => typeof item === 'function');
  const options = { ...given.find((item) => typeof item === 'object'), ...more, only: false };
  const name = given.find((item) => typeof item === 'string') ?? (body?.name || '<anonymous>');
  options.fails = options.expectFailure;
  if (Object(options.fails) === options.fails) return [name, options, () => native.refuse('A matcher in expectFailure', 'use assert.throws or assert.rejects')];
    if (options.signal) return [name, options, () => native.refuse('The signal option of a test', 'use t.signal, or a timeout')];
  return [name, options, body ?? (() => {})];
}

const call = (body, context) => (body.length > 1 ? untilDone((done) => body.call(context, context, done)) : body.call(context, context));
const stepOf = (body, options) => ({ call: (run) => call(body, contextOf(run)), timeout: options?.timeout, fallback: 0 });

function contextOf(run) {
  if (run.context) return run.context;
  const inner = newSuite(run.test.name, run.test.parent, {});
  const mock = makeMocks();
  let subtests = Promise.resolve();
  let counted = 0;
  let planned = run.test.options.plan;
  const subtest = (...given) => {
    const [name, options, body] = parse(given);
    counted++;
    if (options.skip || options.todo) return subtests;
    const start = () => runWithHooks({ name, parent: inner, options, step: stepOf(body), isSubtest: true }, [inner], ['beforeEach', 'afterEach']);
    const ended = (run.test.options.concurrency ? start() : subtests.then(start)).then(() => void (current.run = run), native.fail);
    subtests = Promise.all([subtests, ended]);
    return ended;
  };
  const counting = (check) => (...values) => (counted++, check(...values));
  run.checks.push(async () => {
    await subtests;
    if (planned !== undefined && planned !== counted) throw new Error(`The plan was for ${planned} assertions, but there were ${counted}`);
  });
    // Node's runner listens too, so a test's own handler does not save it.
  globalThis.process?.once('uncaughtExceptionMonitor', (error) => process.listenerCount('uncaughtException') && native.fail(error));
  const controller = new AbortController();
  run.cleanups.push(() => (controller.abort(), mock.reset()));
  return (run.context = {
    name: run.test.name, fullName: fullName(run.test), signal: controller.signal, mock, test: subtest,
    get assert() {
      const checks = Object.entries(process.getBuiltinModule('assert')).filter(([name]) => /^[a-z]/.test(name));
      return refuse(Object.fromEntries(checks.map(([name, check]) => [name, counting(check)])), 't.assert.', 'snapshot fileSnapshot', NO_SNAPSHOTS);
    },
    plan: (count, options) => void (options?.wait ? native.refuse('The wait option of t.plan', 'await the work') : (planned = count)),
    skip: () => void (run.skipped = true),
    todo: () => void (run.skipped = true),
    runOnly() {},
    diagnostic: (message) => console.log(message),
    before: (body) => void (subtests = subtests.then(() => call(body, run.context))),
    after: (body) => void run.cleanups.splice(-1, 0, () => call(body, run.context)),
    beforeEach: (body, options) => void inner.hooks.beforeEach.push(stepOf(body, options)),
    afterEach: (body, options) => void inner.hooks.afterEach.push(stepOf(body, options)),
    waitFor,
  });
}

/** Counts its tries rather than read the clock, so that delay which gyre adds cannot use them up. */
export async function waitFor(condition, { interval = 50, timeout = 1000 } = {}) {
  for (let waited = 0; ; waited += interval || 1) {
    try {
      return await condition();
    } catch (error) {
      if (waited >= timeout) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, interval));
  }
}

function withShorthands(add) {
  const make = (more) => (...given) => Promise.resolve(void add(given, more));
  return Object.assign(make(), { skip: make({ skip: true }), todo: make({ todo: true }), only: make() });
}

const test = withShorthands((given, more) => {
  const [name, options, body] = parse(given, more);
  if (current.run) return contextOf(current.run).test(name, options, body);
  addTest(name, options, stepOf(body));
});
const describe = withShorthands((given, more) => {
  const [name, options, body] = parse(given, more);
  addSuite(name, options, () => body({ name }), isAsync(body));
});
const hook = (kind) => (body, options) => (current.run ? contextOf(current.run)[kind](body, options) : addHook(kind, stepOf(body, options)));

export const nodeTest = Object.assign(refuse(test, "node:test's ", 'run', 'gyre test is the runner'), {
  test, it: test, describe, suite: describe, mock: makeMocks(),
  before: hook('before'), after: hook('after'), beforeEach: hook('beforeEach'), afterEach: hook('afterEach'),
  snapshot: refuse({}, 'snapshot.', 'setDefaultSnapshotSerializers setResolveSnapshotPath', NO_SNAPSHOTS),
});
