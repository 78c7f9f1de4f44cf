// Every Node that `gyre test` starts loads this first. It finds out which part of which runner it is.
'use strict';
const { realpathSync } = require('node:fs');
const Module = require('node:module');
const { config, native, send } = require('./native.cjs');

const hasCodeCache = Boolean(/** @type {any} */ (process.config.variables).node_use_node_code_cache);

/** The folder of the package that the main script is in, and the script's path from its name on. */
function findScript() {
  try {
    const [, folder, name, rest] = /^(.*\/node_modules\/)([^/]+)(\/.*)$/.exec(realpathSync(process.argv[1])) ?? [];
    return { root: folder + name, script: name + rest };
  } catch {
    return { root: '', script: '' };
  }
}

/** Jest has many front ends, and all of them load this module to run a file. */
function watchForCircus() {
  const loader = /** @type {any} */ (Module);
  const load = loader._load;
  loader._load = function (/** @type {string} */ request, /** @type {unknown[]} */ ...rest) {
    const loaded = load.call(this, request, ...rest);
    return /jest-circus\/(build\/)?runner(\.js)?$/.test(request) ? require('./jest.cjs').wrapCircus(loaded) : loaded;
  };
}

/** Most builds of Node come with this code compiled. In the others, each branch would do that again. */
function compileIoModules() {
  if (hasCodeCache) return;
  native.compileEagerly(1);
  for (const name of ['stream', 'net', 'http', 'fs/promises']) require(`node:${name}`);
  native.compileEagerly(0);
}

function start() {
  if (parseInt(process.versions.node) < 20)
    return send('problem', `it is ${process.version}, and gyre needs 20 or later`);
  const { root, script } = findScript();
  if (
    config.program ||
    process.env.NODE_TEST_CONTEXT ||
    /^(jest|mocha|ava\/lib\/worker|vitest\/dist\/workers|tinypool)/.test(script)
  )
    compileIoModules();
  if (config.program) require('./program.cjs').follow();
  else if (/^(jest(-cli)?\/bin\/|react-scripts\/scripts\/test)/.test(script)) {
    require('./jest.cjs').steerCommand();
    watchForCircus();
  } else if (/^mocha\/(bin|lib\/cli)\//.test(script)) require('./mocha.cjs').follow(root);
  else if (/^ava\/(entrypoints\/)?cli\./.test(script)) require('./ava.cjs').steerCommand();
  else if (/^ava\/lib\/worker\//.test(script)) require('./ava.cjs').follow(root);
  else if (/^vitest\/(vitest\.mjs|dist\/cli)/.test(script)) require('./vitest.cjs').steerCommand();
  else if (/^(vitest|tinypool)\//.test(script)) require('./vitest.cjs').prepareWorker();
  else if (process.env.NODE_TEST_CONTEXT) require('./node_test.cjs').follow();
  else if (process.execArgv.includes('--test')) require('./node_test.cjs').steerCommand();
  else if (!script) require('./node_test.cjs').follow();
  else watchForCircus();
}

if (process.env.GYRE_LIVE_CONFIG && native.startGlue(Number(hasCodeCache))) start();
