// Streams, #ws-model. The standard's controller keeps no state here but its signal.
import { attempt, cast, deferred, native, Queue, rejected, upon, Watched } from './shared.js';

/** @typedef {import('./shared.js').Deferred} Deferred */
/** @typedef {{ write: Function, close: Function, abort: Function }} Sink */

const CLOSE = {};
const closedError = () => new TypeError('The stream is closing or closed');
const released = () => new TypeError('The writer has released its lock');

class WritableController {
  shell = native.shell('WritableStreamDefaultController', this);
  aborter = new (native.builtin('AbortController'))();
  stream;

  /** @param {Writable} stream */
  constructor(stream) {
    this.stream = stream;
  }

  get signal() {
    return this.aborter.signal;
  }

  /** @param {unknown} error */
  error(error) {
    this.stream.failIfWritable(error);
  }
}

export class Writable {
  state = 'writable';
  isStarted = false;
  queue = new Queue();
  writes = new Queue();
  controller = new WritableController(this);
  /** @type {unknown} */ error;
  /** @type {Writer} */ writer;
  /** The write or the close that the sink has. @type {Deferred} */ inFlight;
  /** @type {Deferred} */ closing;
  /** @type {{ done: Deferred, reason: unknown, wasErroring: boolean }} */ aborting;
  sink;
  mark;
  size;
  shell;
  isFull;

  /** @param {Sink} sink @param {number} mark @param {Function} [size] @param {object} [shell] */
  constructor(sink, mark, size, shell) {
    this.sink = sink;
    this.mark = mark;
    this.size = size;
    this.shell = shell ?? native.shell('WritableStream', this);
    this.isFull = mark <= 0;
  }

  /** @param {Promise<unknown>} start */
  begin(start) {
    const after = (steps) => (value) => {
      this.isStarted = true;
      steps(value);
    };
    upon(
      start,
      after(() => this.advance()),
      after((error) => this.sinkFailed(error)),
    );
    return this;
  }

  get locked() {
    return this.writer !== undefined;
  }

  /** @param {unknown} reason */
  abort(reason) {
    return this.locked ? rejected(new TypeError('A locked stream cannot be aborted')) : this.stop(reason);
  }

  close() {
    return this.locked ? rejected(new TypeError('A locked stream cannot be closed')) : this.end();
  }

  getWriter() {
    return new Writer(this).shell;
  }

  get isOver() {
    return this.state === 'closed' || this.state === 'errored';
  }

  get isOpen() {
    return this.state === 'writable' && !this.closing;
  }

  /** #writable-stream-abort @param {unknown} reason */
  stop(reason) {
    if (!this.isOver) this.controller.aborter.abort(reason);
    if (this.isOver) return cast();
    if (this.aborting) return this.aborting.done.promise;
    const done = deferred();
    this.aborting = { done, reason, wasErroring: this.state === 'erroring' };
    this.failIfWritable(reason);
    return done.promise;
  }

  /** #writable-stream-close */
  end() {
    if (this.isOver || this.closing) return rejected(closedError());
    const { promise } = (this.closing = deferred());
    if (this.isFull && this.state === 'writable') this.writer?.readiness.settle('resolve');
    this.queue.push(CLOSE);
    this.advance();
    return promise;
  }

  /** #writable-stream-start-erroring @param {unknown} error */
  failIfWritable(error) {
    if (this.state !== 'writable') return;
    this.state = 'erroring';
    this.error = error;
    this.size = undefined;
    if (this.writer) this.writer.readiness = this.writer.readiness.failed(error);
    if (!this.inFlight && this.isStarted) this.finishErroring();
  }

  /** #writable-stream-deal-with-rejection @param {unknown} error */
  sinkFailed(error) {
    if (this.state === 'writable') this.failIfWritable(error);
    else this.finishErroring();
  }

  finishErroring() {
    const { aborting, error, writes } = this;
    this.state = 'errored';
    this.queue = new Queue();
    this.aborting = undefined;
    while (writes.length) writes.shift().reject(error);
    const finish = () => {
      this.closing?.reject(error);
      this.closing = undefined;
      this.writer?.closure.settle('reject', error);
    };
    if (!aborting || aborting.wasErroring) {
      aborting?.done.reject(error);
      return finish();
    }
    upon(
      attempt(this.sink.abort, aborting.reason),
      () => (aborting.done.resolve(), finish()),
      (failure) => (aborting.done.reject(failure), finish()),
    );
  }

  advance() {
    if (!this.isStarted || this.inFlight) return;
    if (this.state === 'erroring') return this.finishErroring();
    if (!this.queue.length) return;
    const { value } = this.queue.first;
    if (value !== CLOSE) {
      this.inFlight = this.writes.shift();
      return upon(attempt(this.sink.write, value), this.wrote, this.failedInFlight);
    }
    this.inFlight = this.closing;
    this.queue.shift();
    const result = attempt(this.sink.close);
    this.size = undefined;
    upon(result, () => this.ended(), this.failedInFlight);
  }

  wrote = () => {
    this.inFlight.resolve();
    this.inFlight = undefined;
    this.queue.shift();
    this.updatePressure();
    this.advance();
  };

  failedInFlight = (error) => {
    const wasClose = this.inFlight === this.closing;
    this.inFlight.reject(error);
    this.inFlight = undefined;
    if (wasClose) {
      this.aborting?.done.reject(error);
      this.aborting = this.closing = undefined;
    }
    this.sinkFailed(error);
  };

  ended() {
    this.closing.resolve();
    this.aborting?.done.resolve();
    this.inFlight = this.closing = this.aborting = this.error = undefined;
    this.state = 'closed';
    this.writer?.closure.settle('resolve');
  }

  updatePressure() {
    const isFull = this.mark - this.queue.total <= 0;
    if (!this.isOpen || isFull === this.isFull) return;
    this.isFull = isFull;
    if (this.writer && isFull) this.writer.readiness = new Watched();
    else this.writer?.readiness.settle('resolve');
  }
}

export class Writer {
  readiness = new Watched();
  closure = new Watched();
  /** @type {Writable} */ stream;
  /** @type {object} */ made;

  /** @param {Writable} stream @param {object} [shell] */
  constructor(stream, shell) {
    if (stream.locked) throw new TypeError('The stream is locked to another writer');
    this.stream = stream;
    this.made = shell;
    stream.writer = this;
    const { state, error } = stream;
    if (state === 'erroring' || state === 'errored') this.readiness.settle('reject', error);
    else if (!stream.isOpen || !stream.isFull) this.readiness.settle('resolve');
    if (stream.isOver) this.closure.settle(state === 'closed' ? 'resolve' : 'reject', error);
  }

  get shell() {
    return (this.made ??= native.shell('WritableStreamDefaultWriter', this));
  }

  get closed() {
    return this.closure.promise;
  }

  get ready() {
    return this.readiness.promise;
  }

  get desiredSize() {
    const { stream } = this;
    if (!stream) throw released();
    return stream.state === 'writable' ? stream.mark - stream.queue.total : stream.state === 'closed' ? 0 : null;
  }

  /** @param {unknown} reason */
  abort(reason) {
    return this.stream ? this.stream.stop(reason) : rejected(released());
  }

  close() {
    return this.stream ? this.stream.end() : rejected(released());
  }

  releaseLock() {
    if (!this.stream) return;
    const error = released();
    this.readiness = this.readiness.failed(error);
    this.closure = this.closure.failed(error);
    this.stream = this.stream.writer = undefined;
  }

  /** @param {unknown} chunk */
  write(chunk) {
    const { stream } = this;
    if (!stream) return rejected(released());
    let size = 1;
    try {
      if (stream.size) size = stream.size(chunk);
    } catch (error) {
      stream.failIfWritable(error);
    }
    if (stream !== this.stream) return rejected(released());
    if (stream.state === 'errored') return rejected(stream.error);
    if (stream.closing || stream.state === 'closed') return rejected(closedError());
    if (stream.state === 'erroring') return rejected(stream.error);
    const request = deferred();
    stream.writes.push(request);
    try {
      stream.queue.push(chunk, size);
    } catch (error) {
      stream.failIfWritable(error);
      return request.promise;
    }
    stream.updatePressure();
    stream.advance();
    return request.promise;
  }
}
