// What src/web/fetch needs of Node's streams, as glue/streams/bodies.js describes it.
const { load } = require('gyre:node_library');

const { ReadableStream } = load('stream/web');
const nothing = () => {};

export const { isDisturbed } = load('internal/streams/utils');
export const isLocked = (stream) => stream.locked;
export const tee = (stream) => stream.tee();

/** @param {() => void} pull @param {() => void} cancel */
export function open(pull, cancel) {
  let controller;
  const stream = new ReadableStream({ type: 'bytes', start: (given) => void (controller = given), pull, cancel });
  return {
    stream,
    put: (bytes) => controller.enqueue(bytes),
    end() {
      controller.close();
      controller.byobRequest?.respond(0);
    },
    fail: (error) => controller.error(error),
  };
}

/** Node's fetch takes its classic streams too. @param {any} source */
export function streamOf(source) {
  if (source instanceof ReadableStream) return source;
  const bytes = async function* () {
    for await (const chunk of source) yield typeof chunk === 'string' ? new TextEncoder().encode(chunk) : chunk;
  };
  return ReadableStream.from(bytes());
}

/** @param {any} stream */
export const spend = (stream) => void stream.getReader().read().catch(nothing);

/** @param {any} stream @param {(chunk: unknown) => boolean} take @param {() => void} close
 * @param {(error: unknown) => void} error */
export function drain(stream, take, close, error) {
  const reader = stream.getReader();
  const step = ({ done, value }) => (done ? close() : void (take(value) && resume()));
  const resume = () => void reader.read().then(step).catch(error);
  return { resume, cancel: (reason) => void reader.cancel(reason).catch(nothing) };
}
