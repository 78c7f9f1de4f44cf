// The tree of suites that a file declares, and the running of one test with its hooks.
import native from 'gyre:native';

/** @typedef {{ timeout?: number, skip?: unknown, todo?: unknown, only?: unknown, fails?: unknown }} Options */
/** @typedef {{ call(run: Run): unknown, timeout?: number, fallback: number }} Step A test's body, or a hook. */
/** @typedef {{ name: string, parent?: Suite, options: Options, hooks: Record<string, Step[]>, context: object }} Suite */
/** @typedef {{ name: string, parent: Suite, options: Options, step: Step, isSubtest?: boolean }} Test */
/** @typedef {{ test: Test, suite: Suite, skipped: boolean, cleanups: Function[], checks: Function[] }} Run */

const [RUNS, SKIP, TODO] = [0, 1, 2];
export const SKIPPED = Symbol('skipped');

/** @returns {Suite} */
export const newSuite = (name, parent, options) => ({ name, parent, options, hooks: { before: [], beforeEach: [], afterEach: [], after: [] }, context: Object.create(parent?.context ?? null) });
export const root = newSuite('', undefined, {});
/** @type {{ suite: Suite, run?: Run, isCollected?: boolean }} */
export const current = { suite: root };
/** @type {Test[]} */
const tests = [];
/** @type {Map<string, Test>} */
const byName = new Map();
/** @type {(() => unknown)[]} Suites whose bodies are async. They run one at a time, after the file. */
const deferred = [];

const lineage = (node) => (node ? [...lineage(node.parent), node] : []);
export const fullName = (node) => lineage(node).slice(1).map(({ name }) => name).join(' > ');

function requireLoading(what) {
  if (current.isCollected) native.refuse(`${what} that is declared after its file has loaded`, 'declare it at the top level, or use t.test() of node:test');
}

/** @param {string} name @param {Options} options @param {(suite: Suite) => unknown} body */
export function addSuite(name, options, body, isAsync) {
  requireLoading('A suite');
  const suite = newSuite(name, current.suite, options);
  const enter = () => body((current.suite = suite));
  if (isAsync) return void deferred.push(enter);
  try {
    const result = enter();
    if (typeof result?.then === 'function') deferred.push(() => ((current.suite = suite), result));
  } finally {
    current.suite = suite.parent;
  }
  return suite;
}

/** @param {string} name @param {Options} options @param {Step} step */
export function addTest(name, options, step) {
  requireLoading('A test');
  tests.push({ name, parent: current.suite, options, step });
}

/** @param {string} kind @param {Step} step */
export function addHook(kind, step) {
  requireLoading('A hook');
  current.suite.hooks[kind].push(step);
}

export async function collect() {
  try {
    while (deferred.length) await deferred.shift()();
  } catch (error) {
    return native.fail(error);
  }
  // That work may yet throw, or declare a test.
  if (!tests.length && native.hasWork()) tests.push({ name: '(the file)', parent: root, options: {}, step: { call() {}, fallback: 0 } });
  current.isCollected = true;
  const has = (test, option) => lineage(test).some(({ options }) => options[option]);
  const hasOnly = tests.some((test) => has(test, 'only'));
  for (const test of tests) {
    const plain = fullName(test).toWellFormed().replace(/\p{Cc}/gu, (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, '0')}`);
    let name = plain;
    for (let copy = 2; byName.has(name); copy++) name = `${plain} (${copy})`;
    byName.set(name, test);
    native.declare(name, has(test, 'todo') ? TODO : has(test, 'skip') || (hasOnly && !has(test, 'only')) ? SKIP : RUNS);
  }
  native.collected();
}

/** @param {string} what @param {Step} step @param {Run} run @param {Suite} suite */
async function perform(what, step, run, suite) {
  const timeout = step.timeout ?? lineage(suite).findLast(({ options }) => options.timeout !== undefined)?.options.timeout ?? step.fallback;
  const started = native.now();
  // A subtest runs within its parent's step, whose limit goes on.
  if (!run.test.isSubtest) {
    native.beginStep(what);
    native.limitStep(timeout);
  }
  run.suite = suite;
  try {
    await step.call(run);
  } catch (error) {
    if (error !== SKIPPED) throw error;
    run.skipped = true;
  }
  if (run.test.isSubtest && timeout && native.now() - started > timeout) throw new Error(`The subtest ${run.test.name} timed out after ${timeout} ms`);
}

/** @param {Run} run */
async function performBody(run) {
  const { step, parent, options } = run.test;
  try {
    await perform('the test', { ...step, timeout: options.timeout }, run, parent);
    for (const check of run.skipped ? [] : run.checks) await check();
  } catch (error) {
    if (options.fails && !/is not provided by gyre/.test(error?.message)) return;
    throw error;
  }
  if (options.fails) throw new Error('The test passed, but it is marked as one that fails');
}

/** Rejects at the first failure: no other test shares this world, so nothing needs tidying.
 * @param {Test} test @param {Suite[]} suites */
export async function runWithHooks(test, suites, kinds = ['before', 'beforeEach', 'afterEach', 'after']) {
  /** @type {Run} */
  const run = (current.run = { test, suite: test.parent, skipped: false, cleanups: [], checks: [] });
  const hooks = async (kind, order, isSetUp) => {
    for (const suite of kinds.includes(kind) ? order : []) {
      for (const step of suite.hooks[kind]) if (!isSetUp || !run.skipped) await perform(`a hook (${kind})`, step, run, suite);
    }
  };
  await hooks('before', suites, true);
  await hooks('beforeEach', suites, true);
  if (!run.skipped) await performBody(run);
  await hooks('afterEach', suites.toReversed());
  for (const cleanup of run.cleanups) await cleanup();
  await hooks('after', suites.toReversed());
  return run;
}

/** @param {string} name */
export async function run(name) {
  try {
    const test = byName.get(name);
    if (!test) throw new Error(`The file has no test named ${JSON.stringify(name)}`);
        if (lineage(test).some(({ options }) => options.concurrent) || lineage(test.parent).some(({ options }) => options.concurrency)) native.noteConcurrent();
    native.finish((await runWithHooks(test, lineage(test.parent))).skipped);
  } catch (error) {
    native.fail(error);
  }
}

/** Calls `body` with a callback. A second call of that is a failure too, as is a throw after the first.
 * @param {(done: Function) => unknown} body */
export function untilDone(body) {
  const { promise, resolve, reject } = Promise.withResolvers();
  let calls = 0;
  const done = (error) => (calls++ ? native.fail(error || new Error('done() was called more than once')) : error ? reject(error) : resolve());
  const result = body(Object.assign(done, { fail: (error) => done(error ?? new Error('done.fail() was called')) }));
  result?.then?.(undefined, (error) => (calls ? native.fail(error) : reject(error)));
  return promise;
}

/** Gives `target` functions that refuse by name. @param {string} names Separated by spaces. */
export function refuse(target, owner, names, instead) {
  for (const name of names.split(' ')) target[name] = () => native.refuse(`${owner}${name}`, instead);
  return target;
}

export const NO_MODULE_MOCKS = 'it has no module mocks; pass the stand-in as an argument, or spy on a method';
export const NO_SNAPSHOTS = 'it keeps no snapshots; compare with a value';
export const isAsync = (body) => body?.[Symbol.toStringTag] === 'AsyncFunction';
