// The program that is open: its current run, the step that is shown, and what `check` found.
import { useRef, useState } from 'preact/hooks';
import type { Searches } from './formats';
import type { Runner } from './runner';
import { Trace } from './trace';

export interface Shown {
  runner: Runner;
  schedule: string;
  trace: Trace;
}

export type Session = ReturnType<typeof useSession>;

const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

export function useSession() {
  const [shown, setShown] = useState<Shown>();
  const [step, setStep] = useState(0);
  const [playing, setPlaying] = useState(false);
  const [searches, setSearches] = useState<Searches | string>();
  const [problem, setProblem] = useState('');
  const [busy, setBusy] = useState(false);
  const latest = useRef<{ ticket: number; checked?: Runner }>({ ticket: 0 }).current;

  async function check(runner: Runner) {
    latest.checked = runner;
    setSearches(undefined);
    const found = await runner.check().catch(messageOf);
    if (latest.checked === runner) setSearches(found);
  }

  /** `at` picks the step to show. An answer that a later request has overtaken is dropped. */
  async function open(runner: Runner, schedule = runner.firstSchedule, at: (trace: Trace) => number = () => 0, play = false) {
    const ticket = ++latest.ticket;
    setBusy(true);
    const trace = await runner.run(schedule).then((raw) => new Trace(raw)).catch(messageOf);
    if (ticket !== latest.ticket) return;
    setBusy(false);
    setProblem(typeof trace === 'string' ? trace : '');
    if (typeof trace === 'string') return;
    setShown({ runner, schedule, trace });
    setStep(Math.max(0, Math.min(at(trace), trace.length - 1)));
    setPlaying(play);
    if (runner !== latest.checked) void check(runner);
  }

  function seek(to: number | ((from: number) => number)) {
    setPlaying(false);
    setStep((from) => Math.max(0, Math.min(typeof to === 'number' ? to : to(from), (shown?.trace.length ?? 1) - 1)));
  }

  function togglePlay() {
    if (!playing && step === (shown?.trace.length ?? 0) - 1) setStep(0);
    setPlaying(!playing);
  }

  const fail = (error: unknown) => {
    setProblem(messageOf(error));
  };
  return { shown, step, playing, searches, problem, busy, open, seek, togglePlay, setStep, setPlaying, fail };
}
