// Why the running task was the one to run, and the way into each other order.
import type { Session, Shown } from '../session';
import { countUpTo } from '../spans';
import { type Choice, type Item, NONE } from '../tables';
import type { Trace } from '../trace';
import { Prose, useVoice } from '../voice';

interface Props {
  session: Session;
  shown: Shown;
}

/** A button that shows another run, or the command for it if the page does not hold that run. */
export function OtherRun({ session, shown, schedule, at, children }: Props & { schedule: string; at?: (trace: Trace) => number; children: string }) {
  if (!shown.runner.has(schedule))
    return <span class="more">Not in this page: <code>gyre view {shown.trace.files[0].name} {schedule.startsWith('real:') ? '--clock real' : `--schedule ${schedule}`}</code></span>;
  const open = () => {
    void session.open(shown.runner, schedule, at);
    if (/^(outcomes|predict)/.test(session.kept.view ?? '')) location.hash = 'picture';
  };
  return <button onClick={open}>{children}</button>;
}

function Options({ choice, ...props }: Props & { choice: Choice }) {
  const voice = useVoice();
  const { trace } = props.shown;
  const number = trace.choices.indexOf(choice);
  const describe = (item: number, lateMs: number, index: number) => {
    if (choice.departure !== NONE) {
      const standard = choice.kind === 'rare-departure' ? 0 : 1;
      return `${trace.string(choice.departure)}. ${index === standard ? 'The standard says otherwise.' : 'This run follows the standard.'}`;
    }
    if (choice.kind === 'timing') return voice.say('why', item === NONE ? 'timing-none' : 'timing-ready', trace, { item });
    if (choice.kind === 'lateness' && index > 0 && !lateMs) return voice.say('why', 'early', trace);
    if (choice.kind !== 'task') return `${voice.say('why', choice.kind, trace)} ${lateMs ? `Here, by ${lateMs} ms.` : ''}`;
    return voice.say('why', lateMs ? 'other-late' : 'other', trace, { item, amount: lateMs });
  };
  return (
    <>
      {choice.options.map(({ item, lateMs, schedule }, index) => index !== choice.taken && (
        <li>
          <span><Prose text={describe(item, lateMs, index)} /></span>
          <OtherRun {...props} schedule={schedule} at={(other) => other.choices.at(number)?.step ?? 0}>Run the other one instead</OtherRun>
        </li>
      ))}
      {choice.count > choice.options.length && <li class="more">+{choice.count - choice.options.length} more</li>}
    </>
  );
}

const badges = {
  only: 'Guaranteed',
  bounded: 'Unless very late',
  usual: 'Not guaranteed',
  forced: 'Not guaranteed',
  timing: 'Not guaranteed',
  timed: 'Given the timing so far',
  unknown: 'Not recorded',
};

/** On what grounds the task that starts at this step was the one. */
function groundsOf({ choices, raw }: Trace, start: number, item: Item): keyof typeof badges {
  if (raw.choices_end !== NONE && start >= raw.choices_end) return 'unknown';
  const pick = choices.find(({ kind, step }) => kind === 'task' && step === start);
  if (pick) return pick.taken ? 'forced' : 'usual';
  const timing = choices.findLast(({ kind, step }) => kind === 'timing' && step <= start);
  if (timing) return timing.step === start ? 'timing' : 'timed';
  return item.boundMattered ? 'bounded' : 'only';
}

export function Why({ session, shown }: Props) {
  const voice = useVoice();
  const { trace } = shown;
  const { step } = session;
  const start = trace.task[step] === NONE ? trace.taskStarts[countUpTo(trace.taskStarts, step) - 1] ?? NONE : trace.started[trace.task[step]];
  const title = <h2>{voice.say('why', 'title', trace)}</h2>;
  if (start === NONE) return <section class="panel why"><header>{title}</header><p class="more">Nothing has run yet.</p></section>;

  const item = trace.item(trace.step(start).subject);
  const choices = trace.choices.filter((choice) => choice.step >= start && choice.step <= step);
  const key = groundsOf(trace, start, item);
  return (
    <section class="panel why">
      <header>
        {title}
        <span class={`badge ${key}`}>{badges[key]}{key === 'only' && (trace.choices.at(0)?.step ?? start) < start && ', given the earlier choices'}</span>
        {trace.added[item.id] > 0 && <button class="link" onClick={() => { session.seek(trace.added[item.id]); }}>What scheduled it?</button>}
      </header>
      <p><Prose text={voice.say('why', key, trace, { item: item.id })} /></p>
      <ul>{choices.map((choice) => <Options session={session} shown={shown} choice={choice} />)}</ul>
    </section>
  );
}
