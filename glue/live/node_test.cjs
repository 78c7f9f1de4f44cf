'use strict';
const { createHook } = require('node:async_hooks');
const { realpathSync, statSync } = require('node:fs');
const { config, native, send } = require('./native.cjs');

/** Node's own patterns, for a folder. Before version 21 it takes the folder itself. @param {string} path */
function patternsFor(path) {
  if (parseInt(process.versions.node) < 21 || !statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
  const extension = /** @type {any} */ (process.features).typescript ? '.{cjs,mjs,js,cts,mts,ts}' : '.{cjs,mjs,js}';
  const names = /\/test(\/|$)/.test(path.slice(process.cwd().length))
    ? ['*']
    : ['*[._-]test', 'test-*', 'test', 'test/**/*'];
  return names.map((name) => `${path}/**/${name}${extension}`);
}

/** Node has read its options by now, so it is started again with the right ones. */
function steerCommand() {
  if (process.env.GYRE_LIVE_NODE_TEST) return native.bePatient();
  send('runner', 'node:test');
  const { replay, filter } = config;
  const paths = replay
    ? [replay.file]
    : config.paths.length
      ? config.paths.flatMap(patternsFor)
      : process.argv.slice(1);
  const options = [
    ...process.execArgv.filter(
      (option) => !/^--(watch|experimental-test-coverage|(experimental-)?test-isolation=.*)$/.test(option),
    ),
    ...config.options,
    ...(filter ? [`--test-name-pattern=${filter}`] : []),
    '--test-concurrency=1',
  ];
  const env = { ...process.env, GYRE_LIVE_NODE_TEST: '1' };
  const { status } = require('node:child_process').spawnSync(process.execPath, [...options, ...paths], {
    env,
    stdio: 'inherit',
  });
  process.exit(status ?? 1);
}

/** @param {any} test */
function patchMocks(test) {
  const { wrap } = require('./mocks.cjs');
  const trackers = Object.getPrototypeOf(test.mock);
  const { fn, method } = trackers;
  const contexts = Object.getPrototypeOf(test.mock.fn().mock);
  for (const key of ['mockImplementation', 'mockImplementationOnce']) {
    const set = contexts[key];
    contexts[key] = function (/** @type {unknown} */ implementation, /** @type {unknown[]} */ ...rest) {
      return set.call(this, wrap(implementation), ...rest);
    };
  }
  trackers.fn = function (/** @type {unknown[]} */ ...given) {
    const at = typeof given[1] === 'function' ? 1 : 0;
    if (given.length) given[at] = wrap(given[at]);
    return fn.apply(this, given);
  };
  trackers.method = function (/** @type {unknown[]} */ ...given) {
    if (given.length > 2) given[2] = wrap(given[2]);
    return method.apply(this, given);
  };
}

/** @param {any} prototype That of Node's Test class, which its suites and hooks extend. @param {string} file */
function patch(prototype, file) {
  const tests = require('./tests.cjs');
  const { wrapFetch } = require('./mocks.cjs');
  const { run, postRun, fail } = prototype;
  const namer = tests.makeNamer();
  /** @returns {string[]} */
  const titles = (/** @type {any} */ test) => (test.parent ? [...titles(test.parent), test.name] : []);
  const isTest = (/** @type {any} */ part) =>
    Object.getPrototypeOf(part) === prototype && part.parent && !part.filtered;
  /** @type {WeakSet<object>} */
  const started = new WeakSet();
  /** Node starts the next test from within `postRun`, so these must be ended first. @type {Set<any>} */
  const ending = new Set();
  function end(/** @type {any} */ test) {
    if (!ending.delete(test)) return;
    const error = test.error?.code === 'ERR_TEST_FAILURE' ? (test.error.cause ?? test.error) : test.error;
    if (isTest(test)) {
      const status = test.skipped ? 'skipped' : test.isTodo ? 'todo' : test.passed ? 'passed' : 'failed';
      (started.delete(test) ? tests.end : tests.report)(file, namer(test, titles(test)), status, error);
    } else if (!test.parent && !test.hookType) tests.endFile();
    else if (test.parent && !test.hookType && test.error && test.error.failureType !== 'subtestsFailed')
      tests.report(file, titles(test).join(' > '), 'failed', error);
  }
  prototype.run = function (/** @type {unknown[]} */ ...given) {
    for (const test of ending) if (!this.hookType && test.parent === this.parent) end(test);
    if (isTest(this) && !this.skipped) {
      started.add(this);
      tests.start(file, namer(this, titles(this)));
    }
    return run.apply(this, given);
  };
  prototype.runInAsyncScope = function (/** @type {unknown[]} */ ...given) {
    wrapFetch();
    return Object.getPrototypeOf(prototype).runInAsyncScope.apply(this, given);
  };
  prototype.fail = function (/** @type {unknown} */ error) {
    if (started.has(this) && !this.isTodo && !this.expectFailure) tests.noteFailure(namer(this, titles(this)));
    return fail.call(this, error);
  };
  prototype.postRun = function (/** @type {unknown[]} */ ...given) {
    ending.add(this);
    const result = postRun.apply(this, given);
    end(this);
    return result;
  };
}

/** Node does not export the class, but each test is an asynchronous resource. */
function follow() {
  const file = process.argv[1];
  const prepare = () => require('./tests.cjs').prepareProcess(realpathSync(file));
  if (process.env.NODE_TEST_CONTEXT) prepare();
  const hook = createHook({
    init(id, type, trigger, resource) {
      if (type !== 'Test') return;
      hook.disable();
      if (!process.env.NODE_TEST_CONTEXT) {
        send('runner', 'node:test');
        prepare();
      }
      patch(Object.getPrototypeOf(resource), realpathSync(file));
      patchMocks(require('node:test'));
    },
  });
  if (file) hook.enable();
}

module.exports = { steerCommand, follow };
