// Streams, #ts-model, and Encoding's two streams. Neither Chromium nor Firefox calls a transformer's
// `cancel`, and both end a transform by the steps that the standard had without it.
import { DefaultController, Readable } from './readable.js';
import {
  adopted,
  attempt,
  callback,
  cast,
  deferred,
  isChromium,
  native,
  soon,
  strategyOf,
  then,
  upon,
} from './shared.js';
import { Writable } from './writable.js';

/** @typedef {ReturnType<typeof strategyOf>} Strategy */
/** @typedef {{ start?: Function, transform?: Function, flush?: Function }} Transformer Each gets the controller. */

class TransformController {
  shell = native.shell('TransformStreamDefaultController', this);
  stream;

  /** @param {Transform} stream */
  constructor(stream) {
    this.stream = stream;
  }

  get desiredSize() {
    return this.stream.output.desiredSize;
  }

  /** @param {unknown} chunk */
  enqueue(chunk) {
    const { stream } = this;
    stream.output.requireOpen();
    try {
      stream.output.put(chunk);
    } catch (error) {
      stream.failInput(error);
      throw stream.output.stream.error;
    }
    if (!stream.output.wantsChunk && !stream.isHeld) stream.hold(true);
  }

  /** @param {unknown} error */
  error(error) {
    this.stream.output.error(error);
    this.stream.failInput(error);
  }

  terminate() {
    this.stream.output.end();
    this.stream.failInput(new TypeError('The transform stream was terminated'));
  }
}

class Transform {
  controller = new TransformController(this);
  isHeld = true;
  change = deferred();
  transformer;
  input;
  output;

  /** @param {Transformer} transformer */
  constructor(transformer, writing = strategyOf(undefined), reading = writing) {
    this.transformer = transformer;
    const readableMark = reading.mark(0);
    const sink = {
      write: (chunk) => this.write(chunk),
      close: () => this.flush(),
      abort: (reason) => this.controller.error(reason),
    };
    this.input = new Writable(sink, writing.mark(1), writing.size);
    const source = { pull: () => (this.hold(false), this.change.promise), cancel: (reason) => this.failInput(reason) };
    this.output = new DefaultController(new Readable(), source, readableMark, reading.size);

    // Each side adopts the promise of the start, which takes a microtask that is queued now.
    let start = cast();
    const follow = (side) => {
      const { promise, resolve, reject } = deferred();
      soon(() => upon(start, resolve, reject));
      side.begin(promise);
    };
    follow(this.input);
    follow(this.output);
    const result = transformer.start?.(this.controller);
    start = native.isPromise(result) && isChromium() ? result : adopted(result);
  }

  get readable() {
    return this.output.stream.shell;
  }

  get writable() {
    return this.input.shell;
  }

  /** #transform-stream-set-backpressure @param {boolean} isHeld */
  hold(isHeld) {
    this.change.resolve();
    this.change = deferred();
    this.isHeld = isHeld;
  }

  /** @param {unknown} error */
  failInput(error) {
    this.input.failIfWritable(error);
    if (this.isHeld) this.hold(false);
  }

  /** @param {unknown} chunk */
  write(chunk) {
    if (!this.isHeld) return this.transform(chunk);
    return then(this.change.promise, () => {
      if (this.input.state === 'erroring') throw this.input.error;
      return this.transform(chunk);
    });
  }

  /** @param {unknown} chunk */
  transform(chunk) {
    return then(attempt(this.transformer.transform, chunk, this.controller), undefined, (error) => {
      this.controller.error(error);
      throw error;
    });
  }

  flush() {
    const { output } = this;
    return then(
      attempt(this.transformer.flush, this.controller),
      () => {
        if (output.stream.state === 'errored') throw output.stream.error;
        output.end();
      },
      (error) => {
        this.controller.error(error);
        throw output.stream.error;
      },
    );
  }
}

/** @param {any} given @param {Strategy} writing @param {Strategy} reading */
export function transformOf(given, writing, reading) {
  const flush = callback(given, 'flush');
  const { readableType } = given;
  const start = callback(given, 'start');
  const transform = callback(given, 'transform');
  if (given.writableType !== undefined || readableType !== undefined)
    throw new RangeError('A transform stream has no type');
  const transformer = {
    start: start && (({ shell }) => start(shell)),
    transform: (chunk, controller) => (transform ? transform(chunk, controller.shell) : controller.enqueue(chunk)),
    flush: flush && (({ shell }) => flush(shell)),
  };
  return new Transform(transformer, writing, reading);
}

/**
 * @param {(chunk: any) => { length: number }} convert
 * @param {() => { length: number }} finish
 * @returns {Transformer}
 */
function converting(convert, finish) {
  const pass = (result, controller) => void (result.length && controller.enqueue(result));
  return {
    start: undefined,
    transform: (chunk, controller) => pass(convert(chunk), controller),
    flush: (controller) => pass(finish(), controller),
  };
}

export class Decoding extends Transform {
  /** @param {unknown} label @param {unknown} options */
  constructor(label, options) {
    const decoder = new (native.builtin('TextDecoder'))(label, options);
    super(
      converting(
        (chunk) => decoder.decode(chunk ?? null, { stream: true }),
        () => decoder.decode(),
      ),
    );
    this.encoding = decoder.encoding;
    this.fatal = decoder.fatal;
    this.ignoreBOM = decoder.ignoreBOM;
  }
}

export class Encoding extends Transform {
  encoding = 'utf-8';

  constructor() {
    const encoder = new (native.builtin('TextEncoder'))();
    let held = ''; // The first half of a surrogate pair.
    function encode(chunk) {
      const text = `${held}${chunk}`;
      held = text.charCodeAt(text.length - 1) >> 10 === 0xd800 >> 10 ? text.slice(-1) : '';
      return encoder.encode(held ? text.slice(0, -1) : text);
    }
    super(converting(encode, () => encoder.encode(held)));
  }
}
