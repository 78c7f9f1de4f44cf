// Lists of tasks and microtasks: all those of the run, or all that one part of a lane holds now.
import { useMemo } from 'preact/hooks';
import { Picker } from '../rows';
import { countUpTo } from '../spans';
import { type Item, NONE } from '../tables';
import type { Trace } from '../trace';
import { useVoice, type Voice } from '../voice';
import { type DrawerProps, Query, Sheet } from './drawer';
import { colourOf, formatMs, typeOf } from './lane';

interface Row {
  name: string;
  colour: string;
  details: (string | false | undefined)[];
  place?: { file: number; line: number };
}

const spell = (trace: Trace, place?: Row['place']) => place && place.file !== NONE && `${trace.files[place.file].name}:${place.line}`;

function describe(trace: Trace, voice: Voice, item: Item): Row {
  // As on its chip: a microtask is placed at its function, and a task at what scheduled it.
  const callee = item.callee === NONE ? undefined : trace.callee(item.callee);
  const place = (item.queue.holdsMicrotasks ? callee : undefined) ?? trace.place(item.site) ?? callee;
  const name = item.callee === NONE ? typeOf(voice, item) : trace.calleeLabel(item.callee);
  return { name, place, colour: colourOf(item), details: [voice.label('queue', item.queue.name), trace.lanes[item.lane].name, spell(trace, place)] };
}

function draw({ name, colour, details }: Row, aside: string) {
  return { content: <><b class={colour}>{name}</b><span class="aside">{aside}</span><small>{details.filter(Boolean).join(' · ')}</small></> };
}

/** In the order in which they started, and then those that never did. */
function itemsOf(trace: Trace): number[] {
  const [started, others]: number[][] = [[], []];
  trace.started.forEach((step, id) => {
    if (step !== NONE) started.push(id);
    else if (trace.added[id] !== NONE) others.push(id);
  });
  return started.sort((a, b) => trace.started[a] - trace.started[b]).concat(others);
}

function matcher(trace: Trace, voice: Voice, query: string, only: string): (id: number) => boolean {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  // A long run has the same few tasks again and again.
  const answers = new Map<string, boolean>();
  const matches = (item: Item) => {
    const { name, details } = describe(trace, voice, item);
    const text = [name, item.type, item.queue.name, ...details.filter(Boolean)].join(' ').toLowerCase();
    const kinds = ['', item.queue.holdsMicrotasks ? 'microtasks' : 'tasks', `queue ${item.queue.name}`];
    return kinds.includes(only) && words.every((word) => text.includes(word));
  };
  return (id) => {
    const item = trace.item(id);
    const key = `${item.callee} ${item.site} ${item.lane} ${item.type} ${item.queue.name}`;
    return answers.get(key) ?? Boolean(answers.set(key, matches(item)).get(key));
  };
}

export function TaskList({ session, trace, picked }: DrawerProps) {
  const voice = useVoice();
  const { query = '', only = '' } = session.kept;
  const all = useMemo(() => itemsOf(trace), [trace]);
  const ids = useMemo(() => (query || only ? all.filter(matcher(trace, voice, query, only)) : all), [all, voice, query, only]);
  const starts = useMemo(() => ids.map((id) => trace.started[id]).filter((step) => step !== NONE), [ids]);
  const latest = countUpTo(starts, session.step) - 1;
  const queues = trace.queues.filter((_, index) => trace.lanes.some((lane) => lane.queues[index]));
  const row = (index: number) => draw(describe(trace, voice, trace.item(ids[index])), index < starts.length ? formatMs(trace.time[starts[index]]) : 'not run');
  const pick = (index: number) => {
    session.seek(starts[index] ?? trace.added[ids[index]]);
    picked();
  };
  return (
    <Sheet session={session} title="Tasks">
      <Query session={session} label="Name, file or queue" />
      <select aria-label="Kind of task" value={only} onChange={(event) => { session.keep({ only: event.currentTarget.value }); }}>
        <option value="">Tasks and microtasks</option>
        <option value="tasks">Only tasks</option>
        <option value="microtasks">Only microtasks</option>
        {queues.map(({ name }) => <option value={`queue ${name}`}>Queue: {voice.label('queue', name)}</option>)}
      </select>
      <p class="more" role="status">{ids.length.toLocaleString('en')} of {all.length.toLocaleString('en')}{trace.marks.length > 0 && ' that were recorded'}</p>
      <Picker label="Tasks" count={ids.length} row={row} pick={pick} subject={ids} current={latest < 0 ? undefined : latest} />
    </Sheet>
  );
}

/** The panel's name is "LIST/LANE". */
export function LaneList({ session, trace, picked }: DrawerProps) {
  const voice = useVoice();
  const { step, kept } = session;
  const [list, laneIndex] = (kept.panel ?? '').split('/');
  const lane = trace.lanes.at(Number(laneIndex)) ?? trace.lanes[0];
  const queue = Number(list.slice('queue-'.length));
  const frames = list === 'stack' ? trace.stack(trace.lastStepOf(lane, step), Infinity).frames : [];
  const spans = list === 'waiting' || list === 'paused' ? lane[list] : list.startsWith('queue-') ? lane.queues[queue] : undefined;
  const ids = spans?.at(step, Infinity).ids ?? [];
  const call = (callee: number, place: Row['place']): Row => ({ name: trace.calleeLabel(callee), colour: 'stack', place, details: [spell(trace, place)] });
  const rowAt = (index: number) => {
    if (list === 'stack') return call(frames[index].callee, frames[index]);
    return list === 'paused' ? call(trace.step(ids[index]).subject, trace.placeOf(ids[index])) : describe(trace, voice, trace.item(ids[index]));
  };
  const aside = (index: number) => {
    const due = list === 'waiting' ? trace.item(ids[index]).dueMs : -1;
    return due < 0 ? `#${(index + 1).toLocaleString('en')}` : `in ${formatMs(Math.max(0, due - trace.time[step]))}`;
  };
  const pick = (index: number) => {
    const { place } = rowAt(index);
    if (place && place.file !== NONE) session.keep({ file: trace.files[place.file].name, line: String(place.line) });
    picked();
  };
  const name = list.startsWith('queue-') ? voice.label('queue', trace.queues.at(queue)?.name ?? '') : voice.label(list === 'waiting' && trace.hasPhases ? 'outside' : list);
  const count = frames.length + ids.length;
  return (
    <Sheet session={session} title={name}>
      <p class="more">{count.toLocaleString('en')} at this step{lane.name && `, in ${lane.name}`}</p>
      <Picker label={name} count={count} row={(index) => draw(rowAt(index), aside(index))} pick={pick} subject={kept.panel} />
    </Sheet>
  );
}
