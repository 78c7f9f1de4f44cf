// Promises, queues and conversions for the streams. None depends on what script may have replaced.
export const native = require('gyre:streams_native');

/**
 * @typedef {{ promise: Promise<any>, resolve: (value?: unknown) => void, reject: (error?: unknown) => void
 * }} Deferred
 */
/** @type {() => Deferred} */
export const deferred = native.deferred;
/** Promise.resolve @type {(value?: unknown) => Promise<any>} */
export const cast = native.cast;
/**
 * Adds handlers, and makes no promise.
 * @type {(promise: Promise<any>, fulfilled?: Function, rejected?: Function) => void}
 */
export const upon = native.upon;
/** Whether to count microtasks as Chromium does, or as Firefox does. Asking is a choice. @type {() => boolean} */
export const isChromium = native.isChromium;

const { apply } = Reflect;
export const nothing = () => {};
export const isObject = (value) => (typeof value === 'object' && value !== null) || typeof value === 'function';
/** @param {() => void} steps */
export const soon = (steps) => upon(cast(), steps);

/** @param {unknown} error */
export function rejected(error) {
  const { promise, reject } = deferred();
  reject(error);
  return promise;
}

/** A new promise that follows the value. @param {unknown} value */
export function adopted(value) {
  const { promise, resolve } = deferred();
  resolve(value);
  return promise;
}

/** @param {Promise<any>} source @param {Function} [fulfilled] @param {Function} [failed] */
export function then(source, fulfilled, failed) {
  const { promise, resolve, reject } = deferred();
  const through = (steps) => (value) => {
    try {
      resolve(steps(value));
    } catch (error) {
      reject(error);
    }
  };
  upon(source, fulfilled ? through(fulfilled) : resolve, failed ? through(failed) : reject);
  return promise;
}

/** @param {Promise<any>} promise @param {number} microtasks @returns {Promise<any>} */
export const delayed = (promise, microtasks) => (microtasks ? delayed(then(promise), microtasks - 1) : promise);

/**
 * Calls steps that may be absent, throw or return a promise.
 * @param {Function | undefined} steps
 * @param {unknown[]} values
 */
export function attempt(steps, ...values) {
  try {
    return cast(steps && apply(steps, undefined, values));
  } catch (error) {
    return rejected(error);
  }
}

/** The promise for what `start` returned. @param {unknown} result */
export const started = (result) => (native.isPromise(result) && !isChromium() ? adopted(result) : cast(result));

/** A promise such as `closed`, whose rejection is never reported. It is made only if it is asked for. */
export class Watched {
  /** @type {Deferred} */ made;
  /** @type {'resolve' | 'reject'} */ outcome;
  /** @type {unknown} */ value;

  get promise() {
    if (!this.made) {
      this.made = deferred();
      if (this.outcome) this.tell();
    }
    return this.made.promise;
  }

  tell() {
    if (this.outcome === 'reject') native.ignore(this.made.promise);
    this.made[this.outcome](this.value);
  }

  /** @param {'resolve' | 'reject'} outcome @param {unknown} [value] */
  settle(outcome, value) {
    if (this.outcome) return this;
    this.outcome = outcome;
    this.value = value;
    if (this.made) this.tell();
    return this;
  }

  /** This one if it is pending, or else a new one; rejected either way. @param {unknown} error */
  failed(error) {
    return (this.outcome ? new Watched() : this).settle('reject', error);
  }
}

/** Streams, #queue-with-sizes */
export class Queue {
  /** @type {{ value: any, size: number, next: any }} */ first;
  /** @type {{ value: any, size: number, next: any }} */ last;
  length = 0;
  total = 0;

  /** @param {unknown} value */
  push(value, size = 0) {
    if (!(size >= 0 && size < Infinity)) throw new RangeError('The size of a chunk must be finite and not negative');
    const entry = { value, size, next: undefined };
    if (this.length++) this.last.next = entry;
    else this.first = entry;
    this.last = entry;
    this.total += size;
  }

  shift() {
    const { value, size, next } = this.first;
    this.first = next;
    if (!--this.length) this.last = undefined;
    this.total = this.total > size ? this.total - size : 0;
    return value;
  }
}

const EMPTY = { __proto__: null };

/** @param {unknown} value @returns {any} */
export function dictionary(value) {
  if (value === undefined || value === null) return EMPTY;
  if (!isObject(value)) throw new TypeError(`${String(value)} is not an object`);
  return value;
}

/** A dictionary's function, bound to it. @param {any} owner @param {string} name @returns {Function | undefined} */
export function callback(owner, name) {
  const method = owner[name];
  if (method === undefined) return undefined;
  if (typeof method !== 'function') throw new TypeError(`'${name}' is not a function`);
  return (...values) => apply(method, owner, values);
}

/** [EnforceRange] unsigned long long @param {any} value */
export function integer(value) {
  const number = +value;
  if (!(number > -1 && number < 2 ** 53)) throw new TypeError(`${number} is not a size`);
  return number - (number % 1);
}

/** @param {unknown} options */
export function strategyOf(options) {
  let { highWaterMark: mark } = dictionary(options);
  if (mark !== undefined) mark = +mark;
  const { size } = dictionary(options);
  if (size !== undefined && typeof size !== 'function') throw new TypeError("'size' is not a function");
  return {
    size: size && ((chunk) => +size(chunk)),
    /** @param {number} usual */
    mark(usual) {
      if (mark !== undefined && !(mark >= 0)) throw new RangeError('highWaterMark must be a number, and not negative');
      return mark ?? usual;
    },
  };
}

export class Strategy {
  highWaterMark;
  size;

  /** @param {unknown} init @param {Function} size */
  constructor(init, size) {
    const { highWaterMark } = dictionary(init);
    if (highWaterMark === undefined) throw new TypeError("'highWaterMark' is required");
    this.highWaterMark = +highWaterMark;
    this.size = size;
  }
}
