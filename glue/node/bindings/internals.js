// Stand-ins for those of Node's internal modules whose work gyre does itself.
import native from 'gyre:native';
import { platform } from 'gyre:node_process';
import { defineLazily, refuse } from '../shared.js';

const { timers } = platform;
const RESISTS_STOP = 'gyre:resistsStop'; // See src/web/events/event_target.c.
const nothing = () => {};
const globals = (...names) => defineLazily({}, Object.fromEntries(names.map((name) => [name, () => platform[name]])));

/** @param {(id: string) => any} load */
function url(load) {
  const domainToASCII = (domain) => platform.URL.parse(`ws://${domain}`)?.hostname ?? '';
  return {
    URL: platform.URL,
    URLSearchParams: platform.URLSearchParams,
    domainToASCII,
    domainToUnicode: (domain) => load('punycode').toUnicode(domainToASCII(domain)),
    fileURLToPathBuffer: () => refuse('url.fileURLToPathBuffer'),
    pathToFileURL(path, options) {
      if (options?.windows) refuse("pathToFileURL's windows option");
      const resolved = load('path').resolve(path);
      const escape = (character) => `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;
      const ending = path.endsWith('/') && resolved !== '/' ? '/' : '';
      return new platform.URL(`file://${resolved.replace(/[%?#\\\n\r\t [\]^|~]/g, escape)}${ending}`);
    },
  };
}

/** For timers/promises. */
class Timeout {
  constructor(callback, after, values = [], repeats, ref) {
    this.timer = (repeats ? timers.setInterval : timers.setTimeout)(callback, after, ...values);
    if (!ref) this.timer.unref();
  }
}

class Immediate {
  constructor(callback, values) {
    this.timer = timers.setImmediate(callback, ...values);
  }
  unref() {
    this.timer.unref();
  }
}

function eventTarget() {
  const { prototype } = platform.EventTarget;
  const kEvents = Symbol('kEvents');
  // Node keeps a list for each type, and `events` walks it.
  function get() {
    const listOf = (type) => {
      const listeners = native.listeners(this, type);
      return {
        size: listeners.length,
        next: listeners.reduceRight((next, listener) => ({ listener, next }), undefined),
      };
    };
    return { get: listOf };
  }
  Object.defineProperty(prototype, kEvents, { get });
  return {
    kEvents,
    kResistStopPropagation: RESISTS_STOP,
    kWeakHandler: Symbol('kWeak'),
    isEventTarget: (value) => value instanceof platform.EventTarget,
  };
}

/** @param {(id: string) => any} load */
const abortController = (load) =>
  Object.assign(globals('AbortController', 'AbortSignal'), {
    async aborted(signal, resource) {
      const { validateAbortSignal, validateObject, kValidateObjectAllowObjects } = load('internal/validators');
      validateAbortSignal(signal ?? null, 'signal');
      validateObject(resource, 'resource', kValidateObjectAllowObjects);
      if (signal.aborted) return Promise.resolve();
      return new Promise((resolve) => signal.addEventListener('abort', resolve, { once: true, [RESISTS_STOP]: true }));
    },
    transferableAbortSignal: () => refuse('util.transferableAbortSignal'),
    transferableAbortController: () => refuse('util.transferableAbortController'),
  });

/** As much of the standard's class as diagnostics_channel uses. */
class DisposableStack {
  #held = [];
  use(resource) {
    this.#held.unshift(resource);
  }
  move() {
    const moved = new DisposableStack();
    moved.#held = this.#held.splice(0);
    return moved;
  }
  [Symbol.dispose]() {
    for (const resource of this.#held.splice(0)) resource[Symbol.dispose]();
  }
}

const OPTIONS = { __proto__: null, '--disable-warning': [] };

/** @type {Record<string, (load: (id: string) => any) => object>} */
export const standIns = {
  __proto__: null,
  'gyre/disposable_stack': () => DisposableStack,
  'gyre/url': url,
  'internal/abort_controller': abortController,
  'internal/async_context_frame': () => ({ current: native.continuation }),
  'internal/async_hooks': () => ({ enabledHooksExist: () => false }),
  'internal/blob': () =>
    Object.assign(globals('Blob'), {
      isBlob: (value) => value instanceof platform.Blob,
      resolveObjectURL: () => refuse('buffer.resolveObjectURL'),
      createBlobFromFilePath: () => refuse('fs.openAsBlob'),
    }),
  'internal/bootstrap/realm': () => ({ BuiltinModule: { exists: () => false } }),
  'internal/crypto/keys': () => ({ isKeyObject: () => false, isCryptoKey: () => false }),
  'internal/encoding': () => globals('TextDecoder', 'TextEncoder'),
  'internal/event_target': eventTarget,
  'internal/file': () => globals('File'),
  'internal/fs/recursive_watch': () => ({ FSWatcher: watch }),
  'internal/fs/watchers': () => ({ FSWatcher: watch, StatWatcher: watch, watch }),
  'internal/options': () => ({ getOptionValue: (name) => OPTIONS[name] }),
  'internal/process/permission': () => ({ isEnabled: () => false }),
  'internal/process/task_queues': () => globals('queueMicrotask'),
  'internal/source_map/source_map_cache': () => ({ getSourceMapsSupport: () => ({ enabled: false }) }),
  'internal/timers': () => ({
    Timeout,
    Immediate,
    TIMEOUT_MAX: 2 ** 31 - 1,
    insert: nothing,
    clearTimeout: (made) => timers.clearTimeout(made?.timer),
    clearInterval: (made) => timers.clearInterval(made?.timer),
    clearImmediate: (made) => timers.clearImmediate(made?.timer),
  }),
  'internal/v8/startup_snapshot': () => ({ namespace: { isBuildingSnapshot: () => false } }),
  'internal/worker/io': () => ({}),
  'internal/worker/js_transferable': () => ({
    kDeserialize: Symbol('messaging_deserialize_symbol'),
    kTransfer: Symbol('messaging_transfer_symbol'),
    kTransferList: Symbol('messaging_transfer_list_symbol'),
    markTransferMode: nothing,
    structuredClone: platform.structuredClone,
  }),
};

function watch() {
  refuse('Watching files');
}
