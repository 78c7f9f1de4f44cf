// The bindings of Buffer and StringDecoder, over src/node/bytes.c.
import native from 'gyre:native';
import { platform } from 'gyre:node_process';
import { codedError } from '../shared.js';

const { Uint8Array } = globalThis;
const { isView } = ArrayBuffer;
const { min, max, trunc } = Math;
const { toText, compareBytes } = native;
const encodings = ['ascii', 'utf8', 'base64', 'utf16le', 'latin1', 'hex', 'base64url'];
const [ASCII, UTF8, BASE64, UTF16, LATIN1, HEX, BASE64URL] = encodings.keys();

const toBytes = (text, encoding) => new Uint8Array(native.toBytes(text, encoding));
const outOfRange = (message = 'Index out of range') => codedError(RangeError, 'ERR_OUT_OF_RANGE', message);

/** @param {ArrayBufferView} view */
function part(view, start = 0, end = view?.byteLength) {
  if (!isView(view)) throw codedError(TypeError, 'ERR_INVALID_ARG_TYPE', 'argument must be a buffer');
  return new Uint8Array(view.buffer, view.byteOffset + start, max(end - start, 0));
}

function indexOf(value, fallback) {
  const index = value === undefined ? fallback : trunc(value) || 0;
  if (index < 0) throw outOfRange();
  return index;
}

const slicer = (encoding) => (view, from, to) => {
  const start = indexOf(from, 0);
  const end = max(start, indexOf(to, view.byteLength));
  if (end > view.byteLength) throw outOfRange();
  return toText(end - start === view.byteLength ? view : part(view, start, end), encoding);
};

const writer = (encoding) => (view, text, offset, most) => {
  if (typeof text !== 'string') throw codedError(TypeError, 'ERR_INVALID_ARG_TYPE', 'argument must be a string');
  const start = indexOf(offset, 0);
  if (start > view.byteLength)
    throw codedError(RangeError, 'ERR_BUFFER_OUT_OF_BOUNDS', '"offset" is outside of buffer bounds');
  const bytes = toBytes(text, encoding);
  let length = min(bytes.length, view.byteLength - start, indexOf(most, Infinity));
  if (encoding === UTF16) length -= length % 2;
  while (encoding === UTF8 && (bytes[length] & 0xc0) === 0x80) length--;
  part(view, start).set(bytes.subarray(0, length));
  return length;
};

/** @param {ArrayBufferView} view @param {Uint8Array} wanted */
function find(view, wanted, offset, encoding, forwards, end = view.byteLength) {
  const unit = encoding === UTF16 ? 2 : 1;
  const length = view.byteLength - (view.byteLength % unit);
  const limit = min(max(trunc(end) || 0, 0), length);
  const start = trunc(offset) < 0 ? trunc(offset) + length : trunc(offset);
  if (!wanted.length) return min(max(start, 0), limit);
  const first = forwards ? max(start, 0) : min(start, limit - wanted.length);
  if (first < 0 || wanted.length < unit) return -1;
  const whole = wanted.subarray(0, wanted.length - (wanted.length % unit));
  return native.findBytes(part(view, 0, limit), whole, first - (first % unit), forwards ? unit : -unit);
}

function fill(view, value, start, end, encoding) {
  if (start > end || end > view.byteLength) return -2;
  const target = part(view, start, end);
  if (typeof value !== 'string' && !isView(value)) return void target.fill(value);
  const { normalizeEncoding } = require('gyre:node_library').load('internal/util');
  const bytes = isView(value) ? part(value).slice() : toBytes(value, encodings.indexOf(normalizeEncoding(encoding)));
  if (!bytes.length) return target.length ? -1 : undefined;
  target.set(bytes.subarray(0, target.length));
  for (let done = bytes.length; done < target.length; done *= 2) target.copyWithin(done, 0, done);
}

const swapper = (size) => (view) => {
  for (let at = 0; at < view.byteLength; at += size) part(view, at, at + size).reverse();
  return view;
};

const whole = (data) => (isView(data) ? part(data) : new Uint8Array(data));

/** Node's library makes its own errors out of these numbers. @param {Function} convert @param {number} failure */
const orFailure = (convert, failure) => (text) => {
  try {
    return convert(text);
  } catch {
    return failure;
  }
};

export const buffer = {
  kMaxLength: Number.MAX_SAFE_INTEGER,
  kStringMaxLength: 2 ** 29 - 24,
  asciiSlice: slicer(ASCII),
  base64Slice: slicer(BASE64),
  base64urlSlice: slicer(BASE64URL),
  hexSlice: slicer(HEX),
  latin1Slice: slicer(LATIN1),
  ucs2Slice: slicer(UTF16),
  utf8Slice: slicer(UTF8),
  asciiWriteStatic: writer(ASCII),
  base64Write: writer(BASE64),
  base64urlWrite: writer(BASE64URL),
  hexWrite: writer(HEX),
  latin1WriteStatic: writer(LATIN1),
  ucs2Write: writer(UTF16),
  utf8WriteStatic: writer(UTF8),
  byteLengthUtf8: (text) => native.toBytes(text, UTF8).byteLength,
  compare: compareBytes,
  compareOffset(source, target, targetStart, sourceStart, targetEnd, sourceEnd) {
    if (sourceStart > source.byteLength) throw outOfRange('The value of "sourceStart" is out of range.');
    if (targetStart > target.byteLength) throw outOfRange('The value of "targetStart" is out of range.');
    return compareBytes(part(source, sourceStart, sourceEnd), part(target, targetStart, targetEnd));
  },
  copy(source, target, targetStart, sourceStart, length) {
    part(target, targetStart).set(part(source, sourceStart, sourceStart + length));
    return length;
  },
  copyArrayBuffer: (target, targetStart, source, sourceStart, length) =>
    new Uint8Array(target, targetStart).set(new Uint8Array(source, sourceStart, length)),
  fill,
  indexOfString: (view, text, offset, encoding, forwards, end) =>
    find(view, toBytes(text, encoding), offset, encoding, forwards, end),
  indexOfBuffer: (view, wanted, offset, encoding, forwards, end) =>
    find(view, part(wanted), offset, encoding, forwards, end),
  indexOfNumber: (view, byte, offset, forwards, end) => find(view, Uint8Array.of(byte), offset, LATIN1, forwards, end),
  swap16: swapper(2),
  swap32: swapper(4),
  swap64: swapper(8),
  isAscii: (data) => whole(data).every((byte) => byte < 0x80),
  isUtf8: (data) => compareBytes(toBytes(toText(data, UTF8), UTF8), data) === 0,
  atob: orFailure(platform.atob, -2),
  btoa: orFailure(platform.btoa, -1),
  createUnsafeArrayBuffer: (size) => new ArrayBuffer(size),
  arrayBufferAlignedOffset: () => 0,
  /** Node has just marked its pool with a symbol that should be private. */
  setDetachKey: (pool) => Object.defineProperty(pool, Symbol.for('untransferable'), { enumerable: false }),
};

// A decoder's state is the bytes that it holds back, then these.
const [MISSING, BUFFERED, ENCODING, SIZE] = [4, 5, 6, 7];

/** How many bytes at the end start a character, and how many it lacks. @param {Uint8Array} bytes @returns {number[]} */
function unfinished(bytes, encoding, heldBefore) {
  const { length } = bytes;
  if (encoding === BASE64 || encoding === BASE64URL) return length % 3 ? [length % 3, 3 - (length % 3)] : [0, 0];
  if (encoding === UTF16) {
    const odd = length % 2;
    // Node lets the first half of a pair go if a chunk ends within it, or within the unit after it.
    const waits = length <= 3 && heldBefore ? heldBefore > 1 : !odd;
    return waits && (bytes[length - odd - 1] & 0xfc) === 0xd8 ? [2 + odd, 2 - odd] : [odd, odd];
  }
  for (let held = 1; encoding === UTF8 && held <= min(length, 3); held++) {
    const byte = bytes[length - held];
    if ((byte & 0xc0) === 0x80) continue;
    const needed = byte >> 5 === 6 ? 2 : byte >> 4 === 14 ? 3 : byte >> 3 === 30 ? 4 : 0;
    return needed > held ? [held, needed - held] : [0, 0];
  }
  return [0, 0];
}

export const decoder = {
  encodings,
  kIncompleteCharactersStart: 0,
  kIncompleteCharactersEnd: MISSING,
  kMissingBytes: MISSING,
  kBufferedBytes: BUFFERED,
  kEncodingField: ENCODING,
  kSize: SIZE,
  /** @param {Uint8Array} state @param {ArrayBufferView} chunk */
  decode(state, chunk) {
    const bytes = new Uint8Array(state[BUFFERED] + chunk.byteLength);
    bytes.set(part(state, 0, state[BUFFERED]));
    bytes.set(part(chunk), state[BUFFERED]);
    [state[BUFFERED], state[MISSING]] = unfinished(bytes, state[ENCODING], state[BUFFERED]);
    const end = bytes.length - state[BUFFERED];
    state.set(bytes.subarray(end));
    return toText(bytes.subarray(0, end), state[ENCODING]);
  },
  /** @param {Uint8Array} state */
  flush(state) {
    const text = toText(part(state, 0, state[BUFFERED]), state[ENCODING]);
    state[BUFFERED] = state[MISSING] = 0;
    return text;
  },
};
