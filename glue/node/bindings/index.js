// What Node's library asks of its C++, by `internalBinding(name)`.
import native from 'gyre:native';
import { platform } from 'gyre:node_process';
import { facts, refuse } from '../shared.js';
import { inspectPlatformObject, platformStatesMatch } from './web_objects.js';

const { getPrototypeOf, getOwnPropertyDescriptor } = Object;
const ONLY_ENUMERABLE = 2;
const SKIP_SYMBOLS = 16;
const nothing = () => {};

/** V8 also remembers the class that made an object, which this engine does not. @param {object} value */
function getConstructorName(value) {
  for (let at = value; at; at = getPrototypeOf(at)) {
    const name = getOwnPropertyDescriptor(at, 'constructor')?.value?.name;
    if (name) return name;
  }
  return typeof value === 'function' ? 'Function' : 'Object';
}

const util = () => ({
  constants: { ALL_PROPERTIES: 0, ONLY_ENUMERABLE, SKIP_SYMBOLS, kPending: 0, kFulfilled: 1, kRejected: 2 },
  privateSymbols: {
    arrow_message_private_symbol: Symbol('arrow'),
    decorated_private_symbol: Symbol('decorated'),
    untransferable_object_private_symbol: Symbol.for('untransferable'), // See src/web/clone/clone_write.c.
  },
  getOwnNonIndexProperties: (value, filter) =>
    native.keysBesideItems(value, filter & ONLY_ENUMERABLE, filter & SKIP_SYMBOLS),
  getPromiseDetails: native.promiseParts,
  getProxyDetails: (value, whole = true) => (whole ? native.proxyParts(value) : native.proxyParts(value)?.[0]),
  previewEntries: (value, withKind) =>
    withKind ? native.listItems(value) : native.sampleHiddenState(native.listItems(value)[0]),
  getConstructorName,
  isInsideNodeModules: () => native.currentLine()?.[2].includes('node_modules/') ?? false,
  markPromiseAsHandled: (promise) => native.markAsHandled(promise, nothing),
  constructSharedArrayBuffer: (length) => new SharedArrayBuffer(length),
  getSharedArrayBufferGrowable: (buffer) => buffer.growable,
  defineLazyProperties(target, id, keys, enumerable = true) {
    for (const key of keys) {
      const set = (value) =>
        Object.defineProperty(target, key, { value, writable: true, configurable: true, enumerable })[key];
      const get = () => set(require('gyre:node_library').load(id)[key]);
      Object.defineProperty(target, key, { get, set, configurable: true, enumerable });
    }
  },
  inspectPlatformObject,
  platformStatesMatch,
});

function uv() {
  const errors = facts('errors');
  return {
    ...Object.fromEntries(errors.map(([number, [name]]) => [`UV_${name}`, number])),
    errmap: new Map(errors),
    getErrorMap: () => new Map(errors),
    getErrorMessage: (number) => new Map(errors).get(number)?.[1] ?? `Unknown system error ${number}`,
  };
}

/** @param {string} href */
function formatUrl(href, fragment, unicode, search, auth) {
  const url = new platform.URL(href);
  if (unicode && url.hostname.includes('xn--')) refuse("url.format's unicode option");
  if (!fragment) url.hash = '';
  if (!search) url.search = '';
  if (!auth) url.username = url.password = '';
  return url.href;
}

function constants() {
  const all = facts('constants');
  for (const group of [all.fs, all.os, ...Object.values(all.os)])
    if (typeof group === 'object') Object.setPrototypeOf(group, null);
  return all;
}

/** @type {Record<string, () => object>} */
const MAKERS = {
  __proto__: null,
  util,
  uv,
  constants,
  types: native.makeTypes,
  buffer: () => require('gyre:node_bindings_buffer').buffer,
  string_decoder: () => require('gyre:node_bindings_buffer').decoder,
  fs: () => require('gyre:node_bindings_fs').binding,
  fs_dir: () => require('gyre:node_bindings_fs').folders,
  os: () => require('./os.js').binding,
  credentials: () => ({ getTempDir: () => native.sample(platform.variables.TMPDIR?.replace(/(.)\/$/, '$1')) }),
  config: () => ({ hasIntl: true }),
  icu: () => ({ getStringWidth: native.textWidth }),
  messaging: () => ({ DOMException: platform.DOMException }),
  trace_events: () => ({ getCategoryEnabledBuffer: () => [0], trace: nothing, usePerfetto: false }),
  url: () => ({ format: formatUrl }),
  diagnostics_channel: () => ({ subscribers: [], linkNativeChannel: nothing }),
  url_pattern: () => ({}),
  stream_wrap: () => ({}),
  encoding_binding: () => ({
    // eslint-disable-next-line no-control-regex
    toASCII: (host) => (/^[\x00-\x7f]*$/.test(host) ? host : (platform.URL.parse(`ws://${host}`)?.hostname ?? '')),
  }),
  errors: () => ({
    triggerUncaughtException: (error) => require('gyre:node_process').uncaught(error, false),
    getErrorSourcePositions() {
      const [sourceLine, column] = native.currentLine() ?? [];
      // The engine places a call at its parenthesis, and V8 at the name before that.
      return { sourceLine, startColumn: sourceLine?.slice(0, column).search(/[\w$]*\s*$/) };
    },
  }),
};

const made = { __proto__: null };

/** A function that a binding lacks is refused when it is called. @param {string} name */
export function internalBinding(name) {
  const lacking = (_, key) =>
    function () {
      refuse(`${name}.${key}`);
    };
  return (made[name] ??= Object.setPrototypeOf(MAKERS[name]?.() ?? {}, new Proxy({}, { get: lacking })));
}
