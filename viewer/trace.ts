// Indexes a trace in one pass, so that the state at any step can be read off without replaying.
import type { RawTrace } from './formats';
import { countUpTo, Spans } from './spans';
import { ITEM_FIELDS, NONE, type Place, STEP_FIELDS, Tables } from './tables';

export const functionSteps = ['call', 'return', 'throw', 'abort', 'await', 'yield', 'resume'];
export const itemSteps = ['wait', 'sleep', 'ready', 'queue', 'cancel', 'start', 'end', 'queue-microtask', 'start-microtask'];

export class Lane {
  readonly steps: number[] = [];
  readonly waiting = new Spans();
  /** By the index of the queue. */
  readonly queues: (Spans | undefined)[] = [];
  /** The steps at which functions paused. */
  readonly paused = new Spans();
  readonly tasks = new Spans();
  readonly microtasks = new Spans();
  readonly paints: number[] = [];

  constructor(readonly name: string) {}
}

/** Where a lane stands during the pass. */
class Cursor {
  top = NONE;
  here = NONE;
  task = NONE;
  microtask = NONE;
  loopStep = 0;
  readonly outer: { task: number; microtask: number }[] = [];
  /** Slots in `paused` by function and site. Calls that paused at one place look alike. */
  readonly pauses = new Map<string, { slots: number[]; next: number }>();
}

export class Trace extends Tables {
  readonly lanes: Lane[];
  readonly output: number[] = [];
  readonly taskStarts: number[] = [];
  readonly marks: number[] = [];
  /** The steps that painted the page. */
  readonly pages: number[] = [];
  private readonly renderStep = this.raw.loop_steps.findIndex((name) => this.string(name) === 'render');
  readonly hasPhases = this.raw.loop_steps.some((name) => this.string(name) === 'poll');
  /** Where the run leaves the other side of its race, or else its first step. */
  readonly raceStep = Math.max(0, this.raw.race?.sides.find(({ schedule }) => schedule === this.raw.schedule)?.step ?? 0);
  /** For each function, the step at which it was first called. */
  private readonly firstCall: (number | undefined)[] = [];
  /** For each step: the time in ms, and its own lane's state once it has been taken. */
  readonly time = new Float64Array(this.length);
  readonly task = new Int32Array(this.length);
  readonly running = new Int32Array(this.length);
  readonly loopStep = new Uint8Array(this.length);
  private readonly top = new Int32Array(this.length);
  private readonly here = new Int32Array(this.length);
  /** For each step that pushed a frame: the frame under it, and where that one stood. */
  private readonly below = new Int32Array(this.length);
  private readonly callSite = new Int32Array(this.length);
  private readonly depth = new Int32Array(this.length);
  /** For each item: the steps at which it was added and started. */
  readonly added = new Int32Array(this.raw.items.length / ITEM_FIELDS).fill(NONE);
  readonly started = this.added.slice();
  private readonly slot = this.added.slice();
  private readonly holder: (Spans | undefined)[] = new Array<undefined>(this.added.length);

  constructor(raw: RawTrace) {
    super(raw);
    this.lanes = raw.lanes.map((name) => new Lane(this.string(name)));
    const cursors = this.lanes.map(() => new Cursor());
    const { steps } = raw;
    for (let index = 0, at = 0, time = 0; index < this.length; index++, at += STEP_FIELDS) {
      const lane = this.lanes[steps[at + 1]];
      const cursor = cursors[steps[at + 1]];
      const kind = raw.kinds[steps[at]];
      if (kind === 'statement' || kind === 'catch') cursor.here = steps[at + 3];
      else this.take(kind, index, lane, cursor, steps[at + 2], steps[at + 3]);
      lane.steps.push(index);
      this.time[index] = (time += steps[at + 5]) / 1000;
      this.top[index] = cursor.top;
      this.here[index] = cursor.here;
      this.task[index] = cursor.task;
      this.running[index] = cursor.microtask === NONE ? cursor.task : cursor.microtask;
      this.loopStep[index] = kind === 'style' || kind === 'layout' || kind === 'paint' ? this.renderStep : cursor.loopStep;
    }
  }

  /** One lane may give another work. */
  private laneOf(item: number): Lane {
    return this.lanes[this.raw.items[item * ITEM_FIELDS]];
  }

  private queueIndex(item: number): number {
    return this.raw.items[item * ITEM_FIELDS + 1];
  }

  private move(item: number, to: Spans | undefined, step: number): void {
    this.holder[item]?.close(this.slot[item], step);
    this.holder[item] = to;
    if (to) this.slot[item] = to.open(item, step);
    if (this.added[item] === NONE) this.added[item] = step;
  }

  private take(kind: string, step: number, lane: Lane, cursor: Cursor, subject: number, site: number): void {
    switch (kind) {
      case 'call':
      case 'resume':
        this.firstCall[subject] ??= step;
        this.below[step] = cursor.top;
        this.callSite[step] = cursor.here;
        this.depth[step] = cursor.top === NONE ? 1 : this.depth[cursor.top] + 1;
        cursor.top = step;
        cursor.here = site;
        if (kind === 'resume') this.unpause(step, lane, cursor, `${subject} ${site}`);
        break;
      case 'return':
      case 'throw':
      case 'abort':
      case 'await':
      case 'yield':
        cursor.here = this.callSite[cursor.top];
        cursor.top = this.below[cursor.top];
        if (kind === 'await' || kind === 'yield') this.pause(step, lane, cursor, `${subject} ${site}`);
        break;
      case 'wait':
        this.move(subject, this.laneOf(subject).waiting, step);
        break;
      case 'ready':
      case 'queue':
      case 'queue-microtask':
        this.move(subject, (this.laneOf(subject).queues[this.queueIndex(subject)] ??= new Spans()), step);
        break;
      case 'cancel':
        this.move(subject, undefined, step);
        break;
      case 'start':
        this.move(subject, lane.tasks, step);
        this.taskStarts.push((this.started[subject] = step));
        cursor.outer.push({ task: cursor.task, microtask: cursor.microtask });
        Object.assign(cursor, { task: subject, microtask: NONE });
        cursor.loopStep = this.loopStepOf(subject);
        break;
      case 'end':
        this.move(subject, undefined, step);
        Object.assign(cursor, cursor.outer.pop());
        cursor.loopStep = this.loopStepOf(cursor.task);
        if (this.queues[this.queueIndex(subject)].name === 'rendering') lane.paints.push(step);
        break;
      case 'checkpoint':
        cursor.loopStep = this.queues[0].loopStep;
        break;
      case 'start-microtask':
      case 'drained':
        if (cursor.microtask !== NONE) this.move(cursor.microtask, undefined, step);
        cursor.microtask = subject;
        cursor.loopStep = this.loopStepOf(subject === NONE ? cursor.task : subject);
        if (subject === NONE) break;
        this.move(subject, lane.microtasks, step);
        this.started[subject] = step;
        break;
      case 'print':
      case 'print-error':
      case 'fail':
        this.output.push(step);
        break;
      case 'paint':
        this.pages.push(step);
        if (cursor.task === NONE) lane.paints.push(step);
        break;
      case 'fold':
      case 'cut':
        this.marks.push(step);
        break;
    }
  }

  private loopStepOf(item: number): number {
    return item === NONE ? 0 : this.queues[this.queueIndex(item)].loopStep;
  }

  private pause(step: number, lane: Lane, cursor: Cursor, key: string): void {
    const alike = cursor.pauses.get(key) ?? { slots: [], next: 0 };
    alike.slots.push(lane.paused.open(step, step));
    cursor.pauses.set(key, alike);
  }

  private unpause(step: number, lane: Lane, cursor: Cursor, key: string): void {
    const alike = cursor.pauses.get(key);
    if (alike && alike.next < alike.slots.length) lane.paused.close(alike.slots[alike.next++], step);
  }

  /** The step of the first uncaught error. */
  get firstFailure(): number | undefined {
    return this.output.find((step) => this.kind(step) === 'fail');
  }

  /** The last step of a lane, up to `step`. */
  lastStepOf(lane: Lane, step: number): number {
    return lane.steps[countUpTo(lane.steps, step) - 1] ?? NONE;
  }

  /** The innermost frames of the step's own lane. */
  stack(step: number, most: number) {
    const frames = [];
    let frame = this.top[step] ?? NONE;
    const depth = frame === NONE ? 0 : this.depth[frame];
    for (let site = this.here[step]; frame !== NONE && frames.length < most; frame = this.below[frame]) {
      const callee = this.step(frame).subject;
      const { file, line } = this.place(site) ?? this.callee(callee);
      frames.push({ id: frame, callee, file, line });
      site = this.callSite[frame];
    }
    return { frames, depth };
  }

  /** A function's name or, if it has none, how it begins. */
  calleeLabel(index: number): string {
    const { name, line, isScript } = this.callee(index);
    if (name) return isScript ? name.slice(name.lastIndexOf('/') + 1) : name;
    const next = this.step((this.firstCall[index] ?? 0) + 1);
    const place = next.kind === 'statement' ? this.place(next.site) : undefined;
    return `ƒ ${place ? this.code(place).replace(/^console\.|;$/g, '').slice(0, 40) : `line ${line}`}`;
  }

  /** The code that a step is about. */
  placeOf(index: number): Place | undefined {
    const { site } = this.step(index);
    return this.place(site === NONE ? this.here[index] : site);
  }

  /** The next step that runs a statement of this line, going round at the end. */
  nextRunOf(file: number, line: number, after: number): number | undefined {
    const { steps, sites, kinds } = this.raw;
    const statement = kinds.indexOf('statement');
    for (let distance = 1; distance <= this.length; distance++) {
      const index = (after + distance) % this.length;
      const site = steps[index * STEP_FIELDS + 3] * 5;
      if (steps[index * STEP_FIELDS] === statement && sites[site] === file && sites[site + 1] === line) return index;
    }
    return undefined;
  }

  taskAfter(step: number): number {
    return this.taskStarts[countUpTo(this.taskStarts, step)] ?? this.length - 1;
  }

  taskBefore(step: number): number {
    return this.taskStarts[countUpTo(this.taskStarts, step - 1) - 1] ?? 0;
  }
}
