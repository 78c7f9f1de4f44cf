// npm's `readable-stream`, which is Node 18's, with Node 26's buffer size and Readable.from.
const native = require('gyre:native');
const { Stream } = require('readable-stream');
const { setDefaultHighWaterMark } = require('readable-stream/lib/internal/streams/state.js');
const destroying = require('readable-stream/lib/internal/streams/destroy.js');
const { codedError, refuse } = require('./shared.js');

// Both kinds of stream call this as they are made.
const { construct } = destroying;
destroying.construct = (...given) => (native.sampleStreamTicks(), construct(...given));
setDefaultHighWaterMark(false, 64 * 1024);

const { from } = Stream.Readable;

/** A plain iterable is read without microtasks, except for its promises. @param {Iterable<unknown>} source */
Stream.Readable.from = (source, options) => {
  if (
    typeof source === 'string' ||
    source instanceof Uint8Array ||
    source?.[Symbol.asyncIterator] ||
    !source?.[Symbol.iterator]
  )
    return from(source, options);
  const iterator = source[Symbol.iterator]();
  const stream = from({ [Symbol.iterator]: () => iterator }, options);
  let reading = false;
  const give = (value) => {
    if (value === null) throw codedError(TypeError, 'ERR_STREAM_NULL_VALUES', 'May not write null values to stream');
    return (reading = stream.push(value));
  };
  async function pump() {
    try {
      for (reading = true; ;) {
        const { value, done } = iterator.next();
        if (done) return void stream.push(null);
        if (!give(typeof value?.then === 'function' ? await value : value)) return;
      }
    } catch (error) {
      stream.destroy(error);
    }
  }
  stream._read = () => void (reading || pump());
  return stream;
};

/** @param {AsyncIterable<Uint8Array | string>} stream */
async function buffer(stream) {
  const chunks = [];
  native.sampleStreamTicks();
  for await (const chunk of stream) chunks.push(Buffer.from(chunk));
  return Buffer.concat(chunks);
}
const text = async (stream) => new TextDecoder().decode(await buffer(stream));
const bytes = async (stream) => new Uint8Array(await buffer(stream));
const consumers = {
  buffer,
  text,
  bytes,
  json: async (stream) => JSON.parse(await text(stream)),
  arrayBuffer: async (stream) => (await bytes(stream)).buffer,
  blob: async (stream) => new Blob([await buffer(stream)]),
};
Object.defineProperty(Stream, 'consumers', { value: consumers });

refuse(Stream, 'stream', 'duplexPair', 'join two PassThrough streams');
module.exports = Stream;
