// A worker has three channels: for the program's messages, for news of the thread, which keeps its
// place among those, and for its output, which does not.
const native = require('gyre:native');
const EventEmitter = native.builtin('events');
const { platform } = require('gyre:node_process');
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
    this.#port = messages.port1.on('message', (data) => this.emit('message', data));
    this.#output = output.port1.on('message', (written) => native.write(...written));
    this.#port.unref();
    this.#output.unref();
  }

  #hear(kind, value) {
    if (kind === 'online') return this.emit(kind);
    if (kind === 'error') return this.emit(kind, Object.assign(value.error, value.properties));
    if (kind === 'thrown') return this.emit('error', value);
    for (let next; (next = native.receiveMessageOnPort(this.#output));) native.write(...next.message);
    this.#output.close();
    this.#port.close();
    this.#news.close();
    this.threadId = -1;
    this.emit('exit', value);
    this.removeAllListeners();
  }

  /** @param {[unknown, Transferable[]]} given */
  postMessage(...given) {
    this.#port.postMessage(...given);
  }
  ref() {
    this.#news.ref();
  }
  unref() {
    this.#news.unref();
  }

  async [Symbol.asyncDispose]() {
    await this.terminate();
  }

  terminate() {
    if (this.threadId === -1) return Promise.resolve();
    this.ref();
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
  receiveMessageOnPort: native.receiveMessageOnPort,
  getEnvironmentData: (key) => environment.get(key),
  setEnvironmentData: (key, value) =>
    void (value === undefined ? environment.delete(key) : environment.set(key, value)),
  [Symbol.for('gyre.start')](
    { path, source, output, news, port, workerData, threadId, env, argv, environment: inherited },
    connect,
  ) {
    const post = (kind, value) => {
      if (kind === 'error' && !native.isError(value)) kind = 'thrown';
      news.postMessage([kind, kind === 'error' ? { error: value, properties: plainProperties(value) } : value]);
      if (kind === 'exit') native.sayLast(news);
    };
    const link = { post, print: (...written) => output.postMessage(written) };
    connect(link);
    for (const [key, value] of inherited) environment.set(key, value);
    Object.assign(threads, { isMainThread: false, parentPort: port, workerData, threadId });
    Object.assign(process.env, env);
    process.argv = [process.argv[0], path, ...argv];
    native.startThread(() => {
      link.isOnline = true;
      post('online');
      native.runMain(path, source);
    });
  },
});

/** @param {Error} error */
const plainProperties = (error) =>
  Object.fromEntries(Object.entries(error).filter(([, value]) => Object(value) !== value));
