// MessageChannel and BroadcastChannel, and the emitter methods that Node's ports have.
import native from 'gyre:native';
import { defineLazily } from './shared.js';

const { addEventListener, removeEventListener } = EventTarget.prototype;
/** @type {WeakMap<MessagePort, { type: string, listener: Function, wrapper: Function }[]>} */
const emitterListeners = new WeakMap();

function listen(port, type, listener, once) {
  const wrapper = (event) => {
    if (once) port.off(type, listener);
    return listener.call(port, type === 'close' ? event : event.data);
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
  for (const { type, wrapper } of all.filter(matches)) port.removeEventListener(type, wrapper);
  return port;
}

const portMethods = {
  on(type, listener) {
    return listen(this, type, listener, false);
  },
  once(type, listener) {
    return listen(this, type, listener, true);
  },
  off(type, listener) {
    return forget(this, (entry) => entry.type === type && entry.listener === listener);
  },
  removeAllListeners(type) {
    return forget(this, (entry) => type === undefined || entry.type === type);
  },
  /** @this {MessagePort} */
  listenerCount(type) {
    return emitterListeners.get(this)?.filter((entry) => entry.type === type).length ?? 0;
  },
  /** @param {Parameters<EventTarget['removeEventListener']>} given */
  removeEventListener(...given) {
    removeEventListener.apply(this, given);
    native.listenerRemoved(this);
  },
};

class MessageChannel {
  constructor() {
    native.entangle(this);
  }
}

class BroadcastChannel extends EventTarget {
  #port;
  #handler = null;
  #callHandler = (event) => this.#handler?.(event);

  constructor(name) {
    super();
    this.name = `${name}`;
    this.#port = native.joinGroup(this.name);
    this.#port.onmessage = ({ data }) => this.dispatchEvent(new MessageEvent('message', { data }));
  }

  get onmessage() {
    return this.#handler;
  }
  set onmessage(handler) {
    this.#handler = typeof handler === 'function' ? handler : null;
    this.addEventListener('message', this.#callHandler);
  }

  postMessage(data) {
    if (!this.#port) throw new DOMException('BroadcastChannel is closed.', 'InvalidStateError');
    this.#port.postMessage(data);
  }

  close() {
    this.#port?.close();
    this.#port = undefined;
  }

  ref() {
    return (this.#port?.ref(), this);
  }
  unref() {
    return (this.#port?.unref(), this);
  }
}

export function installMessaging() {
  Object.assign(MessagePort.prototype, portMethods, { addListener: portMethods.on, removeListener: portMethods.off });
  defineLazily(globalThis, { MessageChannel: () => MessageChannel, BroadcastChannel: () => BroadcastChannel }, false);
}
