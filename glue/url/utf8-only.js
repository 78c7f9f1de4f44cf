// Stands in for the tables of legacy encodings: gyre's pages, and so their queries, are UTF-8.
import { isC0ControlPercentEncode, utf8PercentEncodeString } from 'whatwg-url/lib/percent-encoding.js';

/**
 * @param {string} encoding
 * @param {string} input
 * @param {string} escaped Characters to escape besides controls and those outside ASCII.
 * @returns {string}
 */
export const percentEncodeAfterEncoding = (encoding, input, escaped) =>
  utf8PercentEncodeString(
    input,
    (/** @type {number} */ byte) => isC0ControlPercentEncode(byte) || escaped.includes(String.fromCharCode(byte)),
  );
