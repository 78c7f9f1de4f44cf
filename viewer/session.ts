// The program that is open: its current run, the step that is shown, and what `check` found.
import { useRef } from 'preact/hooks';
import type { Kept } from './address';
import type { Searches } from './formats';
import { useLive } from './live';
import { Moves } from './moves';
import type { Runner } from './runner';
import { Trace } from './trace';

export interface Shown {
  runner: Runner;
  schedule: string;
  trace: Trace;
}

interface State {
  shown?: Shown;
  step: number;
  playing: boolean;
  searches?: Searches | string;
  problem: string;
  busy: boolean;
  /** The rest of the screen's state. What a panel puts here is in the address, and so survives a reload and Back. */
  kept: Kept;
}

export type Session = ReturnType<typeof useSession>;

const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));
const within = (trace: Trace | undefined, step: number) => Math.max(0, Math.min(step, (trace?.length ?? 1) - 1));
const isEditing = () => Boolean(document.activeElement?.closest('.editor'));

export function useSession() {
  const [now, update] = useLive<State>({ step: 0, playing: false, problem: '', busy: false, kept: {} });
  const latest = useRef<{ ticket: number; checked?: Runner; moves?: Moves }>({ ticket: 0 }).current;

  function keep(change: Kept) {
    update({ kept: { ...now.kept, ...change } });
  }

  /** The code follows the run again, unless someone is typing in it. */
  function followRun() {
    if ((now.kept.file ?? now.kept.line) && !isEditing()) keep({ file: undefined, line: undefined });
  }

  async function check(runner: Runner) {
    latest.checked = runner;
    update({ searches: undefined });
    const searches = await runner.check().catch(messageOf);
    if (latest.checked === runner) update({ searches });
  }

  /** `at` picks the step to show; a run that is not played opens at its race. An answer that a later request has overtaken is dropped. */
  async function open(runner: Runner, schedule = runner.firstSchedule, at?: (trace: Trace) => number, play = false) {
    const ticket = ++latest.ticket;
    followRun();
    update({ busy: true });
    const trace = await runner.run(schedule).then((raw) => new Trace(raw)).catch(messageOf);
    if (ticket !== latest.ticket) return;
    update({ busy: false, problem: typeof trace === 'string' ? trace : '' });
    if (typeof trace === 'string') return;
    update({ shown: { runner, schedule, trace }, step: within(trace, at?.(trace) ?? (play ? 0 : trace.raceStep)), playing: play });
    if (runner !== latest.checked) void check(runner);
  }

  function close() {
    latest.checked = undefined;
    update({ shown: undefined, searches: undefined, step: 0, playing: false });
  }

  function movesIn(trace: Trace): Moves {
    const { skip = '' } = now.kept;
    if (latest.moves?.trace !== trace || latest.moves.rules !== skip) latest.moves = new Moves(trace, skip);
    return latest.moves;
  }

  function seek(to: number | ((from: number) => number)) {
    followRun();
    update({ playing: false, step: within(now.shown?.trace, typeof to === 'number' ? to : to(now.step)) });
  }

  function move(how: 'forward' | 'back' | 'over' | 'out') {
    if (now.shown) seek(movesIn(now.shown.trace)[how](now.step));
  }

  /** Plays that many steps. */
  function advance(count: number) {
    if (!now.shown || !now.playing) return;
    const moves = movesIn(now.shown.trace);
    let { step } = now;
    for (let taken = 0; taken < count; taken++) step = moves.forward(step);
    update({ step, playing: step < moves.trace.length - 1 });
  }

  function togglePlay() {
    if (now.playing) {
      update({ playing: false });
      return;
    }
    followRun();
    update({ playing: true, step: now.step === within(now.shown?.trace, Infinity) ? 0 : now.step });
  }

  /** Puts back a screen of the run that is shown, or of one that is on its way. */
  function restore(kept: Kept) {
    update({ kept, playing: false });
  }

  const fail = (error: unknown) => {
    update({ problem: messageOf(error) });
  };
  return { ...now, now: now as Readonly<State>, open, close, seek, move, movesIn, advance, togglePlay, keep, restore, fail };
}
