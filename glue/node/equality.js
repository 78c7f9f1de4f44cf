// Deep equality by Node's present rules. The npm port's are older, and pass values that differ.
const { propertyIsEnumerable, toString } = Object.prototype;

/** @typedef {{ strict: boolean, partial?: boolean, open: [object, object][] }} Comparison */

const isObject = (value) => typeof value === 'object' && value !== null;
const isAny = (value, kinds) => kinds.some((kind) => value instanceof kind);
const bytesOf = (value) =>
  ArrayBuffer.isView(value) ? new Uint8Array(value.buffer, value.byteOffset, value.byteLength) : new Uint8Array(value);

/** @param {object} value @param {Comparison} how */
function keysOf(value, { strict, partial }) {
  const symbols = strict
    ? Object.getOwnPropertySymbols(value).filter((key) => propertyIsEnumerable.call(value, key))
    : [];
  const itemsAreApart = ArrayBuffer.isView(value) || (partial && Array.isArray(value));
  return [...Object.keys(value).filter((key) => !itemsAreApart || !/^\d+$/.test(key)), ...symbols];
}

/** @param {ArrayLike<unknown>} actual @param {ArrayLike<unknown>} expected @param {Comparison} how */
function itemsMatch(actual, expected, how) {
  if (!how.partial && actual.length !== expected.length) return false;
  let found = 0;
  for (let at = 0; at < actual.length && found < expected.length; at++)
    found += Number(equal(actual[at], expected[found], how));
  return found === expected.length;
}

/** @param {Map | Set} actual @param {Map | Set} expected @param {Comparison} how */
function membersMatch(actual, expected, how) {
  if (!how.partial && actual.size !== expected.size) return false;
  const isMap = actual instanceof Map;
  const unused = new Map(actual.entries());
  const fits = (key, [wanted, value]) => equal(key, wanted, how) && (!isMap || equal(unused.get(key), value, how));
  return [...expected.entries()].every((entry) => {
    if (unused.has(entry[0]) && fits(entry[0], entry)) return unused.delete(entry[0]);
    return unused.keys().some((key) => fits(key, entry) && unused.delete(key));
  });
}

/** What objects of one kind hold besides their enumerable properties. @param {Comparison} how */
function insidesMatch(actual, expected, how) {
  if (Array.isArray(actual)) return how.partial ? itemsMatch(actual, expected, how) : actual.length === expected.length;
  if (isAny(actual, [Map, Set])) return membersMatch(actual, expected, how);
  if (isAny(actual, [WeakMap, WeakSet, Promise])) return false;
  if (isAny(actual, [Date, Number, String, Boolean, BigInt, Symbol]))
    return Object.is(actual.valueOf(), expected.valueOf());
  if (isAny(actual, [RegExp, URL])) return `${actual}` === `${expected}` && actual.lastIndex === expected.lastIndex;
  if (isAny(actual, [ArrayBuffer, SharedArrayBuffer, DataView]))
    return itemsMatch(bytesOf(actual), bytesOf(expected), how);
  if (ArrayBuffer.isView(actual)) return itemsMatch(/** @type {Uint8Array} */ (actual), expected, how);
  if (!(actual instanceof Error)) return true;
  return ['name', 'message', 'cause', 'errors'].every(
    (key) => (how.partial && !expected[key]) || equal(actual[key], expected[key], how),
  );
}

/** @param {unknown} actual @param {unknown} expected @param {Comparison} how */
function equal(actual, expected, how) {
  if (Object.is(actual, expected)) return true;
  if (!isObject(actual) || !isObject(expected))
    return !how.strict && !isObject(actual) && !isObject(expected) && actual == expected;
  if (toString.call(actual) !== toString.call(expected)) return false;
  if (how.strict && !how.partial && Object.getPrototypeOf(actual) !== Object.getPrototypeOf(expected)) return false;
  if (how.open.some(([left, right]) => left === actual && right === expected)) return true;
  const keys = keysOf(expected, how);
  if (!how.partial && keys.length !== keysOf(actual, how).length) return false;
  how.open.push([actual, expected]);
  const same =
    insidesMatch(actual, expected, how) &&
    keys.every((key) => propertyIsEnumerable.call(actual, key) && equal(actual[key], expected[key], how));
  how.open.pop();
  return same;
}

/** @param {{ strict: boolean, partial?: boolean }} mode @returns {(actual: unknown, expected: unknown) => boolean} */
const comparer = (mode) => (actual, expected) => equal(actual, expected, { ...mode, open: [] });

export const isDeepEqual = comparer({ strict: false });
export const isDeepStrictEqual = comparer({ strict: true });
export const isPartialStrictEqual = comparer({ strict: true, partial: true });
