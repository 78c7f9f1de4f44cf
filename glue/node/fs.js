// The synchronous, callback and promise forms of each operation.
const { operations, constants, Dirent, Stats } = require('./fs_operations.js');
const { performNow, request } = require('./fs_requests.js');
const { defineLazily, refuse, requireType } = require('./shared.js');

const ON_DESCRIPTORS = ['close', 'fstat', 'fsync', 'fdatasync', 'ftruncate', 'read', 'write'];
const LACKING =
  'chmod chown cp glob lchmod lchown link lutimes mkdtempDisposable opendir readlink statfs symlink utimes watch';
const INSTEAD = "gyre's files are plain files and folders in memory";

const withCallback =
  (name) =>
  (...given) => {
    const callback =
      name === 'close' && given.length < 2
        ? (error) => {
            if (error) throw error;
          }
        : given.pop();
    requireType(typeof callback === 'function', 'cb', 'of type function');
    const moves = name === 'read' || name === 'write';
    request(name, given, (error, value) =>
      error ? callback(error) : callback(null, ...(moves ? [value, given[1]] : value === undefined ? [] : [value])),
    );
  };

const withPromise =
  (name) =>
  async (...given) =>
    await new Promise((resolve, reject) =>
      request(name, given, (error, value) => (error ? reject(error) : resolve(value))),
    );

class FileHandle {
  constructor(fd) {
    this.fd = fd;
  }
  /** @param {any} buffer Or options that hold one. */
  async read(buffer = Buffer.alloc(16384), ...rest) {
    if (!ArrayBuffer.isView(buffer)) return this.read(buffer.buffer, buffer);
    return { bytesRead: await withPromise('read')(this.fd, buffer, ...rest), buffer };
  }
  async write(buffer, ...rest) {
    return { bytesWritten: await withPromise('write')(this.fd, buffer, ...rest), buffer };
  }
  async close() {
    const { fd } = this;
    this.fd = -1;
    if (fd !== -1) await withPromise('close')(fd);
  }
  async [Symbol.asyncDispose]() {
    await this.close();
  }
  createReadStream(options) {
    return fs.createReadStream(undefined, { ...options, fd: this.fd });
  }
  createWriteStream(options) {
    return fs.createWriteStream(undefined, { ...options, fd: this.fd });
  }
}
const handleMethods = {
  stat: 'fstat',
  sync: 'fsync',
  datasync: 'fdatasync',
  truncate: 'ftruncate',
  readFile: 'readFile',
  writeFile: 'writeFile',
  appendFile: 'writeFile',
};
for (const [method, name] of Object.entries(handleMethods)) {
  FileHandle.prototype[method] = function (...given) {
    return withPromise(name)(this.fd, ...given);
  };
}

refuse(FileHandle.prototype, 'FileHandle', 'chmod chown readLines readableWebStream readv utimes writev', INSTEAD);

const promises = refuse({ constants }, 'fs.promises', LACKING, INSTEAD);
const fs = (module.exports = {
  constants,
  promises,
  Dirent,
  Stats,
  existsSync(path) {
    try {
      return (performNow('access', [path]), true);
    } catch {
      return false;
    }
  },
  exists: (path, callback) => fs.access(path, (error) => callback(!error)),
  createReadStream: (path, options) => new (require('gyre:node_fs_streams').ReadStream)(path, options),
  createWriteStream: (path, options) => new (require('gyre:node_fs_streams').WriteStream)(path, options),
});
for (const name of Object.keys(operations)) {
  fs[`${name}Sync`] = (...given) => performNow(name, given);
  fs[name] = withCallback(name);
  if (!ON_DESCRIPTORS.includes(name)) promises[name] = withPromise(name);
}
promises.open = async (...given) => new FileHandle(await withPromise('open')(...given));
fs.realpath.native = fs.realpath;
defineLazily(
  fs,
  {
    ReadStream: () => require('gyre:node_fs_streams').ReadStream,
    WriteStream: () => require('gyre:node_fs_streams').WriteStream,
  },
  false,
);

const PROMISIFIED = Symbol.for('nodejs.util.promisify.custom');
fs.exists[PROMISIFIED] = (path) => new Promise((resolve) => fs.exists(path, resolve));
for (const [name, count] of [
  ['read', 'bytesRead'],
  ['write', 'bytesWritten'],
]) {
  fs[name][PROMISIFIED] = (...given) =>
    new Promise((resolve, reject) =>
      fs[name](...given, (error, bytes, buffer) => (error ? reject(error) : resolve({ [count]: bytes, buffer }))),
    );
}

const writeWhole = promises.writeFile;
/** Only this form takes its data in pieces. @param {unknown} data */
promises.writeFile = (file, data, options) => {
  const isInPieces =
    typeof data === 'object' && !ArrayBuffer.isView(data) && (data?.[Symbol.iterator] || data?.[Symbol.asyncIterator]);
  return isInPieces ? writePieces(file, data, options) : writeWhole(file, data, options);
};

async function writePieces(file, pieces, options) {
  const handle = file instanceof FileHandle ? file : await promises.open(file, options?.flag ?? 'w');
  try {
    for await (const piece of pieces) await handle.writeFile(piece, options);
  } finally {
    if (handle !== file) await handle.close();
  }
}

refuse(
  fs,
  'fs',
  'Dir Utf8Stream fchmod fchmodSync fchown fchownSync futimes futimesSync openAsBlob readv readvSync ' +
    'unwatchFile writev writevSync',
  INSTEAD,
);
refuse(fs, 'fs', `${LACKING} watchFile ${LACKING.replaceAll(' ', 'Sync ').replace(/ watch$/, '')}`, INSTEAD);
