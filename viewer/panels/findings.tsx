// Diagnostics, notes, and where the trace was folded or cut.
import { REAL_CLOCK } from '../runner';
import type { Session, Shown } from '../session';
import { NONE } from '../tables';
import { Prose, useVoice } from '../voice';
import { OtherRun } from './why';

/** A run that a limit stopped says so at every step, since its end may be a long way off. */
export function Stopped({ session, shown: { trace } }: { session: Session; shown: Shown }) {
  const voice = useVoice();
  const found = trace.raw.findings.find(({ kind }) => kind === 'stopped');
  if (!found) return null;
  const step = trace.step(found.step);
  return (
    <p class="problem stopped">
      <Prose text={voice.say('findings', step.site === NONE ? 'stopped' : 'stopped:placed', trace, { step })} />{' '}
      <button class="link" onClick={() => { session.seek(found.step); }}>Show where</button>
    </p>
  );
}

export function Findings({ session, shown }: { session: Session; shown: Shown }) {
  const voice = useVoice();
  const { trace } = shown;
  const marks = ['fold', 'cut'].flatMap((kind) => trace.marks.find((step) => trace.kind(step) === kind) ?? []);
  const show = (step: number) => <button class="link" onClick={() => { session.seek(step); }}>Show</button>;
  const findings = trace.raw.findings.filter(({ kind }) => kind !== 'stopped');
  if (!marks.length && !findings.length && !trace.raw.notes.length) return null;
  return (
    <ul class="findings" aria-label="Diagnostics" tabIndex={0}>
      {findings.map(({ kind, item, amount, count, step }) => (
        <li>
          <span><Prose text={voice.say('findings', kind, trace, { item, amount })} />{count > 1 && ` (${count} times)`} {show(step)}</span>
          {kind === 'heavy-task' && <OtherRun session={session} shown={shown} schedule={REAL_CLOCK}>Run on the real clock</OtherRun>}
        </li>
      ))}
      {marks.map((step) => <li><span>{voice.narrate(trace, step)} {show(step)}</span></li>)}
      {trace.raw.notes.map((note) => <li>{trace.string(note)}</li>)}
    </ul>
  );
}
