// Errors and argument checks in Node's manner, for the other files here.
import native from 'gyre:native';

/** @param {ErrorConstructor} Kind @param {string} code @param {string} message */
export const codedError = (Kind, code, message) => Object.assign(new Kind(message), { code });

/** @param {boolean} holds @param {string} name @param {string} expected */
export function requireType(holds, name, expected) {
  if (!holds) throw codedError(TypeError, 'ERR_INVALID_ARG_TYPE', `The "${name}" argument must be ${expected}`);
}

/** @param {AbortSignal} signal */
export function abortError(signal) {
  const error = new Error('The operation was aborted', { cause: signal.reason });
  return Object.assign(error, { code: 'ABORT_ERR', name: 'AbortError' });
}

/** @param {object} target @param {Record<string, () => unknown>} loaders Each runs at first use. */
export function defineLazily(target, loaders, enumerable = true) {
  for (const [name, load] of Object.entries(loaders)) {
    const set = (value) =>
      Object.defineProperty(target, name, { value, writable: true, configurable: true, enumerable })[name];
    Object.defineProperty(target, name, { get: () => set(load()), set, configurable: true, enumerable });
  }
}

/** Gives `target` members that are undefined, and leave a note when they are read.
 * @param {string} names Separated by spaces. */
export const lack = (target, owner, names) =>
  defineLazily(
    target,
    Object.fromEntries(names.split(/\s+/).map((name) => [name, () => native.noteMissing(owner + name)])),
    false,
  );

/** Gives `target` functions that refuse by name. @param {string} names Separated by spaces. */
export function refuse(target, owner, names, instead) {
  for (const name of names.split(' ')) {
    target[name] = function () {
      native.refuse(`${owner}.${name}`, instead);
    };
  }
  return target;
}
