// Uint8Array's base64 and hex methods. Each takes `this` first.

/** @param {Uint8Array} bytes */
function requireBytes(bytes) {
  if (bytes?.[Symbol.toStringTag] !== 'Uint8Array') throw new TypeError('The receiver must be a Uint8Array');
  return Array.from(bytes);
}

/** @param {unknown} text */
function requireString(text) {
  if (typeof text !== 'string') throw new TypeError('The input must be a string');
}

/** @param {object | undefined} options @param {string} name @param {string[]} allowed The default first. */
function choose(options, name, ...allowed) {
  const value = options?.[name] ?? allowed[0];
  if (!allowed.includes(value)) throw new TypeError(`${name} must be one of ${allowed.join(', ')}`);
  return value;
}

const digitsOf = (options) =>
  'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789' +
  (choose(options, 'alphabet', 'base64', 'base64url') === 'base64' ? '+/' : '-_');

/** Regroups numbers of `from` bits into ones of `to` bits. @param {number[]} values */
function regroup(values, from, to) {
  const whole = [];
  let [rest, count] = [0, 0];
  for (const value of values) {
    for (rest = (rest << from) | value, count += from; count >= to; rest &= (1 << count) - 1)
      whole.push(rest >> (count -= to));
  }
  return { whole, rest, count };
}

export function toBase64(self, options) {
  const [digits, { whole, rest, count }] = [digitsOf(options), regroup(requireBytes(self), 8, 6)];
  const text = whole.map((digit) => digits[digit]).join('') + (count ? digits[rest << (6 - count)] : '');
  return options?.omitPadding ? text : text.padEnd(Math.ceil(text.length / 4) * 4, '=');
}

export function fromBase64(self, text, options) {
  requireString(text);
  const [digits, handling] = [
    digitsOf(options),
    choose(options, 'lastChunkHandling', 'loose', 'strict', 'stop-before-partial'),
  ];
  const [, body, padding] = /^([^]*?)(={0,2})$/.exec(text.replace(/[\t\n\f\r ]/g, ''));
  const values = Array.from(body, (digit) => digits.indexOf(digit));
  const [spare, isWhole] = [body.length % 4, (body.length + padding.length) % 4 === 0];
  const stops = handling === 'stop-before-partial' && !isWhole && (!padding || (spare === 2 && padding === '='));
  const { whole, rest } = regroup(stops ? values.slice(0, body.length - spare) : values, 6, 8);
  const endsBadly = !stops && (spare === 1 || (padding && !isWhole) || (handling === 'strict' && (rest || !isWhole)));
  if (values.includes(-1) || endsBadly) throw new SyntaxError('The input is not valid base64');
  return new Uint8Array(whole);
}

export const toHex = (self) =>
  requireBytes(self)
    .map((byte) => byte.toString(16).padStart(2, '0'))
    .join('');

export function fromHex(self, text) {
  requireString(text);
  if (text.length % 2 || /[^\da-f]/i.test(text))
    throw new SyntaxError('Input string must contain hex characters in even length');
  return Uint8Array.from(text.match(/../g) ?? [], (pair) => parseInt(pair, 16));
}
