// Jest's and Vitest's `expect` and mock functions, from Vitest's packages.
import native from 'gyre:native';
import { NO_SNAPSHOTS, currentRun, fullName, waitFor } from 'gyre:test_frameworks';
import { restoreWeakReferences } from './strong_references.js';
import {
  ASYMMETRIC_MATCHERS_OBJECT,
  GLOBAL_EXPECT,
  JestAsymmetricMatchers,
  JestChaiExpect,
  JestExtend,
  addCustomEqualityTesters,
  customMatchers,
  getState,
  setState,
} from '@vitest/expect';
import * as spy from '@vitest/spy';
import * as chai from 'chai';
import { disableDefaultColors } from 'tinyrainbow';
import { compareAsOnNode, likeInJest } from './equality.js';
import { countAsJest, jestTotal } from './jest_counts.js';
import { jestMocks } from './jest_mocks.js';

export const mocks = { vi: spy, jest: jestMocks };
export { chai };
/** @type {Chai.AssertStatic} */
export const assert = chai.assert;
export const { inspect } = chai.util;
const [isJest, isVitest] = ['jest', 'vitest'].map((name) => native.framework === name);

restoreWeakReferences();
disableDefaultColors();
for (const plugin of [JestExtend, JestChaiExpect, JestAsymmetricMatchers]) chai.use(plugin);
chai.config.truncateThreshold = 400;
for (const name of [
  'toMatchSnapshot',
  'toMatchInlineSnapshot',
  'toMatchFileSnapshot',
  'toThrowErrorMatchingSnapshot',
  'toThrowErrorMatchingInlineSnapshot',
]) {
  chai.Assertion.addMethod(name, () => native.refuse(`expect().${name}`, NO_SNAPSHOTS));
}

// Jest compares errors by their messages alone.
if (isJest)
  addCustomEqualityTesters([
    (a, b) => (a instanceof Error && b instanceof Error ? a.message === b.message : undefined),
  ]);

if (native.onNode) addCustomEqualityTesters([compareAsOnNode]);

for (const name of isJest ? ['toThrow', 'toThrowError'] : []) {
  chai.Assertion.overwriteMethod(
    name,
    (original) =>
      /** @this {object} */
      function (expected) {
        return original.call(this, expected instanceof Error ? likeInJest(expected) : expected);
      },
  );
}

/** Vitest's plug-ins add members that Chai's types lack. @type {(part: object) => any} */
const extended = (part) => part;

/** Where the library records the failures of `expect.soft`, and the promises that must be awaited.
 * @param {import('./runs.js').Run} run */
function recordOf(run) {
  if (run.record) return run.record;
  run.checks.unshift(() => {
    if (run.record.result) assert.fail(run.record.result.errors.map(({ message }) => message).join('\n'));
  });
  (run.test.options?.fails ? run.checks : run.lateChecks).push(async () =>
    run.record.onFinished.forEach((check) => check()),
  );
  return (run.record = { onFinished: [] });
}

/** Vitest polls only once the result is awaited. @param {import('./runs.js').Run} run
 * @param {() => Promise<void>} start */
function onceAwaited(run, start) {
  let polling;
  recordOf(run).onFinished.push(() => assert(polling, 'expect.poll() was not awaited'));
  return Object.fromEntries(
    ['then', 'catch', 'finally'].map((name) => [name, (...handlers) => (polling ??= start())[name](...handlers)]),
  );
}

/** Follows a chain such as `.not.toBe(1)`, and gives `use` a function that repeats it.
 * @param {(match: (assertion: object) => unknown) => unknown} use */
const recordMatcher = (use, select = (assertion) => assertion) =>
  new Proxy(
    {},
    {
      get: (_, key) =>
        key === 'not'
          ? recordMatcher(use, (assertion) => select(assertion).not)
          : (...values) => use((assertion) => select(assertion)[key](...values)),
    },
  );

/** @param {() => import('./runs.js').Run | undefined} getRun */
export function makeExpect(getRun) {
  /** @param {unknown} [value] @param {string} [message] */
  function expect(value, message) {
    const [run, assertion] = [getRun(), chai.expect(value, message)];
    if (isJest) return countAsJest(assertion, run, chai.Assertion);
    if (run) run.assertions++;
    // Only a promise, or a function that returns one, needs the record.
    return isVitest && run && (typeof value === 'function' || 'then' in Object(value))
      ? extended(assertion).withTest(recordOf(run))
      : assertion;
  }
  /** A demand replaces an earlier one of its kind. Jest checks after the hooks, and Vitest before.
   * @param {string} kind @param {(count: number) => boolean} holds @param {string} wanted */
  function demand(kind, holds, wanted, run = getRun()) {
    const check = async () => {
      const count = isJest ? await jestTotal(run) : run.assertions;
      assert(run[kind] !== check || holds(count), `expected ${wanted}, but there were ${count}`);
    };
    (isJest ? run.lateChecks : run.checks).push((run[kind] = check));
  }

  return Object.assign(expect, chai.expect, globalThis[ASYMMETRIC_MATCHERS_OBJECT], {
    getState: () => ({
      ...getState(globalThis[GLOBAL_EXPECT]),
      assertionCalls: getRun()?.assertions,
      currentTestName: getRun() && fullName(getRun().test),
    }),
    setState: (state) => setState(state, globalThis[GLOBAL_EXPECT]),
    extend: (matchers) => extended(chai.expect).extend(expect, matchers),
    addEqualityTesters: addCustomEqualityTesters,
    assertions: (wanted) => demand('exactCount', (count) => count === wanted, `${wanted} assertions`),
    hasAssertions: () => demand('anyCount', (count) => count > 0, 'some assertions'),
    unreachable: (message) => assert.fail(message ?? 'expected not to be reached'),
    soft: (value, message) =>
      (expect(), extended(chai.expect(value, message))).withTest(recordOf(getRun())).withContext({ soft: true }),
    poll: (read, options) =>
      recordMatcher(
        (match) => (
          expect(),
          onceAwaited(getRun(), () => waitFor(async () => void match(chai.expect(await read())), options))
        ),
      ),
  });
}

export const expect = makeExpect(currentRun);
Object.defineProperty(globalThis, GLOBAL_EXPECT, { value: expect, configurable: true });
setState({ assertionCalls: 0 }, expect);
expect.extend(customMatchers);
