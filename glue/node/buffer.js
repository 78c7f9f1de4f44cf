// npm's `buffer`, with base64url, and the engine's own UTF-8 in the place of its slower one.
const buffer = require('buffer');
const { refuse, requireType } = require('./shared.js');

const { Buffer } = buffer;
const { from, isEncoding } = Buffer;
const { toString } = Buffer.prototype;
const [encoder, decoder] = [new TextEncoder(), new TextDecoder('utf-8', { ignoreBOM: true })];
const isUtf8 = (encoding) => encoding === undefined || encoding === 'utf8' || encoding === 'utf-8';

/** @type {(encoding: string) => encoding is BufferEncoding} */
Buffer.isEncoding = (encoding) => encoding === 'base64url' || isEncoding(encoding);
Buffer.from = (value, encoding, length) => {
  requireType(
    typeof value === 'string' || (typeof value === 'object' && value !== null),
    'value',
    'of type string or an instance of Buffer, ArrayBuffer, or Array',
  );
  if (typeof value === 'string' && isUtf8(encoding)) return from(encoder.encode(value).buffer);
  return from(value, encoding === 'base64url' ? 'base64' : encoding, length);
};
Buffer.prototype.toString = function (encoding, ...range) {
  if (isUtf8(encoding) && !range.length) return decoder.decode(this);
  if (encoding !== 'base64url') return toString.call(this, encoding, ...range);
  return toString
    .call(this, 'base64', ...range)
    .replaceAll('+', '-')
    .replaceAll('/', '_')
    .replaceAll('=', '');
};

for (const name of Object.keys(Buffer.prototype).filter((key) => key.includes('BigUInt')))
  Buffer.prototype[name.replace('UInt', 'Uint')] = Buffer.prototype[name];
refuse(Buffer, 'Buffer', 'copyBytesFrom', 'use Buffer.from');

module.exports = {
  ...buffer,
  atob,
  btoa,
  Blob: globalThis.Blob,
  File: globalThis.File,
  constants: { MAX_LENGTH: buffer.kMaxLength },
};
refuse(module.exports, 'buffer', 'isAscii isUtf8 resolveObjectURL transcode', 'use TextDecoder');
