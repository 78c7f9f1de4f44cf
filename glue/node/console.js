// gyre's console prints in C. Once the program can replace a stream's `write`, or change the default options
// of `inspect`, its plain methods go by those, as Node's do.
import native from 'gyre:native';

const METHODS = { log: 1, info: 1, debug: 1, warn: 2, error: 2 };
const { console } = globalThis;
const { log, info, debug, warn, error } = console;
const originals = { log, info, debug, warn, error };
/** @type {Record<number, () => { write(text: string): unknown } | undefined>}
 * By descriptor, a stream that is corked, or whose `write` is replaced. */
const diversions = {};
let hasOwnOptions = false;

function wrapMethods() {
  for (const [name, fd] of Object.entries(METHODS)) {
    const original = originals[name];
    if (console[name] !== original) continue;
    console[name] = {
      [name](...values) {
        const stream = diversions[fd]?.();
        if (!stream && !hasOwnOptions) return original(...values);
        const text = native.builtin('util').format(...values);
        return stream ? void stream.write(`${text}\n`) : original(text);
      },
    }[name];
  }
}

/** @param {number} fd @param {{ write(text: string): unknown }} stream @param {() => unknown} isCorked */
export function followStream(fd, stream, isCorked) {
  const { write } = stream;
  diversions[fd] = () => (stream.write === write && !isCorked() ? undefined : stream);
  wrapMethods();
}

export function followOptions() {
  hasOwnOptions = true;
  wrapMethods();
}
