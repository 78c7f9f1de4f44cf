// In Vitest's main process: puts the files in a process each, one at a time, and reports the results.
import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);
const { report } = require('./tests.cjs');
const { nameTests, STRAY } = require('./vitest.cjs');

/** @param {any} suite @param {string} file @param {string[]} titles */
function reportSuiteErrors(suite, file, titles) {
  const [error] = suite.result?.errors ?? [];
  if (error) report(file, titles.join(' > ') || '(the file)', 'failed', error);
  for (const task of suite.tasks ?? []) if (task.tasks) reportSuiteErrors(task, file, [...titles, task.name]);
}

/** @param {any} file */
function reportFile(file) {
  reportSuiteErrors(file, file.filepath, []);
  for (const [{ mode, result }, name] of nameTests(file)) {
    const status =
      mode === 'todo' ? 'todo' : result?.state === 'pass' ? 'passed' : result?.state === 'fail' ? 'failed' : 'skipped';
    report(file.filepath, name, status, result?.errors?.[0]);
  }
}

export default class Reporter {
  /** @param {any} vitest */
  onInit(vitest) {
    const folder = /** @type {string} */ (process.env.GYRE_LIVE);
    for (const project of [vitest, ...vitest.projects]) {
      const { config } = project;
      Object.assign(config, { fileParallelism: false, maxWorkers: 1, minWorkers: 1 });
      if (config.browser?.enabled || config.setupFiles.includes(`${folder}/vitest_setup.mjs`)) continue;
      config.pool =
        /** @type {Record<string, string>} */ ({ threads: 'forks', vmThreads: 'vmForks' })[config.pool] ?? config.pool;
      config.setupFiles.unshift(`${folder}/vitest_setup.mjs`);
    }
    for (const project of vitest.projects) (project.vite ?? project.server).config.server.fs.allow.push(folder);
  }

  /** Up to version 3. @param {any[]} files @param {any[]} errors */
  onFinished(files = [], errors = []) {
    files.forEach(reportFile);
    for (const error of errors) report(error.VITEST_TEST_PATH ?? '', STRAY, 'failed', error, 'uncaught error');
  }

  /** @param {any[]} modules @param {any[]} errors */
  onTestRunEnd(modules, errors) {
    this.onFinished(
      modules.map((module) => module.task),
      errors,
    );
  }
}
