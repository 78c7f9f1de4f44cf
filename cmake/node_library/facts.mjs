// The names and constants that the pinned Node has, by asking it. Nothing here depends on the machine that builds.
import { builtinModules, createRequire } from 'node:module';
import { runInNewContext } from 'node:vm';

const require = createRequire(import.meta.url);

/** An object's own names, with a space after each. That of a function ends in "(". @param {object} holder */
function namesOf(holder, keys = Object.getOwnPropertyNames(holder)) {
  const isFunction = (key) => typeof Object.getOwnPropertyDescriptor(holder, key)?.value === 'function';
  const isWanted = (key) => !['constructor', 'arguments', 'caller'].includes(key);
  return keys
    .filter(isWanted)
    .map((key) => `${key}${isFunction(key) ? '(' : ''} `)
    .join('');
}

/** Of a module: its exports, under '', and the members of the classes among them. @param {string} id */
function describeModule(id) {
  const exports = require(id);
  const keys = Object.keys(exports);
  const values = Object.fromEntries(keys.map((key) => [key, key === 'stdin' ? undefined : exports[key]]));
  const classes = keys.filter((key) => /^[A-Z]/.test(key) && values[key]?.prototype);
  return { '': namesOf(values), ...Object.fromEntries(classes.map((key) => [key, namesOf(values[key].prototype)])) };
}

/** @param {object} instance Its own names and those of its prototypes, short of Object's. */
function membersOf(instance) {
  return instance === Object.prototype ? '' : namesOf(instance) + membersOf(Object.getPrototypeOf(instance));
}

/** The members of objects that C makes, by the name that src/node/library.h gives each list. */
export function gatherMembers() {
  const [timeout, immediate] = [setTimeout(() => {}).close(), setImmediate(() => {})];
  return {
    timeout: namesOf(timeout),
    immediate: namesOf(immediate),
    module: namesOf(require('node:module').prototype),
    require: namesOf(require, Object.keys(require)),
    resolve: namesOf(require.resolve, Object.keys(require.resolve)),
  };
}

/** @returns {Record<string, unknown>} */
export function gatherFacts() {
  /** @type {string[]} */
  const language = runInNewContext('Object.getOwnPropertyNames(globalThis)').filter((name) => /^[A-Z]/.test(name));
  const globals = Object.getOwnPropertyNames(globalThis);
  const processKeys = Object.getOwnPropertyNames(process).filter(
    (key) => !key.startsWith('_event') && key !== '_maxListeners',
  );
  const { port1 } = new MessageChannel();
  const start = {
    globals: `${globals.join(' ')} `,
    process: namesOf(process, processKeys),
    emitter: namesOf(require('node:events').prototype),
    version: process.version,
    release: namesOf(process.release),
    streams: globals.filter((name) => name in require('node:stream/web') && !name.includes('ompression')),
    console: namesOf(console, Object.keys(console)),
    port: membersOf(port1),
  };
  port1.close();
  const { binding } = /** @type {any} */ (process);
  const { fs, os } = binding('constants');
  return {
    start,
    language,
    build: { versions: process.versions, features: { ...process.features } },
    constants: { fs, os: { ...os, signals: require('node:os').constants.signals }, crypto: {}, zlib: {} },
    errors: [...require('node:util').getSystemErrorMap()],
    channels: [
      ...Object.values(binding('natives'))
        .join()
        .matchAll(/\b(?:c|tracingC)hannel\('([\w.:]+)'\)/g),
    ].map(([, name]) => name),
    modules: builtinModules,
    ...Object.fromEntries(builtinModules.map((id) => [`of/${id.replace('node:', '')}`, describeModule(id)])),
  };
}
