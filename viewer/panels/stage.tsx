// The picture itself: the sentence for the step, each loop, and the reason for the running task.
import type { Session, Shown } from '../session';
import { useTravel } from '../travel';
import { Prose, useVoice } from '../voice';
import { Findings } from './findings';
import { formatMs, LaneView } from './lane';
import { OtherRun, Why } from './why';

export function Stage({ session, shown }: { session: Session; shown: Shown }) {
  const { trace, schedule, runner } = shown;
  const { step, playing } = session;
  const stage = useTravel(step);
  return (
    <div class="stage">
      <div class="narration">
        <p role="status" aria-live={playing ? 'off' : 'polite'}><Prose text={useVoice().narrate(trace, step)} /></p>
        <span class="clock"><b>{formatMs(trace.time[step])}</b>{trace.raw.clock} clock</span>
      </div>
      {schedule !== runner.firstSchedule && (
        <p class="detour">
          <span>{trace.raw.clock === 'real' ? 'This run is on the real clock.' : <>This is another order: <code>--schedule {schedule}</code></>}</span>
          <OtherRun session={session} shown={shown} schedule={runner.firstSchedule} at={() => step}>Back to the first run</OtherRun>
        </p>
      )}
      <div class="lanes" ref={stage}>
        {trace.lanes.map((lane) => lane.steps.length > 0 && <LaneView trace={trace} step={step} lane={lane} />)}
      </div>
      <Why session={session} shown={shown} />
      <Findings session={session} shown={shown} />
    </div>
  );
}
