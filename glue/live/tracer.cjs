// In a replay, tells gyre of each callback and of the user's line that led to it.
'use strict';
const { createHook, executionAsyncId } = require('node:async_hooks');
const { existsSync } = require('node:fs');
const { fileURLToPath } = require('node:url');
const { format } = require('node:util');
const { config, native, send } = require('./native.cjs');

/**
 * @typedef {object} Resource
 * @property {string} type
 * @property {{ stack?: string }} origin
 * @property {Resource | undefined} cause
 * @property {number} timeout
 * @property {string} test That was running when it was made.
 * @property {{ file: string, line: number, caller: string, isOwn: boolean }} [site]
 * @property {boolean} [isSent]
 */

const MICROTASKS = new Set(['PROMISE', 'TickObject', 'Microtask']);
const MOST_EVENTS = 100_000;
const replay = /** @type {NonNullable<typeof config.replay>} */ (config.replay);

/** @type {Map<number, Resource>} */
const resources = new Map();
let test = '';
let isTracing = false;
let isUnseen = false;
let events = 0;
let depth = 0;
let mockId = 0;

function captureOrigin() {
  const origin = {};
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 100;
  Error.captureStackTrace(origin);
  Error.stackTraceLimit = stackTraceLimit;
  return origin;
}

/** The runner has mapped the stack to the sources. @param {{ stack?: string }} origin */
function findUserFrame(origin) {
  const frames = [
    ...String(origin.stack).matchAll(/^\s+at (?:async )?(?:.*? \()?((?:file:\/\/)?\/.*?):(\d+):\d+\)?$/gm),
  ]
    .map(([, place, line]) => ({ file: place.startsWith('file:') ? fileURLToPath(place) : place, line: Number(line) }))
    .filter(({ file }) => !file.includes('/node_modules/') && existsSync(file));
  // The first is often in a helper such as sleep(), which says little by itself.
  const [first] = frames;
  const caller = frames.find(({ file, line }) => file !== first.file || Math.abs(line - first.line) > 1);
  return first && { ...first, caller: caller ? `${caller.file}:${caller.line}` : '', isOwn: true };
}

/** Work that a library schedules by itself takes the line of what led to it. @param {Resource} resource */
function siteOf(resource) {
  /** @type {Resource[]} */
  const unnamed = [];
  /** @type {Resource | undefined} */
  let at = resource;
  for (; at && !(at.site ??= findUserFrame(at.origin)); at = at.cause) unnamed.push(at);
  for (const each of unnamed) each.site = { file: '', line: 0, caller: '', ...at?.site, isOwn: false };
  return /** @type {NonNullable<Resource['site']>} */ (resource.site);
}

/** @param {(string | number)[]} texts */
function emit(...texts) {
  if (isTracing && events++ < MOST_EVENTS) send(...texts);
}

/** @param {number} id @param {Resource} resource */
function introduce(id, resource) {
  if (resource.isSent || !isTracing) return;
  resource.isSent = true;
  const { file, line, caller, isOwn } = siteOf(resource);
  emit('made', id, resource.type, file, line, Number(isOwn), resource.test, resource.timeout, caller);
}

/** @param {number} id @param {string} type */
function make(id, type, timeout = 0, trigger = 0) {
  // A connection that a server accepts is made outside any callback.
  const cause = resources.get(executionAsyncId()) ?? resources.get(trigger);
  const resource = { type, origin: captureOrigin(), cause, test, timeout };
  resources.set(id, resource);
  if (type !== 'PROMISE' && isShown(resource)) introduce(id, resource);
}

const isShown = (/** @type {Resource} */ { type }) => replay.picture || !MICROTASKS.has(type);

const hook = createHook({
  init(id, type, trigger, /** @type {any} */ resource) {
    if (!isUnseen && (isTracing || type !== 'PROMISE') && events < MOST_EVENTS)
      make(id, type, type === 'Timeout' ? resource._idleTimeout : 0, trigger);
  },
  before(id) {
    const resource = resources.get(id);
    if (depth++ || !resource || !isShown(resource)) return;
    introduce(id, resource);
    emit('run', id, MICROTASKS.has(resource.type) ? 0 : native.takeLate());
  },
  after() {
    depth = Math.max(depth - 1, 0);
  },
});

function enable() {
  process.setSourceMapsEnabled(true);
  hook.enable();
}

function waitForDebugger() {
  const inspector = require('node:inspector');
  if (!inspector.url()) inspector.open(undefined, undefined, true);
  native.expectDebugger();
  // Mocha lifts this limit, and Node 26 then crashes when an error is made under a debugger.
  Error.stackTraceLimit = Math.min(Error.stackTraceLimit, 1000);
  // eslint-disable-next-line no-debugger -- This is what --inspect-brk asks for.
  debugger; // The test is about to start. Set breakpoints, and go on.
}

/** @param {string} file @param {string} name @param {string} id */
function startTest(file, name, id) {
  test = name;
  if (isTracing || file !== replay.file || (id !== replay.test && name !== replay.name)) return;
  if (replay.inspect) waitForDebugger();
  isTracing = true;
}

/** Returns what to call when the mock answers. */
function noteMock() {
  const id = --mockId;
  make(id, 'MOCK');
  return (/** @type {boolean} */ isLate) => emit('run', id, isLate ? 'mock' : 0);
}

/** @template T @param {() => T} work */
function unseen(work) {
  isUnseen = true;
  try {
    return work();
  } finally {
    isUnseen = false;
  }
}

/** @param {typeof globalThis} realm */
function watchConsole(realm) {
  if (!replay.picture) return;
  for (const level of /** @type {const} */ (['log', 'info', 'debug', 'warn', 'error']))
    realm.console[level] = new Proxy(realm.console[level], {
      apply(print, self, given) {
        const site = findUserFrame(captureOrigin());
        emit(
          'print',
          format(...given),
          Number(level === 'warn' || level === 'error'),
          site?.file ?? '',
          site?.line ?? 0,
        );
        return Reflect.apply(print, self, given);
      },
    });
}

module.exports = { enable, startTest, noteMock, unseen, watchConsole };
