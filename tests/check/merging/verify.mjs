// Runs a program under the verifier, or with merging from its first schedule on; see docs/merging.md.
import { isDeepStrictEqual } from 'node:util';
import { folder, gyre } from '../../support/gyre.mjs';

function check({ entry, files, options = [] }, merging, more) {
  const env = { ...process.env, ...(merging && { GYRE_MERGING: merging }) };
  return gyre(['check', entry, '--json', ...options, ...more], { cwd: folder(files), env });
}

// `blindTo` names a facet to leave out in spite of looks at it.
export function verify(program, { budget = 1, blindTo = '' } = {}) {
  const { stdout, stderr } = check(program, `verify ${blindTo}`, ['--budget', String(budget)]);
  const counts = [...stderr.matchAll(/verified (\d+) merges; (\d+) were wrong/g)];
  const sum = (column) => counts.reduce((total, row) => total + Number(row[column]), 0);
  return { merges: sum(1), wrong: sum(2), report: JSON.parse(stdout) };
}

export const merged = (program, ...options) => JSON.parse(check(program, 'eager', options).stdout);
export const unmerged = (program, ...options) => JSON.parse(check(program, 'off', options).stdout);

// What merging must leave as it is.
export const essence = ({ complete, outcomes }) => ({ complete, outcomes: outcomes.map((outcome) => ({ ...outcome, count: 0, error_report: '' })) });

// With several loops the search for schedules may find a simpler one than sleep sets leave. And how
// far a late reading of the clock is narrowed goes by the time that there is for it.
export function isAsGood(ours, theirs, { entry, files }) {
  const readsClock = ours.sampled.includes('the clock'), hasLoops = /Worker\b|iframe|api\//.test(files[entry] + files['second.js']);
  if (!readsClock && !hasLoops) return isDeepStrictEqual(essence(ours), essence(theirs));
  const lateness = ({ outcomes }) => new Map(outcomes.map(({ output, errors, dom, late_ms }) => [JSON.stringify([output, errors, dom]), late_ms]));
  const [own, other] = [ours, theirs].map(lateness);
  return own.size === other.size && [...other].every(([outcome, ms]) => own.get(outcome) <= (readsClock ? Infinity : ms));
}
