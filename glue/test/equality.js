// Where Vitest's comparisons would differ from the real framework's on the real Node.

/** Node keeps these in enumerable properties, which a comparison sees. gyre keeps them in C. */
const STATE_ON_NODE = {
  Event: ['type', 'target'],
  CustomEvent: ['detail'],
  AbortSignal: ['aborted', 'reason'],
  Blob: ['size', 'type'],
  File: ['name', 'lastModified'],
  TextDecoder: ['encoding', 'fatal', 'ignoreBOM'],
};
const stateful = Object.entries(STATE_ON_NODE).flatMap(([name, keys]) =>
  globalThis[name] ? [{ type: globalThis[name], keys }] : [],
);

/** @this {{ equals(a: unknown, b: unknown, testers: unknown[]): boolean }} @param {unknown[]} testers */
export function compareAsOnNode(a, b, testers) {
  if (a === b || typeof a !== 'object' || typeof b !== 'object') return undefined;
  const differs = ({ type, keys }) =>
    a instanceof type && b instanceof type && keys.some((key) => !this.equals(a[key], b[key], testers));
  return stateful.some(differs) ? false : undefined;
}

/** An error with a cause is compared by all its own properties but the stack. @param {unknown[]} outer */
function outline(error, outer = []) {
  if (Object(error) !== error) return typeof error === 'bigint' || error === undefined ? String(error) : error;
  if (outer.includes(error)) return undefined;
  const keys = Object.getOwnPropertyNames(error).filter((key) => !/^(stack|fileName|(line|column)Number)$/.test(key));
  return Object.fromEntries(keys.sort().map((key) => [key, outline(error[key], [...outer, error])]));
}
const gist = (error) => (error.cause ? JSON.stringify(outline(error)) : error.message);

/** What Jest's `toThrow` demands when it is given an error: its message, its cause and its class.
 * @param {Error} expected */
export const likeInJest = (expected) => ({
  error: expected, // For the message.
  asymmetricMatch: (thrown) =>
    thrown.message === expected.message &&
    gist(thrown) === gist(expected) &&
    (!(thrown instanceof Error) || expected.constructor.name === 'Error' || thrown instanceof expected.constructor),
});
