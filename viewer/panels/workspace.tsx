// One program: its code on one side, and its picture, outcomes or prediction on the other.
import type { ComponentChildren } from 'preact';
import { useErrorBoundary, useLayoutEffect } from 'preact/hooks';
import { formatAddress } from '../address';
import type { Lesson } from '../formats';
import type { Navigation } from '../navigation';
import type { Session } from '../session';
import { Console } from './console';
import { Drawer } from './drawer';
import { Findings, Stopped } from './findings';
import { LessonNotes } from './lessons';
import { Outcomes } from './outcomes';
import { Predict } from './predict';
import { Preview } from './preview';
import { type Draft, ProgramPanel } from './program';
import { linkWith } from './share';
import { Stage } from './stage';
import { Transport } from './transport';

interface Props {
  view: string;
  session: Session;
  draft?: Draft;
  lesson?: Lesson;
}

/** A fault in drawing one step leaves the editor and the controls as they are. */
function Guarded({ session, children }: { session: Session; children: ComponentChildren }) {
  const [error, reset] = useErrorBoundary(reportError) as [unknown, () => void];
  useLayoutEffect(() => { if (error) reset(); }, [session.shown, session.step, session.kept.view]);
  return error ? <p class="problem" role="alert">This cannot be drawn, which is a fault in gyre.</p> : <>{children}</>;
}

export function CompactHeader({ view, navigation }: { view: string; navigation: Navigation }) {
  const address = navigation.address();
  const whole = formatAddress({ ...address, kept: { ...address.kept, compact: undefined } });
  return (
    <header class="corner">
      {view === 'glossary' && <button class="link" onClick={() => { history.back(); }}>Back</button>}
      <a href={linkWith(whole)} target="_blank" rel="noreferrer">Open in gyre</a>
    </header>
  );
}

export function Workspace({ view, session, draft, lesson }: Props) {
  const { shown, searches, step, kept } = session;
  const pending = <p class="stage" role="status">{typeof searches === 'string' ? searches : 'Looking for every order…'}</p>;
  const found = typeof searches === 'object' ? searches : undefined;
  const drawing = view === 'picture';
  return (
    <>
      {shown && drawing && <Stopped session={session} shown={shown} />}
      <main class="workspace" data-view={view} data-large={kept.large} data-drawer={drawing ? kept.panel : undefined}>
        {shown && drawing && kept.panel && <Guarded session={session}><Drawer session={session} trace={shown.trace} draft={draft} /></Guarded>}
        <div class="side">
          {lesson && !kept.compact && <LessonNotes key={lesson.id} lesson={lesson} view={view} />}
          <ProgramPanel session={session} draft={draft} following={drawing} />
          {shown && drawing && (
            <Guarded session={session}>
              <div class="results">
                {shown.trace.pages.length > 0 && <Preview trace={shown.trace} step={step} click={draft?.click} />}
                <Console session={session} trace={shown.trace} />
              </div>
              <Findings session={session} shown={shown} />
            </Guarded>
          )}
        </div>
        <Guarded session={session}>
          {shown && drawing && <Stage session={session} shown={shown} />}
          {shown && view === 'outcomes' && (found ? <Outcomes session={session} shown={shown} search={found.check} /> : pending)}
          {shown && view === 'predict' && (found ? <Predict key={found} session={session} shown={shown} searches={found} /> : pending)}
        </Guarded>
      </main>
      {shown && drawing && <Transport session={session} trace={shown.trace} />}
    </>
  );
}
