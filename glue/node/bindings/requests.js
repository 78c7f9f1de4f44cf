// Requests to the thread pool. Each takes effect when it completes, unless something else uses the
// same file meanwhile: the pool works beside the program, and some operations have several steps.
import native from 'gyre:native';
import { calls, sizeOf, textOf } from './files.js';

const CHANGING = /^(appendFile|copyFile|f?truncate|mkdir|rename|rm|unlink|write)/;
const POOL_THREADS = 4;
const ACCESS_MODE = 3;

/** @typedef {{ paths: string[], changes: boolean }} Access */
/** @typedef {Access & { settle?: () => void }} Request */

/** @type {Map<number, string>} */
const openedPaths = new Map();
/** @type {Map<string, Set<Request>>[]}
 * Readers, then writers: by path, and by each folder above it with a slash added. */
const waiting = [new Map(), new Map()];
let waitingCount = 0;
/** @type {Set<number>} The descriptors of those that `readFile` is reading in chunks. */
const largeFiles = new Set();
/** @type {{ steps: (() => void)[], due: number } | undefined} */
let chunks;

const foldersAbove = (path) => [...path.matchAll(/(?<=.)\//g)].map(({ index }) => path.slice(0, index));

/** @param {string} name @param {any[]} given @returns {Access} */
function accessOf(name, given) {
  const files = given.slice(0, name === 'rename' || name === 'copyFile' ? 2 : 1);
  const place = (file) =>
    typeof file === 'number'
      ? (openedPaths.get(file) ?? '')
      : native.builtin('path').resolve(file.pathname ?? textOf(file));
  return {
    paths: files.map(place),
    changes: CHANGING.test(name) || (name === 'open' && (given[1] & ACCESS_MODE) !== 0),
  };
}

/** @param {Request} request @param {'add' | 'delete'} how */
function enrol(request, how) {
  const table = waiting[Number(request.changes)];
  for (const key of request.paths.flatMap((path) => [path, ...foldersAbove(path).map((folder) => `${folder}/`)])) {
    if (!table.has(key)) table.set(key, new Set());
    if (!table.get(key)[how](request) || !table.get(key).size) table.delete(key);
  }
  waitingCount += how === 'add' ? 1 : -1;
}

/** @param {Access} access @returns {Set<Request>[]} The waiting requests that could see it, or change what it sees. */
function rivalsOf({ paths, changes }) {
  const keys = paths.flatMap((path) => [path, `${path}/`, ...foldersAbove(path)]);
  return waiting.slice(changes ? 0 : 1).flatMap((table) => keys.map((key) => table.get(key)).filter(Boolean));
}

/** @param {string} name @param {any[]} given */
function perform(name, given) {
  const value = calls[name](...given);
  if (name === 'close') largeFiles.delete(given[0]);
  const fd = name === 'open' ? value : name === 'readFile' ? value[1] : -1;
  if (fd !== -1) openedPaths.set(fd, accessOf(name, given).paths[0]);
  if (fd !== -1 && name === 'readFile' && largeFiles.add(fd).size > POOL_THREADS) native.sampleFileRace();
  return value;
}

/** A request of this same task may be done by now, if the task is slow. @param {string} name @param {any[]} given */
export function performNow(name, given) {
  const rivals = waitingCount ? rivalsOf(accessOf(name, given)) : [];
  if (rivals.length) native.sampleFileRace();
  const fresh = rivals.length ? native.notesOfTurn().filter(({ made }) => rivals.some((each) => each.has(made))) : [];
  for (const { made, due } of fresh.sort((a, b) => a.due - b.due)) {
    if (native.isPast(due)) made.settle();
  }
  return perform(name, given);
}

/** Whether it is a step in reading a large file, short of the last. @param {string} name @param {any[]} given */
const isUnseen = (name, [file, , most]) =>
  name === 'read' ? largeFiles.has(file) : name === 'readFile' && sizeOf(file) > most;

/** Script cannot see in which order the chunks of several files arrive, so they share one request. The last
 * step of each, which closes it, is its own. @param {() => void} step @returns {number} When it is due. */
function requestChunk(step) {
  const frame = native.continuation();
  chunks ??= {
    steps: [],
    due: native.request(() => {
      const { steps } = chunks;
      chunks = undefined;
      for (const each of steps) each();
    }),
  };
  chunks.steps.push(() => (native.continuation(frame), step()));
  return chunks.due;
}

/** @param {string} name @param {any[]} given @param {(error: Error | null, value?: any) => void} done
 * @param {() => unknown} [act] Does the work, if no call of that name does. */
export function request(name, given, done, act) {
  /** @type {Request} */
  const self = accessOf(name, given);
  /** @type {[Error | null, unknown?]} */
  let result;
  const finish = () => {
    try {
      result = [null, act ? act() : perform(name, given)];
    } catch (error) {
      result = [error];
    }
  };
  self.settle = () => result ?? (enrol(self, 'delete'), finish());
  const due = (isUnseen(name, given) ? requestChunk : native.request)(() => {
    if (result) return done(...result);
    enrol(self, 'delete');
    if (name === 'writeFile' && !act && typeof given[0] !== 'number' && rivalsOf(self).length)
      return writeInSteps(given, done);
    finish();
    done(...result);
  });
  native.notesOfTurn().push({ made: self, due });
  if (rivalsOf(self).length) native.sampleFileRace();
  enrol(self, 'add');
}

/** Opening empties the file, and others may use it before the data arrives. @param {any[]} given */
function writeInSteps([file, data, flags], done) {
  let fd;
  try {
    fd = perform('open', [file, flags]);
  } catch (error) {
    return done(error);
  }
  request('writeFile', [fd, data], (error) => (calls.close(fd), done(error)));
}
