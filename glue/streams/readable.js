// Streams, #rs-model
import { attempt, cast, deferred, delayed, isChromium, native, nothing } from './shared.js';
import { Queue, rejected, then, upon, Watched } from './shared.js';

/** @typedef {{ chunk(value: any): void, close(value?: any): void, error(error: unknown): void }} ReadRequest */
/** @typedef {{ pull: Function, cancel: Function }} Source */

export class Readable {
  state = 'readable';
  isDisturbed = false;
  /** @type {unknown} */ error;
  /** @type {any} */ controller;
  /** @type {any} */ reader;
  shell;

  /** @param {object} [shell] */
  constructor(shell) {
    this.shell = shell ?? native.shell('ReadableStream', this);
  }

  get locked() {
    return this.reader !== undefined;
  }

  /** @param {unknown} reason */
  cancel(reason) {
    return this.locked ? rejected(new TypeError('A locked stream cannot be canceled')) : this.stop(reason);
  }

  get waitingReads() {
    return this.reader ? this.reader.requests.length : 0;
  }

  /** #readable-stream-cancel @param {unknown} reason */
  stop(reason) {
    this.isDisturbed = true;
    if (this.state === 'closed') return cast();
    if (this.state === 'errored') return rejected(this.error);
    this.end();
    if (this.reader?.isByob) this.reader.settleAll('close');
    return delayed(then(this.controller.stop(reason), nothing), isChromium() ? 0 : 2);
  }

  end() {
    this.state = 'closed';
    this.reader?.closing.settle('resolve');
    if (this.reader && !this.reader.isByob) this.reader.settleAll('close');
  }

  /** @param {unknown} error */
  fail(error) {
    this.state = 'errored';
    this.error = error;
    this.reader?.closing.settle('reject', error);
    this.reader?.settleAll('error', error);
  }
}

export const released = () => new TypeError('The reader has released its lock');

/** A read request for script, with its promise. */
export function promisedRead() {
  const { promise, resolve, reject } = deferred();
  return {
    promise,
    chunk: (value) => resolve({ value, done: false }),
    close: (value) => resolve({ value, done: true }),
    error: reject,
  };
}

export class Reader {
  requests = new Queue();
  closing = new Watched();
  isByob = false;
  /** @type {Readable} */ stream;
  /** @type {object} */ made;

  /** @param {Readable} stream @param {object} [shell] */
  constructor(stream, shell) {
    if (stream.locked) throw new TypeError('The stream is locked to another reader');
    this.stream = stream;
    this.made = shell;
    stream.reader = this;
    if (stream.state !== 'readable')
      this.closing.settle(stream.state === 'closed' ? 'resolve' : 'reject', stream.error);
  }

  get shell() {
    return (this.made ??= native.shell(this.isByob ? 'ReadableStreamBYOBReader' : 'ReadableStreamDefaultReader', this));
  }

  get closed() {
    return this.closing.promise;
  }

  /** @param {unknown} reason */
  cancel(reason) {
    return this.stream ? this.stream.stop(reason) : rejected(released());
  }

  releaseLock() {
    if (!this.stream) return;
    const error = released();
    this.closing = this.closing.failed(error);
    this.stream.controller.release();
    this.stream = this.stream.reader = undefined;
    this.settleAll('error', error);
  }

  /** @param {'close' | 'error'} how @param {unknown} [value] */
  settleAll(how, value) {
    const { requests } = this;
    this.requests = new Queue();
    while (requests.length) requests.shift()[how](value);
  }
}

export class DefaultReader extends Reader {
  read() {
    if (!this.stream) return rejected(released());
    const request = promisedRead();
    this.take(request);
    return request.promise;
  }

  /** @param {ReadRequest} request */
  take(request) {
    const { stream } = this;
    stream.isDisturbed = true;
    if (stream.state === 'closed') request.close();
    else if (stream.state === 'errored') request.error(stream.error);
    else stream.controller.take(request);
  }
}

/** What the two kinds of controller share. */
export class Controller {
  queue = new Queue();
  isStarted = false;
  isClosing = false;
  isPulling = false;
  pullsAgain = false;
  stream;
  source;
  mark;
  shell;

  /** @param {string} name @param {Readable} stream @param {Source} source @param {number} mark */
  constructor(name, stream, source, mark) {
    this.stream = stream;
    this.source = source;
    this.mark = mark;
    this.shell = native.shell(name, this);
    stream.controller = this;
  }

  /** @param {Promise<unknown>} start */
  begin(start) {
    upon(
      start,
      () => {
        this.isStarted = true;
        this.pullIfNeeded();
      },
      (error) => this.error(error),
    );
    return this;
  }

  get desiredSize() {
    const { state } = this.stream;
    return state === 'errored' ? null : state === 'closed' ? 0 : this.mark - this.queue.total;
  }

  get isOpen() {
    return !this.isClosing && this.stream.state === 'readable';
  }

  get wantsChunk() {
    return this.isOpen && this.isStarted && (this.stream.waitingReads > 0 || this.desiredSize > 0);
  }

  requireOpen() {
    if (!this.isOpen) throw new TypeError(`The stream is ${this.stream.state === 'errored' ? 'errored' : 'closed'}`);
  }

  pullIfNeeded() {
    if (!this.wantsChunk) return;
    if (this.isPulling) {
      this.pullsAgain = true;
      return;
    }
    this.isPulling = true;
    upon(attempt(this.source.pull), this.pulled, this.failed);
  }

  failed = (error) => this.error(error);
  pulled = () => {
    this.isPulling = false;
    if (!this.pullsAgain) return;
    this.pullsAgain = false;
    this.pullIfNeeded();
  };

  /** Call when a chunk has left the queue. */
  drained() {
    if (this.isClosing && !this.queue.length) this.stream.end();
    else this.pullIfNeeded();
  }

  /** @param {unknown} error */
  error(error) {
    if (this.stream.state !== 'readable') return;
    this.clear();
    this.stream.fail(error);
  }

  /** @param {unknown} reason */
  stop(reason) {
    this.clear();
    return attempt(this.source.cancel, reason);
  }

  clear() {
    this.queue = new Queue();
  }

  release() {}
}

export class DefaultController extends Controller {
  size;

  /** @param {Readable} stream @param {Source} source @param {number} mark @param {Function} [size] */
  constructor(stream, source, mark, size) {
    super('ReadableStreamDefaultController', stream, source, mark);
    this.size = size;
  }

  close() {
    this.requireOpen();
    this.end();
  }

  /** @param {unknown} chunk */
  enqueue(chunk) {
    this.requireOpen();
    this.put(chunk);
  }

  end() {
    if (!this.isOpen) return;
    this.isClosing = true;
    if (!this.queue.length) this.stream.end();
  }

  /** @param {unknown} chunk */
  put(chunk) {
    if (!this.isOpen) return;
    if (this.stream.waitingReads) {
      this.stream.reader.requests.shift().chunk(chunk);
    } else {
      try {
        const size = this.size ? this.size(chunk) : 1;
        this.queue.push(chunk, size);
      } catch (error) {
        this.error(error);
        throw error;
      }
    }
    this.pullIfNeeded();
  }

  /** @param {ReadRequest} request */
  take(request) {
    if (this.queue.length) {
      const chunk = this.queue.shift();
      this.drained();
      request.chunk(chunk);
    } else {
      this.stream.reader.requests.push(request);
      this.pullIfNeeded();
    }
  }
}

/** #create-readable-stream, which gives the controller. @param {Source} source */
export const newReadable = (source, mark = 1) => new DefaultController(new Readable(), source, mark).begin(cast());
