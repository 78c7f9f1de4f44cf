// What the other files here share.
import native from 'gyre:native';

/** @param {ErrorConstructor} Kind @param {string} code @param {string} message */
export const codedError = (Kind, code, message) => Object.assign(new Kind(message), { code });

/** @param {boolean} holds @param {string} name @param {string} expected */
export function requireType(holds, name, expected) {
  if (!holds) throw codedError(TypeError, 'ERR_INVALID_ARG_TYPE', `The "${name}" argument must be ${expected}`);
}

/** @param {string} what */
export const refuse = (what) => native.refuse(what, 'use --host live, which runs the real Node');

/** What cmake/node_library/facts.mjs learnt from the pinned Node. @param {string} name */
export function facts(name) {
  const made = { exports: undefined };
  native.compiled(`facts/${name}`)(undefined, undefined, made);
  return made.exports;
}

/** @param {object} target @param {string} name @param {unknown} value */
const settle = (target, name, value, enumerable) =>
  Object.defineProperty(target, name, { value, writable: true, configurable: true, enumerable })[name];

/** @param {object} target @param {Record<string, () => unknown>} loaders Each runs at first use. */
export function defineLazily(target, loaders, enumerable = true) {
  for (const name of Object.keys(loaders)) {
    const set = (value) => settle(target, name, value, enumerable);
    Object.defineProperty(target, name, { get: () => set(loaders[name]()), set, configurable: true, enumerable });
  }
  return target;
}

/** Gives `target` values that gyre makes up, and that are sampled when read.
 * @param {object} target @param {object} values @param {(value: any) => any} [sample] */
export function defineSampled(target, values, sample = native.sample) {
  for (const name of Object.keys(values)) {
    const get = () => sample(values[name]);
    const set = (value) => settle(target, name, value, true);
    Object.defineProperty(target, name, { get, set, configurable: true, enumerable: true });
  }
  return target;
}

/** Puts off loading the class that `object` inherits from until something is missed on it.
 * @param {object} object @param {() => void} inherit Sets the real prototype.
 * @param {(key: string | symbol) => boolean} mayInherit */
export function inheritLazily(object, inherit, mayInherit = () => true) {
  const parent = (key) => (mayInherit(key) ? (inherit(), Object.getPrototypeOf(object)) : Object.prototype);
  /** @type {ProxyHandler<object>} */
  const handler = {
    get: (_, key, self) => Reflect.get(parent(key), key, self),
    has: (_, key) => key in parent(key),
    getPrototypeOf: () => (inherit(), Object.getPrototypeOf(object)),
  };
  return Object.setPrototypeOf(object, new Proxy({}, handler));
}
