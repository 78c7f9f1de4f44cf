// Two orders side by side, at the moment that they part.
import { useEffect, useState } from 'preact/hooks';
import type { Race, RaceSide } from '../formats';
import { keyOf, type Runner } from '../runner';
import type { Session, Shown } from '../session';
import { countUpTo } from '../spans';
import { NONE } from '../tables';
import { Trace } from '../trace';
import { shorten } from '../voice';
import { SourceLine } from './account';
import { OtherRun } from './why';

const MOST_LINES = 3;
const LONGEST_LINE = 160;

export interface OpenRace extends Race {
  own: RaceSide;
  other: RaceSide;
}

/** The usual order is a side of every race, so it keeps the one that it was reached from. */
const latestRaces = new WeakMap<Runner, Race>();

export function raceOf({ runner, trace: { raw } }: Shown): OpenRace | undefined {
  if (raw.race) latestRaces.set(runner, raw.race);
  const race = latestRaces.get(runner);
  const index = race?.sides.findIndex(({ schedule }) => schedule === raw.schedule) ?? NONE;
  if (!race || index === NONE || raw.clock === 'real') return undefined;
  return { ...race, own: { ...race.sides[index], step: Math.max(0, race.sides[index].step) }, other: race.sides[1 - index] };
}

/** The trace, or why there is none. */
function useOtherTrace(runner: Runner, schedule: string): Trace | string {
  const [answer, setAnswer] = useState<{ runner: Runner; schedule: string; found: Trace | string }>();
  useEffect(() => {
    const keep = (found: Trace | string) => { setAnswer({ runner, schedule, found }); };
    runner.run(keyOf(runner, schedule)).then((raw) => { keep(new Trace(raw)); }, (error: unknown) => { keep(String(error)); });
  }, [runner, schedule]);
  return answer?.runner === runner && answer.schedule === schedule ? answer.found : 'Running…';
}

const fails = (trace: Trace | string) => typeof trace !== 'string' && trace.firstFailure !== undefined;

function Sequel({ trace, from }: { trace: Trace; from: number }) {
  const later = trace.output.slice(countUpTo(trace.output, from - 1));
  const failure = later.find((step) => trace.kind(step) === 'fail');
  const listed = [...new Set([...later.slice(0, MOST_LINES), ...(failure === undefined ? [] : [failure])])];
  if (!listed.length) return <p class="more">Nothing is printed after this.</p>;
  return (
    <ol class="sequel" aria-label="What is printed next">
      {listed.map((step) => <li class={trace.kind(step)}>{shorten(trace.string(trace.step(step).subject).replace(/\s+/g, ' '), LONGEST_LINE)}</li>)}
      {later.length > listed.length && <li class="more">and {(later.length - listed.length).toLocaleString('en')} more</li>}
    </ol>
  );
}

function Culprit({ side: { name, detail, file, line }, trace }: { side: RaceSide; trace: Trace | string }) {
  if (!name) return <p>No further task runs.</p>;
  const text = typeof trace === 'string' ? undefined : trace.files.find((each) => each.name === file)?.lines.at(line - 1);
  return (
    <>
      <p class="culprit">First <b>{name}{detail && `, ${detail}`}</b>{file && <>, from <span class="place">{file}:{line}</span></>}</p>
      {text && <SourceLine number={line} text={shorten(text.trim(), LONGEST_LINE)} />}
    </>
  );
}

export function RacePanel({ session, shown, race }: { session: Session; shown: Shown; race: OpenRace }) {
  const other = useOtherTrace(shown.runner, race.other.schedule);
  const traces = race.sides.map((side) => (side === race.other ? other : shown.trace));
  const eitherFails = traces.some(fails);
  return (
    <section class="panel race" aria-label="The race">
      <header>
        <h2>{race.other.step === NONE ? 'The race comes after the end of what was recorded' : 'The race: the two orders part here'}</h2>
      </header>
      {race.sides.map((side, index) => {
        const trace = traces[index];
        return (
          <div class={side === race.other ? 'order' : 'order shown'}>
            <h3>
              {index ? (side === race.other ? 'The other order' : 'This order') : 'The usual order'}{' '}
              {eitherFails && typeof trace !== 'string' && <span class={`badge ${fails(trace) ? 'failing' : 'stable'}`}>{fails(trace) ? 'fails' : 'passes'}</span>}
            </h3>
            <Culprit side={side} trace={trace} />
            {side.condition && <p>That happens if {side.condition}.</p>}
            {typeof trace === 'string' ? <p class="more">{trace}</p> : <Sequel trace={trace} from={side.step} />}
            {side === race.other && <OtherRun session={session} shown={shown} schedule={side.schedule} at={() => side.step}>Watch this order</OtherRun>}
          </div>
        );
      })}
      <p class="freedom">{race.why}</p>
    </section>
  );
}
