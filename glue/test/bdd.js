// `describe`, `it` and hooks, as Mocha, Jest and Vitest have them.
import native from 'gyre:native';
import { SKIPPED, currentRun, untilDone } from './runs.js';
import { addSuite, addTest, current, fullName, isAsync, refuse, root } from './suites.js';

/** @typedef {import('./runs.js').Run} Run */

const DEFAULT_TIMEOUT = native.timeoutOr(native.framework === 'mocha' ? 2000 : 5000);
const VITEST_HOOK_TIMEOUT = 10_000;
const MODIFIERS = {
  skip: { skip: true },
  only: { only: true },
  todo: { todo: true },
  fails: { fails: true },
  failing: { fails: true },
  concurrent: { concurrent: true },
  sequential: { concurrent: false },
};
const { setImmediate } = globalThis;
const skip = () => {
  throw SKIPPED;
};
const toMs = (time) => (typeof time === 'string' ? parseFloat(time) * (/\ds$/.test(time) ? 1000 : 1) : time);

/** Mocha's settings. A retry would only hide the failure that is looked for.
 * @param {() => { timeout?: number, isTimed?: boolean }} owner */
const settings = (owner) => ({
  timeout(time) {
    if (time === undefined) return owner().timeout ?? DEFAULT_TIMEOUT;
    owner().timeout = toMs(time);
    if (owner().isTimed) native.limitStep(toMs(time));
    return this;
  },
  slow() {
    return this;
  },
  retries() {
    return this;
  },
});
Object.setPrototypeOf(root.context, { ...settings(currentRun), skip });

/** A test or a suite as Mocha shows it. @param {import('./suites.js').Member} [member] */
const titled = (member) =>
  member && {
    title: member.name,
    fullTitle: () => fullName(member).replaceAll(' > ', ' '),
    parent: titled(member.parent),
  };
const isPromise = (value) => typeof value?.then === 'function';

/** @param {Function} body @param {Run} run @param {unknown[]} values
 * @param {Parameters<typeof untilDone>[1]} forbids */
function callWithDone(body, run, values, forbids) {
  // Jest would drive it. A plain call runs none of its body.
  if (/Generator/.test(body[Symbol.toStringTag]))
    native.refuse('A generator as a test or a hook', 'use an async function');
  const { context } = run.suite;
  context.test = context.currentTest = { ...titled(run.test), state: { true: 'passed', false: 'failed' }[run.passed] };
  return body.length > values.length
    ? untilDone((done) => body.call(context, ...values, done), forbids)
    : body.apply(context, values);
}

const callPlainly = (body, run, values = []) =>
  callWithDone(body, run, values, (result, wasDone) => isPromise(result) && !wasDone);

/** Mocha starts each step from an immediate. */
const callAsMocha = (...given) =>
  native.onNode
    ? new Promise((resolve) => setImmediate(() => resolve((async () => callPlainly(...given))())))
    : callPlainly(...given);

/** Only a hook may return a plain value. */
function callAsJest(body, run, values = [], isHook = false) {
  const result = callWithDone(body, run, values, (returned) => returned !== undefined);
  if (!isHook && result !== undefined && !isPromise(result))
    throw new Error('Under Jest, a test may return only a promise or undefined');
  return result;
}

export const onTestFinished = (cleanup) => void currentRun().finishers.unshift(cleanup);
export const onTestFailed = (listener) =>
  void (currentRun().onFailure = (error) => listener({ ...currentRun().vitest, errors: [error] }));

/** Vitest passes a context, which a test shares with its hooks. @param {Run} run */
function callAsVitest(body, run, values) {
  run.vitest ??= {
    task: { name: run.test.name },
    onTestFailed,
    signal: new AbortController().signal,
    onTestFinished: (cleanup) => void run.finishers.unshift(cleanup),
    skip: (...given) => given[0] === false || skip(),
    get expect() {
      return require('gyre:test_expect').makeExpect(() => run);
    },
  };
  return body(...(values ?? [run.vitest]));
}

// Where the project does not say which framework it uses, only its shape tells Vitest's context from a callback.
const takesContext = (body) => /^(async\s*)?(function\s*\w*\s*)?\(\s*\{/.test(body);
const callAsAny = (body, run, values) =>
  (!values && takesContext(body) ? callAsVitest : callPlainly)(body, run, values);

/** A row of an `each` table fills in the name. @param {unknown[]} values */
function titleOf(template, values, index) {
  const show = (value) =>
    typeof value === 'object' && value ? require('gyre:test_expect').inspect(value) : String(value);
  const left = [...values];
  return template.replace(/%[sdifjop#%]|\$[\w.]+/g, (mark) => {
    if (mark[0] === '$')
      return mark.slice(1).split('.')[0] in Object(values[0])
        ? show(
            mark
              .slice(1)
              .split('.')
              .reduce((value, key) => value?.[key], values[0]),
          )
        : mark;
    return mark === '%%'
      ? '%'
      : mark === '%#'
        ? index
        : !left.length
          ? mark
          : mark === '%j'
            ? JSON.stringify(left.shift())
            : show(left.shift());
  });
}

function rowsOf(table, cells) {
  if (!table.raw) return table.every(Array.isArray) ? table : table.map((row) => [row]);
  const keys = table[0].split('|').map((key) => key.trim());
  return Array.from({ length: cells.length / keys.length }, (_, row) => [
    Object.fromEntries(keys.map((key, column) => [key, cells[row * keys.length + column]])),
  ]);
}

/** Adds `.skip`, `.only`, `.each` and the like, which chain.
 * @param {(name: string, options: object, body?: Function, values?: unknown[]) => unknown} add */
function withModifiers(add, options = {}) {
  const declare = (name, rest, values) => {
    const given = { ...rest.find((item) => typeof item === 'object'), ...options };
    given.timeout ??= rest.find((item) => typeof item === 'number');
    return add(
      name,
      given,
      rest.find((item) => typeof item === 'function'),
      values,
    );
  };
  const api = (name, ...rest) => declare(typeof name === 'function' ? name.name : String(name), rest);
  const modified = (more) => withModifiers(add, { ...options, ...more });
  for (const [name, option] of Object.entries(MODIFIERS)) {
    Object.defineProperty(api, name, { get: () => modified(option), configurable: true });
  }
  return Object.assign(refuse(api, 'test.', 'extend', 'it has no fixtures; use hooks'), {
    skipIf: (condition) => modified(condition && { skip: true }),
    runIf: (condition) => modified(!condition && { skip: true }),
    each:
      (table, ...cells) =>
      (name, ...rest) =>
        rowsOf(table, cells).forEach((values, index) => declare(titleOf(name, values, index), rest, values)),
    for:
      (table) =>
      (name, ...rest) =>
        table.forEach((row, index) => declare(titleOf(name, [row].flat(), index), rest, [row])),
  });
}

function requireLoading(what) {
  if (current.isCollected)
    native.refuse(`${what} that is declared after its file has loaded`, 'declare it at the top level');
}

/** @param {(body: Function, run: Run, values?: unknown[], isHook?: boolean) => unknown} call */
function makeApi(call) {
  const isVitest = call === callAsVitest;
  const describe = withModifiers((name, options, body, values = []) => {
    requireLoading('A suite');
    const self = settings(() => options);
    addSuite(
      name,
      options,
      (suite) => body?.apply(Object.assign(self, titled(suite), { ctx: suite.context }), values),
      isAsync(body),
    );
    return self;
  });
  const it = withModifiers((name, options, body, values) => {
    requireLoading('A test');
    if (!body) options.todo = true;
    addTest(name, options, { call: (run) => call(body, run, values), fallback: DEFAULT_TIMEOUT });
    return settings(() => options);
  });
  const hook =
    (kind) =>
    (...given) => {
      requireLoading('A hook');
      const isSetUp = kind.startsWith('before');
      current.suite.hooks[kind][isVitest && !isSetUp ? 'unshift' : 'push']({
        async call(run) {
          const result = await call(
            given.find((item) => typeof item === 'function'),
            run,
            undefined,
            true,
          );
          if (isVitest && isSetUp && typeof result === 'function') run.cleanups.unshift(result);
        },
        timeout: given.find((item) => typeof item === 'number'),
        fallback: isVitest ? Math.max(DEFAULT_TIMEOUT, VITEST_HOOK_TIMEOUT) : DEFAULT_TIMEOUT,
      });
    };
  const [before, after, beforeEach, afterEach] = ['before', 'after', 'beforeEach', 'afterEach'].map(hook);
  return {
    describe,
    it,
    before,
    after,
    beforeEach,
    afterEach,
    suite: describe,
    context: describe,
    test: it,
    specify: it,
    beforeAll: before,
    afterAll: after,
    setup: beforeEach,
    teardown: afterEach,
    suiteSetup: before,
    suiteTeardown: after,
    xit: it.skip,
    xtest: it.skip,
    xspecify: it.skip,
    xdescribe: describe.skip,
    xcontext: describe.skip,
    fit: it.only,
    fdescribe: describe.only,
  };
}

/** @param {string} framework Empty if it is not known. */
export const apiOf = (framework) =>
  makeApi({ mocha: callAsMocha, jest: callAsJest, vitest: callAsVitest }[framework] ?? callAsAny);
