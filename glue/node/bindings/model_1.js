// In the model that version 1 of schedule IDs names, each of these operations is a single request.
import { request } from './requests.js';

const library = (id) => require('gyre:node_library').load(id);
const WHOLE = ['appendFile', 'readFile', 'realpath', 'rm', 'truncate', 'writeFile'];
const LARGEST_AT_ONCE = 512 * 1024;

/** Whether Node's own way already makes the same requests. @param {string} name @param {any[]} given */
function isAlike(name, [file, data, options]) {
  const isByPath = typeof (file?.fd ?? file) !== 'number';
  if (name === 'readFile') return isByPath;
  if (name !== 'writeFile') return false;
  const isInPieces = typeof data !== 'string' && !ArrayBuffer.isView(data);
  return isInPieces || (isByPath && !options?.flush && library('buffer').Buffer.byteLength(data) <= LARGEST_AT_ONCE);
}

/** @param {string} name @param {any[]} given @param {(error: Error | null, value?: unknown) => void} done */
function requestWhole(name, [file, ...rest], done) {
  const given = [file?.fd ?? file, ...rest];
  request(name, given, done, () => library('fs')[`${name}Sync`](...given));
}

/** @param {Record<string, any>} fs */
export function keepCallbacksWhole(fs) {
  for (const name of WHOLE) {
    const own = fs[name];
    const whole = (...given) =>
      isAlike(name, given) ? own(...given) : requestWhole(name, given.slice(0, -1), given.at(-1));
    fs[name] = Object.assign(whole, own);
  }
}

/** @param {{ exports: Record<string, any>, FileHandle: Function }} module Node's internal/fs/promises. */
export function keepPromisesWhole({ exports, FileHandle }) {
  for (const name of WHOLE) {
    const own = exports[name];
    const whole = async (given) =>
      await new Promise((resolve, reject) =>
        requestWhole(name, given, (error, value) => (error ? reject(error) : resolve(value))),
      );
    exports[name] = (...given) => (isAlike(name, given) ? own(...given) : whole(given));
    if (name.endsWith('File'))
      FileHandle.prototype[name] = function (...given) {
        return exports[name](this, ...given);
      };
  }
}
