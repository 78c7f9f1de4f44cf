// What src/web/fetch needs of streams. glue/node/bodies.js has the same for Node's.
import { newByteStream } from './bytes.js';
import { DefaultReader } from './readable.js';
import { native, soon } from './shared.js';
import { tee as teeInner } from './tee.js';

/** @param {object} shell @returns {import('./readable.js').Readable} */
const inside = (shell) => native.inner('ReadableStream', shell);

/** A stream that C fills. @param {() => void} pull @param {() => void} cancel */
export function open(pull, cancel) {
  const controller = newByteStream({ pull, cancel });
  return {
    stream: controller.stream.shell,
    put: (bytes) => controller.put(bytes),
    end: () => controller.finish(),
    fail: (error) => controller.error(error),
  };
}

export const streamOf = (stream) => stream;
export const isDisturbed = (stream) => inside(stream).isDisturbed;
export const isLocked = (stream) => inside(stream).locked;

/** For a stream whose bytes are read some other way. @param {object} stream */
export function spend(stream) {
  new DefaultReader(inside(stream)).stream.isDisturbed = true;
}

/** @param {object} stream */
export function tee(stream) {
  const branches = teeInner(inside(stream), true);
  return [branches[0].shell, branches[1].shell];
}

/**
 * Reads to the end. After a chunk for which `take` returns false, it waits to be resumed.
 * @param {object} stream
 * @param {(chunk: unknown) => boolean} take
 * @param {() => void} close
 * @param {(error: unknown) => void} error
 */
export function drain(stream, take, close, error) {
  const reader = new DefaultReader(inside(stream));
  const resume = () => reader.take(request);
  const request = {
    chunk(chunk) {
      try {
        if (take(chunk)) soon(resume);
      } catch (thrown) {
        error(thrown);
      }
    },
    close,
    error,
  };
  return { resume, cancel: (reason) => native.ignore(reader.cancel(reason)) };
}
