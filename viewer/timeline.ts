// Draws the timeline. The work grows with its width in pixels, not with the length of the run.
import { colourOf, formatMs } from './panels/lane';
import { countUpTo, type Spans } from './spans';
import { NONE } from './tables';
import type { Trace } from './trace';
import type { Voice } from './voice';

const [LINKS, ROW, BAR, RULER] = [14, 21, 19, 14];
const LANE = LINKS + 2 * ROW;
const MOST_LINKS = 150;

export const heightOf = (trace: Trace) => trace.lanes.length * LANE + RULER;

/** Maps steps to fractions of the visible width. */
export class Axis {
  private from = 0;
  private span: number;
  private readonly total: number;
  /** Each step's start. By time, a step gets a sliver of width, since most take none. */
  private readonly starts?: Float64Array;

  constructor(readonly trace: Trace, byTime: boolean) {
    if (byTime) {
      const sliver = Math.max(trace.time[trace.length - 1], 1) / trace.length / 20;
      let latest = 0;
      this.starts = trace.time.map((time, step) => (latest = Math.max(latest, time)) + step * sliver);
    }
    this.span = this.total = this.starts ? this.starts[trace.length - 1] * 1.01 : trace.length;
  }

  fractionOf(step: number): number {
    const position = step >= this.trace.length ? this.total : (this.starts?.[step] ?? step);
    return (position - this.from) / this.span;
  }

  stepAt(fraction: number): number {
    const position = this.from + fraction * this.span;
    const step = this.starts ? countUpTo(this.starts, position) - 1 : Math.floor(position);
    return Math.max(0, Math.min(step, this.trace.length - 1));
  }

  pan(fraction: number): void {
    this.from = Math.max(0, Math.min(this.from + fraction * this.span, this.total - this.span));
  }

  zoom(factor: number, around: number): void {
    const span = Math.min(this.total, Math.max(this.span / factor, this.total / this.trace.length / (this.starts ? 2 : 1 / 8)));
    this.from += around * (this.span - span);
    this.span = span;
    this.pan(0);
  }

  /** Returns whether it had to move. */
  reveal(step: number): boolean {
    const fraction = this.fractionOf(step);
    if (fraction >= 0 && fraction < 1) return false;
    this.pan(fraction - 0.5);
    return true;
  }
}

interface Drawing {
  pen: CanvasRenderingContext2D;
  axis: Axis;
  width: number;
  colour: (name: string) => string;
}

const xOf = ({ axis, width }: Drawing, step: number) => axis.fractionOf(step) * width;

function topOf(trace: Trace, id: number): number {
  const { lane, queue } = trace.item(id);
  return lane * LANE + LINKS + (queue.holdsMicrotasks ? ROW : 0);
}

/** Returns the items that were wide enough to be told apart. */
function drawBars(drawing: Drawing, { ids, starts, ends }: Spans, voice: Voice): number[] {
  const { pen, axis, width, colour } = drawing;
  const { trace } = axis;
  const drawn = [];
  for (let slot = Math.max(0, countUpTo(starts, axis.stepAt(0)) - 1); slot < ids.length; ) {
    const left = Math.max(-4, xOf(drawing, starts[slot]));
    if (left > width) break;
    const size = Math.max(2, Math.min(width + 4, xOf(drawing, ends[slot])) - left - 1);
    const item = trace.item(ids[slot]);
    const top = topOf(trace, item.id);
    pen.fillStyle = colour(`${colourOf(item)}-tint`);
    pen.fillRect(left, top, size, BAR);
    pen.fillStyle = colour(colourOf(item));
    pen.fillRect(left, top, 2, BAR);
    if (size > 28) {
      const label = item.callee === NONE ? voice.label('type', item.type) : trace.calleeLabel(item.callee);
      pen.fillStyle = colour('ink');
      pen.fillText(label.slice(0, (size - 8) / 7.3), left + 6, top + 14);
    }
    if (size > 4) drawn.push(item.id);
    slot = Math.max(slot + 1, size > 2 ? 0 : countUpTo(starts, axis.stepAt((left + 3) / width)));
  }
  return drawn;
}

function drawLink(drawing: Drawing, id: number, strong: boolean): void {
  const { pen, axis, colour } = drawing;
  const { trace } = axis;
  const item = trace.item(id);
  if (item.parent === NONE) return;
  const [fromX, toX] = [(xOf(drawing, trace.added[id]) + xOf(drawing, trace.added[id] + 1)) / 2, xOf(drawing, trace.started[id]) + 1];
  const [fromY, toY] = [topOf(trace, item.parent), topOf(trace, id)];
  const peak = Math.min(fromY, toY) - LINKS * (item.queue.holdsMicrotasks ? 0.4 : 1.2);
  pen.strokeStyle = pen.fillStyle = colour(colourOf(item));
  pen.lineWidth = strong ? 2 : 1;
  pen.globalAlpha = strong ? 1 : 0.55;
  pen.beginPath();
  pen.moveTo(fromX, fromY);
  pen.bezierCurveTo(fromX, peak, toX, peak, toX, toY);
  pen.stroke();
  pen.fillRect(fromX - 2, fromY - 2, 4, 4);
  pen.globalAlpha = 1;
}

function drawRuler(drawing: Drawing, bottom: number): void {
  const { pen, axis, width, colour } = drawing;
  const { trace } = axis;
  pen.fillStyle = colour('muted');
  for (let x = 0, latest = 0, last = ''; x < width - 60; x += 10) {
    // A lane that has been waiting takes its next step at an earlier time than the others have reached.
    const label = formatMs((latest = Math.max(latest, trace.time[axis.stepAt(x / width)])));
    if (label === last) continue;
    pen.fillRect(x, bottom - RULER + 2, 1, RULER - 2);
    pen.fillText((last = label), x + 4, bottom - 2);
    x += 70;
  }
  pen.fillStyle = colour('danger');
  for (const { step, kind } of trace.choices) if (kind === 'task' || kind === 'timing') pen.fillText('◆', xOf(drawing, step) - 3, trace.step(step).lane * LANE + LINKS - 1);
  for (const step of trace.marks.slice(0, MOST_LINKS)) {
    const x = xOf(drawing, step);
    pen.fillRect(x - 1, 0, 2, bottom - RULER);
    if (step === trace.marks[0] || trace.kind(step) === 'cut') pen.fillText(trace.kind(step), x - 34, 11);
  }
}

function begin(canvas: HTMLCanvasElement, axis: Axis): Drawing | undefined {
  const { clientWidth: width, clientHeight: height } = canvas;
  const pen = canvas.getContext('2d');
  if (!pen || !width) return undefined;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  pen.scale(devicePixelRatio, devicePixelRatio);
  const style = getComputedStyle(canvas);
  const colours: Record<string, string | undefined> = {};
  pen.font = `12px ${style.fontFamily}`;
  return { pen, axis, width, colour: (name) => (colours[name] ??= style.getPropertyValue(`--${name}`)) };
}

/** All that stays the same from step to step. */
export function drawRun(canvas: HTMLCanvasElement, axis: Axis, voice: Voice): void {
  const drawing = begin(canvas, axis);
  if (!drawing) return;
  const { lanes } = axis.trace;
  for (const lane of lanes) drawBars(drawing, lane.microtasks, voice);
  const tasks = lanes.flatMap((lane) => drawBars(drawing, lane.tasks, voice));
  if (tasks.length <= MOST_LINKS) for (const id of tasks) drawLink(drawing, id, false);
  drawing.pen.fillStyle = drawing.colour('muted');
  if (lanes.length > 1) for (const [index, { name }] of lanes.entries()) drawing.pen.fillText(name || 'main', 2, index * LANE + 11);
  drawRuler(drawing, heightOf(axis.trace));
}

export function drawCursor(canvas: HTMLCanvasElement, axis: Axis, step: number): void {
  const drawing = begin(canvas, axis);
  if (!drawing) return;
  const running = axis.trace.running[step];
  if (running !== NONE) drawLink(drawing, running, true);
  drawing.pen.fillStyle = drawing.colour('accent');
  drawing.pen.fillRect(Math.min(xOf(drawing, step), drawing.width - 2), 0, 2, heightOf(axis.trace) - RULER);
}
