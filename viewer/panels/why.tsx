// Why the running task was the one to run, and the way into each other order.
import type { Search } from '../formats';
import { keyOf } from '../runner';
import type { Session, Shown } from '../session';
import { countUpTo } from '../spans';
import { type Choice, type Item, NONE } from '../tables';
import type { Trace } from '../trace';
import { Prose, useVoice } from '../voice';
import { Account } from './account';
import type { OpenRace } from './race';

interface Props {
  session: Session;
  shown: Shown;
}

/** A button that shows another run, or the command for it if the page does not hold that run. */
export function OtherRun({ session, shown, schedule, at, children }: Props & { schedule: string; at?: (trace: Trace) => number; children: string }) {
  if (!shown.runner.has(schedule))
    return <span class="more">Not in this page: <code>{shown.runner.command} {schedule.startsWith('real:') ? '--clock real' : `--schedule ${schedule}`}</code></span>;
  const open = () => {
    void session.open(shown.runner, keyOf(shown.runner, schedule), at);
    if (/^(outcomes|predict)/.test(session.kept.view ?? '')) location.hash = 'picture';
  };
  return <button onClick={open}>{children}</button>;
}

function Options({ choice, race, ...props }: Props & { choice: Choice; race?: OpenRace }) {
  const voice = useVoice();
  const { trace } = props.shown;
  const number = trace.choices.indexOf(choice);
  const taken = choice.options[choice.taken].item;
  const detailOf = (item: number, schedule: string) => {
    if (item === NONE || taken === NONE || voice.itemName(trace, item) !== voice.itemName(trace, taken)) return undefined;
    if (race?.other.schedule === schedule && race.other.detail) return race.other.detail;
    return item < taken ? 'an earlier one' : 'a later one';
  };
  const describe = ({ item, lateMs, schedule }: Choice['options'][number], index: number) => {
    const detail = detailOf(item, schedule);
    if (choice.kind === 'cut') return `${voice.say('why', 'cut', trace)} ${trace.string(choice.departure).split('\n')[index]}.`;
    if (choice.departure !== NONE) {
      const standard = choice.kind === 'rare-departure' ? 0 : 1;
      return `${trace.string(choice.departure)}. ${index === standard ? 'The standard says otherwise.' : 'This run follows the standard.'}`;
    }
    if (choice.kind === 'timing') return voice.say('why', item === NONE ? 'timing-none' : 'timing-ready', trace, { item, detail });
    if (choice.kind === 'lateness' && index > 0 && !lateMs) return voice.say('why', 'early', trace);
    if (choice.kind !== 'task') return `${voice.say('why', choice.kind, trace)} ${lateMs ? `Here, by ${lateMs} ms.` : ''}`;
    return voice.say('why', lateMs ? 'other-late' : 'other', trace, { item, detail, amount: lateMs });
  };
  return (
    <>
      {choice.options.map((option, index) => index !== choice.taken && (
        <li>
          <span><Prose text={describe(option, index)} /></span>
          <OtherRun {...props} schedule={option.schedule} at={(other) => other.choices.at(number)?.step ?? 0}>Run the other one instead</OtherRun>
        </li>
      ))}
      {choice.count > choice.options.length && <li class="more">+{choice.count - choice.options.length} more</li>}
    </>
  );
}

const badges = {
  only: 'No choice here',
  sampled: 'Not guaranteed',
  bounded: 'Unless very late',
  usual: 'Not guaranteed',
  forced: 'Not guaranteed',
  timing: 'Not guaranteed',
  timed: 'Given the timing so far',
  unknown: 'Not recorded',
  unrecorded: 'Not recorded',
};

/** On what grounds the task that starts at this step was the one. */
function groundsOf({ choices, raw, taskStarts }: Trace, start: number, item: Item, check?: Search): keyof typeof badges {
  if (raw.choices_end === 0) return 'unrecorded';
  if (raw.choices_end !== NONE && start >= raw.choices_end) return 'unknown';
  const pick = choices.find(({ kind, step }) => kind === 'task' && step === start);
  if (pick) return pick.taken ? 'forced' : 'usual';
  const timing = choices.findLast(({ kind, step }) => kind === 'timing' && step <= start);
  if (timing?.step === start) return 'timing';
  if (check?.sampled.length && start > taskStarts[0]) return 'sampled';
  if (timing) return 'timed';
  return item.boundMattered ? 'bounded' : 'only';
}

export function Why({ session, shown, race }: Props & { race?: OpenRace }) {
  const voice = useVoice();
  const { trace } = shown;
  const { step } = session;
  const start = trace.task[step] === NONE ? trace.taskStarts[countUpTo(trace.taskStarts, step) - 1] ?? NONE : trace.started[trace.task[step]];
  const title = <h2>{voice.say('why', 'title', trace)}</h2>;
  const toRace = race && race.own.step !== step && <button class="link" onClick={() => { session.seek(race.own.step); }}>Show the race</button>;
  if (start === NONE) return <section class="panel why"><header>{title}{toRace}</header><p class="more">Nothing has run yet.</p></section>;

  const item = trace.item(trace.step(start).subject);
  const choices = trace.choices.filter((choice) => choice.step >= start && choice.step <= step);
  const check = typeof session.searches === 'object' ? session.searches.check : undefined;
  const key = groundsOf(trace, start, item, check);
  // One run shows only that nothing else could run in it. A guarantee is for `check` to give.
  const isGuaranteed = check?.verdict === 'guaranteed';
  const followsChoices = (trace.choices.at(0)?.step ?? start) < start;
  const badge = key === 'only' && isGuaranteed ? 'Guaranteed' : badges[key];
  const detail = race?.own.step === start ? race.own.detail : undefined;
  return (
    <section class="panel why">
      <header>
        {title}
        <span class={`badge ${key === 'only' && !isGuaranteed ? '' : key}`}>{badge}{key === 'only' && followsChoices && ', given the earlier choices'}</span>
        {toRace}
        {trace.added[item.id] > 0 && <button class="link" onClick={() => { session.seek(trace.added[item.id]); }}>What scheduled it?</button>}
      </header>
      <p><Prose text={voice.say('why', key, trace, { item: item.id, detail })} />{isGuaranteed && choices.length > 0 && ' Either way, the outcome is the same.'}</p>
      {key === 'sampled' && <Account text={check?.untried} />}
      <ul>{choices.map((choice) => <Options session={session} shown={shown} choice={choice} race={race} />)}</ul>
    </section>
  );
}
