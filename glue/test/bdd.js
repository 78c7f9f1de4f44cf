// `describe`, `it` and hooks, as Mocha, Jest and Vitest have them.
import native from 'gyre:native';
import { SKIPPED, addHook, addSuite, addTest, current, fullName, isAsync, refuse, root, untilDone } from './suites.js';

const DEFAULT_TIMEOUT = 5000;
const { setImmediate } = globalThis;
const skip = () => { throw SKIPPED; };
const toMs = (time) => (typeof time === 'string' ? parseFloat(time) * (/\ds$/.test(time) ? 1000 : 1) : time);

/** Mocha's settings. A retry would only hide the failure that is looked for. @param {(ms: number) => void} setTimeoutMs */
const settings = (setTimeoutMs) => ({
  timeout(time) {
    if (time === undefined) return DEFAULT_TIMEOUT;
    setTimeoutMs(toMs(time));
    return this;
  },
  slow() { return this; },
  retries() { return this; },
});
Object.setPrototypeOf(root.context, { ...settings(native.limitStep), skip });

/** Mocha and Jest pass a callback, and Mocha starts each step from an immediate. */
function callWithDone(body, { test, suite }, values = []) {
  // Jest would drive it. A plain call runs none of its body.
  if (/Generator/.test(body[Symbol.toStringTag])) native.refuse('A generator as a test or a hook', 'use an async function');
  const { context } = suite;
  context.test = context.currentTest = { title: test.name, fullTitle: () => fullName(test).replaceAll(' > ', ' ') };
  const call = () => (body.length > values.length ? untilDone((done) => body.call(context, ...values, done)) : body.apply(context, values));
  return native.usesMocha && native.onNode ? new Promise((resolve) => setImmediate(() => resolve((async () => call())()))) : call();
}

export const onTestFinished = (cleanup) => void current.run.cleanups.unshift(cleanup);

/** Vitest passes a context. */
function callWithContext(body, { test }, values) {
  const context = {
    task: { name: test.name }, onTestFinished, signal: new AbortController().signal,
    skip: (...given) => given[0] === false || skip(),
    get expect() { return require('gyre:test_expect').expect; },
  };
  return body(...(values ?? [context]));
}

/** A row of an `each` table fills in the name. @param {unknown[]} values */
function titleOf(template, values, index) {
  const show = (value) => (typeof value === 'object' && value ? require('gyre:test_expect').inspect(value) : String(value));
  const left = [...values];
  return template.replace(/%[sdifjop#%]|\$[\w.]+/g, (mark) => {
    if (mark[0] === '$') return mark.slice(1).split('.')[0] in Object(values[0]) ? show(mark.slice(1).split('.').reduce((value, key) => value?.[key], values[0])) : mark;
    return mark === '%%' ? '%' : mark === '%#' ? index : !left.length ? mark : mark === '%j' ? JSON.stringify(left.shift()) : show(left.shift());
  });
}

function rowsOf(table, cells) {
  if (!table.raw) return table.map((row) => (Array.isArray(row) ? row : [row]));
  const keys = table[0].split('|').map((key) => key.trim());
  return Array.from({ length: cells.length / keys.length }, (_, row) => [Object.fromEntries(keys.map((key, column) => [key, cells[row * keys.length + column]]))]);
}

/** Adds `.skip`, `.only`, `.each` and the like, which chain.
 * @param {(name: string, options: object, body?: Function, values?: unknown[]) => unknown} add */
function withModifiers(add, options = {}) {
  const declare = (name, rest, values) => {
    const given = { ...rest.find((item) => typeof item === 'object'), ...options };
    given.timeout ??= rest.find((item) => typeof item === 'number');
    return add(name, given, rest.find((item) => typeof item === 'function'), values);
  };
  const api = (name, ...rest) => declare(typeof name === 'function' ? name.name : String(name), rest);
  const modified = (more) => withModifiers(add, { ...options, ...more });
  for (const [name, option] of Object.entries({ skip: 'skip', only: 'only', todo: 'todo', fails: 'fails', failing: 'fails', concurrent: 'concurrent', sequential: '' })) {
    Object.defineProperty(api, name, { get: () => modified({ [option]: true }), configurable: true });
  }
  return Object.assign(refuse(api, 'test.', 'extend', 'it has no fixtures; use hooks'), {
    skipIf: (condition) => modified(condition && { skip: true }),
    runIf: (condition) => modified(!condition && { skip: true }),
    each: (table, ...cells) => (name, ...rest) => rowsOf(table, cells).forEach((values, index) => declare(titleOf(name, values, index), rest, values)),
    for: (table) => (name, ...rest) => table.forEach((row, index) => declare(titleOf(name, [row].flat(), index), rest, [row])),
  });
}

function makeApi(call, tearsDown) {
  const describe = withModifiers((name, options, body, values = []) => {
    const self = settings((ms) => (options.timeout = ms));
    addSuite(name, options, ({ context }) => body?.apply(Object.assign(self, { title: name, ctx: context }), values), isAsync(body));
    return self;
  });
  const it = withModifiers((name, options, body, values) => {
    if (!body) options.todo = true;
    addTest(name, options, { call: (run) => call(body, run, values), fallback: DEFAULT_TIMEOUT });
    return settings((ms) => (options.timeout = ms));
  });
  const hook = (kind) => (...given) => addHook(kind, {
    async call(run) {
      const result = await call(given.find((item) => typeof item === 'function'), run);
      if (tearsDown && kind.startsWith('before') && typeof result === 'function') run.cleanups.unshift(result);
    },
    timeout: given.find((item) => typeof item === 'number'),
    fallback: DEFAULT_TIMEOUT,
  });
  return { describe, suite: describe, it, test: it, beforeAll: hook('before'), afterAll: hook('after'), beforeEach: hook('beforeEach'), afterEach: hook('afterEach') };
}

export const vitest = makeApi(callWithContext, true);
// With globals, only its shape tells Vitest's context from a callback.
const takesContext = (body) => /^(async\s*)?(function\s*\w*\s*)?\(\s*\{/.test(body);
const shared = makeApi((body, run, values) => (!values && takesContext(body) ? callWithContext(body, run) : callWithDone(body, run, values)), false);
export const globals = {
  ...shared,
  context: shared.describe, specify: shared.it, before: shared.beforeAll, after: shared.afterAll,
  setup: shared.beforeEach, teardown: shared.afterEach, suiteSetup: shared.beforeAll, suiteTeardown: shared.afterAll,
  xit: shared.it.skip, xtest: shared.it.skip, xspecify: shared.it.skip, xdescribe: shared.describe.skip, xcontext: shared.describe.skip,
  fit: shared.it.only, fdescribe: shared.describe.only,
};
