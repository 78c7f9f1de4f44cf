import fs from 'gyre:node_fs';
import { Readable, Writable } from 'gyre:node_stream';

const optionsOf = (options) => (typeof options === 'string' ? { encoding: options } : (options ?? {}));

/** Gives a stream the opening and closing of its file. */
function attach(stream, path, { fd = null, flags, autoClose = true }) {
  Object.assign(stream, { path, fd: fd?.fd ?? fd, pending: fd === null });
  stream.close = (done) => {
    if (done) stream.once('close', done);
    return stream.end ? stream.end() : stream.destroy();
  };
  stream.open = (done) => {
    if (stream.fd !== null) return done();
    fs.open(path, flags, (error, opened) => {
      if (error) return done(error);
      Object.assign(stream, { fd: opened, pending: false });
      done();
      stream.emit('open', opened);
      stream.emit('ready');
    });
  };
  stream._destroy = (error, done) => {
    if (stream.fd === null || !autoClose) return done(error);
    fs.close(stream.fd, (failure) => done(failure ?? error));
    stream.fd = null;
  };
}

export class ReadStream extends Readable {
  #position;
  #left;
  bytesRead = 0;

  constructor(path, given) {
    const options = { flags: 'r', highWaterMark: 65536, ...optionsOf(given) };
    super(options);
    attach(this, path, options);
    this.#position = options.start;
    this.#left = (options.end ?? Infinity) - (options.start ?? 0) + 1;
  }

  _construct(done) {
    this.open(done);
  }

  _read(wanted) {
    const size = Math.min(wanted, this.#left);
    if (size <= 0) return void this.push(null);
    fs.read(this.fd, Buffer.alloc(size), 0, size, this.#position, (error, count, buffer) => {
      if (error) return this.destroy(error);
      if (this.#position !== undefined) this.#position += count;
      this.#left -= count;
      this.bytesRead += count;
      this.push(count ? buffer.slice(0, count) : null);
    });
  }
}

export class WriteStream extends Writable {
  #position;
  bytesWritten = 0;

  constructor(path, given) {
    const options = { flags: 'w', highWaterMark: 65536, ...optionsOf(given) };
    super({ ...options, defaultEncoding: options.encoding });
    attach(this, path, options);
    this.#position = options.start;
  }

  _construct(done) {
    this.open(done);
  }
  _writev(entries, done) {
    this._write(Buffer.concat(entries.map(({ chunk }) => chunk)), 'buffer', done);
  }

  _write(chunk, encoding, done) {
    fs.write(this.fd, chunk, 0, chunk.length, this.#position, (error, count = 0) => {
      this.bytesWritten += count;
      done(error);
    });
    if (this.#position !== undefined) this.#position += chunk.length;
  }
}
