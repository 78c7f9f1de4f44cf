// What each of libuv's file calls does, synchronously, over the system calls in src/node/fs.c.
import native from 'gyre:native';
import { codedError, facts, refuse } from '../shared.js';

const library = (id) => require('gyre:node_library').load(id);
const { Buffer } = library('buffer');
const { fs: constants } = facts('constants');
const { O_RDONLY, O_WRONLY, O_CREAT, O_EXCL, O_TRUNC, UV_DIRENT_DIR, UV_DIRENT_FILE } = constants;
const IS_FOLDER = 0;

/** @param {string | Uint8Array} path */
export const textOf = (path) => (typeof path === 'string' ? path : Buffer.from(path).toString());
export const encode = (name, encoding) =>
  encoding === 'buffer' ? Buffer.from(name) : encoding ? Buffer.from(name).toString(encoding) : name;

/** @param {string} code @param {string} syscall @param {string} [path] @param {string} [dest] */
function failure(code, syscall, path, dest) {
  const [errno, [, meaning]] = facts('errors').find(([, [name]]) => name === code);
  const where = path === undefined ? '' : ` '${path}'${dest === undefined ? '' : ` -> '${dest}'`}`;
  const error = new Error(`${code}: ${meaning}, ${syscall}${where}`);
  return Object.assign(error, { errno, code, syscall }, path !== undefined && { path }, dest !== undefined && { dest });
}

/** Makes the call `name`, and words its failure as that of `syscall` on `paths`. @param {any[]} given */
function system(name, given, syscall = name, paths = given.filter((value) => typeof value === 'string')) {
  try {
    return native.system[name](...given);
  } catch (code) {
    throw typeof code === 'string' ? failure(code, syscall, paths[0], paths[1]) : code;
  }
}

/** Undefined if nothing is there. @param {string} path */
function find(path, syscall = 'stat') {
  try {
    return native.system[syscall](path);
  } catch (code) {
    if (code !== 'ENOENT' && code !== 'ENOTDIR') throw failure(code, syscall, path);
  }
}

/** 0 if there is no such file. @param {string | Uint8Array} path */
export function sizeOf(path) {
  try {
    return native.system.stat(textOf(path))[1];
  } catch {
    return 0;
  }
}

function statsOf([isFolder, size, inode, modified], asBigInts) {
  const time = [Math.floor(modified / 1000), (modified % 1000) * 1e6];
  const mode = isFolder ? constants.S_IFDIR | 0o755 : constants.S_IFREG | 0o644;
  const fields = [
    1,
    mode,
    1,
    1000,
    1000,
    0,
    4096,
    inode,
    size,
    Math.ceil(size / 4096) * 8,
    ...time,
    ...time,
    ...time,
    ...time,
  ];
  return asBigInts ? BigInt64Array.from(fields, BigInt) : fields;
}

const stat = (syscall) => (path, asBigInts, mustExist) => {
  const found = mustExist === false ? find(textOf(path), syscall) : system(syscall, [textOf(path)]);
  return found && statsOf(found, asBigInts);
};

/** @param {string | Uint8Array | number} file It may be open already. */
function withFile(file, flags, use) {
  const fd = typeof file === 'number' ? file : calls.open(file, flags);
  try {
    return use(fd);
  } finally {
    if (fd !== file) calls.close(fd);
  }
}

const positionOf = (position) =>
  Number.isSafeInteger(position) || typeof position === 'bigint' ? Number(position) : -1;
const bytesOf = (view) => new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
const readAll = (fd) => Buffer.from(system('read', [usable(fd), Number.MAX_SAFE_INTEGER, -1]));
const usable = (fd) => (fd >= 0 && fd <= 2 ? refuse(`This use of file descriptor ${fd}`) : fd);

function write(fd, bytes, position) {
  if (fd !== 1 && fd !== 2) return system('write', [fd, bytes, positionOf(position)]);
  native.write(fd === 2, Buffer.from(bytes).toString());
  return bytes.length;
}

/** @param {string} path @returns {string | undefined} The first folder that it made. */
function makeFolders(path, asked = path) {
  try {
    native.system.mkdir(path);
    return path;
  } catch (code) {
    const above = path.replace(/\/+[^/]*\/*$/, '');
    if (code === 'EEXIST' && find(path)?.[IS_FOLDER]) return undefined;
    if (code !== 'ENOENT' || !above || above === path) throw failure(code, 'mkdir', asked);
    const first = makeFolders(above, asked);
    const last = makeFolders(path, asked);
    return first ?? last;
  }
}

/** @param {string} path @returns {[string, number][]} Names and types. */
const list = (path, syscall = 'scandir') =>
  system('scandir', [path], syscall)
    .sort()
    .map((name) => [name, system('lstat', [`${path}/${name}`])[IS_FOLDER] ? UV_DIRENT_DIR : UV_DIRENT_FILE]);

function removeAll(path) {
  for (const [name, type] of list(path)) (type === UV_DIRENT_DIR ? removeAll : calls.unlink)(`${path}/${name}`);
  calls.rmdir(path);
}

/** @param {unknown} mode */
function checkedMode(mode) {
  if (mode === undefined || mode === null) return 0;
  if (typeof mode !== 'number')
    throw codedError(TypeError, 'ERR_INVALID_ARG_TYPE', 'mode must be int32 or null/undefined');
  if (!(mode >= 0 && mode <= 7))
    throw codedError(RangeError, 'ERR_OUT_OF_RANGE', `mode is out of range: >= 0 && <= 7. Received ${mode}`);
  return mode;
}

/** Files have no permissions here, so none may shut out its owner. @param {number} [mode] */
export function requireOpenMode(mode = 0o600) {
  if ((mode & 0o600) !== 0o600) refuse(`The file mode 0o${mode.toString(8)}`);
}

let temporaryFolders = 0;

export const calls = {
  open(path, flags, mode) {
    if (flags & O_CREAT) requireOpenMode(mode);
    return system('open', [textOf(path), flags]);
  },
  close: (fd) => system('close', [usable(fd)]),
  stat: stat('stat'),
  lstat: stat('lstat'),
  fstat: (fd, asBigInts) => statsOf(system('fstat', [usable(fd)]), asBigInts),
  fsync: (fd) => void system('fstat', [usable(fd)], 'fsync'),
  fdatasync: (fd) => void system('fstat', [usable(fd)], 'fdatasync'),
  ftruncate: (fd, length) => system('ftruncate', [usable(fd), length]),
  access(path, mode) {
    if (checkedMode(mode) & constants.X_OK) native.sample();
    system('stat', [textOf(path)], 'access');
  },
  existsSync(path) {
    try {
      return Boolean(native.system.stat(textOf(path)));
    } catch {
      return false;
    }
  },
  realpath: (path, encoding) => encode(system('realpath', [textOf(path)]), encoding),
  rename: (from, to) => system('rename', [textOf(from), textOf(to)]),
  unlink: (path) => system('unlink', [textOf(path)]),
  rmdir: (path) => system('rmdir', [textOf(path)]),
  rmSync(path, retries, isRecursive) {
    const found = find(textOf(path), 'lstat');
    if (found) (found[IS_FOLDER] && isRecursive ? removeAll : calls.unlink)(textOf(path));
  },
  mkdir(path, mode, isRecursive) {
    requireOpenMode(mode);
    const first = isRecursive ? makeFolders(textOf(path)) : system('mkdir', [textOf(path)]);
    return first && library('path').resolve(first);
  },
  mkdtemp(prefix, encoding) {
    let path;
    do path = textOf(prefix) + `${++temporaryFolders}`.padStart(6, '0');
    while (find(path));
    system('mkdir', [path], 'mkdtemp', [`${textOf(prefix)}XXXXXX`]);
    return encode(path, encoding);
  },
  readdir(path, encoding, withTypes) {
    const entries = withTypes && list(textOf(path));
    if (!entries)
      return system('scandir', [textOf(path)])
        .sort()
        .map((name) => encode(name, encoding));
    return [entries.map(([name]) => encode(name, encoding)), entries.map(([, type]) => type)];
  },
  readdirRecursive(path, encoding, withTypes) {
    const [names, types, counts, folders] = [[], [], [], ['']];
    for (const folder of folders) {
      const entries = list(folder ? `${textOf(path)}/${folder}` : textOf(path));
      counts.push(entries.length);
      for (const [name, type] of entries) {
        const relative = folder ? `${folder}/${name}` : name;
        names.push(encode(withTypes ? name : relative, encoding));
        types.push(type);
        if (type === UV_DIRENT_DIR) folders.push(relative);
      }
    }
    return withTypes ? [names, types, counts, folders] : names;
  },
  /** The order is the file system's own, where `readdir` sorts. */
  opendir: (path) => native.sample(list(textOf(path), 'opendir')),
  read(fd, view, offset, length, position) {
    const bytes = new Uint8Array(system('read', [usable(fd), length, positionOf(position)]));
    bytesOf(view).set(bytes, offset);
    return bytes.length;
  },
  readBuffers(fd, views, position) {
    const at = (done) => (positionOf(position) < 0 ? -1 : position + done);
    return views.reduce((done, view) => done + calls.read(fd, view, 0, view.byteLength, at(done)), 0);
  },
  writeBuffer: (fd, view, offset, length, position) =>
    write(
      fd,
      bytesOf(view)
        .subarray(offset ?? 0)
        .subarray(0, length ?? undefined),
      position,
    ),
  writeBuffers: (fd, views, position) => write(fd, Buffer.concat(views.map(bytesOf)), position),
  writeString: (fd, text, position, encoding) =>
    write(fd, Buffer.from(text, Buffer.isEncoding(encoding) ? encoding : 'utf8'), position),
  readFileUtf8: (file, flags) => withFile(file, flags, readAll).toString(),
  writeFileUtf8: (file, text, flags, mode) => (requireOpenMode(mode), calls.writeFile(file, Buffer.from(text), flags)),
  writeFile: (file, view, flags) => void withFile(file, flags, (fd) => write(fd, bytesOf(view))),
  /** [bytes, -1], or for a file of more than `most` bytes [undefined, descriptor, size]. */
  readFile(path, flags, most) {
    const fd = calls.open(path, flags);
    const [isFolder, size] = system('fstat', [fd]);
    if (!isFolder && size > most) return [undefined, fd, size];
    try {
      if (isFolder) throw failure('EISDIR', 'read', textOf(path));
      return [readAll(fd), -1];
    } finally {
      calls.close(fd);
    }
  },
  copyFile(from, to, mode) {
    const paths = [textOf(from), textOf(to)];
    const flags = O_WRONLY | O_CREAT | O_TRUNC | (checkedMode(mode) & constants.COPYFILE_EXCL ? O_EXCL : 0);
    try {
      withFile(from, O_RDONLY, (source) => {
        if (system('fstat', [source])[IS_FOLDER]) {
          // libuv finds that out only after it has opened the copy, which it then removes.
          calls.close(calls.open(to, flags));
          calls.unlink(to);
        }
        calls.writeFile(to, readAll(source), flags);
      });
    } catch (error) {
      throw error.syscall ? failure(error.code, 'copyfile', ...paths) : error;
    }
  },
};
