// MessageChannel and BroadcastChannel, and the emitter methods that Node's ports have.
import native from 'gyre:native';
import { defineLazily } from './shared.js';

const { addEventListener, removeEventListener } = EventTarget.prototype;
/** @type {WeakMap<MessagePort, { type: string, listener: Function, wrapper: EventListener }[]>}
 * Those that take an event's data. The port itself has their wrappers. */
const emitterListeners = new WeakMap();
const find = (port, type, listener) =>
  emitterListeners.get(port)?.find((entry) => entry.type === type && entry.listener === listener);

function listen(port, type, listener, once) {
  if (find(port, type, listener)) return port;
  const wrapper = (event) => {
    if (once) port.off(type, listener);
    return listener.call(port, event instanceof MessageEvent ? event.data : event);
  };
  emitterListeners.set(port, [...(emitterListeners.get(port) ?? []), { type, listener, wrapper }]);
  addEventListener.call(port, type, wrapper);
  return port;
}

function forget(port, matches) {
  const all = emitterListeners.get(port) ?? [];
  emitterListeners.set(
    port,
    all.filter((entry) => !matches(entry)),
  );
  for (const { type, wrapper } of all.filter(matches)) removeEventListener.call(port, type, wrapper);
}

/** @type {ThisType<any> & Record<string, Function>} */
const portMethods = {
  on(type, listener) {
    return listen(this, type, listener, false);
  },
  once(type, listener) {
    return listen(this, type, listener, true);
  },
  off(type, listener, options) {
    this.removeEventListener(type, listener, options);
    return this;
  },
  /** Unlike `off`, this neither stops the port nor lets the process end. */
  removeAllListeners(only) {
    if (only === undefined || only === 'message') native.listenerRemoved(this, true);
    forget(this, ({ type }) => only === undefined || type === only);
    for (const type of only === undefined ? ['message', 'messageerror', 'close'] : [only]) {
      for (const listener of native.listeners(this, type)) removeEventListener.call(this, type, listener);
      if (this[`on${type}`]) this[`on${type}`] = null;
    }
    return this;
  },
  listenerCount(type) {
    return native.listeners(this, type).length;
  },
  addEventListener(type, listener, options) {
    addEventListener.call(this, type, listener, options);
    options?.signal?.addEventListener('abort', () => native.listenerRemoved(this), { once: true });
  },
  removeEventListener(type, listener, options) {
    forget(this, (entry) => entry.type === type && entry.listener === listener);
    removeEventListener.call(this, type, listener, options);
    native.listenerRemoved(this);
  },
};

function extendPorts() {
  const { prototype } = MessagePort;
  const { close } = prototype;
  const { set } = Object.getOwnPropertyDescriptor(prototype, 'onmessage');
  Object.defineProperty(prototype, 'onmessage', {
    set(handler) {
      set.call(this, handler);
      native.listenerRemoved(this);
    },
  });
  Object.assign(prototype, portMethods, {
    addListener: portMethods.on,
    removeListener: portMethods.off,
    close(callback) {
      if (typeof callback === 'function') listen(this, 'close', callback, true);
      close.call(this);
    },
  });
}

/** @type {(channel: any) => MessagePort} */
let portOf;
/** @param {MessagePort | BroadcastChannel} source */
export const receiveMessageOnPort = (source) => native.receiveMessageOnPort(portOf(source));

class MessageChannel {
  constructor() {
    native.entangle(this);
  }
}

class BroadcastChannel extends EventTarget {
  static {
    portOf = (channel) => (#port in channel ? channel.#port : channel);
  }

  #port;
  #isClosed = false;
  #handler = null;
  #callHandler = (event) => this.#handler?.(event);

  constructor(name) {
    super();
    this.name = `${name}`;
    this.#port = native.joinGroup(this.name);
    this.#port.onmessage = ({ data }) => this.#isClosed || this.dispatchEvent(new MessageEvent('message', { data }));
  }

  get onmessage() {
    return this.#handler;
  }
  set onmessage(handler) {
    this.#handler = typeof handler === 'function' ? handler : null;
    this.addEventListener('message', this.#callHandler);
  }

  postMessage(data) {
    if (this.#isClosed) throw new DOMException('BroadcastChannel is closed.', 'InvalidStateError');
    this.#port.postMessage(data);
  }

  close() {
    this.#port.close();
    this.#isClosed = true;
  }

  ref() {
    return (this.#port.ref(), this);
  }
  unref() {
    return (this.#port.unref(), this);
  }
}

export function installMessaging() {
  extendPorts();
  defineLazily(globalThis, { MessageChannel: () => MessageChannel, BroadcastChannel: () => BroadcastChannel }, false);
}
