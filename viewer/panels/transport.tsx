// Play, step and scrub.
import { useEffect, useState } from 'preact/hooks';
import type { Session } from '../session';
import type { Trace } from '../trace';
import { Timeline } from './timeline';

const STEP_MS = 900;
const FASTEST_MS = 30;
const speeds = [0.5, 1, 2, 4, 16, 256];

const icons = {
  'Previous task': 'M6 5h2v14H6zM19 5v14L9 12z',
  'Step back': 'M15.500 4.500 17 6l-6 6 6 6-1.500 1.500L8 12z',
  Play: 'M8 5v14l11-7z',
  Pause: 'M7 5h4v14H7zM13 5h4v14h-4z',
  'Step forward': 'M8.500 4.500 7 6l6 6-6 6 1.500 1.500L16 12z',
  'Next task': 'M16 5h2v14h-2zM5 5v14l10-7z',
};

function Control({ name, act }: { name: keyof typeof icons; act: () => void }) {
  return (
    <button class={name === 'Play' || name === 'Pause' ? 'icon primary' : 'icon'} aria-label={name} title={name} onClick={act}>
      <svg viewBox="0 0 24 24" aria-hidden="true"><path d={icons[name]} /></svg>
    </button>
  );
}

export function Transport({ session, trace }: { session: Session; trace: Trace }) {
  const { step, playing, seek, setStep, setPlaying } = session;
  const [speed, setSpeed] = useState(1);
  const last = trace.length - 1;
  useEffect(() => {
    if (step === last) setPlaying(false);
    if (!playing) return undefined;
    const delay = Math.max(FASTEST_MS, STEP_MS / speed);
    const timer = setTimeout(() => { setStep(Math.min(last, step + Math.round((delay * speed) / STEP_MS))); }, delay);
    return () => { clearTimeout(timer); };
  }, [playing, step, speed, trace]);

  const position = `Step ${(step + 1).toLocaleString('en')} of ${trace.length.toLocaleString('en')}`;
  return (
    <footer>
      <div class="transport">
        <div class="controls">
          <Control name="Previous task" act={() => { seek(trace.taskBefore(step)); }} />
          <Control name="Step back" act={() => { seek(step - 1); }} />
          <Control name={playing ? 'Pause' : 'Play'} act={session.togglePlay} />
          <Control name="Step forward" act={() => { seek(step + 1); }} />
          <Control name="Next task" act={() => { seek(trace.taskAfter(step)); }} />
          <select aria-label="Speed" value={speed} onChange={(event) => { setSpeed(Number(event.currentTarget.value)); }}>
            {speeds.map((value) => <option value={value}>{value}×</option>)}
          </select>
        </div>
        <input type="range" aria-label="Step" aria-valuetext={position} min={0} max={last} value={step}
          onInput={(event) => { seek(event.currentTarget.valueAsNumber); }} />
        <span class="position">{position}</span>
      </div>
      <Timeline trace={trace} step={step} seek={seek} />
    </footer>
  );
}
