// Holds gyre against the recordings.
import { execFile } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { binary } from '../support/gyre.mjs';
import { FAILED, UNFINISHED, remove, scratch, writeProgram } from './engines.mjs';
import { inParallel, runsOf } from './recordings.mjs';

// The engines whose order is the usual one. Chromium orders some things by whether a debugger is attached.
export const LEADERS = { browser: ['chromium', 'playwright'], node: ['node'] };

const FIRST_BUDGET_MS = 50;

function gyre(cwd, ...args) {
  return new Promise((resolve) => {
    execFile(binary, [...args, '--json'], { cwd, maxBuffer: 1 << 28 }, (error, stdout, stderr) => {
      resolve(stdout && !error?.signal ? JSON.parse(stdout) : { error: stderr || String(error), output: [], outcomes: [] });
    });
  });
}

const linesOf = ({ output, error }) => (error ? [...output, FAILED] : output);

// Gives each program `usual`, which `run` printed, and unless `budget` is 0 the `report` of `check`.
// If `quick`, there is no search where the engines printed only what `run` did, which every report has.
export async function askGyre(programs, budget, quick) {
  const root = scratch();
  await inParallel(programs, availableParallelism(), async (shared) => {
    for (const program of shared) {
      const cwd = join(root, String(program.seed));
      const args = [program.entry, '--host', program.host];
      writeProgram(cwd, program);
      program.usual = linesOf(await gyre(cwd, 'run', ...args));
      const wanted = budget && (!quick || missingFrom([program.usual.join(' ')], program).length);
      // Most searches soon have every real output, and going on could only add others.
      for (const ms of wanted ? [Math.min(FIRST_BUDGET_MS, budget), budget] : []) {
        const { complete, verdict, outcomes } = await gyre(cwd, 'check', ...args, '-j', '1', '--budget', `${ms}ms`);
        const found = outcomes.map((outcome) => linesOf(outcome).join(' '));
        program.report = { complete: complete ?? true, verdict, missing: missingFrom(found, program) };
        if (program.report.complete || !program.report.missing.length) break;
      }
      remove(cwd);
    }
  });
  remove(root);
}

function missingFrom(found, { runs }) {
  return runs.filter(({ printed }) => {
    if (printed.at(-1) !== UNFINISHED) return !found.includes(printed.join(' '));
    return !found.some((output) => output.startsWith(printed.slice(0, -1).join(' ')));
  });
}

// What the leaders printed in every run without load, if there was more than one and they never varied.
export function steadyOrder(program, leaders = LEADERS[program.host]) {
  const [first, ...others] = leaders.flatMap((engine) => runsOf(program, engine, false)).map(({ printed }) => printed);
  return others.length && first.at(-1) !== UNFINISHED && others.every((printed) => `${printed}` === `${first}`) ? first : undefined;
}

export const missesSteadyOrder = (program, leaders) => `${steadyOrder(program, leaders) ?? program.usual}` !== `${program.usual}`;

// The kinds of the first two callbacks that gyre has the other way round.
function cause(real, usual) {
  const at = real.findIndex((line, index) => line !== usual[index]);
  const kind = (line = 'the end') => line.replace(/\.\d+$/, '');
  return `${kind(real[at])} before ${kind(usual.at(at))}`;
}

export function summarize(programs, leaders) {
  const steady = programs.filter((program) => steadyOrder(program, leaders));
  const missed = steady.filter((program) => missesSteadyOrder(program, leaders));
  const searched = programs.filter(({ report }) => report);
  const count = (items, key) => Object.entries(Object.groupBy(items, key)).map(([name, group]) => [name, group.length]).sort((a, b) => b[1] - a[1]);
  return {
    runs: count(programs.flatMap(({ runs }) => runs), ({ engine, loaded }) => `${engine}${loaded ? ' under load' : ''}`),
    verdicts: count(searched, ({ report }) => report.verdict),
    complete: searched.filter(({ report }) => report.complete).length,
    lacking: searched.filter(({ report }) => report.complete && report.missing.length),
    undecided: searched.filter(({ report }) => !report.complete && report.missing.length),
    steady: steady.length,
    missed,
    causes: count(missed, (program) => cause(steadyOrder(program, leaders), program.usual)),
  };
}
