// AsyncLocalStorage. The engine and the loop carry a number through promises, ticks, timers and requests.
const native = require('gyre:native');

/** @type {Map<AsyncLocalStorage, unknown>[]} By that number. */
const frames = [new Map()];
const validators = () => require('gyre:node_library').load('internal/validators');

/** @param {number} frame @param {Function} callback */
function runIn(frame, callback, self, values) {
  const outer = native.continuation();
  native.continuation(frame);
  try {
    return Reflect.apply(callback, self, values);
  } finally {
    native.continuation(outer);
  }
}

class AsyncResource {
  #frame = native.continuation();
  constructor(type) {
    if (typeof type !== 'string') validators().validateString(type, 'type');
  }
  static bind(callback, type, self) {
    return new AsyncResource('bound').bind(callback, self);
  }
  runInAsyncScope(callback, self, ...values) {
    return runIn(this.#frame, callback, self, values);
  }
  bind(callback, self) {
    if (typeof callback !== 'function') validators().validateFunction(callback, 'fn');
    const frame = this.#frame;
    return Object.defineProperty(
      function (...values) {
        return runIn(frame, callback, self ?? this, values);
      },
      'length',
      { value: callback.length },
    );
  }
  emitDestroy() {
    return this;
  } // No hook can be listening.
}

class AsyncLocalStorage {
  #defaultValue;
  #name;
  constructor({ defaultValue = undefined, name = '' } = {}) {
    this.#defaultValue = defaultValue;
    this.#name = `${name}`;
  }
  get name() {
    return this.#name;
  }
  static bind(callback) {
    return AsyncResource.bind(callback);
  }
  static snapshot() {
    return AsyncResource.bind((callback, ...values) => callback(...values));
  }
  #frameWith(store) {
    return frames.push(new Map(frames[native.continuation()]).set(this, store)) - 1;
  }
  getStore() {
    const frame = frames[native.continuation()];
    return frame.has(this) ? frame.get(this) : this.#defaultValue;
  }
  run(store, callback, ...values) {
    const outer = this.getStore();
    if (Object.is(outer, store)) return Reflect.apply(callback, null, values);
    const before = native.continuation();
    const inner = this.#frameWith(store);
    native.continuation(inner);
    try {
      return Reflect.apply(callback, null, values);
    } finally {
      // What the callback has entered in other storages stays.
      native.continuation(native.continuation() === inner ? before : this.#frameWith(outer));
    }
  }
  exit(callback, ...values) {
    return this.run(undefined, callback, ...values);
  }
  enterWith(store) {
    native.continuation(this.#frameWith(store));
  }
  withScope(store) {
    const outer = this.getStore();
    let isOpen = true;
    const dispose = () => {
      if (isOpen) this.enterWith(outer);
      isOpen = false;
    };
    this.enterWith(store);
    return { dispose, [Symbol.dispose]: dispose };
  }
  disable() {
    frames[native.continuation()].delete(this);
  }
}

module.exports = { AsyncLocalStorage, AsyncResource };
