'use strict';
const { pathToFileURL } = require('node:url');
const { config, steerArguments } = require('./native.cjs');

function steerCommand() {
  const { replay, filter } = config;
  const match = filter ? [`--match=${filter.includes('*') ? filter : `*${filter}*`}`] : [];
  const last = ['--concurrency=1', '--no-worker-threads', ...match];
  steerArguments(
    'AVA',
    /^(?:(-c|--concurrency)|--(no-)?worker-threads|-w|--watch)$/,
    replay ? [replay.file] : config.paths,
    last,
  );
}

/** AVA has already turned the error into text. @param {any} error */
function errorOf(error = {}) {
  const details = (error.formattedDetails ?? error.values ?? []).map(
    (/** @type {any} */ each) => `${each.label}\n${each.formatted}`,
  );
  return {
    name: error.name,
    message: [error.message, ...details, error.formattedError].filter(Boolean).join('\n'),
    stack: error.stack,
  };
}

/** @param {any} runners The prototype of AVA's class for running a file. */
function patch(runners) {
  const tests = require('./tests.cjs');
  const { wrapFetch } = require('./mocks.cjs');
  const { emit, runTest, runSingle, start } = runners;
  /** @type {Map<string, unknown>} */
  const errors = new Map();
  runners.emit = function (/** @type {string} */ event, /** @type {any} */ change) {
    if (event === 'finish') tests.endFile();
    if (change?.type === 'selected-test' && (change.skip || change.todo))
      tests.report(this.file, change.title, change.todo ? 'todo' : 'skipped');
    if (change?.type === 'test-failed') {
      errors.set(change.title, errorOf(change.err));
      tests.noteFailure(change.title);
    }
    if (change?.type === 'hook-failed') tests.report(this.file, change.title, 'failed', errorOf(change.err));
    return emit.call(this, event, change);
  };
  runners.start = function () {
    tests.startFile();
    return start.call(this);
  };
  runners.runSingle = function (/** @type {unknown} */ runnable) {
    wrapFetch();
    return runSingle.call(this, runnable);
  };
  runners.runTest = async function (/** @type {{ title: string }} */ task, /** @type {unknown} */ context) {
    tests.start(this.file, task.title);
    const passed = await runTest.call(this, task, context);
    tests.end(this.file, task.title, passed ? 'passed' : 'failed', errors.get(task.title) ?? 'One of its hooks failed');
    return passed;
  };
}

/**
 * AVA asks its parent which file to run, so this is done before it has the answer.
 * @param {string} root AVA's folder.
 */
function follow(root) {
  process.on('message', function learnFile(/** @type {any} */ message) {
    if (message?.ava?.type !== 'options') return;
    process.off('message', learnFile);
    require('./tests.cjs').prepareProcess(message.ava.options.file);
  });
  const child = /** @type {any} */ (process);
  const { send } = child;
  child.send = function (/** @type {any} */ message, /** @type {unknown[]} */ ...rest) {
    if (/^(uncaught-exception|internal-error)$/.test(message?.ava?.type))
      require('./tests.cjs').noteUncaught(errorOf(message.ava.err));
    return send.call(this, message, ...rest);
  };

  void import(pathToFileURL(`${root}/lib/runner.js`).href).then((loaded) => patch(loaded.default.prototype));
}

module.exports = { steerCommand, follow };
