// Streams, #readable-stream-tee, for both kinds of stream.
import { ByobReader, ByteController, copyOf, newByteStream } from './bytes.js';
import { DefaultReader, newReadable } from './readable.js';
import { deferred, native, nothing, soon, upon } from './shared.js';

/** @param {import('./readable.js').Readable} stream @param {boolean} clones Whether the second branch gets copies. */
export function tee(stream, clones) {
  const isBytes = stream.controller instanceof ByteController;
  const canceled = deferred();
  /** @type {any} */ let reader;
  let isReading = false;

  function newBranch() {
    const source = { pull: () => pull(branch), cancel: (reason) => cancel(branch, reason) };
    /** @type {{ controller: any, isCanceled: boolean, readsAgain: boolean, reason: unknown }} */
    const branch = {
      controller: (isBytes ? newByteStream : newReadable)(source),
      isCanceled: false,
      readsAgain: false,
      reason: undefined,
    };
    return branch;
  }

  function use(Reader) {
    if (reader instanceof Reader) return;
    reader?.releaseLock();
    const own = (reader = new Reader(stream));
    upon(own.closed, nothing, (error) => own === reader && fail(error) && settle());
  }

  function fail(error) {
    first.controller.error(error);
    second.controller.error(error);
    return true;
  }

  const settle = () => (first.isCanceled && second.isCanceled) || canceled.resolve();

  function cancel(branch, reason) {
    branch.isCanceled = true;
    branch.reason = reason;
    if (first.isCanceled && second.isCanceled) canceled.resolve(stream.stop([first.reason, second.reason]));
    return canceled.promise;
  }

  /** `owner` gets the chunk itself, and the other a copy if need be. */
  function share(chunk, owner, isInto) {
    const other = owner === first ? second : first;
    first.readsAgain = second.readsAgain = false;
    let copy = chunk;
    try {
      if (!other.isCanceled && (isBytes || clones)) copy = isBytes ? copyOf(chunk) : native.copy(chunk);
    } catch (error) {
      fail(error);
      return canceled.resolve(stream.stop(error));
    }
    if (!owner.isCanceled && isInto) owner.controller.respond(chunk.byteLength, chunk);
    else if (!owner.isCanceled) owner.controller.put(chunk);
    if (!other.isCanceled) other.controller.put(copy);
    isReading = false;
    if (first.readsAgain || second.readsAgain) pull(first.readsAgain ? first : second);
  }

  function end(view, owner) {
    const other = owner === first ? second : first;
    isReading = false;
    if (!owner.isCanceled) owner.controller.end();
    if (!other.isCanceled) other.controller.end();
    if (isBytes && !owner.isCanceled && owner.controller.pull) owner.controller.respond(0, view);
    if (isBytes && !other.isCanceled && other.controller.pull) other.controller.respond(0);
    settle();
  }

  function pull(branch) {
    if (isReading) return void (branch.readsAgain = true);
    isReading = true;
    const isInto = isBytes && branch.controller.byobRequest !== null;
    const owner = isInto ? branch : first;
    const request = {
      chunk: (chunk) => soon(() => share(chunk, owner, isInto)),
      close: (view) => end(view, owner),
      error: () => (isReading = false),
    };
    use(isInto ? ByobReader : DefaultReader);
    if (isInto) reader.takeInto(branch.controller.request.view, 1, request);
    else reader.take(request);
  }

  use(DefaultReader);
  const first = newBranch();
  const second = newBranch();
  return [first.controller.stream, second.controller.stream];
}
