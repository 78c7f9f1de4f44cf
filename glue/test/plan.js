// Which of a file's tests run for the sake of the one that is explored: those that its framework
// runs beside it and, if it cannot pass without them, all the others.
import native from 'gyre:native';
import { cleanUp, followCallbacks, limiter, newRun, performHooks, performTest, widthOf } from './runs.js';
import { announce, byName, current, endUpTo, lineage, root } from './suites.js';

/** @typedef {import('./suites.js').Member} Member */

/** @type {{ name: string, withFile: boolean, isDone: boolean, skipped: boolean } | undefined} */
let wanted;
/** @type {import('./runs.js').Run | undefined} */
let rootRun;
/** @type {Member[][]} Freeing these would write to each member's page, in every schedule. */
const taken = [];
let isAwaited = false;
let isPumping = false;
let isFinished = false;

const holdsWanted = (member) => lineage(byName.get(wanted.name)).includes(member);
/** @type {(members: Member[], member: Member) => number} */
const indexIn = (members, member) =>
  members[member.place - members[0]?.place] === member ? member.place - members[0].place : -1;
/** Where the wanted test, or its suite, is among some neighbours, or -1. @param {Member[]} members */
const placeIn = (members) =>
  Math.max(
    -1,
    ...lineage(byName.get(wanted.name))
      .slice(1)
      .map((member) => indexIn(members, member)),
  );
const nextTurn = () => new Promise(native.nextTurn);
/** Once the wanted test is over, only an `after` hook around both can depend on another. @param {Member} member */
const isNeeded = (member) =>
  wanted.withFile &&
  (!wanted.isDone ||
    wanted.name === native.wholeFile ||
    lineage(member.parent).some((suite) => suite.hooks.after.length && holdsWanted(suite)));
/** Another test's failure is reported under its own name. That of a suite's hook is the file's. */
const onFailureOf = (member) =>
  holdsWanted(member) || member === root || (member.children && wanted.name === native.wholeFile)
    ? native.fail
    : () => native.failedAmongOthers(member.index ?? -1);

/** @param {import('./suites.js').Suite} suite */
async function open(suite, isTimed) {
  const run = newRun(suite, isTimed);
  await performHooks(run, [suite], 'before').catch(onFailureOf(suite));
  run.isOver = true;
  if (run.skipped && holdsWanted(suite)) wanted.isDone = wanted.skipped = true;
  return run;
}

/** @param {import('./runs.js').Run} run */
const close = (run) =>
  performHooks(run, [run.test], 'after')
    .then(() => cleanUp(run))
    .catch(onFailureOf(run.test));

/** @param {Member} member @param {boolean} isBeside Whether others are running, so that its time is not its own. */
async function runMember(member, isBeside) {
  const isTimed = holdsWanted(member) || !isBeside;
  if (member.children) {
    const run = await open(member, isTimed);
    if (!run.skipped) await runAll(member.children, isBeside, !holdsWanted(member));
    return close(run);
  }
  const run = newRun(member, isTimed);
  await performTest(run, onFailureOf(member));
  if (!holdsWanted(member)) return;
  Object.assign(wanted, { isDone: true, skipped: run.skipped });
  // Its neighbours may take longer.
  native.beginStep('a test beside it');
  native.limitStep(0);
}

/** Neighbours that run at the same time are one batch. @param {Member[]} members */
function batchesOf(members) {
  const batches = [];
  for (const member of members) {
    if (batches.length && widthOf(member) > 1 && widthOf(batches.at(-1)[0]) > 1) batches.at(-1).push(member);
    else batches.push([member]);
  }
  return batches;
}

/** Each schedule of each test comes here, so it must not look long at the others. @param {Member[]} members */
function batchOfWanted(members) {
  const place = placeIn(members);
  if (place < 0) return [];
  let start = place,
    end = place + 1;
  while (widthOf(members[place]) > 1 && start > 0 && widthOf(members[start - 1]) > 1) start--;
  while (widthOf(members[place]) > 1 && end < members.length && widthOf(members[end]) > 1) end++;
  return members.slice(start, end);
}

/** @param {Member[]} batch @param {boolean} isBeside @param {boolean} runsEvery */
async function runBatch(batch, isBeside, runsEvery) {
  const leads = placeIn(batch) >= 0;
  const running = leads || runsEvery || isNeeded(batch[0]) ? batch.filter(({ runs }) => runs) : [];
  // The chooser changes only between turns.
  if (running.length && wanted.withFile && !isBeside && native.setBackdrop(!leads)) await nextTurn();
  if (running.length === 1) {
    await runMember(running[0], isBeside);
  } else if (running.length) {
    const inTurn = limiter(widthOf(batch[0]));
    await Promise.all(running.map((member) => inTurn(() => runMember(member, true))));
  }
}

/** @param {Member[]} members @param {boolean} isBeside @param {boolean} runsEvery */
async function runAll(members, isBeside, runsEvery) {
  for (const batch of runsEvery || wanted.withFile ? batchesOf(members) : [batchOfWanted(members)]) {
    if (!batch.length) continue;
    endUpTo(members[indexIn(members, batch[0]) - 1]);
    await runBatch(batch, isBeside, runsEvery);
    endUpTo(batch.at(-1));
  }
  endUpTo(members.at(-1));
}

/** Takes the top-level suites and tests as they come, since node:test lets more be declared at any time. */
export async function pump() {
  if (isPumping || !wanted) return;
  isPumping = true;
  while (root.children.length) {
    const members = root.children;
    root.children = [];
    taken.push(members);
    await announce().catch(native.fail);
    if (wanted.withFile || placeIn(members) >= 0) rootRun ??= await open(root, true);
    if (!rootRun?.skipped) await runAll(members, false, false);
    if (isAwaited) await nextTurn();
  }
  isPumping = false;
  if (!wanted.isDone || isFinished) return;
  isFinished = true;
  if (rootRun) await close(rootRun);
  native.finish(wanted.skipped);
}

/** For a file that waits for one of its tests, and so would never finish loading. */
export function stopLoading() {
  isAwaited = true;
  native.stopLoading();
}

export async function collect() {
  if (native.onNode) followCallbacks();
  try {
    await announce();
  } catch (error) {
    return native.fail(error);
  }
  current.isCollected = true;
  native.collected();
}

/** @param {string} name */
export function run(name) {
  const withFile = !byName.has(name) && name.endsWith(native.withFile);
  if (withFile) name = name.slice(0, -native.withFile.length);
  wanted = { name, withFile, isDone: name === native.wholeFile, skipped: false };
  if (byName.has(name) || wanted.isDone || native.mayDeclareMore()) pump();
  else native.fail(new Error(`The file has no test named ${JSON.stringify(name)}`));
}
