// Streams, #rbs-controller-class and #byob-reader-class
import { Controller, promisedRead, Readable, Reader, released } from './readable.js';
import { cast, dictionary, integer, native, Queue, rejected } from './shared.js';

const Bytes = Uint8Array;
const { isView } = ArrayBuffer;

/**
 * A read into a buffer. `reader` is "none" once that has been released.
 * @typedef {{ buffer: ArrayBuffer, capacity: number, offset: number, length: number, filled: number, least: number,
 *   unit: number, View: any, reader: 'default' | 'byob' | 'none' }} Pull
 */

/** @param {unknown} value @returns {ArrayBufferView<ArrayBuffer>} */
function viewOf(value) {
  if (!isView(value)) throw new TypeError('The value is not a view of an ArrayBuffer');
  return /** @type {any} */ (value);
}

/** @param {ArrayBufferView<ArrayBuffer>} view */
function requireBytes(view) {
  if (view.buffer.detached || !view.byteLength) throw new TypeError('The view is empty or detached');
}

/** @param {ArrayBuffer} buffer */
const moved = (buffer) => buffer.transferToFixedLength();
/** @param {ArrayBufferView} view */
export const copyOf = ({ buffer, byteOffset, byteLength }) => new Bytes(new Bytes(buffer, byteOffset, byteLength));

class ByobRequest {
  shell = native.shell('ReadableStreamBYOBRequest', this);
  controller;
  view;

  /** @param {ByteController} controller @param {Uint8Array<ArrayBuffer>} view */
  constructor(controller, view) {
    this.controller = controller;
    this.view = view;
  }

  requireWaiting() {
    if (!this.controller) throw new TypeError('This request has been answered already');
  }

  /** @param {unknown} given */
  respond(given) {
    const count = integer(given);
    this.requireWaiting();
    if (this.view.buffer.detached) throw new TypeError("The request's buffer is detached");
    this.controller.respond(count);
  }

  /** @param {unknown} given */
  respondWithNewView(given) {
    const view = viewOf(given);
    this.requireWaiting();
    if (view.buffer.detached) throw new TypeError("The view's buffer is detached");
    this.controller.respond(view.byteLength, view);
  }
}

export class ByteController extends Controller {
  pulls = new Queue();
  /** @type {ByobRequest} */ request;
  allocation;

  /**
   * @param {Readable} stream
   * @param {import('./readable.js').Source} source
   * @param {number} mark
   * @param {number} [allocation]
   */
  constructor(stream, source, mark, allocation) {
    super('ReadableByteStreamController', stream, source, mark);
    this.allocation = allocation;
  }

  /** @returns {Pull | undefined} */
  get pull() {
    return this.pulls.first?.value;
  }

  get byobRequest() {
    const { pull } = this;
    if (pull)
      this.request ??= new ByobRequest(
        this,
        new Bytes(pull.buffer, pull.offset + pull.filled, pull.length - pull.filled),
      );
    return this.request ? this.request.shell : null;
  }

  close() {
    this.requireOpen();
    this.end();
  }

  /** @param {unknown} chunk */
  enqueue(chunk) {
    const view = viewOf(chunk);
    requireBytes(view);
    this.requireOpen();
    this.put(view);
  }

  end() {
    if (!this.isOpen) return;
    if (this.queue.total) {
      this.isClosing = true;
    } else if (this.pull && this.pull.filled % this.pull.unit) {
      const error = new TypeError('The stream ends inside an element of the view that is being filled');
      this.error(error);
      throw error;
    } else {
      this.stream.end();
    }
  }

  /** Ends the stream and any read into a buffer. */
  finish() {
    this.end();
    if (this.pull && this.stream.state === 'closed') this.respond(0);
  }

  /** @param {ArrayBufferView<ArrayBuffer>} chunk */
  put({ buffer, byteOffset, byteLength }) {
    if (!this.isOpen) return;
    const bytes = new Bytes(moved(buffer), byteOffset, byteLength);
    const { pull, stream } = this;
    if (pull) {
      if (pull.buffer.detached) throw new TypeError("The request's buffer is detached");
      this.dropRequest();
      pull.buffer = moved(pull.buffer);
      if (pull.reader === 'none') this.keepFilled(pull);
    }
    const isDefault = stream.reader && !stream.reader.isByob;
    while (isDefault && stream.waitingReads && this.queue.length) this.give(stream.reader.requests.shift());
    if (isDefault && stream.waitingReads) {
      if (this.pull) this.pulls.shift();
      stream.reader.requests.shift().chunk(bytes);
    } else {
      this.queue.push(bytes, byteLength);
      if (stream.reader?.isByob) this.commitAll(this.fillAll());
    }
    this.pullIfNeeded();
  }

  /** @param {import('./readable.js').ReadRequest} request */
  take(request) {
    if (this.queue.total) return this.give(request);
    const length = this.allocation;
    if (length) {
      let buffer;
      try {
        buffer = new Bytes(length).buffer;
      } catch (error) {
        return request.error(error);
      }
      this.pulls.push({
        buffer,
        capacity: length,
        offset: 0,
        length,
        filled: 0,
        least: 1,
        unit: 1,
        View: Bytes,
        reader: 'default',
      });
    }
    this.stream.reader.requests.push(request);
    this.pullIfNeeded();
  }

  /** @param {import('./readable.js').ReadRequest} request */
  give(request) {
    const bytes = this.queue.shift();
    this.drained();
    request.chunk(bytes);
  }

  /**
   * #readable-byte-stream-controller-pull-into
   * @param {any} view
   * @param {number} least
   * @param {import('./readable.js').ReadRequest} request
   */
  takeInto(view, least, request) {
    const View = native.viewClass(view);
    const unit = View.BYTES_PER_ELEMENT ?? 1;
    const { byteOffset: offset, byteLength: length } = view;
    let buffer;
    try {
      buffer = moved(view.buffer);
    } catch (error) {
      return request.error(error);
    }
    /** @type {Pull} */
    const pull = {
      buffer,
      capacity: buffer.byteLength,
      offset,
      length,
      filled: 0,
      least: least * unit,
      unit,
      View,
      reader: 'byob',
    };
    const isFirst = !this.pull;
    if (isFirst && this.stream.state === 'closed') return request.close(new View(buffer, offset, 0));
    if (isFirst && this.queue.total) {
      if (this.fill(pull)) {
        const filled = filledView(pull);
        this.drained();
        return request.chunk(filled);
      }
      if (this.isClosing) {
        const error = new TypeError('The stream ends before the view can be filled');
        this.error(error);
        return request.error(error);
      }
    }
    this.pulls.push(pull);
    this.stream.reader.requests.push(request);
    if (isFirst) this.pullIfNeeded();
  }

  /** Moves bytes from the queue, and says whether they are enough. @param {Pull} pull */
  fill(pull) {
    const { queue } = this;
    const room = pull.length - pull.filled;
    const most = pull.filled + (queue.total < room ? queue.total : room);
    const aligned = most - (most % pull.unit);
    const isReady = aligned >= pull.least;
    for (let left; (left = (isReady ? aligned : most) - pull.filled) > 0;) {
      const { first } = queue;
      const count = first.size < left ? first.size : left;
      new Bytes(pull.buffer, pull.offset + pull.filled).set(first.value.subarray(0, count));
      pull.filled += count;
      if (count === first.size) {
        queue.shift();
      } else {
        first.value = first.value.subarray(count);
        first.size -= count;
        queue.total -= count;
      }
    }
    return isReady;
  }

  fillAll() {
    const filled = new Queue();
    while (this.pull && this.queue.total) if (this.fill(this.pull)) filled.push(this.pulls.shift());
    return filled;
  }

  /** @param {Pull} pull */
  commit(pull) {
    this.stream.reader.requests.shift()[this.stream.state === 'closed' ? 'close' : 'chunk'](filledView(pull));
  }

  /** @param {Queue} filled */
  commitAll(filled) {
    while (filled.length) this.commit(filled.shift());
  }

  /** Puts the last of the bytes that were filled back in the queue. @param {Pull} pull @param {number} count */
  keep(pull, count) {
    if (count) this.queue.push(new Bytes(new Bytes(pull.buffer, pull.offset + pull.filled - count, count)), count);
    pull.filled -= count;
  }

  /** @param {Pull} pull */
  keepFilled(pull) {
    this.keep(pull, pull.filled);
    this.pulls.shift();
  }

  /** @param {number} count @param {ArrayBufferView<ArrayBuffer>} [view] */
  respond(count, view) {
    const { pull, stream } = this;
    const isClosed = stream.state === 'closed';
    if (isClosed !== (count === 0))
      throw new TypeError('A response has bytes if the stream is open, and none if it is closed');
    if (view && (view.byteOffset !== pull.offset + pull.filled || view.buffer.byteLength !== pull.capacity))
      throw new RangeError('The view is not the part of the buffer that was asked for');
    if (pull.filled + count > pull.length) throw new RangeError('There is no room for that many bytes');
    pull.buffer = moved(view ? view.buffer : pull.buffer);
    this.dropRequest();
    pull.filled += count;
    if (isClosed) {
      if (pull.reader === 'none') this.pulls.shift();
      const ended = new Queue();
      while (stream.reader?.isByob && ended.length < stream.waitingReads) ended.push(this.pulls.shift());
      this.commitAll(ended);
    } else if (pull.reader === 'none') {
      this.keepFilled(pull);
      while (stream.waitingReads && !stream.reader.isByob && this.queue.length && !this.pull)
        this.give(stream.reader.requests.shift());
      this.commitAll(this.fillAll());
    } else if (pull.filled >= pull.least) {
      this.pulls.shift();
      this.keep(pull, pull.filled % pull.unit);
      const filled = this.fillAll();
      this.commit(pull);
      this.commitAll(filled);
    }
    this.pullIfNeeded();
  }

  dropRequest() {
    if (!this.request) return;
    this.request.controller = undefined;
    this.request.view = null;
    this.request = undefined;
  }

  clear() {
    super.clear();
    this.dropRequest();
    this.pulls = new Queue();
  }

  release() {
    const { pull } = this;
    if (!pull) return;
    pull.reader = 'none';
    this.pulls = new Queue();
    this.pulls.push(pull);
  }
}

/** @param {Pull} pull */
const filledView = ({ View, buffer, offset, filled, unit }) => new View(moved(buffer), offset, filled / unit);

export class ByobReader extends Reader {
  /** @param {Readable} stream @param {object} [shell] */
  constructor(stream, shell) {
    if (!(stream.controller instanceof ByteController)) throw new TypeError('Only a byte stream has a BYOB reader');
    super(stream, shell);
    this.isByob = true;
  }

  /** @param {unknown} given @param {unknown} options */
  read(given, options) {
    const request = promisedRead();
    try {
      const view = viewOf(given);
      const { min = 1 } = dictionary(options);
      const least = integer(min);
      requireBytes(view);
      if (!least) throw new TypeError("'min' must be more than 0");
      if (least * (native.viewClass(view).BYTES_PER_ELEMENT ?? 1) > view.byteLength)
        throw new RangeError("'min' is more than the view holds");
      if (!this.stream) throw released();
      this.takeInto(view, least, request);
    } catch (error) {
      return rejected(error);
    }
    return request.promise;
  }

  /** @param {ArrayBufferView} view @param {number} least @param {import('./readable.js').ReadRequest} request */
  takeInto(view, least, request) {
    const { stream } = this;
    stream.isDisturbed = true;
    if (stream.state === 'errored') request.error(stream.error);
    else stream.controller.takeInto(view, least, request);
  }
}

/**
 * #abstract-opdef-createreadablebytestream, which gives the controller.
 * @param {import('./readable.js').Source} source
 */
export const newByteStream = (source) => new ByteController(new Readable(), source, 0).begin(cast());
