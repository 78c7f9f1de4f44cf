// npm's `assert`, with today's comparisons, and taking as many microtasks as Node's.
const { isDeepEqual, isDeepStrictEqual, isPartialStrictEqual } = require('./equality.js');
const { codedError, requireType } = require('./shared.js');

Object.assign(require('assert/build/internal/util/comparisons.js'), { isDeepEqual, isDeepStrictEqual });
const assert = require('assert');

const { AssertionError, throws, doesNotThrow } = assert;
const FULFILLED = Symbol();

/** @param {string} operator @param {(actual: unknown, expected: unknown) => boolean} holds */
const assertion = (operator, holds) => (actual, expected, message) => {
  if (holds(actual, expected)) return;
  throw message instanceof Error ? message : new AssertionError({ actual, expected, message, operator });
};
const isLooselyEqual = (actual, expected) => actual == expected || Object.is(actual, expected);

/** The port lets an error of the wrong class through as it is. @param {() => unknown} action */
function throwsAsExpected(action, ...rest) {
  const [expected, message] = rest;
  const isErrorClass = expected === Error || Object.prototype.isPrototypeOf.call(Error, expected);
  if (!isErrorClass) return throws(action, ...rest);
  throws(
    action,
    Object.defineProperty(
      (/** @type {any} */ actual) => {
        if (actual instanceof expected) return true;
        const wrong =
          `The error is expected to be an instance of "${expected.name}". ` +
          `Received "${actual?.name ?? actual}"\n\nError message:\n\n${actual?.message}`;
        throw new AssertionError({ actual, expected, operator: 'throws', message: message ?? wrong });
      },
      'name',
      { value: expected.name },
    ),
    message,
  );
}

/** @param {Promise<unknown> | (() => Promise<unknown>)} source */
async function reasonOf(source) {
  const isPromise = (value) => typeof value?.then === 'function' && typeof value.catch === 'function';
  requireType(
    typeof source === 'function' || isPromise(source),
    'promiseFn',
    'of type function or an instance of Promise',
  );
  const promise = typeof source === 'function' ? source() : source;
  if (!isPromise(promise))
    throw codedError(
      TypeError,
      'ERR_INVALID_RETURN_VALUE',
      'Expected instance of Promise to be returned from the "promiseFn" function',
    );
  try {
    await promise;
  } catch (reason) {
    return reason;
  }
  return FULFILLED;
}

/** @param {Function} judge @returns {Function} The same check, of a rejection. */
const ofRejection =
  (judge) =>
  async (source, ...rest) => {
    const reason = await reasonOf(source);
    try {
      judge(
        () => {
          if (reason !== FULFILLED) throw reason;
        },
        ...rest,
      );
    } catch (error) {
      if (error !== reason)
        error.message = error.message.replace(/(?<=^(Missing expected|Got unwanted) )exception/, 'rejection');
      throw error;
    }
  };

const common = {
  throws: throwsAsExpected,
  rejects: ofRejection(throwsAsExpected),
  doesNotReject: ofRejection(doesNotThrow),
  partialDeepStrictEqual: assertion('deepStrictEqual', isPartialStrictEqual),
};
Object.assign(assert.strict, common);
module.exports = Object.assign(assert, common, {
  equal: assertion('==', isLooselyEqual),
  notEqual: assertion('!=', (actual, expected) => !isLooselyEqual(actual, expected)),
});
