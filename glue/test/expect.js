// Jest's and Vitest's `expect` and mock functions, from Vitest's packages.
import native from 'gyre:native';
import { NO_SNAPSHOTS, currentRun, fullName, waitFor } from 'gyre:test_frameworks';
import { restoreWeakReferences } from './strong_references.js';
import { ASYMMETRIC_MATCHERS_OBJECT, GLOBAL_EXPECT, JestAsymmetricMatchers, JestChaiExpect, JestExtend, addCustomEqualityTesters, customMatchers, getState, setState } from '@vitest/expect';
import * as spy from '@vitest/spy';
import * as chai from 'chai';
import { jestMocks } from './jest_mocks.js';

export const mocks = { vi: spy, jest: jestMocks };
export { chai };
export const { assert, util: { inspect } } = chai;

restoreWeakReferences();
for (const plugin of [JestExtend, JestChaiExpect, JestAsymmetricMatchers]) chai.use(plugin);
chai.config.truncateThreshold = 400;
for (const name of ['toMatchSnapshot', 'toMatchInlineSnapshot', 'toMatchFileSnapshot', 'toThrowErrorMatchingSnapshot', 'toThrowErrorMatchingInlineSnapshot']) {
  chai.Assertion.addMethod(name, () => native.refuse(`expect().${name}`, NO_SNAPSHOTS));
}

// Jest compares errors by their messages alone.
if (native.framework === 'jest') addCustomEqualityTesters([(a, b) => (a instanceof Error && b instanceof Error ? a.message === b.message : undefined)]);

/** Where the library records the failures of `expect.soft`. @param {import('./runs.js').Run} run */
function softFailuresOf(run) {
  if (run.soft) return run.soft;
  run.checks.unshift(async () => {
    await Promise.all(run.soft.promises ?? []);
    if (run.soft.result) assert.fail(run.soft.result.errors.map(({ message }) => message).join('\n'));
  });
  return (run.soft = {});
}

/** Follows a chain such as `.not.toBe(1)`, and gives `use` a function that repeats it.
 * @param {(match: (assertion: object) => unknown) => unknown} use */
const recordMatcher = (use, select = (assertion) => assertion) => new Proxy({}, {
  get: (_, key) => (key === 'not' ? recordMatcher(use, (assertion) => select(assertion).not) : (...values) => use((assertion) => select(assertion)[key](...values))),
});

/** @param {() => import('./runs.js').Run | undefined} getRun */
export function makeExpect(getRun) {
  /** @param {unknown} value @param {string} [message] */
  function expect(value, message) {
    if (getRun()) getRun().assertions++;
    return chai.expect(value, message);
  }
  /** @param {(count: number) => boolean} holds @param {string} wanted */
  const demand = (holds, wanted, run = getRun()) => void run.checks.push(() => assert(holds(run.assertions), `expected ${wanted}, but there were ${run.assertions}`));

  return Object.assign(expect, chai.expect, globalThis[ASYMMETRIC_MATCHERS_OBJECT], {
    getState: () => ({ ...getState(globalThis[GLOBAL_EXPECT]), assertionCalls: getRun()?.assertions, currentTestName: getRun() && fullName(getRun().test) }),
    setState: (state) => setState(state, globalThis[GLOBAL_EXPECT]),
    extend: (matchers) => chai.expect.extend(expect, matchers),
    addEqualityTesters: addCustomEqualityTesters,
    assertions: (wanted) => demand((count) => count === wanted, `${wanted} assertions`),
    hasAssertions: () => demand((count) => count > 0, 'some assertions'),
    unreachable: (message) => assert.fail(message ?? 'expected not to be reached'),
    soft: (value, message) => expect(value, message).withTest(softFailuresOf(getRun())).withContext({ soft: true }),
    poll: (read, options) => recordMatcher((match) => (expect(), waitFor(async () => void match(chai.expect(await read())), options))),
  });
}

export const expect = makeExpect(currentRun);
Object.defineProperty(globalThis, GLOBAL_EXPECT, { value: expect, configurable: true });
setState({ assertionCalls: 0 }, expect);
expect.extend(customMatchers);
