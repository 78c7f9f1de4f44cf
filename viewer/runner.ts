// Where runs come from: the playground's server, or those that were written into the page.
import type { Picture, Program, RawTrace, Searches } from './formats';

export const USUAL = 's2';
/** What stood in its place in the addresses and exports of the first release. */
const USUAL_1 = 's1';
/** Stands in the place of a schedule. */
export const REAL_CLOCK = `real:${USUAL}`;

/** The same for the usual order, where a program's options ask for another. */
const TRULY_USUAL = `virtual:${USUAL}`;
const setsOrder = (option: string) => /^--(seed|schedule|clock)=/.test(option);

/** What to ask a runner for, to get the order that has this ID. */
export const keyOf = ({ program }: Runner, schedule: string) => ([USUAL, USUAL_1].includes(schedule) && program?.options.some(setsOrder) ? `virtual:${schedule}` : schedule);

/** The options that give the run which has this key. */
function optionsFor(key: string, options: string[]): string[] {
  if (key === USUAL) return options;
  if (key === USUAL_1 && options.some((option) => /^--(schedule=s1|clock=)/.test(option))) return options;
  const rest = options.filter((option) => !setsOrder(option) || (key === USUAL_1 && option.startsWith('--seed=')));
  if (key === TRULY_USUAL) return rest;
  return [...rest, key.startsWith('real:') ? '--clock=real' : `--schedule=${key.replace('virtual:', '')}`];
}

export interface Runner {
  /** Undefined if the page does not hold the program, only its runs. */
  program?: Program;
  /** What draws a run that the page does not hold, given its schedule. */
  command?: string;
  firstSchedule: string;
  has(schedule: string): boolean;
  run(schedule: string): Promise<RawTrace>;
  check(): Promise<Searches>;
}

async function ask(want: 'run' | 'check', { files, options }: Program): Promise<unknown> {
  const body = JSON.stringify({ want, files, options });
  const response = await fetch('/run', { method: 'POST', body }).catch(() => {
    throw new Error('The playground’s server does not answer. Is gyre serve still running?');
  });
  if (!response.ok) throw new Error((await response.text()).replace(/^gyre: (.)/, (_, first: string) => first.toUpperCase()));
  return response.json();
}

export function liveRunner(program: Program): Runner {
  return {
    program,
    firstSchedule: USUAL,
    has: () => true,
    async run(schedule) {
      const options = optionsFor(schedule, program.options);
      return ((await ask('run', { ...program, options })) as Picture).run;
    },
    check: () => ask('check', program) as Promise<Searches>,
  };
}

export function storedRunner(picture: Picture): Runner {
  const firstSchedule = picture.run.clock === 'real' ? REAL_CLOCK : picture.run.schedule;
  const find = (schedule: string) => (schedule === firstSchedule ? picture.run : (picture.other_runs[schedule] ?? (schedule === REAL_CLOCK ? picture.other_runs[`real:${USUAL_1}`] : undefined)));
  return {
    command: picture.command,
    firstSchedule,
    has: (schedule) => find(schedule) !== undefined,
    run(schedule) {
      const run = find(schedule);
      return run ? Promise.resolve(run) : Promise.reject(new Error('This page does not hold that run.'));
    },
    check: () => (picture.check ? Promise.resolve(picture as Searches) : Promise.reject(new Error('This page holds only its runs, and no search for other orders.'))),
  };
}
