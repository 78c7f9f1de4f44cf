// Loads the modules of Node's own library, which cmake/node_library has compiled.
const native = require('gyre:native');
const { becomeEmitter, followOptions, platform, processForLibrary } = require('gyre:node_process');
const { internalBinding } = require('./bindings/index.js');
const { standIns } = require('./bindings/internals.js');
const { defineLazily, facts, refuse } = require('./shared.js');

const primordials = {};
/** @type {Record<string, { exports: any }>} */
const modules = { __proto__: null };

/** So that src/web/fetch/body.c can tell one. @param {Function} Stream */
const markAsStream = ({ prototype }) => Object.defineProperty(prototype, Symbol.for('stream'), { value: true });

/** What Node's start-up does to a module, and what gyre adds. @type {Record<string, (exports: any) => void>} */
const FINISH = {
  __proto__: null,
  assert() {
    native.expectAssertions();
    load('internal/util/comparisons'); // Or else a search would load it anew for each schedule.
  },
  events(exports) {
    becomeEmitter(exports);
    const limit = { value: exports.defaultMaxListeners, writable: true };
    Object.defineProperty(platform.EventTarget.prototype, exports.kMaxEventTargetListeners, limit);
    Object.defineProperty(platform.AbortSignal.prototype, exports.kMaxEventTargetListeners, { ...limit, value: 0 });
  },
  'internal/util/inspect'({ inspect }) {
    const { get, set } = Object.getOwnPropertyDescriptor(inspect, 'defaultOptions');
    const followed = { get: () => (followOptions(), get()), set: (options) => (followOptions(), set(options)) };
    Object.defineProperty(inspect, 'defaultOptions', { ...followed, configurable: false });
  },
  diagnostics_channel({ Channel: { prototype } }) {
    const { subscribe } = prototype;
    prototype.subscribe = function (listener) {
      const name = String(this.name).replace(/^tracing:(.*):\w+$/, '$1');
      if (facts('channels').includes(name)) refuse(`Node's own channel ${name}`);
      subscribe.call(this, listener);
    };
  },
  'internal/util/debuglog': (exports) => exports.initializeDebugEnv(''),
  'internal/fs/utils': (exports) => require('gyre:node_bindings_fs').sampleStats(exports),
  fs: (exports) => require('gyre:node_bindings_fs').finish(exports),
  'internal/fs/promises': (exports) => require('gyre:node_bindings_fs').finishPromises(exports),
  'internal/streams/readable': markAsStream,
  'internal/webstreams/readablestream': ({ ReadableStream }) => markAsStream(ReadableStream),
  os: (exports) => require('./bindings/os.js').finish(exports),
};

/** @param {string} id @returns {any} Undefined if the library has no such module. */
function load(id) {
  if (modules[id]) return modules[id].exports;
  if (standIns[id]) return (modules[id] = { exports: standIns[id](load) }).exports;
  const make = native.compiled(id);
  if (!make) return undefined;
  const made = (modules[id] = { exports: {} });
  native.ignoreAbsences(1);
  try {
    make(made.exports, requireForLibrary, made, processForLibrary, internalBinding, primordials);
  } catch (error) {
    delete modules[id];
    throw error;
  } finally {
    native.ignoreAbsences(-1);
  }
  FINISH[id]?.(made.exports);
  return made.exports;
}

/** @param {string} id */
const requireForLibrary = (id) =>
  load(id) ?? native.builtin(id) ?? new Proxy({}, { get: () => refuse(`What needs Node's ${id}`) });

/** @param {object | undefined} holder @param {string} id
 * @param {[string, string?][]} names Each with its local name. */
requireForLibrary.defer = (holder = { __proto__: null }, id, names) => {
  for (let i = 0; i < names.length; i++)
    defineLazily(holder, { [names[i][1] ?? names[i][0]]: () => requireForLibrary(id)[names[i][0]] });
  return holder;
};

module.exports = { load };

// Node takes its copy of the built-in objects before a program can replace one, as fake timers do Date.
const replaced = { __proto__: null };
for (const name in platform.language) {
  if (globalThis[name] === platform.language[name]) continue;
  replaced[name] = globalThis[name];
  globalThis[name] = platform.language[name];
}
load('internal/per_context/primordials');
for (const name in replaced) globalThis[name] = replaced[name];
