'use strict';
const { config, steerArguments } = require('./native.cjs');

function steerCommand() {
  const { replay, filter } = config;
  const paths = replay
    ? ['--runTestsByPath', replay.file]
    : config.paths.map((path) => (path[0] === '/' ? path.replace(/[^\w/-]/g, '\\$&') : path));
  const last = [
    '--runInBand',
    '--forceExit',
    '--coverage=false',
    '--watchAll=false',
    ...(filter ? [`--testNamePattern=${filter}`] : []),
  ];
  steerArguments(
    'Jest',
    /^(?:(-w|--maxWorkers|--max-workers)|-i|--runInBand|--forceExit|--coverage|--collectCoverage|--watch|--watchAll)$/,
    paths,
    last,
  );
}

/** Several projects may run one file, and its tests need a name for each. */
const namers = new Map();

/** @param {string} file @param {string} [project] */
function makeHandler(file, project) {
  const tests = require('./tests.cjs');
  const { wrapFetch } = require('./mocks.cjs');
  const namer = namers.get(file) ?? tests.makeNamer();
  namers.set(file, namer);
  /** @returns {string[]} */
  const titles = (/** @type {any} */ block) =>
    block.parent ? [...titles(block.parent), block.name] : project ? [project] : [];
  /** @type {Set<object>} */
  const started = new Set();
  return (/** @type {any} */ { name: event, test }, /** @type {any} */ state) => {
    const subject = test ?? state.currentlyRunningTest;
    const name = subject && namer(subject, titles(subject));
    if (event === 'run_start') tests.startFile();
    else if (event === 'run_finish') tests.endFile();
    else if (event === 'test_skip') tests.report(file, name, 'skipped');
    else if (event === 'test_todo') tests.report(file, name, 'todo');
    else if (event === 'test_fn_start') wrapFetch();
    else if (/^(test_fn_failure|hook_failure|error)$/.test(event) && name) tests.noteFailure(name);
    else if (event === 'test_started' || (event === 'hook_start' && subject && !started.has(subject))) {
      if (!started.has(subject)) tests.start(file, name);
      started.add(subject);
    } else if (event === 'test_done') {
      const [failure] = test.errors;
      const [error, place] = Array.isArray(failure) ? failure : [failure];
      const shown = typeof error === 'string' ? { message: error, stack: place?.stack } : (error ?? place);
      (started.delete(test) ? tests.end : tests.report)(file, name, test.errors.length ? 'failed' : 'passed', shown);
    }
  };
}

/** @param {any} loaded The module that runs a file with jest-circus. */
function wrapCircus(loaded) {
  const runFile = loaded.default ?? loaded;
  /** @type {(...given: any[]) => Promise<unknown>} */
  return async (globalConfig, projectConfig, environment, runtime, file, ...rest) => {
    const tests = require('./tests.cjs');
    tests.prepareFile(file, environment.global);
    require('./mocks.cjs').spareSpies(environment.moduleMocker, 'spyOn');
    const own = environment.handleTestEvent?.bind(environment);
    const handle = makeHandler(file, globalConfig.projects?.length > 1 ? projectConfig.displayName?.name : undefined);
    environment.handleTestEvent = (/** @type {unknown} */ event, /** @type {unknown} */ state) => {
      handle(event, state);
      return own?.(event, state);
    };
    try {
      const result = await runFile(globalConfig, projectConfig, environment, runtime, file, ...rest);
      if (result.testExecError) tests.report(file, '(the file)', 'failed', result.testExecError);
      return result;
    } catch (error) {
      tests.report(file, '(loading the file)', 'failed', error);
      throw error;
    } finally {
      tests.endFile();
    }
  };
}

module.exports = { steerCommand, wrapCircus };
