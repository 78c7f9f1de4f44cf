// One event loop at one step: its stack, what waits outside it, and its queues.
import type { ComponentChildren } from 'preact';
import { countUpTo, type Spans } from '../spans';
import { type Item, NONE } from '../tables';
import { itemSteps, type Lane, type Trace } from '../trace';
import { useVoice, type Voice } from '../voice';

const [MOST_FRAMES, MOST_FRAMES_SKIPPED] = [4, 100];
const MOST_ITEMS = 4;

interface Moment {
  trace: Trace;
  step: number;
  /** Lists all of "stack", "paused", "waiting" or "queue-INDEX". */
  open: (list: string) => void;
}

const [tenths, wholes] = [1, 0].map((maximumFractionDigits) => new Intl.NumberFormat('en', { maximumFractionDigits }));
export const formatMs = (ms: number) => `${(ms < 100 ? tenths : wholes).format(ms)} ms`;
export const colourOf = ({ queue }: Item) => (queue.holdsMicrotasks ? 'microtask' : queue.name === 'rendering' ? 'frame' : 'task');

export const typeOf = (voice: Voice, item: Item) => voice.label('type', item.type).replace(/ (set|posted|requested|called|queued|made|sent)$/, '');

function More({ count, open }: { count: number; open: () => void }) {
  return count > 0 ? <li class="more"><button class="link" onClick={open}>+{count.toLocaleString('en')} more</button></li> : null;
}

function Chip({ trace, step, id, waiting }: Omit<Moment, 'open'> & { id: number; waiting?: boolean }) {
  const voice = useVoice();
  const item = trace.item(id);
  const { kind, subject } = trace.step(step);
  const type = typeOf(voice, item);
  const sender = item.parent === NONE ? item.lane : trace.item(item.parent).lane;
  // A microtask is mostly queued by the end of another, whose line says nothing about it.
  const line = item.queue.holdsMicrotasks && item.callee !== NONE ? trace.callee(item.callee).line : trace.place(item.site)?.line;
  const origin = sender === item.lane ? line && `line ${line}` : `from ${trace.lanes[sender].name || 'main'}`;
  const label = item.callee === NONE ? type : trace.calleeLabel(item.callee);
  const left = Math.max(0, item.dueMs - trace.time[step]);
  const whole = item.dueMs - trace.time[trace.added[id]];
  const classes = ['chip', colourOf(item), itemSteps.includes(kind) && subject === id && 'subject', trace.added[id] === step && 'fresh'];
  return (
    <li class={classes.filter(Boolean).join(' ')} data-thing={`item ${id}`} title={[...new Set([label, type, origin])].filter(Boolean).join(', ')}>
      <b>{label}</b>
      <small>{[waiting && item.callee !== NONE && type, origin, item.clamped && 'clamped'].filter(Boolean).join(' · ')}</small>
      {waiting && <span class="countdown">{item.held ? 'held' : item.dueMs < 0 ? 'hidden' : formatMs(left)}</span>}
      {waiting && <i style={{ scale: `${whole > 0 ? Math.min(1, left / whole) : 0} 1` }} />}
    </li>
  );
}

function Chips({ spans, list, ...moment }: Moment & { spans?: Spans; list: string }) {
  const { ids, count } = spans?.at(moment.step, MOST_ITEMS) ?? { ids: [], count: 0 };
  return (
    <ol class="chips">
      {ids.map((id) => <Chip key={id} id={id} waiting={list === 'waiting'} {...moment} />)}
      <More count={count - ids.length} open={() => { moment.open(list); }} />
    </ol>
  );
}

function Box({ name, entry, children }: { name: string; entry: string; children: ComponentChildren }) {
  return (
    <div class={`panel ${name}`}>
      <header><h3><a href={`#glossary/${entry}`}>{useVoice().label(name)}</a></h3></header>
      {children}
    </div>
  );
}

/** The innermost calls. Those in skipped files, under the one that runs, share a row. */
function rowsOf(trace: Trace, step: number, skipped: boolean[]) {
  const { frames, depth } = trace.stack(step, skipped.includes(true) ? MOST_FRAMES_SKIPPED : MOST_FRAMES);
  const rows: ((typeof frames)[number] & { folded: number })[] = [];
  let left = depth;
  for (const frame of frames) {
    const above = rows.at(-1);
    const folds = above !== undefined && skipped[frame.file];
    if (folds && above.folded) above.folded++;
    else if (rows.length < MOST_FRAMES) rows.push({ ...frame, folded: Number(folds) });
    else break;
    left--;
  }
  return { rows, left };
}

function Stack({ trace, step, open, lane, own, skipped }: Moment & { lane: Lane; own: number; skipped: boolean[] }) {
  const voice = useVoice();
  const { rows, left } = rowsOf(trace, own, skipped);
  const via = own === step ? trace.step(step).via : '';
  const running = trace.running[own] ?? NONE;
  const paused = lane.paused.at(step, MOST_ITEMS - 1);
  return (
    <Box name="stack" entry="call-stack">
      <ol class="frames">
        {via && <li class="call built-in" data-thing={`via ${step}`}><b>{via}</b></li>}
        {rows.map(({ id, callee, file, line, folded }) => folded ? (
          <li class="more" key={id}><button class="link" onClick={() => { open('stack'); }}>{folded} skipped</button></li>
        ) : (
          <li class="call" key={id} data-thing={`frame ${id}`} title={`${trace.calleeLabel(callee)}, ${file === NONE ? 'line ' : `${trace.files[file].name}:`}${line}`}><b>{trace.calleeLabel(callee)}</b><small>line {line}</small></li>
        ))}
        <More count={left} open={() => { open('stack'); }} />
        {!rows.length && !via && <li class="empty">{voice.label('stack-empty')}</li>}
      </ol>
      <ul class="running">
        <li class="caption">{voice.label('running')}</li>
        {running !== NONE && <Chip key={running} trace={trace} step={step} id={running} />}
      </ul>
      {lane.paused.ids.length > 0 && (
        <ul class="paused">
          <li class="caption">{voice.label('paused')}</li>
          {paused.ids.map((id) => <li class="call" key={id} data-thing={`frame ${trace.stack(id - 1, 1).frames.at(0)?.id ?? id}`}><b>{trace.calleeLabel(trace.step(id).subject)}</b></li>)}
          <More count={paused.count - paused.ids.length} open={() => { open('paused'); }} />
        </ul>
      )}
    </Box>
  );
}

function Queues({ lane, microtasks, ...moment }: Moment & { lane: Lane; microtasks: boolean }) {
  const voice = useVoice();
  const { trace, step } = moment;
  // A queue that is never used is left out, and the script's is there only while it holds something.
  const isDrawn = (name: string, index: number) => microtasks || name === 'timer' || (name === 'script' ? lane.queues[index]?.at(step, 0).count : lane.queues[index]);
  const shown = trace.queues.flatMap(({ name, holdsMicrotasks }, index) => (holdsMicrotasks === microtasks && isDrawn(name, index) ? { name, index } : []));
  return (
    <Box name={microtasks ? 'microtasks' : 'tasks'} entry={microtasks ? 'microtask-queue' : 'task-sources'}>
      {shown.map(({ name, index }) => (
        <div class="queue" key={name} data-queue={name}>
          {(!microtasks || shown.length > 1) && <h4>{voice.label('queue', name)}</h4>}
          <Chips spans={lane.queues[index]} list={`queue-${index}`} {...moment} />
        </div>
      ))}
    </Box>
  );
}

export function LaneView({ trace, step, open, lane, skipped }: Moment & { lane: Lane; skipped: boolean[] }) {
  const voice = useVoice();
  const own = trace.lastStepOf(lane, step);
  const name = lane.name || voice.label('lane');
  const loopStep = trace.loopStep[own] ?? 0;
  const paints = countUpTo(lane.paints, step);
  const loopSteps = trace.raw.loop_steps.map((key) => trace.string(key));
  const hasScreen = !trace.hasPhases && (lane === trace.lanes[0] || lane.paints.length > 0);
  return (
    <section class={['lane', own === step && 'active', !hasScreen && 'screenless'].filter(Boolean).join(' ')} aria-label={name}>
      <div class="loop">
        <h2>{trace.lanes.length > 1 ? name : <a href="#glossary/event-loop">{voice.label('loop')}</a>}</h2>
        <ol>
          {loopSteps.map((key, index) => (
            <li class={key} aria-current={index === loopStep ? 'step' : undefined}>{voice.label('step', key)}</li>
          ))}
        </ol>
      </div>
      <Stack trace={trace} step={step} open={open} lane={lane} own={own} skipped={skipped} />
      <Box name={trace.hasPhases ? 'outside' : 'waiting'} entry="web-apis">
        <Chips trace={trace} step={step} open={open} spans={lane.waiting} list="waiting" />
      </Box>
      {hasScreen && (
        <Box name="rendering" entry="rendering">
          <p class={loopSteps[loopStep] === 'render' ? 'screen painting' : 'screen'}>{voice.label('frames')} <b>{paints}</b></p>
        </Box>
      )}
      <Queues trace={trace} step={step} open={open} lane={lane} microtasks />
      <Queues trace={trace} step={step} open={open} lane={lane} microtasks={false} />
    </section>
  );
}
