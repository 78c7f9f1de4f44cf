// One run of a test, with its hooks.
import native from 'gyre:native';
import { inherited, lineage } from './suites.js';

/** @typedef {import('./suites.js').Suite} Suite */
/** @typedef {import('./suites.js').Member} Member */
/** @typedef {object} Run Of a test, or of the `before` and `after` hooks of a suite.
 * @property {Member} test
 * @property {Suite} suite That of the step which is running.
 * @property {boolean} isTimed Whether its steps are the ones that the harness times.
 * @property {Function[]} checks Called once the body has passed.
 * @property {Function[]} lateChecks Called once the hooks have run too.
 * @property {Function[]} cleanups Called after the hooks.
 * @property {Function[]} finishers Called after those: Vitest's `onTestFinished`.
 * @property {number} assertions
 * @property {number} [timeout] That of the step which is running.
 * @property {(error: unknown) => void} [fail]
 * @property {(error: unknown) => void} [onFailure] The second is the test's own.
 * @property {object} [context] node:test's. @property {object} [vitest] Vitest's context.
 * @property {{ onFinished: Function[], result?: { errors: Error[] } }} [record] See expect.js.
 * @property {boolean} [skipped] @property {boolean} [todo] @property {boolean} [passed] @property {boolean} [isOver] */

export const SKIPPED = Symbol('skipped');
const { setTimeout } = globalThis;

/** On Node, a run follows its own callbacks. @type {import('node:async_hooks').AsyncLocalStorage<Run> | undefined} */
let storage;
/** @type {Run | undefined} */
let latest;

export const followCallbacks = () => void (storage = new (process.getBuiltinModule('async_hooks').AsyncLocalStorage)());
export const callersRun = () => storage?.getStore();
export const currentRun = () => (callersRun()?.isOver === false ? callersRun() : latest);

/** @returns {Run} */
export const newRun = (test, isTimed) => ({
  test,
  suite: test.parent,
  isTimed,
  checks: [],
  lateChecks: [],
  cleanups: [],
  finishers: [],
  assertions: 0,
  isOver: false,
});

/** @param {string} what @param {import('./suites.js').Step} step @param {Run} run @param {Suite} suite */
async function perform(what, step, run, suite) {
  run.timeout = step.timeout ?? inherited(suite, 'timeout') ?? step.fallback;
  const started = run.isTimed ? 0 : native.now();
  if (run.isTimed) {
    native.beginStep(what);
    native.limitStep(run.timeout);
  }
  run.suite = suite;
  latest = run;
  try {
    await (storage ? storage.run(run, step.call, run) : step.call(run));
  } catch (error) {
    if (error !== SKIPPED) throw error;
    run.skipped = true;
  }
  if (!run.isTimed && run.timeout && native.now() - started > run.timeout)
    throw new Error(`${run.test.name} timed out after ${run.timeout} ms`);
}

/** @param {Run} run @param {Suite[]} suites Outermost first. @param {string} kind */
export async function performHooks(run, suites, kind) {
  const isSetUp = kind.startsWith('before');
  for (const suite of isSetUp ? suites : suites.toReversed()) {
    for (const step of suite.hooks[kind])
      if (!isSetUp || !run.skipped) await perform(`a hook (${kind})`, step, run, suite);
  }
}

/** @param {Run} run */
async function performBody(run) {
  const { step, parent, options } = run.test;
  try {
    await perform('the test', { ...step, timeout: options.timeout }, run, parent);
    for (const check of run.skipped ? [] : run.checks) await check();
  } catch (error) {
    if (run.todo || (options.fails && !/is not provided by gyre/.test(error?.message))) return;
    throw error;
  }
  if (options.fails) throw new Error('The test passed, but it is marked as one that fails');
}

/** @param {Run} run */
export async function cleanUp(run) {
  for (const cleanup of run.cleanups) await cleanup();
  for (const finisher of run.finishers) await finisher();
  run.isOver = true;
}

/** @param {Run} run @param {(error: unknown) => void} onFailure Called before the hooks that tidy up. */
export async function performTest(run, onFailure) {
  const suites = lineage(run.test.parent);
  run.fail = onFailure;
  try {
    await performHooks(run, suites, 'beforeEach');
    if (!run.skipped) await performBody(run);
    run.passed = true;
  } catch (error) {
    run.passed = false;
    run.onFailure?.(error);
    onFailure(error);
  }
  await performHooks(run, suites, 'afterEach').catch(onFailure);
  await cleanUp(run).catch(onFailure);
  for (const check of run.passed && !run.skipped ? run.lateChecks : []) await check().catch(onFailure);
}

/** Calls `body` with a callback. A second call of that is a failure too, as is a throw after the first.
 * @param {(done: Function) => any} body
 * @param {(result: unknown, wasDone: boolean) => boolean} forbids
 * Whether the framework fails a body that also returns this. */
export function untilDone(body, forbids) {
  const { promise, resolve, reject } = Promise.withResolvers();
  let calls = 0;
  let objection;
  const fail = currentRun()?.fail ?? native.fail; // Another test may be running by then.
  const done = (error) =>
    calls++
      ? fail(error || new Error('done() was called more than once'))
      : error || objection
        ? reject(error || objection)
        : resolve();
  const result = body(Object.assign(done, { fail: (error) => done(error ?? new Error('done.fail() was called')) }));
  if (forbids(result, calls > 0))
    objection = new Error(
      `It takes a done callback and also returns ` +
        `${typeof result?.then === 'function' ? 'a promise' : 'a value'}; do only one of the two`,
    );
  result?.then?.(undefined, (error) => (calls ? fail(error) : reject(error)));
  return objection && calls ? promise.then(() => Promise.reject(objection)) : promise;
}

/** Like a test's own timeout, this one leaves out delay that gyre adds.
 * @template T @param {() => T | Promise<T>} condition @param {{ interval?: number, timeout?: number }} options
 * @param {(ms: number) => void} [beforeEachTry] */
export async function waitFor(condition, { interval = 50, timeout = 1000 } = {}, beforeEachTry) {
  const deadline = native.now() + timeout;
  let failure = new Error(`Timed out after waiting ${timeout} ms`);
  do {
    beforeEachTry?.(interval);
    try {
      const result = condition();
      const value = await result;
      // No timer can interrupt a condition that does not wait.
      if (Object.is(value, result) || native.now() <= deadline) return value;
    } catch (error) {
      failure = error;
    }
    if (native.now() >= deadline) break;
    await new Promise((resolve) => setTimeout(resolve, Math.min(interval, Math.ceil(deadline - native.now()) + 1)));
  } while (native.now() <= deadline);
  throw failure;
}

/** @param {number} width
 * @returns {(job: () => Promise<void>) => Promise<void>} Runs jobs in order, that many at once. */
export function limiter(width) {
  const waiting = [];
  let running = 0;
  return async (job) => {
    if (running++ >= width) await new Promise((resolve) => waiting.push(resolve));
    try {
      await job();
    } finally {
      running--;
      waiting.shift()?.();
    }
  };
}

/** How many of a member's siblings, itself included, may run at once. @param {import('./suites.js').Member} member */
export function widthOf(member) {
  const MOST_IN_JEST_AND_VITEST = 5;
  const concurrency = inherited(member.parent, 'concurrency');
  return concurrency === true
    ? Infinity
    : concurrency || (inherited(member, 'concurrent') ? MOST_IN_JEST_AND_VITEST : 1);
}
