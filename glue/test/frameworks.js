// What a test file finds in the place of its framework. src/test/harness.c calls the exports.
import native from 'gyre:native';
import { apiOf, onTestFailed, onTestFinished } from './bdd.js';
import { nodeTest } from './node_test.js';
import { refuse } from './suites.js';
import { makeUtilities } from './utilities.js';

export { collect, run } from './plan.js';
export { currentRun, waitFor } from './runs.js';
export { NO_SNAPSHOTS, byName, fullName, lineage } from './suites.js';

const library = () => require('gyre:test_expect');

/** @param {object} target @param {string[]} names Exports of the assertion library, which loads at first use. */
function addLazily(target, names) {
  for (const name of names) {
    const set = (value) => Object.defineProperty(target, name, { value, writable: true });
    Object.defineProperty(target, name, { get: () => library()[name], set, configurable: true, enumerable: true });
  }
  return target;
}

/** Assertions about types, which in Vitest too do nothing when they run. */
const expectTypeOf = new Proxy(() => {}, {
  get: (_, key) => (key === 'then' ? undefined : expectTypeOf),
  apply: () => expectTypeOf,
});

export function install() {
  if (['jest', 'vitest'].includes(native.framework)) {
    globalThis.global = globalThis; // Also with jsdom.
    if (native.onNode) native.environment().NODE_ENV = 'test';
  }
  const [jest, vi] = [makeUtilities('jest'), makeUtilities('vi')];
  addLazily(Object.assign(globalThis, apiOf(native.framework), { jest, vi }), ['expect']);
  const vitest = () => ({
    ...apiOf('vitest'),
    vi,
    vitest: vi,
    onTestFinished,
    onTestFailed,
    expectTypeOf,
    assertType() {},
  });
  native.provide({
    __proto__: null,
    ...refuse({}, 'The framework ', 'ava tape', 'it runs the tests of node:test, Mocha, Jest and Vitest'),
    get mocha() {
      return apiOf('mocha');
    },
    get '@jest/globals'() {
      return addLazily({ ...apiOf('jest'), jest }, ['expect']);
    },
    get vitest() {
      return addLazily(refuse(vitest(), "Vitest's ", 'bench inject', 'docs/proving-tests.md lists what there is'), [
        'expect',
        'assert',
        'chai',
      ]);
    },
    ...(native.onNode && { 'node:test': nodeTest }),
  });
}

/** Loads the assertion library once for the file, rather than once in each test. */
export const warm = () => native.usesExpect && void library();
