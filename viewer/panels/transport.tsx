// Play, step and scrub.
import { useLayoutEffect, useMemo } from 'preact/hooks';
import { IconButton } from '../icons';
import { saveImage } from '../image';
import type { Session } from '../session';
import type { Trace } from '../trace';
import { Timeline } from './timeline';

const STEP_MS = 900;
const FASTEST_MS = 30;
const speeds = [0.5, 1, 2, 4, 16, 256];

export function Transport({ session, trace }: { session: Session; trace: Trace }) {
  const { step, playing, seek, move, kept } = session;
  const speed = speeds.find((each) => String(each) === kept.speed) ?? 1;
  useLayoutEffect(() => {
    if (!playing) return undefined;
    const delay = Math.max(FASTEST_MS, STEP_MS / speed);
    const timer = setTimeout(() => { session.advance(Math.round((delay * speed) / STEP_MS)); }, delay);
    return () => { clearTimeout(timer); };
  }, [playing, step, speed, trace]);

  const controls = useMemo(() => (
    <div class="controls">
      <IconButton icon="previous" label="Previous task" act={() => { seek((from) => trace.taskBefore(from)); }} />
      <IconButton icon="back" label="Step back" act={() => { move('back'); }} />
      <IconButton icon={playing ? 'pause' : 'play'} label={playing ? 'Pause' : 'Play'} kind="primary" act={session.togglePlay} />
      <IconButton icon="forward" label="Step forward" act={() => { move('forward'); }} />
      <IconButton icon="next" label="Next task" act={() => { seek((from) => trace.taskAfter(from)); }} />
      <IconButton icon="over" label="Step over" act={() => { move('over'); }} />
      <IconButton icon="out" label="Step out" act={() => { move('out'); }} />
      <select aria-label="Speed" value={speed} onChange={(event) => { session.keep({ speed: event.currentTarget.value }); }}>
        {speeds.map((value) => <option value={value}>{value}×</option>)}
      </select>
    </div>
  ), [trace, playing, speed]);
  const position = `Step ${(step + 1).toLocaleString('en')} of ${trace.length.toLocaleString('en')}`;
  return (
    <footer>
      <div class="transport">
        {controls}
        <input type="range" aria-label="Step" aria-valuetext={position} min={0} max={trace.length - 1} value={step}
          onInput={(event) => { seek(event.currentTarget.valueAsNumber); }} />
        <span class="position">{position}</span>
        <IconButton icon="image" label="Save this step as an image" act={() => void saveImage(session)} />
      </div>
      {!kept.compact && <Timeline session={session} trace={trace} />}
    </footer>
  );
}
