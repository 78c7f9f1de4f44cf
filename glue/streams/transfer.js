// Streams, #transferrable-streams: a stream is piped to its copy through a message channel.
import { pipe } from './pipe.js';
import { newReadable } from './readable.js';
import { cast, deferred, native, then } from './shared.js';
import { Writable } from './writable.js';

/** @param {MessagePort} port @param {string} type @param {unknown} [value] */
function post(port, type, value) {
  try {
    port.postMessage({ type, value });
  } catch (error) {
    port.postMessage({ type: 'error', value: error });
    port.close();
    throw error;
  }
}

/** @param {MessagePort} port @param {string} type @param {unknown} [value] */
function postLast(port, type, value) {
  post(port, type, value);
  port.close();
}

/** @param {MessagePort} port @param {(type: string, value: any) => void} hear */
function listen(port, hear) {
  port.onmessage = ({ data }) => hear(data.type, data.value);
  port.onmessageerror = () => {
    const error = new (native.builtin('DOMException'))('A chunk could not be cloned.', 'DataCloneError');
    hear('error', error);
    postLast(port, 'error', error);
  };
}

/** @param {MessagePort} port */
function readableOn(port) {
  const controller = newReadable(
    { pull: () => post(port, 'pull'), cancel: (reason) => postLast(port, 'error', reason) },
    0,
  );
  listen(port, (type, value) => {
    if (type === 'chunk') return controller.put(value);
    if (type === 'close') controller.end();
    else controller.error(value);
    port.close();
  });
  return controller.stream;
}

/** @param {MessagePort} port */
function writableOn(port) {
  let wanted = deferred();
  const sink = {
    write: (chunk) =>
      then(wanted.promise, () => {
        wanted = deferred();
        post(port, 'chunk', chunk);
      }),
    close: () => postLast(port, 'close'),
    abort: (reason) => postLast(port, 'error', reason),
  };
  const stream = new Writable(sink, 1).begin(cast());
  listen(port, (type, value) => {
    if (type === 'error') stream.failIfWritable(value);
    wanted.resolve();
  });
  return stream;
}

/** @param {any} stream */
function portFor(stream) {
  const { port1, port2 } = new (native.builtin('MessageChannel'))();
  native.ignore(stream instanceof Writable ? pipe(readableOn(port1), stream) : pipe(stream, writableOn(port1)));
  return port2;
}

/** The ports that stand for a stream. @param {string} name @param {any} stream */
export const send = (name, stream) =>
  name === 'TransformStream'
    ? [
        portFor(native.inner('ReadableStream', stream.readable)),
        portFor(native.inner('WritableStream', stream.writable)),
      ]
    : [portFor(stream)];

/** @param {string} name @param {MessagePort[]} ports */
export function receive(name, ports) {
  if (name !== 'TransformStream') return (name === 'ReadableStream' ? readableOn : writableOn)(ports[0]).shell;
  return native.shell(name, { readable: readableOn(ports[0]).shell, writable: writableOn(ports[1]).shell });
}
