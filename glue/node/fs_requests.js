// Requests to the thread pool. Each takes effect when it completes, unless something else uses the
// same file meanwhile: the pool works beside the program, and some operations have several steps.
import native from 'gyre:native';
import { operations, pathOf } from './fs_operations.js';
import { abortError } from './shared.js';

const CHANGING = new Set(
  'appendFile copyFile ftruncate mkdir rename rm rmdir truncate unlink write writeFile'.split(' '),
);

/** @typedef {{ paths: string[], changes: boolean }} Access */
/** @typedef {Access & { turn: number, due?: number, settle?: () => void }} Request */

/** @type {Map<number, string>} */
const openedPaths = new Map();
/** @type {Map<string, Set<Request>>[]}
 * Readers, then writers: by path, and by each folder above it with a slash added. */
const waiting = [new Map(), new Map()];
let waitingCount = 0;

const descriptorOf = (file) => (typeof file === 'number' ? file : file?.fd);
const foldersAbove = (path) => [...path.matchAll(/(?<=.)\//g)].map(({ index }) => path.slice(0, index));

/** @param {string} name @param {any[]} given @returns {Access} */
function accessOf(name, given) {
  const files = given.slice(0, name === 'rename' || name === 'copyFile' ? 2 : 1);
  const place = (file) =>
    descriptorOf(file) === undefined
      ? native.builtin('path').resolve(pathOf(file))
      : (openedPaths.get(descriptorOf(file)) ?? '');
  return {
    paths: files.map(place),
    changes: CHANGING.has(name) || (name === 'open' && !/^(r|0)/.test(given[1] ?? 'r')),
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
  const value = operations[name](...given);
  if (name === 'open') openedPaths.set(value, accessOf(name, given).paths[0]);
  return value;
}

/** A request of this same task may be done by now, if the task is slow. @param {string} name @param {any[]} given */
export function performNow(name, given) {
  const rivals = waitingCount ? rivalsOf(accessOf(name, given)) : [];
  if (rivals.length) native.sampleFileRace();
  for (const rival of rivals.flatMap((each) => [...each]).sort((a, b) => a.due - b.due)) {
    if (rival.turn === native.turn() && native.isPast(rival.due)) rival.settle();
  }
  return perform(name, given);
}

/** @param {string} name @param {any[]} given @param {(error: Error | null, value?: unknown) => void} done */
export function request(name, given, done) {
  /** @type {Request} */
  const self = { ...accessOf(name, given), turn: native.turn() };
  const signal = given.at(-1)?.signal;
  if (signal?.aborted) return native.nextTick(done, abortError(signal));
  /** @type {[Error | null, unknown?]} */
  let result;
  const finish = () => {
    try {
      if (signal?.aborted) throw abortError(signal);
      result = [null, perform(name, given)];
    } catch (error) {
      result = [error];
    }
  };
  self.settle = () => result ?? (enrol(self, 'delete'), finish());
  self.due = native.request(() => {
    if (result) return done(...result);
    enrol(self, 'delete');
    const hasSteps = name === 'writeFile' && descriptorOf(given[0]) === undefined && !signal?.aborted;
    if (hasSteps && rivalsOf(self).length) return writeInSteps(given, done);
    finish();
    done(...result);
  });
  if (rivalsOf(self).length) native.sampleFileRace();
  enrol(self, 'add');
}

/** Opening empties the file, and others may use it before the data arrives. @param {any[]} given */
function writeInSteps([file, data, options], done) {
  let fd;
  try {
    fd = perform('open', [file, options?.flag ?? 'w']);
  } catch (error) {
    return done(error);
  }
  request('writeFile', [fd, data, options], (error) => (operations.close(fd), done(error)));
}
