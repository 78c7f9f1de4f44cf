// The `process` object, and the hooks through which src/node/process.c drives it.
import native from 'gyre:native';
import EventEmitter from 'events';
import { codedError, defineLazily, lack, refuse } from './shared.js';
import { installMessaging } from './messaging.js';

const { setImmediate } = globalThis;
const UNSETTLED_AWAIT = 13;
const LACKING_GLOBALS = `AsyncDisposableStack CloseEvent CompressionStream DecompressionStream DisposableStack Intl
  Navigator PerformanceObserver ByteLengthQueuingStrategy CountQueuingStrategy CryptoKey ReadableStream
  ReadableStreamDefaultController ReadableStreamDefaultReader SubtleCrypto sessionStorage SuppressedError Temporal
  TextDecoderStream TextEncoderStream TransformStream URLPattern WebAssembly WebSocket WritableStream navigator`;
/** @type {{ post(kind: string, value?: unknown): void, print: Function, isOnline?: boolean } | undefined}
 * Only in a worker. */
let parent;

function makeStream(fd) {
  const write = (chunk, encoding, done = encoding) => {
    native.write(fd === 2, typeof chunk === 'string' ? chunk : new TextDecoder().decode(chunk));
    if (typeof done === 'function') native.nextTick(done, null);
    return true;
  };
  return refuse(
    Object.assign(new EventEmitter(), { fd, writable: true, write }),
    fd === 2 ? 'process.stderr' : 'process.stdout',
    'cork destroy end uncork',
    'it can only write',
  );
}

function hrtime([seconds, nanoseconds] = [0, 0]) {
  const elapsed = Math.round(native.now() * 1e6) - seconds * 1e9 - nanoseconds;
  return [Math.floor(elapsed / 1e9), elapsed % 1e9];
}
hrtime.bigint = () => BigInt(Math.round(native.now() * 1e6));

const variables = Object.defineProperty({}, Symbol.for('nodejs.util.inspect.custom'), {
  value: () => ({ ...variables }),
  configurable: true,
});
/** Its values are always strings. */
export const env = new Proxy(variables, { set: (target, key, value) => Reflect.set(target, key, `${value}`) });

export const process = Object.assign(new EventEmitter(), {
  [Symbol.toStringTag]: 'process',
  title: 'node',
  version: 'v26.10.0',
  versions: { node: '26.10.0' },
  release: { name: 'node' },
  platform: 'linux',
  arch: 'x64',
  pid: 1000,
  execPath: '/usr/bin/node',
  execArgv: [],
  env,
  argv: ['/usr/bin/node', native.root + native.entry],
  exitCode: undefined,
  _exiting: false,
  nextTick: native.nextTick,
  hrtime,
  cwd: () => native.folder,
  uptime: () => native.now() / 1000,
  getBuiltinModule: (name) => native.builtin(name),
  exit(...code) {
    if (code.length) process.exitCode = code[0];
    emitExit();
    end();
  },
  emitWarning(warning, type, code) {
    if (typeof type === 'object') ({ type, code } = type);
    if (typeof warning === 'string')
      warning = Object.assign(new Error(warning), { name: type ?? 'Warning' }, code && { code });
    native.nextTick(() => process.emit('warning', warning));
  },
});
defineLazily(process, { stdout: () => makeStream(1), stderr: () => makeStream(2) });
defineLazily(process, { stdin: () => native.refuse('process.stdin', 'read a file under the root') }, false);
refuse(
  process,
  'process',
  'abort binding chdir cpuUsage getActiveResourcesInfo kill memoryUsage resourceUsage umask availableMemory ' +
    'getgid getuid loadEnvFile',
  'the program has no machine of its own',
);
refuse(
  process,
  'process',
  'addUncaughtExceptionCaptureCallback setUncaughtExceptionCaptureCallback',
  'listen for uncaughtException',
);
lack(
  process,
  'process.',
  'allowedNodeEnvironmentFlags argv0 config constrainedMemory features finalization getegid geteuid ' +
    'hasUncaughtExceptionCaptureCallback ppid ref report setSourceMapsEnabled unref',
);
process.on('warning', ({ code, name, message }) =>
  native.write(true, `(node:${process.pid}) ${code ? `[${code}] ` : ''}${name}: ${message}\n`),
);

function emitExit() {
  if (process._exiting) return;
  process._exiting = true;
  process.emit('exit', process.exitCode ?? 0);
}

/** Does not return. */
function end(reason = `Exited with code ${process.exitCode}`) {
  const code = Number(process.exitCode ?? 0);
  parent?.post('exit', code);
  if (code && !parent) native.halt(reason);
  native.halt();
}

/** @param {object} [setup] What a worker's parent sent. */
export function start(setup) {
  Object.assign(globalThis, { global: globalThis });
  defineLazily(globalThis, { process: () => process, Buffer: () => native.builtin('buffer').Buffer }, false);
  lack(globalThis, '', LACKING_GLOBALS);
  installMessaging();
  if (setup) require('gyre:node_worker_threads')[Symbol.for('gyre.start')](setup, (link) => (parent = link));
}

export const beforeExit = () => process.emit('beforeExit', process.exitCode ?? 0);
export const printed = (isError, text) => parent.print(isError, `${text}\n`);

/** Microtasks get one last drain, and ticks get none. @param {boolean} isWaiting */
export function ranOut(isWaiting) {
  const isUnsettled = isWaiting && process.exitCode === undefined;
  native.endTicks(() =>
    end(isUnsettled ? `Exited with code ${UNSETTLED_AWAIT}: a top-level await never settled` : undefined),
  );
  emitExit();
  if (isUnsettled) process.exitCode ??= UNSETTLED_AWAIT;
}

export function terminated() {
  if (parent.isOnline) process.exitCode = 1;
  else native.sampleEarlyEnd();
  end();
}

/** @param {unknown} error @param {boolean} fromPromise */
export function uncaught(error, fromPromise) {
  const origin = fromPromise ? 'unhandledRejection' : 'uncaughtException';
  process.emit('uncaughtExceptionMonitor', error, origin);
  // The immediate gives whatever ticks were left behind a callback to follow.
  if (process.emit('uncaughtException', error, origin)) return void setImmediate(() => {});
  process.exitCode = 1;
  try {
    emitExit();
  } catch {
    // The first error is the one to report.
  }
  if (!parent) native.halt(fromPromise ? 'Uncaught (in promise)' : 'Uncaught', error);
  parent.post('error', error);
  end();
}

export function unhandledRejection(reason, promise) {
  if (process.emit('unhandledRejection', reason, promise)) return;
  const isErrorLike = typeof reason === 'object' && reason !== null && 'stack' in reason;
  const wraps = !isErrorLike && process.listenerCount('uncaughtException');
  uncaught(
    wraps
      ? codedError(
          Error,
          'ERR_UNHANDLED_REJECTION',
          `A promise was rejected with ${native.inspect({}, reason)} and not handled`,
        )
      : reason,
    true,
  );
}

export function rejectionHandled(promise) {
  if (!process.emit('rejectionHandled', promise))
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
