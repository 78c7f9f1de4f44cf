// Each `fs` operation, once and synchronously, over the calls in src/node/fs.c.
import native from 'gyre:native';
import { Buffer } from 'buffer';
import { codedError, requireType } from './shared.js';

export const constants = {
  F_OK: 0,
  X_OK: 1,
  W_OK: 2,
  R_OK: 4,
  COPYFILE_EXCL: 1,
  O_RDONLY: 0,
  O_WRONLY: 1,
  O_RDWR: 2,
  O_CREAT: 64,
  O_EXCL: 128,
  O_TRUNC: 512,
  O_APPEND: 1024,
};
const ERRORS = {
  ENOENT: [-2, 'no such file or directory'],
  EIO: [-5, 'i/o error'],
  EBADF: [-9, 'bad file descriptor'],
  EACCES: [-13, 'permission denied'],
  EEXIST: [-17, 'file already exists'],
  ENOTDIR: [-20, 'not a directory'],
  EISDIR: [-21, 'illegal operation on a directory'],
  EINVAL: [-22, 'invalid argument'],
  ENOTEMPTY: [-39, 'directory not empty'],
};

/** @param {string | URL | Uint8Array} path */
export function pathOf(path) {
  if (path instanceof URL) path = native.builtin('url').fileURLToPath(path);
  requireType(
    typeof path === 'string' || path instanceof Uint8Array,
    'path',
    'of type string or an instance of Buffer or URL',
  );
  if (`${path}`.includes('\0'))
    throw codedError(
      TypeError,
      'ERR_INVALID_ARG_VALUE',
      "The argument 'path' must be a string, Uint8Array, or URL without null bytes",
    );
  return `${path}`;
}

/** Makes the call `name`, and words its failure as that of `syscall`. */
function system(name, given, syscall = name) {
  try {
    if (given[0] === '') throw 'ENOENT';
    return native.system[name](...given);
  } catch (code) {
    if (!ERRORS[code]) throw code;
    const [path, dest] = given.filter((value) => typeof value === 'string');
    const where = path === undefined ? '' : ` '${path}'${dest === undefined ? '' : ` -> '${dest}'`}`;
    const error = new Error(`${code}: ${ERRORS[code][1]}, ${syscall}${where}`);
    throw Object.assign(
      error,
      { errno: ERRORS[code][0], code, syscall },
      path !== undefined && { path },
      dest && { dest },
    );
  }
}

function flagsOf(flags) {
  if (typeof flags === 'number') return flags;
  if (!/^(r|[wa]x?)s?\+?$/.test(flags))
    throw codedError(TypeError, 'ERR_INVALID_ARG_VALUE', `The argument 'flags' is invalid. Received '${flags}'`);
  const { O_RDONLY, O_WRONLY, O_RDWR, O_CREAT, O_EXCL, O_TRUNC, O_APPEND } = constants;
  const access = flags.endsWith('+') ? O_RDWR : flags[0] === 'r' ? O_RDONLY : O_WRONLY;
  return access | { r: 0, w: O_CREAT | O_TRUNC, a: O_CREAT | O_APPEND }[flags[0]] | (flags.includes('x') ? O_EXCL : 0);
}

class Kind {
  #isFolder;
  constructor(isFolder) {
    this.#isFolder = isFolder;
  }
  isFile() {
    return !this.#isFolder;
  }
  isDirectory() {
    return this.#isFolder;
  }
}
for (const kind of ['SymbolicLink', 'BlockDevice', 'CharacterDevice', 'FIFO', 'Socket'])
  Kind.prototype[`is${kind}`] = () => false;

export class Dirent extends Kind {}
export class Stats extends Kind {
  constructor([isFolder, size, ino, modified]) {
    super(isFolder);
    Object.defineProperty(this, 'mode', { get: () => native.sample(isFolder ? 0o40755 : 0o100644), enumerable: true });
    Object.assign(this, { nlink: 1, ino, size });
    for (const time of ['atime', 'mtime', 'ctime', 'birthtime']) {
      Object.defineProperty(this, `${time}Ms`, { get: () => native.sample(modified), enumerable: true });
      Object.defineProperty(this, time, { get: () => new Date(native.sample(modified)) });
    }
  }
}

const optionsOf = (options) => (typeof options === 'string' ? { encoding: options } : (options ?? {}));
const positionOf = (position) => Number(position ?? -1);
const bytesOf = (view) => new Uint8Array(view.buffer, view.byteOffset, view.byteLength);

function find(path, syscall = 'stat') {
  try {
    return operations[syscall](path);
  } catch (error) {
    if (error.code !== 'ENOENT' && error.code !== 'ENOTDIR') throw error;
  }
}

/** `file` may be open already, as a number or a FileHandle. */
function withFile(file, flags, use) {
  const given = typeof file === 'number' ? file : file?.fd;
  const fd = given ?? operations.open(file, flags);
  try {
    return use(fd);
  } finally {
    if (given === undefined) operations.close(fd);
  }
}

function makeFolders(path) {
  if (find(path)?.isDirectory()) return undefined;
  const above = makeFolders(native.builtin('path').dirname(path));
  system('mkdir', [path]);
  return above ?? native.builtin('path').resolve(path);
}

function list(path, prefix, options) {
  return system('scandir', [path])
    .sort()
    .flatMap((name) => {
      const isFolder =
        (options.withFileTypes || options.recursive) && operations.lstat(`${path}/${name}`).isDirectory();
      const entry = options.withFileTypes
        ? Object.assign(new Dirent(isFolder), { name, parentPath: path })
        : prefix + name;
      return isFolder && options.recursive
        ? [entry, ...list(`${path}/${name}`, `${prefix}${name}/`, options)]
        : [entry];
    });
}

const stat = (syscall) => (path, options) =>
  options?.throwIfNoEntry === false ? find(path, syscall) : new Stats(system(syscall, [pathOf(path)]));
let temporaryFolders = 0;

export const operations = {
  open: (path, flags) => system('open', [pathOf(path), flagsOf(flags ?? 'r')]),
  close: (fd) => system('close', [fd]),
  stat: stat('stat'),
  lstat: stat('lstat'),
  fstat: (fd) => new Stats(system('fstat', [fd])),
  fsync: (fd) => void system('fstat', [fd], 'fsync'),
  fdatasync: (fd) => void system('fstat', [fd], 'fdatasync'),
  access: (path) => void system('stat', [pathOf(path)], 'access'),
  realpath: (path) => system('realpath', [pathOf(path)]),
  rename: (from, to) => system('rename', [pathOf(from), pathOf(to)]),
  unlink: (path) => system('unlink', [pathOf(path)]),
  rmdir: (path) => system('rmdir', [pathOf(path)]),
  mkdir: (path, options) => (options?.recursive ? makeFolders(pathOf(path)) : system('mkdir', [pathOf(path)])),
  readdir: (path, options) => list(pathOf(path), '', optionsOf(options)),
  ftruncate: (fd, length) => system('ftruncate', [fd, length ?? 0]),
  truncate: (path, length) => withFile(path, 'r+', (fd) => operations.ftruncate(fd, length)),
  mkdtemp(prefix) {
    let path;
    do path = pathOf(prefix) + `${++temporaryFolders}`.padStart(6, '0');
    while (find(path));
    system('mkdir', [path], 'mkdtemp');
    return path;
  },
  read(fd, buffer, offset, length, position) {
    if (typeof offset === 'object') ({ offset, length, position } = offset ?? {});
    const bytes = new Uint8Array(
      system('read', [fd, length ?? buffer.byteLength - (offset ?? 0), positionOf(position)]),
    );
    bytesOf(buffer).set(bytes, offset ?? 0);
    return bytes.length;
  },
  write(fd, data, offset, length, position) {
    if (typeof offset === 'object') ({ offset, length, position } = offset ?? {});
    const isText = typeof data === 'string';
    const bytes = isText
      ? Buffer.from(data, length ?? 'utf8')
      : bytesOf(data)
          .subarray(offset ?? 0)
          .subarray(0, length ?? undefined);
    if (fd !== 1 && fd !== 2) return system('write', [fd, bytes, positionOf(isText ? offset : position)]);
    native.write(fd === 2, new TextDecoder().decode(bytes));
    return bytes.length;
  },
  readFile(file, options) {
    const { encoding, flag = 'r' } = optionsOf(options);
    const bytes = Buffer.from(withFile(file, flag, (fd) => system('read', [fd, Number.MAX_SAFE_INTEGER, -1])));
    return encoding ? bytes.toString(encoding) : bytes;
  },
  writeFile(file, data, options) {
    const { encoding, flag = 'w' } = optionsOf(options);
    requireType(
      typeof data === 'string' || ArrayBuffer.isView(data),
      'data',
      'of type string or an instance of Buffer, TypedArray, or DataView',
    );
    withFile(file, flag, (fd) =>
      operations.write(fd, typeof data === 'string' ? Buffer.from(data, encoding ?? 'utf8') : data),
    );
  },
  appendFile: (file, data, options) => operations.writeFile(file, data, { flag: 'a', ...optionsOf(options) }),
  copyFile: (from, to, mode) =>
    operations.writeFile(to, operations.readFile(from), { flag: mode & constants.COPYFILE_EXCL ? 'wx' : 'w' }),
  /** @param {string | URL} path @param {{ recursive?: boolean, force?: boolean }} options */
  rm(path, { recursive, force } = {}) {
    const found = force ? find(path) : operations.lstat(path);
    if (!found?.isDirectory()) return found && operations.unlink(path);
    if (!recursive)
      throw codedError(Error, 'ERR_FS_EISDIR', `Path is a directory: rm returned EISDIR (is a directory) ${path}`);
    for (const name of operations.readdir(path)) operations.rm(`${pathOf(path)}/${name}`, { recursive });
    operations.rmdir(path);
  },
};
