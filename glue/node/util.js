// npm's `util`, over gyre's own formatting.
const native = require('gyre:native');
const port = require('util');
const { isDeepStrictEqual } = require('./equality.js');
const { refuse } = require('./shared.js');

/** @param {unknown} value @param {object | boolean} [options] Or the older showHidden.
 * @param {number} [depth] @param {boolean} [colors] */
function inspect(value, options, depth, colors) {
  const given = typeof options === 'object' ? options : { showHidden: options, depth, colors };
  return native.inspect(
    {
      ...inspect.defaultOptions,
      ...Object.fromEntries(Object.entries(given ?? {}).filter(([, set]) => set !== undefined)),
    },
    value,
  );
}
inspect.custom = Symbol.for('nodejs.util.inspect.custom');
inspect.defaultOptions = {};

const custom = Symbol.for('nodejs.util.promisify.custom');
function promisify(original) {
  const timer = ['setTimeout', 'setImmediate'].find((name) => original === require('gyre:node_timers')[name]);
  return timer ? require('gyre:node_timers').promises[timer] : (original?.[custom] ?? port.promisify(original));
}

const debuglog = () => Object.assign(() => {}, { enabled: false }); // NODE_DEBUG is never set.

module.exports = {
  inspect,
  isDeepStrictEqual,
  TextEncoder,
  TextDecoder,
  promisify: Object.assign(promisify, { custom }),
  format: (...values) => native.format(inspect.defaultOptions, ...values),
  formatWithOptions: native.format,
  callbackify: port.callbackify,
  isArray: Array.isArray,
  inherits(child, parent) {
    Object.defineProperty(child, 'super_', { value: parent, writable: true, configurable: true });
    Object.setPrototypeOf(child.prototype, parent.prototype);
  },
  deprecate(original, message, code) {
    let warned = false;
    return function (...given) {
      if (!warned) process.emitWarning(message, 'DeprecationWarning', code);
      warned = true;
      return new.target ? Reflect.construct(original, given, new.target) : original.apply(this, given);
    };
  },
  debuglog,
  debug: debuglog,
  // eslint-disable-next-line no-control-regex
  stripVTControlCharacters: (text) => text.replace(/\x1b\][^]*?(?:\x07|\x1b\\)|(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]/g, ''),
  toUSVString: (text) => `${text}`.toWellFormed(),
  aborted: (signal) =>
    new Promise((resolve) => (signal.aborted ? resolve() : signal.addEventListener('abort', resolve, { once: true }))),
  types: {
    ...port.types,
    isProxy: native.isProxy,
    isNativeError: native.isError,
    isPromise: (value) => value instanceof Promise,
  },
};
refuse(
  module.exports.types,
  'util.types',
  'isCryptoKey isExternal isFloat16Array isKeyObject isModuleNamespaceObject',
  'use instanceof',
);
refuse(
  module.exports,
  'util',
  'MIMEParams MIMEType debounce diff getCallSites getSystemErrorMap getSystemErrorMessage getSystemErrorName ' +
    'markPromiseAsHandled throttle parseArgs parseEnv styleText transferableAbortController ' +
    'transferableAbortSignal',
  'use a package from npm',
);
