// Streams, #readable-stream-pipe-to. The standard leaves a pipe's microtasks to the browser.
import { DefaultReader } from './readable.js';
import {
  cast,
  deferred,
  delayed,
  dictionary,
  isChromium,
  native,
  nothing,
  rejected,
  soon,
  then,
  upon,
} from './shared.js';
import { Writer } from './writable.js';

/** @param {unknown} given */
export function pipeOptions(given) {
  const { preventAbort, preventCancel, preventClose, signal } = dictionary(given);
  if (signal !== undefined && !native.isSignal(signal)) throw new TypeError("'signal' is not an AbortSignal");
  return { preventAbort, preventCancel, preventClose, signal };
}

/** @param {Promise<unknown>} first @param {Promise<unknown>} second */
function both(first, second) {
  const { promise, resolve, reject } = deferred();
  let left = 2;
  const count = () => --left || resolve();
  upon(first, count, reject);
  upon(second, count, reject);
  return promise;
}

/** @param {import('./readable.js').Readable} source @param {import('./writable.js').Writable} destination */
export function pipe(source, destination, { preventAbort, preventCancel, preventClose, signal } = pipeOptions(null)) {
  const reader = new DefaultReader(source);
  const writer = new Writer(destination);
  const result = deferred();
  let isEnding = false;
  let isReading = false;
  /** @type {{ chunk: unknown, next: () => void }} */ let unwritten;
  /** @type {Promise<unknown>} */ let lastWrite;
  source.isDisturbed = true;

  /** @param {{ error: unknown }} [failure] */
  function finalize(failure) {
    writer.releaseLock();
    reader.releaseLock();
    if (signal) native.unwatch(aborted);
    if (failure) result.reject(failure.error);
    else result.resolve();
  }

  /** Waits for the writes, that of a chunk which has just been read among them. @param {() => void} steps */
  function afterWrites(steps, microtasks = 0) {
    if (unwritten) unwritten.next = () => afterWrites(steps, isChromium() ? 1 : 0);
    else upon(lastWrite ? delayed(then(lastWrite, nothing, nothing), microtasks) : cast(), steps);
  }

  /** @param {false | (() => Promise<unknown>)} action @param {{ error: unknown }} [failure] */
  function shutDown(action, failure) {
    if (isEnding) return;
    isEnding = true;
    const act = (microtasks) =>
      action
        ? upon(
            delayed(action(), microtasks),
            () => finalize(failure),
            (error) => finalize({ error }),
          )
        : finalize(failure);
    const actNow = () => act(0);
    const isWriting = unwritten || destination.inFlight || destination.writes.length;
    if (!destination.isOpen) actNow();
    else if (!signal?.aborted || isWriting || isChromium()) afterWrites(() => act(action && isChromium() ? 1 : 0));
    // Firefox is quicker to abort a pipe that is idle.
    else if (lastWrite) upon(lastWrite, actNow, actNow);
    else actNow();
  }

  function closeDestination() {
    if (destination.closing || destination.state === 'closed') return cast();
    return destination.state === 'errored' ? rejected(destination.error) : destination.end();
  }

  const sourceFailed = (error) => shutDown(!preventAbort && (() => destination.stop(error)), { error });
  const destinationFailed = (error) => shutDown(!preventCancel && (() => source.stop(error)), { error });
  const sourceClosed = () => shutDown(!preventClose && closeDestination);

  function aborted() {
    const error = signal.reason;
    const abort = () => (!preventAbort && destination.state === 'writable' ? destination.stop(error) : cast());
    const cancel = () => (!preventCancel && source.state === 'readable' ? source.stop(error) : cast());
    shutDown(() => both(abort(), cancel()), { error });
  }

  function write() {
    const { chunk, next } = unwritten;
    unwritten = undefined;
    isReading = false;
    if (writer.stream) native.ignore((lastWrite = writer.write(chunk)));
    next();
  }

  const request = {
    chunk(chunk) {
      unwritten = { chunk, next: proceed };
      soon(write);
    },
    close: sourceClosed,
    error: sourceFailed,
  };

  function proceed() {
    if (isEnding || writer.desiredSize === null) return;
    if (writer.desiredSize <= 0) return upon(writer.ready, proceed, nothing);
    isReading = true;
    reader.take(request);
  }

  if (signal?.aborted) aborted();
  else if (signal) native.watch(signal, aborted);
  if (source.state === 'errored') sourceFailed(source.error);
  else if (destination.state === 'errored') destinationFailed(destination.error);
  else if (source.state === 'closed') sourceClosed();
  else if (destination.closing || destination.state === 'closed')
    destinationFailed(new TypeError('The destination of the pipe is closed'));
  if (isEnding) return result.promise;
  upon(reader.closed, () => (unwritten || !isReading) && sourceClosed(), sourceFailed);
  upon(writer.closed, nothing, destinationFailed);
  proceed();
  return result.promise;
}
