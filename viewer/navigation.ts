// Keeps the screen and the browser's history in step, and stores each edit as it is made.
import { useLayoutEffect, useRef } from 'preact/hooks';
import { type Address, formatAddress, isSameProgram, type Kept, parseAddress } from './address';
import { adoptDraftOfTab, findDraft, saveDraft, type StoredDraft } from './drafts';
import { start } from './embedded';
import type { Picture, Program } from './formats';
import { useLive } from './live';
import { liveRunner, type Runner, storedRunner } from './runner';
import type { Session } from './session';
import { firstSubject, firstView, type Subject, subjectOf } from './sources';

/** What goes with an entry of the history. One that a link has just made has none. */
interface Entry {
  draft?: string;
}

interface Work {
  subject: Subject;
  draft?: StoredDraft;
  /** The last edit could not be stored. */
  unsaved: boolean;
  /** How many addresses have been followed. */
  visits: number;
}

export type Navigation = ReturnType<typeof useNavigation>;

/** Firefox takes no address over 1 MB. */
const LONGEST_ADDRESS = 1_000_000;
/** Safari allows 100 changes of address in 10 s. They are spaced out, but for a few that follow a key at once. */
const [PAUSE_MS, BURST, BURST_MS] = [200, 40, 10_000];

const only = (kept: Kept, names: string[]): Kept => Object.fromEntries(names.map((name) => [name, kept[name]]));
const PREFERENCES = ['voice', 'speed', 'compact'];
/** Leaves out what belongs to one run, such as a prediction. */
export const lasting = (kept: Kept) => only(kept, [...PREFERENCES, 'view', 'file', 'panel', 'query', 'skip', 'large', 'axis']);

const storedRunners = new WeakMap<Picture, Runner>();

function runnerOf({ program, picture }: Subject, current?: Runner): Runner | undefined {
  if (program) return isSameProgram(program, current?.program) ? current : liveRunner(program);
  if (picture && !storedRunners.has(picture)) storedRunners.set(picture, storedRunner(picture));
  return picture && storedRunners.get(picture);
}

export function useNavigation(session: Session) {
  const [work, update] = useLive<Work>({ subject: {}, unsaved: false, visits: 0 });
  const writes = useRef<{ times: number[]; timer?: number }>({ times: [] }).current;

  /** The screen as it is. Code that has not run yet has no order and no step. */
  function address(): Address {
    const { shown, step, kept } = session.now;
    const { source, program } = work.subject;
    if (!shown || runnerOf(work.subject, shown.runner) !== shown.runner) return { source, program, kept: program ? lasting(kept) : kept };
    const isReading = !step && /^(glossary|lessons)/.test(kept.view ?? '');
    return { source, program, kept, step: isReading ? undefined : step, schedule: shown.schedule === shown.runner.firstSchedule ? undefined : shown.schedule };
  }

  function write(how: 'replaceState' | 'pushState' = 'replaceState') {
    clearTimeout(writes.timer);
    writes.timer = undefined;
    // With nothing open, the address is one that could not be read. It stays, so that it can be mended.
    if (!Object.values(work.subject).some(Boolean)) return;
    const screen = address();
    const whole = formatAddress(screen.source ? { ...screen, program: undefined } : screen);
    const hash = whole.length > LONGEST_ADDRESS ? formatAddress({ ...screen, program: undefined }) : whole;
    const entry: Entry = { draft: work.draft?.id };
    if (hash === location.hash && JSON.stringify(entry) === JSON.stringify(history.state)) return;
    writes.times = [...writes.times.slice(1 - BURST), performance.now()];
    history[how](entry, '', location.href.replace(/#.*|$/, () => hash));
  }

  /** If a run cannot be had, that of another program must not pass for it. */
  function dropOtherRun() {
    const { shown, busy, problem } = session.now;
    if (problem && !busy && shown && runnerOf(work.subject, shown.runner) !== shown.runner) session.close();
  }

  function show(wanted: Address, draft?: StoredDraft) {
    if (wanted.program && start.mode !== 'playground') throw new Error('This link holds a program, so it opens only in a playground: run gyre serve.');
    const named = wanted.source ? subjectOf(wanted.source) : wanted.program && { program: wanted.program };
    // A draft may have been edited since this address was written.
    const isOutdated = draft && named && !isSameProgram(draft.program, named.program);
    const { schedule, step, kept }: Address = isOutdated ? { kept: lasting(wanted.kept) } : wanted;
    const subject = draft ? { program: draft.program } : (named ?? firstSubject());
    const { shown, busy } = session.now;
    const runner = runnerOf(subject, shown?.runner);
    const preferences = only(session.now.kept, PREFERENCES);
    update({ subject, draft, unsaved: false });
    session.fail('');
    if (shown && !busy && runner === shown.runner && (schedule ?? runner.firstSchedule) === shown.schedule && step !== undefined) session.seek(step);
    else if (runner) void session.open(runner, schedule, step === undefined ? undefined : () => step).then(dropOtherRun);
    session.restore({ ...preferences, ...kept, view: kept.view ?? firstView(subject) });
  }

  function follow() {
    clearTimeout(writes.timer);
    writes.timer = undefined;
    const entry = history.state as Entry | null;
    try {
      const wanted = parseAddress(location.hash);
      const isOnlyView = !entry && work.visits > 0 && !wanted.source && !wanted.program && wanted.step === undefined && !wanted.schedule;
      if (isOnlyView) {
        session.keep({ ...wanted.kept, view: wanted.kept.view ?? firstView(work.subject) });
        write();
      } else show(wanted, entry?.draft ? findDraft(entry.draft) : undefined);
    } catch (error) {
      session.fail(error);
    }
    update({ visits: work.visits + 1 });
  }

  /** With `keepsEarlier`, the program as it was stays among the drafts, and Back returns to it. */
  function edit(program: Program, keepsEarlier = false) {
    if (isSameProgram(program, work.subject.program)) return;
    if (keepsEarlier) write();
    const earlier = work.draft;
    const draft = saveDraft(program, keepsEarlier ? undefined : earlier);
    update({ subject: { program }, draft, unsaved: !draft });
    if (keepsEarlier) write('pushState');
    else if (draft?.id !== earlier?.id) write();
  }

  /** An example's name may mean other code in another gyre, so a link holds the code itself. */
  function share(): string | undefined {
    update({ subject: { program: work.subject.program } });
    write();
    return location.hash.startsWith('#v1.') ? location.href : undefined;
  }

  useLayoutEffect(() => {
    if (start.mode === 'playground') adoptDraftOfTab();
    follow();
    addEventListener('popstate', follow);
    // A click may lead away, before or after it has changed the screen.
    const flush = ({ target }: Event) => {
      const isBehind = writes.timer !== undefined || session.now.playing || (target instanceof Element && target.closest('a'));
      if (isBehind && !session.now.busy) write();
    };
    for (const capture of [true, false]) addEventListener('click', flush, capture);
    addEventListener('keyup', (event) => {
      if (writes.times.length < BURST || performance.now() - writes.times[0] > BURST_MS) flush(event);
    });
    addEventListener('beforeunload', (event) => { if (work.unsaved) event.preventDefault(); });
  }, []);

  useLayoutEffect(() => {
    if (writes.timer !== undefined || session.busy) return;
    writes.timer = setTimeout(() => {
      writes.timer = undefined;
      if (!session.now.busy) write();
    }, (writes.times.at(-1) ?? -PAUSE_MS) + PAUSE_MS - performance.now());
    // Each address enters the browser's list of visits, so the steps of a run that plays are left out.
  }, [session.playing || session.step, session.shown, session.busy, session.kept, work.subject, work.visits]);

  return { ...work, work: work as Readonly<Work>, address, edit, share };
}
