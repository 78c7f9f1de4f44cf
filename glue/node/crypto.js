// The random part of node:crypto. It follows --random-seed.
const native = require('gyre:native');
const { codedError, requireType } = require('./shared.js');

const webcrypto = globalThis.crypto;
const MOST_AT_ONCE = 65536;

const bytesOf = (data) =>
  ArrayBuffer.isView(data) ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength) : new Uint8Array(data);

/** @template {(ArrayBufferView | ArrayBuffer) & { BYTES_PER_ELEMENT?: number }} T @param {T} data */
function randomFillSync(data, offset = 0, size = undefined) {
  const unit = data.BYTES_PER_ELEMENT ?? 1;
  const bytes = bytesOf(data).subarray(offset * unit, size === undefined ? undefined : (offset + size) * unit);
  for (let at = 0; at < bytes.length; at += MOST_AT_ONCE)
    webcrypto.getRandomValues(bytes.subarray(at, at + MOST_AT_ONCE));
  return data;
}

/** @param {number} size @param {Function} [callback] Called once the thread pool has done the work. */
function randomBytes(size, callback) {
  requireType(typeof size === 'number', 'size', 'of type number');
  const bytes = randomFillSync(Buffer.alloc(size));
  return callback ? void native.request(callback, null, bytes) : bytes;
}

/** randomInt([min, ]max) */
function randomInt(...given) {
  if (typeof given.at(-1) === 'function') native.refuse('crypto.randomInt with a callback', 'call it without one');
  const [min, max] = given.length > 1 ? given : [0, given[0]];
  requireType(Number.isSafeInteger(min) && Number.isSafeInteger(max), 'max', 'a safe integer');
  if (max <= min)
    throw codedError(RangeError, 'ERR_OUT_OF_RANGE', 'The value of "max" must be greater than that of "min"');
  return min + (randomBytes(6).readUIntBE(0, 6) % (max - min));
}

function timingSafeEqual(first, second) {
  if (first.byteLength !== second.byteLength)
    throw codedError(RangeError, 'ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH', 'Input buffers must have the same byte length');
  return Buffer.compare(bytesOf(first), bytesOf(second)) === 0;
}

module.exports = {
  webcrypto,
  randomBytes,
  randomFillSync,
  randomInt,
  timingSafeEqual,
  randomUUID: () => webcrypto.randomUUID(),
  getRandomValues: (array) => webcrypto.getRandomValues(array),
};
