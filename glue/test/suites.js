// The tree of suites and tests that a file declares.
import native from 'gyre:native';

/** @typedef {{ timeout?: number, skip?: unknown, todo?: unknown, only?: unknown, fails?: unknown, plan?: number,
 *   concurrent?: boolean, concurrency?: number | boolean }} Options */
/** @typedef {{ call(run: import('./runs.js').Run): unknown, timeout?: number, fallback: number }} Step
 *   A test's body, or a hook. */
/** @typedef {object} Member A suite, which has `children`, or a test, which has a `step`.
 * @property {string} [name] @property {Suite} [parent] @property {Options} options @property {boolean} [runs]
 * @property {Record<string, Step[]>} [hooks] @property {object} [context] @property {Member[]} [children]
 * @property {Step} [step] @property {number} [index]
 * @property {number} [place] Among all that its suite has declared. @property {number} [declared] */
/** @typedef {Member} Suite */
/** @typedef {Member} Test */

const [RUNS, SKIP, TODO] = [0, 1, 2];

/** @returns {Suite} */
export const newSuite = (name, parent, options) => ({
  name,
  parent,
  options,
  children: [],
  declared: 0,
  hooks: { before: [], beforeEach: [], afterEach: [], after: [] },
  context: Object.create(parent?.context ?? null),
});
export const root = newSuite('', undefined, {});
/** @type {{ suite: Suite, isCollected?: boolean }} */
export const current = { suite: root };
/** @type {Test[]} */
const unannounced = [];
/** @type {Map<string, Test>} */
export const byName = new Map();
/** @type {Map<string, number>} The last number that was added to a repeated name. */
const copies = new Map();
/** @type {(() => unknown)[]} Suites whose bodies are async. They run one at a time, after the file. */
const deferred = [];

export const lineage = (member) => (member ? [...lineage(member.parent), member] : []);
export const fullName = (member) =>
  lineage(member)
    .slice(1)
    .map(({ name }) => name)
    .join(' > ');
/** @param {Member} member @param {keyof Options} option */
export const inherited = (member, option) => member && (member.options[option] ?? inherited(member.parent, option));

/** @param {Member} member */
function adopt(member) {
  member.place = current.suite.declared++;
  current.suite.children.push(member);
}

let endedAtTop = 0;
/** @type {{ place: number, action(): void }[]} Only those that something waits for, as a file may have thousands. */
let awaitedEnds = [];

/** For a top-level member. @param {Member} member @param {() => void} action */
export function whenEnded({ place }, action) {
  if (place < endedAtTop) action();
  else awaitedEnds.push({ place, action });
}

/** Says that a member has ended, and all before it. @param {Member | undefined} last */
export function endUpTo(last) {
  if (last?.parent !== root) return;
  endedAtTop = last.place + 1;
  const due = awaitedEnds.filter(({ place }) => place < endedAtTop).sort((a, b) => a.place - b.place);
  awaitedEnds = awaitedEnds.filter(({ place }) => place >= endedAtTop);
  for (const { action } of due) action();
}

/** @param {string} name @param {Options} options @param {(suite: Suite) => any} body */
export function addSuite(name, options, body, isAsync) {
  const suite = newSuite(name, current.suite, options);
  const enter = () => body((current.suite = suite));
  adopt(suite);
  if (isAsync) return (deferred.push(enter), suite);
  try {
    const result = enter();
    if (typeof result?.then === 'function') deferred.push(() => ((current.suite = suite), result));
  } finally {
    current.suite = suite.parent;
  }
  return suite;
}

/** @param {string} name @param {Options} options @param {Step} step */
export function addTest(name, options, step) {
  const test = { name, parent: current.suite, options, step };
  unannounced.push(test);
  adopt(test);
  return test;
}

/** Names the tests that have been declared since the last call, and says which of them run. */
export async function announce() {
  while (deferred.length) await deferred.shift()();
  current.suite = root;
  const has = (test, option) => lineage(test).some(({ options }) => options[option]);
  const hasOnly = unannounced.some((test) => has(test, 'only'));
  for (const test of unannounced.splice(0)) {
    const plain = fullName(test)
      .toWellFormed()
      .replace(/\p{Cc}/gu, (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, '0')}`);
    let name = plain;
    while (byName.has(name)) name = `${plain} (${copies.set(plain, (copies.get(plain) ?? 1) + 1).get(plain)})`;
    const mode = has(test, 'todo') ? TODO : has(test, 'skip') || (hasOnly && !has(test, 'only')) ? SKIP : RUNS;
    for (const member of mode === RUNS ? lineage(test) : []) member.runs = true;
    test.index = byName.size;
    native.declare(name, mode, test.index);
    byName.set(name, test);
  }
}

/** Gives `target` functions that refuse by name. @param {string} names Separated by spaces. */
export function refuse(target, owner, names, instead) {
  for (const name of names.split(' ')) target[name] = () => native.refuse(`${owner}${name}`, instead);
  return target;
}

export const NO_MODULE_MOCKS = 'it has no module mocks; pass the stand-in as an argument, or spy on a method';
export const NO_SNAPSHOTS = 'it keeps no snapshots; compare with a value';
export const isAsync = (body) => body?.[Symbol.toStringTag] === 'AsyncFunction';
