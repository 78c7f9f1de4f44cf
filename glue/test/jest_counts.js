// How Jest counts assertions: one for each matcher that runs, not for each `expect`.
import { byName, lineage } from 'gyre:test_frameworks';

/** @typedef {import('./runs.js').Run} Run */

/** Jest's own steps after a test take at least this many microtasks, in which a matcher may yet run. */
const TICKS_BEFORE_COUNTING = 20;
/** The runs of suites' hooks that have counted something. @type {Set<Run>} */
const hookRuns = new Set();

/** Gives an assertion matchers that count, and that return a promise or nothing.
 * @param {object} assertion @param {Run | undefined} run @param {Function} Assertion */
export function countAsJest(assertion, run, Assertion, isDeferred = false) {
  const count = () => {
    if (run?.test.children) hookRuns.add(run);
    if (run) run.assertions++;
  };
  return new Proxy(assertion, {
    get(_, key) {
      const member = assertion[key];
      if (member instanceof Assertion)
        return countAsJest(member, run, Assertion, isDeferred || key === 'resolves' || key === 'rejects');
      if (typeof member !== 'function') return member;
      return (...values) => {
        if (!isDeferred) count();
        const result = member.apply(assertion, values);
        if (isDeferred)
          return result.then(count, (error) => {
            count();
            throw error;
          });
        return result instanceof Promise ? result : undefined;
      };
    },
  });
}

/** The count starts anew only after a test, so that of a `beforeAll` goes to the first test. @param {Run} run */
export async function jestTotal(run) {
  for (let i = 0; i < TICKS_BEFORE_COUNTING; i++) await undefined;
  const firstIn = (suite) =>
    byName.values().find((test) => test.runs && !test.children && lineage(test).includes(suite));
  return hookRuns
    .values()
    .reduce((total, { test, assertions }) => total + (firstIn(test) === run.test ? assertions : 0), run.assertions);
}
