// Each built-in module is Node's own, or one of gyre's with Node's other names filled in, or refused.
const native = require('gyre:native');
const { defineLazily, facts, refuse } = require('./shared.js');

const { process, platform } = require('gyre:node_process');

/** @type {Record<string, () => object>} */
const OWN = {
  __proto__: null,
  async_hooks: () => require('gyre:node_async_hooks'),
  console: () => platform.console,
  crypto: () => require('gyre:node_crypto'),
  process: () => process,
  worker_threads: () => require('gyre:node_worker_threads'),
  timers: () => defineLazily({ ...platform.timers }, { promises: () => builtin('timers/promises') }),
  perf_hooks: () => ({ performance, PerformanceEntry, PerformanceMark, PerformanceMeasure }),
  tty: () => ({ isatty: () => native.sample(false) }),
  module: () =>
    native.complete(
      {
        builtinModules: Object.freeze(facts('modules')),
        isBuiltin: (name) => typeof name === 'string' && native.builtin(name, true) === true,
        createRequire: (file) =>
          native.createRequire(`${file}`.startsWith('file:') ? builtin('url').fileURLToPath(file) : `${file}`),
      },
      'module.',
      'prototype ',
    ),
};

/** @param {string} name @returns {string[]} */
const exportsOf = (name) => facts(`of/${name}`)[''].match(/[^ (]+/g) ?? [];

/** @param {string} name @param {object} exports */
function complete(name, exports) {
  const { '': names, ...classes } = facts(`of/${name}`);
  if (exports === process) return exports;
  for (const [owner, members] of Object.entries(classes)) {
    const { prototype } = Object.getOwnPropertyDescriptor(exports, owner)?.value ?? {};
    if (prototype) native.complete(prototype, `${owner}.`, members);
  }
  return native.complete(exports, `${name}.`, names);
}

/** Loading what gyre lacks is harmless, and so is naming its members. Using one is refused. @param {string} path */
function standIn(path) {
  const use = () => refuse(path);
  const isHarmless = (key) => typeof key === 'symbol' || ['prototype', 'then', '__esModule'].includes(key);
  const get = (target, key) => (isHarmless(key) ? target[key] : use());
  return new Proxy(function () {}, { apply: use, construct: use, ownKeys: use, get });
}

/** @param {string} name */
function make(name) {
  if (OWN[name]) return complete(name, OWN[name]());
  const loaders = Object.fromEntries(exportsOf(name).map((key) => [key, () => standIn(`node:${name}.${key}`)]));
  return defineLazily({}, loaders);
}

const made = { __proto__: null };
/** @param {string} name Without "node:". */
const builtin = (name) =>
  (made[name] ??= (OWN[name] ? undefined : require('gyre:node_library').load(name)) ?? make(name));

module.exports = { builtin, exportsOf };
