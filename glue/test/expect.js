// Jest's and Vitest's `expect` and mock functions, from Vitest's packages.
import native from 'gyre:native';
import { NO_SNAPSHOTS, current } from 'gyre:test_frameworks';
import { restoreWeakReferences } from './strong_references.js';
import { ASYMMETRIC_MATCHERS_OBJECT, GLOBAL_EXPECT, JestAsymmetricMatchers, JestChaiExpect, JestExtend, addCustomEqualityTesters, customMatchers, getState, setState } from '@vitest/expect';
import * as chai from 'chai';

export * as spy from '@vitest/spy';
export { chai };
export const { assert, util: { inspect } } = chai;

restoreWeakReferences();
for (const plugin of [JestExtend, JestChaiExpect, JestAsymmetricMatchers]) chai.use(plugin);
chai.config.truncateThreshold = 400;
for (const name of ['toMatchSnapshot', 'toMatchInlineSnapshot', 'toMatchFileSnapshot', 'toThrowErrorMatchingSnapshot', 'toThrowErrorMatchingInlineSnapshot']) {
  chai.Assertion.addMethod(name, () => native.refuse(`expect().${name}`, NO_SNAPSHOTS));
}

let count = 0;
/** @param {unknown} value @param {string} [message] */
export function expect(value, message) {
  count++;
  return chai.expect(value, message);
}

/** @param {() => boolean} holds @param {string} wanted */
const demand = (holds, wanted) => void current.run.checks.push(() => assert(holds(), `expected ${wanted}, but there were ${count}`));

Object.assign(expect, chai.expect, globalThis[ASYMMETRIC_MATCHERS_OBJECT], {
  getState: () => getState(expect),
  setState: (state) => setState(state, expect),
  extend: (matchers) => chai.expect.extend(expect, matchers),
  addEqualityTesters: addCustomEqualityTesters,
  assertions: (wanted) => demand(() => count === wanted, `${wanted} assertions`),
  hasAssertions: () => demand(() => count > 0, 'some assertions'),
  unreachable: (message) => assert.fail(message ?? 'expected not to be reached'),
  soft: expect,
  poll: () => native.refuse('expect.poll', 'use vi.waitFor'),
});
Object.defineProperty(globalThis, GLOBAL_EXPECT, { value: expect, configurable: true });
setState({ assertionCalls: 0 }, expect);
expect.extend(customMatchers);
