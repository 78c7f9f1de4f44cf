// node:test. A subtest is a part of its parent, and is explored with it.
import native from 'gyre:native';
import { makeMocks } from './node_mocks.js';
import { pump, stopLoading } from './plan.js';
import { callersRun, limiter, newRun, performTest, untilDone, waitFor, widthOf } from './runs.js';
import {
  NO_SNAPSHOTS,
  addSuite,
  addTest,
  current,
  fullName,
  isAsync,
  newSuite,
  refuse,
  root,
  whenEnded,
} from './suites.js';

/** test([name][, options][, body]). Without --test-only, Node runs every test. */
function parse(given, more) {
  const body = given.find((item) => typeof item === 'function');
  const options = { ...given.find((item) => typeof item === 'object'), ...more, only: false };
  const name = given.find((item) => typeof item === 'string') ?? (body?.name || '<anonymous>');
  options.fails = options.expectFailure;
  if (Object(options.fails) === options.fails)
    return [name, options, () => native.refuse('A matcher in expectFailure', 'use assert.throws or assert.rejects')];
  if (options.signal)
    return [name, options, () => native.refuse('The signal option of a test', 'use t.signal, or a timeout')];
  return [name, options, body ?? (() => {})];
}

const call = (body, context) =>
  body.length === 2
    ? untilDone(
        (done) => body.call(context, context, done),
        (result) => result instanceof Promise,
      )
    : body.call(context, context);
const stepOf = (body, options) => ({
  call: (run) => call(body, contextOf(run)),
  timeout: options?.timeout,
  fallback: native.timeoutOr(0),
});

/** What the contexts of suites and of tests share. @param {import('./suites.js').Member} member */
const describeMember = (member, signal = new AbortController().signal) => ({
  name: member.name,
  fullName: fullName(member),
  filePath: process.argv[1],
  attempt: 0,
  signal,
  diagnostic: (message) => console.log(message),
  log: (message) => console.log(message),
});

/** t.plan. @param {import('./runs.js').Run} run */
function makePlan(run) {
  let [planned, counted] = [run.test.options.plan, 0];
  let wait, onMet;
  return {
    set: (count, options) => void ([planned, counted, wait] = [count, 0, options?.wait]),
    count: () => void (++counted === planned && onMet?.()),
    async check() {
      const started = native.now();
      if (wait && counted < planned) await new Promise((resolve) => (onMet = resolve));
      if (typeof wait === 'number' && native.now() - started > wait)
        throw new Error(`The plan was not met within ${wait} ms`);
      if (planned !== undefined && planned !== counted)
        throw new Error(`The plan was for ${planned} assertions, but there were ${counted}`);
    },
  };
}

/** @param {import('./runs.js').Run} run */
function contextOf(run) {
  if (run.context) return run.context;
  const { test } = run;
  const inner = newSuite(test.name, test.parent, { concurrency: test.options.concurrency });
  const [mock, plan, controller] = [makeMocks(), makePlan(run), new AbortController()];
  const inTurn = limiter(widthOf({ parent: inner, options: {} }));
  const unfinished = [];
  let prepared;
  const subtest = (...given) => {
    const [name, options, body] = parse(given);
    plan.count();
    if (run.isOver) run.fail(new Error(`The subtest ${name} was started after its parent had finished`));
    if (options.skip || options.todo) return Promise.resolve();
    const own = newRun({ name, parent: inner, options, step: stepOf(body) }, false);
    unfinished.push(inTurn(async () => (await prepared, performTest(own, run.fail ?? native.fail))));
    return unfinished.at(-1);
  };
  run.checks.push(async () => {
    while (unfinished.length) await unfinished.shift();
    await plan.check();
  });
  // Node's runner listens too, so a test's own handler does not save it.
  if (!process.listeners('uncaughtExceptionMonitor').includes(failIfHandled))
    process.on('uncaughtExceptionMonitor', failIfHandled);
  run.cleanups.push(() => (controller.abort(), mock.reset()));
  return (run.context = {
    ...describeMember(test, controller.signal),
    mock,
    test: subtest,
    plan: plan.set,
    waitFor: (condition, options) => waitFor(condition, options),
    get passed() {
      return Boolean(run.passed);
    },
    get assert() {
      const checks = Object.entries(process.getBuiltinModule('assert')).filter(([name]) => /^[a-z]/.test(name));
      const counting = checks.map(([name, check]) => [name, (...values) => (plan.count(), check(...values))]);
      return refuse(Object.fromEntries(counting), 't.assert.', 'snapshot fileSnapshot', NO_SNAPSHOTS);
    },
    skip: () => void (run.skipped = true),
    todo: () => void (run.skipped = run.todo = true),
    runOnly() {},
    before: (body) => void unfinished.push((prepared = Promise.all([prepared, call(body, run.context)]))),
    after: (body) => void run.cleanups.splice(-1, 0, () => call(body, run.context)),
    beforeEach: (body, options) => void inner.hooks.beforeEach.push(stepOf(body, options)),
    afterEach: (body, options) => void inner.hooks.afterEach.push(stepOf(body, options)),
  });
}

const failIfHandled = (error) => process.listenerCount('uncaughtException') && native.fail(error);

/** The end of a top-level test or suite. As a subclass, it is told when it is awaited. */
class Ending extends Promise {
  static [Symbol.species] = Promise;
  /** @type {(() => void) | undefined} */
  watch;
  then(...handlers) {
    stopLoading();
    this.watch?.();
    return super.then(...handlers);
  }
}

/** @param {import('./suites.js').Member} member */
function endOf(member) {
  if (member.parent !== root) return Promise.resolve();
  // The caller may go on to declare more, as one of a batch.
  if (current.isCollected) Promise.resolve().then(pump);
  const { promise, resolve } = Ending.withResolvers();
  return Object.assign(promise, { watch: () => whenEnded(member, () => resolve(undefined)) });
}

/** The context of the test whose code is calling, if it is a test's. */
const callersContext = () => (callersRun()?.test.step ? contextOf(callersRun()) : undefined);

function withShorthands(add) {
  const make =
    (more) =>
    (...given) =>
      add(...parse(given, more));
  return Object.assign(make(), {
    skip: make({ skip: true }),
    todo: make({ todo: true }),
    only: make(),
    expectFailure: make({ expectFailure: true }),
  });
}

const test = withShorthands(
  (name, options, body) => callersContext()?.test(name, options, body) ?? endOf(addTest(name, options, stepOf(body))),
);
const describe = withShorthands((name, options, body) => {
  const enter = (suite) => body(describeMember(suite));
  return callersContext()?.test(name, options, body) ?? endOf(addSuite(name, options, enter, isAsync(body)));
});
const hook = (kind) => (body, options) =>
  void (callersContext()
    ? callersContext()[kind](body, options)
    : current.suite.hooks[kind].push(stepOf(body, options)));

export const nodeTest = Object.assign(refuse(test, "node:test's ", 'run', 'gyre test is the runner'), {
  test,
  it: test,
  describe,
  suite: describe,
  mock: makeMocks(),
  before: hook('before'),
  after: hook('after'),
  beforeEach: hook('beforeEach'),
  afterEach: hook('afterEach'),
  snapshot: refuse({}, 'snapshot.', 'setDefaultSnapshotSerializers setResolveSnapshotPath', NO_SNAPSHOTS),
});
