// The locale-sensitive methods, as V8 has them for en-US with no options. Each takes `this` first.
// These are common in logs, and need none of the data that intl.js loads.

/** @param {string} digits */
const grouped = (digits) => digits.replace(/^(-?\d+)/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ','));

/** @param {number | bigint} value */
export function number(value) {
  value = value.valueOf();
  if (typeof value === 'bigint') return grouped(`${value}`);
  if (!Number.isFinite(value)) return `${value}`.replace('Infinity', '∞');
  const [mantissa, exponent] = Math.abs(value).toExponential().split('e');
  const [digits, kept] = [mantissa.replace('.', ''), Number(exponent) + 4];
  const thousandths = BigInt(digits.padEnd(kept, '0').slice(0, Math.max(kept, 0))) + BigInt(digits[kept] >= '5');
  const text = `${thousandths}`
    .padStart(4, '0')
    .replace(/\d{3}$/, '.$&')
    .replace(/\.?0{0,3}$/, '');
  return `${value < 0 || Object.is(value, -0) ? '-' : ''}${grouped(text)}`;
}

/** @param {unknown} value */
export const lower = (value) => `${value}`.toLowerCase();
/** @param {unknown} value */
export const upper = (value) => `${value}`.toUpperCase();

/** @param {(date: Date) => string} format */
const ifValid = (format) => (value) =>
  Number.isNaN(Date.prototype.getTime.call(value)) ? 'Invalid Date' : format(value);
const twoDigits = (value) => `${value}`.padStart(2, '0');

export const date = ifValid((value) => `${value.getMonth() + 1}/${value.getDate()}/${value.getFullYear()}`);
export const time = ifValid(
  (value) =>
    `${value.getHours() % 12 || 12}:${twoDigits(value.getMinutes())}:${twoDigits(value.getSeconds())} ` +
    (value.getHours() < 12 ? 'AM' : 'PM'),
);
export const dateAndTime = ifValid((value) => `${date(value)}, ${time(value)}`);

export { compare } from './intl/collator.js';
