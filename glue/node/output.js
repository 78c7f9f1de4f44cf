// process.stdout and process.stderr, which write at once, as Node's do to a file, a pipe or a terminal.
import native from 'gyre:native';
import { followStream } from './console.js';
import { defineSampled, inheritLazily } from './shared.js';

/** @param {1 | 2} fd */
export function makeOutput(fd) {
  let isStream = false;
  const output = {
    fd,
    /** Plain text needs no stream, and so no wait for Node's library. */
    write(...given) {
      if (!isStream && given.length === 1 && typeof given[0] === 'string')
        return (native.write(fd === 2, given[0]), true);
      becomeStream();
      return Object.getPrototypeOf(output).write.apply(output, given);
    },
    end(...given) {
      native.sampleEndedOutput();
      becomeStream();
      return Object.getPrototypeOf(output).end.apply(output, given);
    },
  };

  function becomeStream() {
    if (isStream) return;
    isStream = true;
    const { Writable } = native.builtin('stream');
    const decoder = new (native.builtin('string_decoder').StringDecoder)();
    Writable.call(Object.setPrototypeOf(output, Writable.prototype), {
      write: (chunk, encoding, done) => (native.write(fd === 2, decoder.write(chunk)), done()),
      destroy: (error, done) => (done(error), /** @type {any} */ (output)._undestroy()),
    });
  }

  followStream(fd, output, () => isStream && /** @type {any} */ (output).writableCorked);
  const terminal = {
    isTTY: undefined,
    columns: undefined,
    rows: undefined,
    getColorDepth: undefined,
    hasColors: undefined,
    clearLine: undefined,
    cursorTo: undefined,
    moveCursor: undefined,
  };
  return inheritLazily(defineSampled(output, terminal), becomeStream);
}
