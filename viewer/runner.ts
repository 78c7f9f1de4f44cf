// Where runs come from: the playground's server, or those that were written into the page.
import type { Picture, Program, RawTrace, Searches } from './formats';

const USUAL = 's1';
/** Stands in the place of a schedule. */
export const REAL_CLOCK = `real:${USUAL}`;

/** The same for the usual order, where a program's options ask for another. */
const TRULY_USUAL = `virtual:${USUAL}`;
const setsOrder = (option: string) => /^--(seed|schedule|clock)=/.test(option);

/** What to ask a runner for, to get the order that has this ID. */
export const keyOf = ({ program }: Runner, schedule: string) => (schedule === USUAL && program?.options.some(setsOrder) ? TRULY_USUAL : schedule);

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
      let { options } = program;
      if (schedule !== USUAL) {
        options = options.filter((option) => !setsOrder(option));
        if (schedule !== TRULY_USUAL) options.push(schedule === REAL_CLOCK ? '--clock=real' : `--schedule=${schedule}`);
      }
      return ((await ask('run', { ...program, options })) as Picture).run;
    },
    check: () => ask('check', program) as Promise<Searches>,
  };
}

export function storedRunner(picture: Picture): Runner {
  const firstSchedule = picture.run.clock === 'real' ? REAL_CLOCK : picture.run.schedule;
  const find = (schedule: string) => (schedule === firstSchedule ? picture.run : picture.other_runs[schedule]);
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
