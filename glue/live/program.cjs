// A script that is run by itself counts as one test, which lasts until the process exits.
'use strict';
const tests = require('./tests.cjs');

function follow() {
  const file = require('node:fs').realpathSync(process.argv[1]);
  /** @type {unknown} */
  let uncaught;
  process.on('uncaughtExceptionMonitor', (error) => {
    if (!process.listenerCount('uncaughtException')) uncaught = error;
  });
  // The program's own listeners may print, or change the code.
  const exiting = /** @type {any} */ (process);
  const { emit } = exiting;
  exiting.emit = function (/** @type {string} */ event, /** @type {unknown[]} */ ...given) {
    const hadListeners = emit.call(this, event, ...given);
    if (event !== 'exit') return hadListeners;
    const code = Number(process.exitCode ?? 0);
    tests.end(
      file,
      '',
      code || uncaught ? 'failed' : 'passed',
      uncaught ?? `Exited with ${code}`,
      uncaught ? 'uncaught error' : 'exit',
    );
    tests.endFile();
    return hadListeners;
  };
  tests.prepareFile(file, globalThis);
  tests.start(file, '');
}

module.exports = { follow };
