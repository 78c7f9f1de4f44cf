// The Streams Standard, behind src/web/streams. Script sees only the shells that C makes; each
// member of a shell is the member of the same name of the object inside it.
//
// web-streams-polyfill takes two more microtasks than browsers do after each async callback, so it
// cannot stand in for this.
import { ByteController, ByobReader } from './streams/bytes.js';
import { readableFrom, Iteration } from './streams/iteration.js';
import { pipe, pipeOptions } from './streams/pipe.js';
import { DefaultController, DefaultReader, Readable } from './streams/readable.js';
import { callback, dictionary, integer, native, rejected, Strategy, strategyOf, started } from './streams/shared.js';
import { tee } from './streams/tee.js';
import { Decoding, Encoding, transformOf } from './streams/transform.js';
import { Writable, Writer } from './streams/writable.js';

export * as bodies from './streams/bodies.js';
export { receive, send } from './streams/transfer.js';

/** @param {string} name @param {unknown} value @returns {any} */
function inside(name, value) {
  const inner = native.inner(name, value);
  if (!inner) throw new TypeError(`The value is not a ${name}`);
  return inner;
}

/** @param {unknown} value */
function underlying(value) {
  if (value === null) throw new TypeError('The first argument must be an object');
  return dictionary(value);
}

/** @param {Readable} source @param {Writable} destination */
function requireUnlocked(source, destination) {
  if (source.locked || destination.locked) throw new TypeError('A locked stream cannot be piped');
}

// These join parts that would otherwise import each other.
/** @type {ThisType<Readable> & Record<string, Function>} */
const joints = {
  getReader(options) {
    const { mode } = dictionary(options);
    if (mode !== undefined && `${mode}` !== 'byob') throw new TypeError('The mode of a reader can only be "byob"');
    return (mode === undefined ? new DefaultReader(this) : new ByobReader(this)).shell;
  },
  pipeThrough(pair, options) {
    const { readable } = dictionary(pair);
    inside('ReadableStream', readable);
    const destination = inside('WritableStream', pair.writable);
    const settings = pipeOptions(options);
    requireUnlocked(this, destination);
    native.ignore(pipe(this, destination, settings));
    return readable;
  },
  pipeTo(shell, options) {
    try {
      const destination = inside('WritableStream', shell);
      const settings = pipeOptions(options);
      requireUnlocked(this, destination);
      return pipe(this, destination, settings);
    } catch (error) {
      return rejected(error);
    }
  },
  tee() {
    const branches = tee(this, false);
    return [branches[0].shell, branches[1].shell];
  },
  values(options) {
    return new Iteration(this, Boolean(dictionary(options).preventCancel)).shell;
  },
};
Object.assign(Readable.prototype, joints);

export const from = (iterable) => readableFrom(iterable).shell;

// The constructors, each of which is given its new shell and returns what goes inside.

export function ReadableStream(shell, given, options) {
  const source = underlying(given);
  const strategy = strategyOf(options);
  let { autoAllocateChunkSize: allocation } = source;
  if (allocation !== undefined) allocation = integer(allocation);
  const cancel = callback(source, 'cancel');
  const pull = callback(source, 'pull');
  const start = callback(source, 'start');
  const { type } = source;
  if (type !== undefined && `${type}` !== 'bytes') throw new TypeError('The type of a stream can only be "bytes"');
  if (type !== undefined && strategy.size) throw new RangeError('The strategy of a byte stream cannot have a size');
  const mark = strategy.mark(type === undefined ? 1 : 0);
  if (type !== undefined && allocation === 0) throw new TypeError('autoAllocateChunkSize must be more than 0');
  const stream = new Readable(shell);
  const steps = { pull: pull && (() => pull(controller.shell)), cancel };
  const controller =
    type === undefined
      ? new DefaultController(stream, steps, mark, strategy.size)
      : new ByteController(stream, steps, mark, allocation);
  controller.begin(started(start?.(controller.shell)));
  return stream;
}

export function WritableStream(shell, given, options) {
  const sink = underlying(given);
  const strategy = strategyOf(options);
  const abort = callback(sink, 'abort');
  const close = callback(sink, 'close');
  const start = callback(sink, 'start');
  const { type } = sink;
  const write = callback(sink, 'write');
  if (type !== undefined) throw new RangeError('A writable stream has no type');
  const steps = { write: write && ((chunk) => write(chunk, stream.controller.shell)), close, abort };
  const stream = new Writable(steps, strategy.mark(1), strategy.size, shell);
  stream.begin(started(start?.(stream.controller.shell)));
  return stream;
}

export const TransformStream = (shell, given, writing, reading) =>
  transformOf(underlying(given), strategyOf(writing), strategyOf(reading));
export const ReadableStreamDefaultReader = (shell, stream) =>
  new DefaultReader(inside('ReadableStream', stream), shell);
export const ReadableStreamBYOBReader = (shell, stream) => new ByobReader(inside('ReadableStream', stream), shell);
export const WritableStreamDefaultWriter = (shell, stream) => new Writer(inside('WritableStream', stream), shell);
export const TextDecoderStream = (shell, label, options) => new Decoding(label, options);
export const TextEncoderStream = () => new Encoding();

const byLength = { size: (chunk) => chunk.byteLength };
const byCount = { size: () => 1 };
export const ByteLengthQueuingStrategy = (shell, init) => new Strategy(init, byLength.size);
export const CountQueuingStrategy = (shell, init) => new Strategy(init, byCount.size);
