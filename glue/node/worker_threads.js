// A worker has three channels: for the program's messages, for news of the thread, which keeps its
// place among those, and for its output, which does not.
const native = require('gyre:native');
const EventEmitter = native.builtin('events');
const { platform, receiveMessageOnPort, throwInTick } = require('gyre:node_process');
const { codedError, refuse } = require('./shared.js');

const { MessageChannel, process } = globalThis;
const environment = new Map();

/** @param {string | URL} file */
function pathOf(file) {
  if (file instanceof URL) return native.builtin('url').fileURLToPath(file);
  if (!/^\.{0,2}\//.test(file))
    throw codedError(
      TypeError,
      'ERR_WORKER_PATH',
      `The worker script or module filename must be an absolute path or a relative path ` +
        `starting with './' or '../'. Received "${file}"`,
    );
  return native.builtin('path').resolve(file);
}

class Worker extends EventEmitter {
  #handle;
  #port;
  #news;
  #output;
  /** From the removal of the last listener until the next is added, messages wait. */
  #isStopped = false;
  #waiting = [];
  /** @type {MessageChannel | undefined} Gives each of those its turn in the poll phase. */
  #reminders;
  /** Once a thread has ended, Node emits all that is left in one callback, with `online` after the messages.
   * These say whether that could show, for the events since the thread was last told anything. */
  #couldBeOvertaken = false;
  #wasHeardOnline = false;
  #drainCouldShow = false;
  #isBeingTerminated = false;

  constructor(file, options = {}) {
    super();
    for (const name of ['stdin', 'stdout', 'stderr', 'execArgv', 'resourceLimits'])
      if (options[name] && options[name].length !== 0) refuse(`A worker's ${name} option`);
    platform.hasThreads = true;
    const [output, news, messages] = [new MessageChannel(), new MessageChannel(), new MessageChannel()];
    native.makeInternal(output.port1);
    native.makeInternal(news.port1);
    native.makeInternal(messages.port1, news.port1);
    this.threadId = native.nextThreadId();
    const setup = {
      path: options.eval ? `${native.folder}/[worker eval]` : pathOf(file),
      source: options.eval ? file : undefined,
      workerData: options.workerData,
      threadId: this.threadId,
      environment,
      env: { ...(typeof options.env === 'object' ? options.env : platform.variables) },
      argv: (options.argv ?? []).map(String),
      output: output.port2,
      news: news.port2,
      port: messages.port2,
    };
    this.#handle = native.spawn(setup, [output.port2, news.port2, messages.port2, ...(options.transferList ?? [])]);
    this.#news = news.port1.on('message', ([kind, value]) => this.#hear(kind, value));
    this.#port = messages.port1.on('message', (data) => (this.#waiting.push(data), this.#deliver()));
    this.#output = output.port1.on('message', (written) => native.write(...written));
    this.#port.unref();
    this.#output.unref();
    this.on('removeListener', (name) => name === 'message' && !this.listenerCount(name) && this.#stop());
    this.on('newListener', (name) => name === 'message' && !this.listenerCount(name) && this.#start());
    if (process.listenerCount('worker')) native.nextTick(() => process.emit('worker', this));
  }

  #stop() {
    this.#isStopped = true;
    this.#port.unref();
  }

  #start() {
    if (this.threadId === -1) return;
    this.#isStopped = false;
    this.#port.ref();
    if (this.#waiting.length) this.#remind();
  }

  #remind() {
    if (!this.#reminders) {
      this.#reminders = new MessageChannel();
      native.makeInternal(this.#reminders.port1, this.#news);
      native.makeInternal(this.#reminders.port2);
      this.#reminders.port1.on('message', () => this.#deliver()).unref();
    }
    this.#reminders.port2.postMessage(undefined);
  }

  #deliver() {
    if (this.#isStopped || !this.#waiting.length) return;
    if (this.#waiting.length > 1) this.#remind();
    this.#tell('message', this.#waiting.shift());
  }

  #tell(name, ...values) {
    if (!this.listenerCount(name)) return void this.emit(name, ...values);
    this.#drainCouldShow ||= this.#couldBeOvertaken || (name === 'message' && this.#wasHeardOnline);
    this.#wasHeardOnline ||= name === 'online';
    this.emit(name, ...values);
    this.#couldBeOvertaken ||= !this.#isBeingTerminated && native.hasPendingWork();
  }

  #hear(kind, value) {
    if (kind === 'online') return this.#tell(kind);
    if (kind === 'error') return this.#tell(kind, Object.defineProperties(value.error, value.properties));
    if (kind === 'thrown') return this.#tell('error', value);
    for (let next; (next = native.receiveMessageOnPort(this.#output));) native.write(...next.message);
    for (const data of this.#waiting.splice(0)) this.emit('message', data);
    this.removeAllListeners('message');
    this.#reminders?.port1.close();
    this.#reminders?.port2.close();
    this.#output.close();
    this.#port.close();
    this.#news.close();
    this.threadId = -1;
    if (this.#drainCouldShow || (this.#couldBeOvertaken && this.listenerCount('exit'))) native.sampleDrain();
    this.emit('exit', value);
    this.removeAllListeners();
  }

  /** The thread may need what it is told now in order to end. */
  #forgetEvents() {
    this.#couldBeOvertaken = this.#wasHeardOnline = this.#drainCouldShow = false;
  }

  /** @param {[unknown, Transferable[]]} given */
  postMessage(...given) {
    this.#forgetEvents();
    this.#port.postMessage(...given);
  }
  ref() {
    this.#news.ref();
    this.#port.ref();
  }
  unref() {
    this.#news.unref();
    this.#port.unref();
  }

  async [Symbol.asyncDispose]() {
    await this.terminate();
  }

  terminate() {
    if (this.threadId === -1) return Promise.resolve();
    this.ref();
    this.#forgetEvents();
    this.#isBeingTerminated = true;
    native.terminate(this.#handle);
    return new Promise((resolve) => this.once('exit', resolve));
  }
}

const threads = (module.exports = {
  Worker,
  MessageChannel,
  MessagePort,
  BroadcastChannel,
  isMainThread: true,
  parentPort: null,
  workerData: null,
  threadId: 0,
  receiveMessageOnPort,
  getEnvironmentData: (key) => environment.get(key),
  setEnvironmentData: (key, value) =>
    void (value === undefined ? environment.delete(key) : environment.set(key, value)),
  [Symbol.for('gyre.start')](
    { path, source, output, news, port, workerData, threadId, env, argv, environment: inherited },
    connect,
  ) {
    const post = (kind, value) => {
      news.postMessage(kind === 'error' ? packError(value) : [kind, value]);
      if (kind === 'exit') native.sayLast(news);
    };
    const link = { post, writes: 0, print: (...written) => (link.writes++, output.postMessage(written)) };
    connect(link);
    for (const [key, value] of inherited) environment.set(key, value);
    Object.assign(threads, { isMainThread: false, parentPort: port, workerData, threadId });
    Object.assign(process.env, env);
    process.argv = [process.argv[0], path, ...argv];
    native.startThread(() => {
      link.isOnline = true;
      post('online');
      try {
        native.runMain(path, source);
      } catch (error) {
        // Node starts it from a listener of a port.
        if (error?.code === 'ERR_MODULE_NOT_FOUND' && error.message.startsWith(path))
          throwInTick(codedError(Error, 'MODULE_NOT_FOUND', `Cannot find module '${path}'`));
        else throwInTick(error);
      }
    });
  },
});

/** @param {unknown} value */
function canClone(value) {
  try {
    platform.structuredClone(value);
    return true;
  } catch {
    return false;
  }
}

/** An error travels with its own and inherited data, if all of that can be cloned. @param {any} error */
function packError(error) {
  if (!native.isError(error)) return ['thrown', canClone(error) ? error : native.inspect({}, error)];
  const properties = {};
  for (let at = error; at && at !== Error.prototype; at = Object.getPrototypeOf(at))
    for (const key of Object.getOwnPropertyNames(at)) {
      const { enumerable } = Object.getOwnPropertyDescriptor(at, key);
      const value = error[key];
      if (key === 'cause' || Object.hasOwn(properties, key) || ['function', 'symbol'].includes(typeof value)) continue;
      properties[key] = { value, enumerable, writable: true, configurable: true };
    }
  return ['error', { error, properties: canClone(properties) ? properties : {} }];
}
