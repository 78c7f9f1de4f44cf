// The `process` object, and the hooks through which src/node/process.c drives it.
import native from 'gyre:native';
import { codedError, defineLazily, defineSampled, facts, inheritLazily, refuse } from './shared.js';
import { installMessaging } from './messaging.js';
import { makeOutput } from './output.js';

export { followOptions } from './console.js';
export { receiveMessageOnPort } from './messaging.js';

const { setTimeout, clearTimeout, setInterval, clearInterval, setImmediate, clearImmediate } = globalThis;
const UNSETTLED_AWAIT = 13;
const EXIT_STATUS_BITS = 0xff;
const LOADER_DEPTH = 3;
const names = facts('start');
const library = (id) => require('gyre:node_library').load(id);
/** Only in a worker.
 * @type {{ post: Function, print: Function, writes: number, isOnline?: boolean } | undefined} */
let parent;

function hrtime([seconds, nanoseconds] = [0, 0]) {
  const elapsed = Math.round(native.now() * 1e6) - seconds * 1e9 - nanoseconds;
  return [Math.floor(elapsed / 1e9), elapsed % 1e9];
}
hrtime.bigint = () => BigInt(Math.round(native.now() * 1e6));

const variables = Object.defineProperty({}, Symbol.for('nodejs.util.inspect.custom'), {
  value: () => native.sampleEnvironment({ ...variables }),
  configurable: true,
});
/** Those that the program has set or deleted. Any other might be set on a real machine. */
const settled = new Set();
const look = (key) => typeof key === 'symbol' || key in variables || settled.has(key) || native.sampleEnvironment();
/** Its values are always strings. */
export const env = new Proxy(variables, {
  get: (target, key) => (look(key), target[key]),
  has: (target, key) => (look(key), key in target),
  getOwnPropertyDescriptor: (target, key) => (look(key), Reflect.getOwnPropertyDescriptor(target, key)),
  ownKeys: (target) => native.sampleEnvironment(Reflect.ownKeys(target)),
  set: (target, key, value) => Reflect.set(target, key, `${value}`),
  deleteProperty: (target, key) => (settled.add(key), delete target[key]),
});

/** The globals as gyre made them, whatever the program puts in their place. */
export const platform = {
  variables,
  hasThreads: false,
  // prettier-ignore
  language: { AggregateError, Array, ArrayBuffer, BigInt, Boolean, DataView, Date, Error, EvalError, Function, JSON,
    Map, Math, Number, Object, Promise, Proxy, RangeError, ReferenceError, Reflect, RegExp, Set, String, Symbol,
    SyntaxError, TypeError, URIError, Uint8Array, WeakMap, WeakSet },
  timers: { setTimeout, clearTimeout, setImmediate, clearImmediate, setInterval, clearInterval },
};
const KEPT = `AbortController AbortSignal Blob DOMException EventTarget File TextDecoder TextEncoder URL URLSearchParams
  atob btoa console queueMicrotask structuredClone`;
for (const name of KEPT.split(/\s+/))
  Object.defineProperty(platform, name, Object.getOwnPropertyDescriptor(globalThis, name));

const MACHINE = {
  platform: 'linux',
  arch: 'x64',
  pid: 1000,
  ppid: 999,
  execPath: '/usr/bin/node',
  argv0: 'node',
  title: 'node',
};
/** @type {number | undefined} */
let exitCode;
const cwd = () => native.sample(native.folder);

/** @type {any} */
export const process = {
  version: names.version,
  release: native.complete({ name: 'node' }, 'process.release.', names.release),
  execArgv: [],
  env,
  argv: [MACHINE.execPath, native.root + native.entry],
  get exitCode() {
    return exitCode;
  },
  set exitCode(code) {
    const number = typeof code === 'string' && code !== '' && !Number.isNaN(+code) ? +code : (code ?? undefined);
    if (number !== undefined && !Number.isInteger(number))
      library('internal/validators').validateInteger(number, 'code');
    exitCode = number;
  },
  _exiting: false,
  nextTick: native.nextTick,
  hrtime,
  cwd,
  uptime: () => native.now() / 1000,
  getBuiltinModule: (name) => native.builtin(name),
  exit(...code) {
    if (code.length) process.exitCode = code[0];
    emitExit();
    end();
  },
  emitWarning: (...given) => library('internal/process/warning').emitWarning(...given),
};
Object.defineProperty(process, Symbol.toStringTag, { value: 'process', writable: true });
defineSampled(process, MACHINE);
defineLazily(process, {
  stdout: () => makeOutput(1),
  stderr: () => makeOutput(2),
  // Another build of this Node may have other libraries.
  versions: () =>
    Object.defineProperty(defineSampled({}, facts('build').versions), 'node', { value: names.version.slice(1) }),
  features: () => defineSampled({}, facts('build').features),
});
defineLazily(process, { stdin: () => refuse('process.stdin') }, false);
native.complete(process, 'process.', names.process);

/** What Node's library looks at for its own ends is not sampled. */
export const processForLibrary = Object.create(
  process,
  Object.getOwnPropertyDescriptors({
    ...MACHINE,
    env: variables,
    versions: { openssl: true },
    stderr: { write: (text) => process.stderr.write(text) },
    cwd: () => (process.cwd === cwd ? native.folder : process.cwd()),
  }),
);

// Most programs never use it as an emitter, and need not wait for Node's library to load.
let isEmitter = false;
inheritLazily(
  process,
  () => library('events'),
  (key) => typeof key === 'string' && ` ${names.emitter}`.includes(` ${key}(`),
);

/** @param {any} EventEmitter */
export function becomeEmitter(EventEmitter) {
  const constructor = Object.defineProperty(function () {}, 'name', { value: 'process' });
  Object.setPrototypeOf(process, Object.setPrototypeOf(constructor.prototype, EventEmitter.prototype));
  EventEmitter.call(process);
  isEmitter = true;
  EventEmitter.prototype.on.call(process, 'warning', ({ code, name, message }) =>
    native.write(true, `(node:${MACHINE.pid}) ${code ? `[${code}] ` : ''}${name}: ${message}\n`),
  );
}

/** @returns {boolean} Whether anything listened. */
const emit = (...given) => (isEmitter || Object.hasOwn(process, 'emit')) && process.emit(...given);

function emitExit() {
  if (process._exiting) return;
  process._exiting = true;
  emit('exit', process.exitCode ?? 0);
}

/** Does not return. */
function end(reason = `Exited with code ${process.exitCode}`) {
  const code = Number(process.exitCode ?? 0);
  parent?.post('exit', code);
  if (code & EXIT_STATUS_BITS && !parent) native.halt(reason);
  native.halt();
}

const { wait: engineWait, load: loadAtomically } = Atomics;
const LONGEST_WAIT = 2 ** 40;

/** Threads share no memory here, so nothing can notify it. @param {any} cells @param {number} index */
function wait(cells, index, expected, timeout) {
  const canWait =
    (cells instanceof Int32Array || cells instanceof BigInt64Array) && cells.buffer instanceof SharedArrayBuffer;
  if (!canWait) return engineWait(cells, index, expected, timeout);
  if (
    loadAtomically(/** @type {any} */ (cells), index) !==
    (cells instanceof Int32Array ? expected | 0 : BigInt.asIntN(64, expected))
  )
    return 'not-equal';
  if (!(+timeout < LONGEST_WAIT)) native.halt('Hung: Atomics.wait has no timeout, and nothing can notify it');
  if (platform.hasThreads) native.sampleBlocking();
  native.block(Math.max(timeout, 0));
  return 'timed-out';
}

/** @param {object} [setup] What a worker's parent sent. */
export function start(setup) {
  Object.assign(globalThis, { global: globalThis });
  Object.assign(Atomics, { wait });
  platform.hasThreads = Boolean(setup);
  defineLazily(globalThis, { process: () => process, Buffer: () => native.builtin('buffer').Buffer }, false);
  installMessaging();
  for (const name of ['setTimeout', 'setImmediate']) {
    const get = () => library('timers/promises')[name];
    Object.defineProperty(globalThis[name], Symbol.for('nodejs.util.promisify.custom'), { get, enumerable: true });
  }
  const fromStreams = (name) => [name, () => library('stream/web')[name]];
  defineLazily(globalThis, Object.fromEntries(names.streams.map(fromStreams)), false);
  native.complete(globalThis, '', names.globals);
  defineLazily(console, { Console: () => library('internal/console/constructor').Console });
  native.complete(console, 'console.', names.console);
  native.complete(MessagePort.prototype, 'MessagePort.', names.port);
  if (setup) require('gyre:node_worker_threads')[Symbol.for('gyre.start')](setup, (link) => (parent = link));
}

export const beforeExit = () => emit('beforeExit', process.exitCode ?? 0);
export const printed = (isError, text) => parent.print(isError, `${text}\n`);

/** Microtasks get one last drain, and ticks get none. @param {boolean} isWaiting */
export function ranOut(isWaiting) {
  const isUnsettled = isWaiting && !process.exitCode;
  if (isUnsettled) process.exitCode = UNSETTLED_AWAIT;
  native.endTicks(() => {
    native.processRejections();
    const isCause = isUnsettled && process.exitCode === UNSETTLED_AWAIT;
    end(isCause ? `Exited with code ${UNSETTLED_AWAIT}: a top-level await never settled` : undefined);
  });
  process._exiting = false;
  try {
    emitExit();
  } catch (error) {
    uncaught(error, false);
    end();
  }
}

export function terminated() {
  if (parent.isOnline) process.exitCode = 1;
  // A thread holds back further output until its parent has taken the first.
  if (!parent.isOnline || parent.writes > 1) native.sampleEarlyEnd();
  end();
}

/** @param {unknown} error @param {boolean} fromPromise
 * @param {[string, unknown]} [shown] What gyre's report says, if the process ends. */
export function uncaught(error, fromPromise, shown = ['Uncaught', error]) {
  const origin = fromPromise ? 'unhandledRejection' : 'uncaughtException';
  try {
    emit('uncaughtExceptionMonitor', error, origin);
    // The immediate gives whatever ticks were left behind a callback to follow.
    if (emit('uncaughtException', error, origin)) return void setImmediate(() => {});
  } catch (second) {
    [error, shown, process._exiting] = [second, ['Uncaught', second], true];
  }
  process.exitCode = 1;
  try {
    emitExit();
  } catch {
    // The first error is the one to report.
  }
  if (!parent) native.halt(...shown);
  parent.post('error', error);
  end();
}

/** The error passes up through Node's loader, a microtask for each function. @param {unknown} error */
export async function mainModuleFailed(error) {
  for (let left = LOADER_DEPTH; left > 0; left--) await undefined;
  uncaught(error, true);
}

/** How V8 names a value without running script. @param {any} value */
function plainName(value) {
  if (typeof value !== 'object' || value === null) return String(value);
  const { toString } = Object.prototype;
  return value.toString === toString ? `#<${value.constructor?.name ?? 'Object'}>` : toString.call(value);
}

export function unhandledRejection(reason, promise) {
  if (emit('unhandledRejection', reason, promise)) return;
  let error = reason;
  if (!(typeof reason === 'object' && reason !== null && Object.hasOwn(reason, 'stack')) && (isEmitter || parent)) {
    const message =
      'This error originated either by throwing inside of an async function without a catch block, or by rejecting ' +
      `a promise which was not handled with .catch(). The promise rejected with the reason "${plainName(reason)}".`;
    error = Object.assign(codedError(Error, 'ERR_UNHANDLED_REJECTION', message), { name: 'UnhandledPromiseRejection' });
  }
  uncaught(error, true, ['Uncaught (in promise)', reason]);
}

export function rejectionHandled(promise) {
  if (emit('rejectionHandled', promise)) return;
  // Node's warning numbers the rejection.
  if (isEmitter && process.listenerCount('warning') > 1) native.sampleHiddenState();
  process.emitWarning('Promise rejection was handled asynchronously', 'PromiseRejectionHandledWarning');
}

export const throwInTick = (error) =>
  native.nextTick(() => {
    throw error;
  });

/** An async listener of an EventTarget that fails counts as one that threw. @param {object} result */
export const listenerReturned = (result) => void result.then?.(undefined, throwInTick);

/** import.meta.resolve, for a specifier that leads to no file. @param {string} specifier @param {string} base */
export function resolvePath(specifier, base, error) {
  if (!/^(\.{0,2}\/|\.{1,2}$|[a-z][\w+.-]*:)/i.test(specifier)) throw error;
  return new URL(specifier, base).href;
}

/** @param {unknown} value Not a function. */
export const rejectCallback = (value) => library('internal/validators').validateFunction(value, 'callback');

/** @param {unknown} id Not a string, or an empty one. */
export function rejectModuleId(id) {
  library('internal/validators').validateString(id, 'id');
  throw new (library('internal/errors').codes.ERR_INVALID_ARG_VALUE)('id', id, 'must be a non-empty string');
}

/** require.resolve with options. @param {string} id @param {{ paths?: string[] }} options @param {string} file */
export function resolveAmong(id, { paths }, file) {
  for (const folder of paths ?? []) {
    try {
      return native.createRequire(library('path').resolve(folder, 'index.js')).resolve(id);
    } catch (error) {
      if (error.code !== 'MODULE_NOT_FOUND') throw error;
    }
  }
  if (!paths || native.builtin(id, true)) return native.createRequire(file).resolve(id);
  throw codedError(Error, 'MODULE_NOT_FOUND', `Cannot find module '${id}'`);
}

const warned = new Set();
/** @param {number} ms */
export function oddDuration(ms) {
  const [kind, fault] =
    ms < 0
      ? ['Negative', 'is a negative number']
      : ms > 0
        ? ['Overflow', 'does not fit into a 32-bit signed integer']
        : ['NaN', 'is not a number'];
  if (ms > 0 || !warned.has(kind))
    process.emitWarning(`${ms} ${fault}.\nTimeout duration was set to 1.`, `Timeout${kind}Warning`);
  warned.add(kind);
}
