// Results come from a reporter in Vitest's main process. The hooks in its workers are for exploring.
'use strict';
const { config, native, steerArguments } = require('./native.cjs');

const SET_UP = Symbol.for('gyre.vitest');
const STRAY = '(outside any test)';
let currentFile = '';

function steerCommand() {
  const { replay, filter } = config;
  const hasReporter = [...process.argv, ...config.options].some((word) => word.startsWith('--reporter'));
  const last = ['--watch=false', '--coverage.enabled=false', `--reporter=${__dirname}/vitest_reporter.mjs`];
  if (!hasReporter) last.push('--reporter=default');
  if (filter) last.push(`--testNamePattern=${filter}`);
  steerArguments(
    'Vitest',
    /^(?:-w|--watch|--ui|--coverage|--coverage\.enabled)$/,
    replay ? [replay.file] : config.paths,
    last,
  );
}

/** Names every test of a file, in the same way in both processes. @param {any} file */
function nameTests(file) {
  const namer = require('./tests.cjs').makeNamer();
  /** @type {Map<any, string>} */
  const names = new Map();
  (function visit(/** @type {any} */ suite, /** @type {string[]} */ titles) {
    for (const task of suite.tasks ?? [])
      if (task.tasks) visit(task, [...titles, task.name]);
      else names.set(task, namer(task, [...titles, task.name]));
  })(file, file.projectName ? [file.projectName] : []); // Several projects may run one file.
  return names;
}

/**
 * A branch cannot ask the main process for a module, and the clock must wait while its parent does.
 * @param {any} state
 */
function watchQuestions(state) {
  const { rpc } = state;
  state.rpc = new Proxy(rpc, {
    get(target, key) {
      if (typeof key !== 'string' || !/^(fetch|resolve|transform)/.test(key)) return target[key];
      return (/** @type {unknown[]} */ ...given) => {
        native.waitForRunner(1);
        const answer = target[key](...given);
        const done = () => native.waitForRunner(0);
        answer.then(done, done);
        return answer;
      };
    },
  });
}

/** @param {any} vi */
function patchMocks(vi) {
  const mocks = require('./mocks.cjs');
  const { fn, stubGlobal } = vi;
  mocks.spareSpies(vi, 'spyOn');
  vi.fn = (/** @type {any} */ implementation) =>
    fn(implementation?._isMockFunction ? implementation : mocks.wrap(implementation));
  vi.stubGlobal = (/** @type {string} */ name, /** @type {unknown} */ value) =>
    stubGlobal(name, name === 'fetch' ? mocks.wrapStub(value) : value);
}

/** @type {WeakSet<object>} */
const patched = new WeakSet();

/** @param {any} realm */
function setUp(realm) {
  const tests = require('./tests.cjs');
  const { __vitest_index__: vitest, __vitest_worker__: state } = realm;
  const file = (currentFile = state.filepath);
  tests.prepareFile(file, realm);
  if (!patched.has(state)) watchQuestions(state);
  if (!patched.has(vitest.vi)) patchMocks(vitest.vi);
  patched.add(state).add(vitest.vi);
  /** @type {Map<any, string> | undefined} */
  let names;
  vitest.beforeAll(() => {
    tests.startFile();
    return tests.endFile;
  });
  vitest.beforeEach((/** @type {any} */ { task, onTestFinished }) => {
    const name = (names ??= nameTests(task.file)).get(task) ?? task.name;
    const { result } = task;
    let state = result.state;
    Object.defineProperty(result, 'state', {
      get: () => state,
      set(next) {
        if ((state = next) === 'fail' && !task.fails) tests.noteFailure(name);
      },
    });
    (onTestFinished ?? vitest.onTestFinished)(() => {
      const hasFailed = (state === 'fail') !== Boolean(task.fails);
      const status = result.pending || task.pending || state === 'skip' ? 'skipped' : hasFailed ? 'failed' : 'passed';
      tests.end(file, name, status, result.errors?.at(0) ?? 'It was expected to fail');
    });
    tests.start(file, name);
  });
}

/** Vitest fails the run for these, and no test. @param {unknown} error */
function reportStray(error) {
  if (native.isBranch() || config.replay)
    require('./tests.cjs').report(currentFile, STRAY, 'failed', error, 'uncaught error');
}

function prepareWorker() {
  process.on('uncaughtExceptionMonitor', reportStray);
  const { emit } = /** @type {any} */ (process);
  /** @type {any} */ (process).emit = function (/** @type {string} */ event, /** @type {unknown[]} */ ...given) {
    // With a listener of the test's own, Vitest lets it pass.
    if (event === 'unhandledRejection' && process.listenerCount(event) === 1) reportStray(given[0]);
    return emit.call(this, event, ...given);
  };
  Object.defineProperty(process, SET_UP, { value: setUp });
}

module.exports = { steerCommand, prepareWorker, nameTests, STRAY };
