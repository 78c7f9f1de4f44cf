'use strict';
const { realpathSync } = require('node:fs');
const { resolve } = require('node:path');
const { config, steerArguments } = require('./native.cjs');

const isUnder = (/** @type {string} */ file, /** @type {string} */ path) => `${file}/`.startsWith(`${path}/`);

/**
 * A path on the command line is added to those of the configuration, where the user means it instead.
 * @param {any} mocha
 */
function chooseFiles(mocha) {
  const { paths, replay } = config;
  /** @type {string[]} */
  const files = mocha.files.map((/** @type {string} */ file) => realpathSync(file));
  const first = [mocha.options.file ?? []].flat().map((file) => resolve(file));
  if (replay) mocha.files = files.includes(replay.file) ? files : [...files, replay.file];
  else if (paths.length && paths.every((path) => path[0] === '/'))
    mocha.files = files.filter((file) => first.includes(file) || paths.some((path) => isUnder(file, path)));
}

/** Before version 1.18, Mocha does not. @param {any} suite @param {string} file */
function nameFile(suite, file) {
  for (const test of suite.tests) test.file ??= file;
  for (const part of suite.suites) if (!part.file) nameFile(Object.assign(part, { file }), file);
}

/** The other files are loaded for their root hooks alone. @param {any} root */
function keepReplayedFile(root) {
  const isWanted = (/** @type {any} */ part) => part.file === config.replay?.file;
  root.tests = root.tests.filter(isWanted);
  root.suites = root.suites.filter(isWanted);
}

/** @param {any} runner */
function listen(runner) {
  const tests = require('./tests.cjs');
  const { wrapFetch, useFile } = require('./mocks.cjs');
  const namer = tests.makeNamer();
  /** @returns {string[]} */
  const titles = (/** @type {any} */ part) => (part.parent ? [...titles(part.parent), part.title] : []);
  const fileOf = (/** @type {any} */ part) => part.file ?? part.ctx?.currentTest?.file ?? part.parent?.file ?? '';
  /** Mocha says that a test has ended before its last hooks, so it ends here when the next thing starts. */
  let open = /** @type {{ test: any, name: string, error?: unknown } | undefined} */ (undefined);
  let lastFile = '';
  function close() {
    if (!open) return;
    const { test, name, error } = open;
    open = undefined;
    tests.end(
      fileOf(test),
      name,
      test.state === 'failed' || error ? 'failed' : test.state === 'passed' ? 'passed' : 'skipped',
      error,
    );
  }
  function enter(/** @type {any} */ part) {
    close();
    if (fileOf(part) === lastFile) return;
    tests.endFile();
    useFile((lastFile = fileOf(part)));
    tests.startFile();
  }
  runner.on('suite', enter);
  runner.on('test', (/** @type {any} */ test) => {
    enter(test);
    open = { test, name: namer(test.retriedTest?.() ?? test, titles(test)) };
    tests.start(fileOf(test), open.name);
  });
  runner.on('hook end', wrapFetch);
  runner.on('retry', (/** @type {unknown} */ test, /** @type {unknown} */ error) => {
    if (!open) return;
    open.error ??= error;
    tests.noteFailure(open.name);
  });
  runner.on(
    'pending',
    (/** @type {any} */ test) =>
      test !== open?.test && tests.report(fileOf(test), namer(test, titles(test)), 'skipped'),
  );
  runner.on('fail', (/** @type {any} */ part, /** @type {unknown} */ error) => {
    if (open && part === open.test) open.error ??= error;
    if (open) tests.noteFailure(open.name);
    tests.report(
      fileOf(part),
      part.type === 'hook' ? titles(part).join(' > ') : namer(part, titles(part)),
      'failed',
      error,
    );
  });
  runner.prependListener('end', () => {
    close();
    tests.endFile();
  });
}

/** @param {string} root Mocha's folder. */
function follow(root) {
  // Mocha starts itself again if it has options for Node, with the arguments that it has here.
  if (!process.env.GYRE_LIVE_MOCHA) {
    const paths = config.replay ? [] : config.paths;
    steerArguments('Mocha', /^(?:(-j|--jobs)|-p|--parallel|-w|--watch)$/, paths, [
      '--no-parallel',
      ...(config.filter ? [`--grep=${config.filter}`] : []),
    ]);
  }
  process.env.GYRE_LIVE_MOCHA = '1';
  const loaded = require('node:module').createRequire(`${root}/`)('mocha');
  const Mocha = loaded.default ?? loaded;
  let isPrepared = false;
  for (const key of ['loadFiles', 'loadFilesAsync']) {
    const load = Mocha.prototype[key];
    if (!load) continue;
    Mocha.prototype[key] = function (/** @type {unknown[]} */ ...given) {
      if (!isPrepared) {
        chooseFiles(this);
        this.suite.on('post-require', (/** @type {unknown} */ context, /** @type {string} */ file) =>
          nameFile(this.suite, file),
        );
        require('./tests.cjs').prepareFile('', globalThis);
      }
      isPrepared = true;
      return load.apply(this, given);
    };
  }
  const { run } = Mocha.Runner.prototype;
  Mocha.Runner.prototype.run = function (/** @type {unknown[]} */ ...given) {
    Mocha.Runner.prototype.run = run; // A test may run a Mocha of its own.
    if (config.replay) keepReplayedFile(this.suite);
    listen(this);
    return run.apply(this, given);
  };
}

module.exports = { follow };
