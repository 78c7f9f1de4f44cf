// The binding under Node's `fs`. A call is synchronous unless it is given a request, or asks for a promise.
import native from 'gyre:native';
import { defineSampled, refuse } from '../shared.js';
import { calls, encode, requireOpenMode } from './files.js';
import { keepCallbacksWhole, keepPromisesWhole } from './model_1.js';
import { performNow, request } from './requests.js';

const library = (id) => require('gyre:node_library').load(id);
const kUsePromises = Symbol('fs_use_promises_symbol');

class FSReqCallback {
  /** @type {(error: Error | null, value?: unknown) => void} */
  oncomplete;
  /** Node has stopped listening. Only a `stat` is ever cancelled, and that changes nothing. */
  cancel() {}
}

/** @typedef {FSReqCallback | symbol | undefined} Reply */

/** @param {string} name @param {any[]} given @param {Reply} reply @param {(value: any) => unknown} wrap */
function call(name, given, reply, wrap = (value) => value) {
  if (reply === kUsePromises)
    return new Promise((resolve, reject) =>
      request(name, given, (error, value) => (error ? reject(error) : resolve(wrap(value)))),
    );
  if (!(reply instanceof FSReqCallback)) return wrap(performNow(name, given));
  request(name, given, (error, value) => {
    if (error) reply.oncomplete(error);
    else if (value === undefined) reply.oncomplete(null);
    else reply.oncomplete(null, wrap(value));
  });
}

class FileHandle {
  constructor(fd) {
    this.fd = fd;
  }
  close() {
    return call('close', [this.fd], kUsePromises);
  }
  closeSync() {
    call('close', [this.fd], undefined);
  }
}

/** Opens, reads and closes a small file in one request. Node reads a large one in further requests. */
class ReadFileJob {
  /** @type {Function} */
  ondone;
  constructor(path, flags, most) {
    this.given = [path, flags, native.isModel1() ? Infinity : most];
  }
  run() {
    request('readFile', this.given, (error, result = []) => this.ondone(error, ...result));
  }
}

class WriteFileJob {
  /** @type {Function} */
  ondone;
  constructor(path, flags, mode, data) {
    requireOpenMode(mode);
    this.given = [path, data, flags];
  }
  run() {
    request('writeFile', this.given, (error) => this.ondone(error));
  }
}

export const binding = {
  kUsePromises,
  FSReqCallback,
  FileHandle,
  ReadFileJob,
  WriteFileJob,
  openFileHandle: (path, flags, mode, reply) => call('open', [path, flags, mode], reply, (fd) => new FileHandle(fd)),
  internalModuleStat: (path) => (calls.existsSync(`${path}/`) ? 1 : calls.existsSync(path) ? 0 : -2),
};

const ON_DESCRIPTORS = /^(close|f[a-z]+|read|readBuffers|write(Buffers?|String))$/;
for (const name of Object.keys(calls)) {
  const takesDescriptor = ON_DESCRIPTORS.test(name);
  binding[name] = (...given) => {
    if (takesDescriptor) library('internal/validators').validateInt32(given[0], 'fd', 0);
    // The three kinds of `stat` take a further argument after the request.
    const reply = name.endsWith('stat') ? given.splice(2, 1)[0] : given.at(-1);
    return call(name, given, reply);
  };
}

class DirHandle {
  /** @param {[string, number][]} entries */
  constructor(entries) {
    this.entries = entries;
  }
  /** @param {FSReqCallback} [reply] */
  read(encoding, most, reply) {
    const batch = this.entries.splice(0, most).flatMap(([name, type]) => [encode(name, encoding), type]);
    const result = batch.length ? batch : null;
    return reply ? void native.request(() => reply.oncomplete(null, result)) : result;
  }
  /** @param {FSReqCallback} [reply] */
  close(reply) {
    if (reply) native.request(() => reply.oncomplete(null));
  }
}

const opendir = (path, encoding, reply) => call('opendir', [path], reply, (entries) => new DirHandle(entries));
export const folders = { opendir, opendirSync: opendir };

const MADE_UP = /^(dev|mode|nlink|uid|gid|blksize|ino|blocks|\w+time[MN]s)$/;

/** Of a file's facts, only its kind and size are real. @param {any} utils Node's internal/fs/utils. */
export function sampleStats(utils) {
  const { getStatsFromBinding } = utils;
  utils.getStatsFromBinding = (fields) => {
    const stats = getStatsFromBinding(fields);
    const kind = { __proto__: Object.getPrototypeOf(stats), mode: stats.mode };
    Object.defineProperty(stats, '_checkModeProperty', { value: (bits) => kind._checkModeProperty(bits) });
    const madeUp = Object.fromEntries(Object.entries(stats).filter(([key]) => MADE_UP.test(key)));
    return defineSampled(stats, madeUp, (value) => (native.revealStamps(), native.sample(value)));
  };
}

/** @param {Record<string, any>} fs */
export function finish(fs) {
  for (const name of ['cp', 'cpSync']) fs[name] = () => refuse(`fs.${name}`);
  if (native.isModel1()) keepCallbacksWhole(fs);
}

/** @param {{ exports: Record<string, any>, FileHandle: Function }} module Node's internal/fs/promises. */
export function finishPromises(module) {
  module.exports.cp = () => refuse('fs.promises.cp');
  if (native.isModel1()) keepPromisesWhole(module);
}
