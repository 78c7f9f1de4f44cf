// What every runner's adapter tells of its tests.
'use strict';
const { ChildProcess } = require('node:child_process');
const { inspect, stripVTControlCharacters } = require('node:util');
const { MessageChannel } = require('node:worker_threads');
const mocks = require('./mocks.cjs');
const { config, native, send } = require('./native.cjs');

/** @typedef {'passed' | 'failed' | 'skipped' | 'todo'} Status */

const tracer = config.replay && require('./tracer.cjs');
const activeResources = process.getActiveResourcesInfo;
const LIMIT = /timeout|timed out/i;
const POLLER = /waitFor|wait-for|checkCallback|did not succeed in/;

/** @type {boolean | undefined} */
let isAttached;
/** @type {unknown} */
let lastUncaught;
let running = 0;
let hasFailed = false;
let hasReportedFailure = false;
/** The file that has this process to itself, if one has. */
let ownFile = '';
let randomState = 0;
/** The test that started last. */
let current = { file: '', name: '' };
/** Why each failure so far should not count against a late mock, by test. @type {Map<string, boolean>} */
const excuses = new Map();

/** FNV-1a. Schedule IDs hold these. @param {string} text */
function hash(text) {
  let sum = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) sum = Math.imul(sum ^ text.charCodeAt(i), 0x1000193);
  return sum >>> 0;
}

function randomBits() {
  let bits = (randomState = (randomState + 0x9e3779b9) | 0);
  bits = Math.imul(bits ^ (bits >>> 16), 0x21f0aaad);
  bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
  return (bits ^ (bits >>> 15)) >>> 0;
}

function attach() {
  const { port1 } = new MessageChannel(); // The library learns from it what a port looks like.
  try {
    native.attach(Number('gc' in globalThis));
  } catch (error) {
    send('problem', /** @type {Error} */ (error).message);
    return false;
  } finally {
    port1.close();
  }
  const processes = /** @type {any} */ (ChildProcess.prototype);
  const { spawn } = processes;
  processes.spawn = function (/** @type {unknown} */ options) {
    native.lastChance();
    return spawn.call(this, options);
  };
  process.on('uncaughtExceptionMonitor', (error) => (lastUncaught = error));
  process.prependListener('exit', reportExit);
  tracer?.enable();
  return true;
}

/** @param {number} code */
function reportExit(code) {
  if (running && !config.program) {
    const error = lastUncaught ?? `The process exited with ${code} before the test had ended`;
    running = 1;
    end(current.file, current.name, 'failed', error, lastUncaught ? 'uncaught error' : 'exit');
  }
  if (code && ownFile && !hasReportedFailure)
    report(ownFile, '(the file)', 'failed', lastUncaught ?? `Its process exited with ${code}`);
  if (!config.program) endFile();
}

/**
 * Call it before a file's code is loaded.
 * @param {string} file
 * @param {typeof globalThis} realm That of the tests.
 */
function prepareFile(file, realm) {
  if (!(isAttached ??= attach())) return;
  native.setDate(); // Later, a runner could take the leap for a hook that has run too long.
  randomState = hash(`${config.seed} ${file}`);
  realm.Math.random = function random() {
    return (randomBits() * 2 ** 21 + (randomBits() >>> 11)) / 2 ** 53;
  };
  mocks.watch(realm, file, tracer);
  tracer?.watchConsole(realm);
}

/** The same for a file whose failure may show only in its process's exit code. @param {string} file */
function prepareProcess(file) {
  prepareFile((ownFile = file), globalThis);
}

/** Its hooks are about to run. */
function startFile() {
  if (isAttached) native.control(1);
}

function endFile() {
  running = 0;
  if (isAttached) native.control(0);
}

/** @param {string} file @param {string} name */
function start(file, name) {
  if (!isAttached) return;
  const id = hash(name).toString(16).padStart(8, '0');
  current = { file, name };
  excuses.delete(name);
  tracer?.startTest(file, name, id);
  if (!running++) {
    hasFailed = false;
    randomState = hash(`${config.seed} ${file} ${name}`);
    native.open();
  }
  send('start', file, name, id);
  mocks.wrapFetch();
}

/** Call it as soon as a test has failed, since its hooks may yet take time. @param {string} name */
function noteFailure(name) {
  hasFailed = true;
  if (!excuses.has(name)) excuses.set(name, mocks.excusesFailure());
}

/** @param {any} error @param {string} [kind] */
function describe(error, kind) {
  const isError = typeof error?.message === 'string';
  const message = isError
    ? `${error.name ?? 'Error'}: ${error.message}`
    : typeof error === 'string'
      ? error
      : inspect(error);
  const stack = typeof error?.stack === 'string' ? error.stack : '';
  const frames = stack
    .split('\n')
    .filter((line) => /^\s+at /.test(line) && !/node_modules|node:|<anonymous>\)?$/.test(line));
  const [firstLine] = message.split('\n');
  const isAssertion = /Assertion/.test(error?.name) || error?.matcherResult;
  kind ??= isAssertion ? 'assertion' : LIMIT.test(firstLine) ? 'timeout' : 'error';
  const isLimit = kind === 'timeout' || POLLER.test(stack + message);
  return [kind, ...[message.trim(), frames.join('\n')].map(stripVTControlCharacters), Number(isLimit)];
}

/**
 * A result that needs no exploring, or that overrules an earlier one.
 * @param {string} file @param {string} name @param {Status} status @param {unknown} [error] @param {string} [kind]
 */
function report(file, name, status, error, kind) {
  if (status === 'failed') noteFailure(name);
  hasReportedFailure ||= status === 'failed';
  const failure = status === 'failed' ? [...describe(error, kind), Number(excuses.get(name))] : [];
  send('result', file, name, status, ...failure);
}

/** A branch may end in here. @type {typeof report} */
function end(file, name, status, error, kind) {
  report(file, name, status, error, kind);
  if (!running || --running) return;
  send('close');
  native.close(native.isBranch() ? activeResources().length : 0, Number(hasFailed));
}

/** Gives each test of a file a name of its own. */
function makeNamer() {
  /** @type {WeakMap<object, string>} */
  const names = new WeakMap();
  /** @type {Map<string, number>} */
  const counts = new Map();
  return (/** @type {object} */ test, /** @type {string[]} */ titles) => {
    let name = names.get(test);
    if (name !== undefined) return name;
    name = titles.join(' > ');
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    if (count > 1) name += ` (${count})`;
    names.set(test, name);
    return name;
  };
}

/** For an error that a runner catches, and then exits for. @param {unknown} error */
function noteUncaught(error) {
  lastUncaught ??= error;
}

module.exports = {
  noteUncaught,
  prepareFile,
  prepareProcess,
  startFile,
  endFile,
  start,
  noteFailure,
  report,
  end,
  makeNamer,
};
