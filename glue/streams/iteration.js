// Streams, #rs-asynciterator and #readable-stream-from-iterable
import { DefaultReader, newReadable } from './readable.js';
import { attempt, cast, deferred, delayed, isChromium, isObject, native, then } from './shared.js';

const END = {};

/** Web IDL, #es-asynchronous-iterator-prototype-object */
export class Iteration {
  shell = native.shell('ReadableStreamAsyncIterator', this);
  isFinished = false;
  /** @type {Promise<unknown>} */ ongoing;
  reader;
  preventsCancel;

  /** @param {import('./readable.js').Readable} stream @param {boolean} preventsCancel */
  constructor(stream, preventsCancel) {
    this.reader = new DefaultReader(stream);
    this.preventsCancel = preventsCancel;
  }

  /** @param {() => Promise<unknown>} steps */
  inTurn(steps) {
    return (this.ongoing = this.ongoing ? then(this.ongoing, steps, steps) : steps());
  }

  next() {
    return this.inTurn(() => (this.isFinished ? cast({ value: undefined, done: true }) : this.read()));
  }

  read() {
    const { promise, resolve, reject } = deferred();
    const { reader } = this;
    reader.take({
      chunk: resolve,
      close: () => (reader.releaseLock(), resolve(END)),
      error: (error) => (reader.releaseLock(), reject(error)),
    });
    const result = then(
      delayed(promise, isChromium() ? 0 : 2),
      (value) => {
        if (this.ongoing === result) this.ongoing = undefined;
        this.isFinished = value === END;
        return { value: this.isFinished ? undefined : value, done: this.isFinished };
      },
      (error) => {
        if (this.ongoing === result) this.ongoing = undefined;
        this.isFinished = true;
        throw error;
      },
    );
    return result;
  }

  /** @param {unknown} value */
  return(value) {
    const ended = this.inTurn(() => {
      if (this.isFinished) return cast();
      this.isFinished = true;
      const canceled = this.preventsCancel ? cast() : this.reader.cancel(value);
      this.reader.releaseLock();
      return delayed(canceled, isChromium() ? 1 : 2);
    });
    return then(ended, () => ({ value, done: true }));
  }
}

/** @param {unknown} value @returns {any} */
function requireObject(value) {
  if (!isObject(value)) throw new TypeError('An iterable, its iterator and each result must be objects');
  return value;
}

/** ECMAScript, #sec-getmethod, bound to its owner. @param {any} owner @param {PropertyKey} key */
function methodOf(owner, key) {
  const method = owner[key] ?? undefined;
  return method === undefined ? method : (...values) => Reflect.apply(method, owner, values);
}

/** @param {unknown} iterable */
export function readableFrom(iterable) {
  const openAsync = methodOf(requireObject(iterable), Symbol.asyncIterator);
  const open = openAsync ?? methodOf(iterable, Symbol.iterator);
  if (!open) throw new TypeError('The value is not iterable');
  const iterator = requireObject(open());
  const { next } = iterator;
  /** A plain iterator's values are awaited. */
  const settled = (result) => {
    if (openAsync) return result;
    const { done, value } = requireObject(result);
    return then(cast(value), (awaited) => ({ done, value: awaited }));
  };
  const take = (result) => (requireObject(result).done ? controller.end() : controller.put(result.value));
  const source = {
    pull: () =>
      then(
        attempt(() => settled(Reflect.apply(next, iterator, []))),
        take,
      ),
    cancel(reason) {
      const close = methodOf(iterator, 'return');
      return close && then(cast(settled(close(reason))), (result) => void requireObject(result));
    },
  };
  const controller = newReadable(source, 0);
  return controller.stream;
}
