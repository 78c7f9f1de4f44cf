// The picture itself: the sentence for the step, each loop, and the reason for the running task.
import { useLayoutEffect } from 'preact/hooks';
import { revealChange } from '../reveal';
import type { Session, Shown } from '../session';
import { useTravel } from '../travel';
import { Prose, useVoice } from '../voice';
import { openDrawer } from './drawer';
import { formatMs, LaneView } from './lane';
import { RacePanel, raceOf } from './race';
import { OtherRun, Why } from './why';

/** Of further lanes, only the one that takes the step is drawn. */
const MOST_LANES = 6;

export function Stage({ session, shown }: { session: Session; shown: Shown }) {
  const { trace, schedule, runner } = shown;
  const { step, playing } = session;
  const stage = useTravel(step);
  const { lane } = trace.step(step);
  const race = raceOf(shown);
  const isAtRace = race?.own.step === step && !playing;
  useLayoutEffect(() => {
    if (stage.current) revealChange(stage.current);
  }, [step, trace, isAtRace]);
  return (
    <div class="stage">
      <div class="narration">
        <p role="status" aria-live={playing ? 'off' : 'polite'}><Prose text={useVoice().narrate(trace, step)} /></p>
        <span class="clock"><b>{formatMs(trace.time[step])}</b>{trace.raw.clock} clock</span>
      </div>
      {isAtRace && <RacePanel session={session} shown={shown} race={race} />}
      {schedule !== runner.firstSchedule && (
        <p class="detour">
          <span>{trace.raw.clock === 'real' ? 'This run is on the real clock.' : <>This is another order: <code>--schedule {schedule}</code></>}</span>
          <OtherRun session={session} shown={shown} schedule={runner.firstSchedule} at={() => step}>Back to the first run</OtherRun>
        </p>
      )}
      <div class={trace.lanes.length > 1 ? 'lanes several' : 'lanes'} ref={stage}>
        {trace.lanes.map((each, index) => each.steps.length > 0 && (index < MOST_LANES || index === lane) && <LaneView key={index} trace={trace} step={step} lane={each} skipped={session.movesIn(trace).skipped} open={(list) => { openDrawer(session, `${list}/${index}`); }} />)}
      </div>
      <Why session={session} shown={shown} race={race} />
    </div>
  );
}
