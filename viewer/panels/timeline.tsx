// The whole run at a glance. It can be zoomed, and laid out by step or by time.
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Session } from '../session';
import { Axis, drawCursor, drawRun, heightOf } from '../timeline';
import type { Trace } from '../trace';
import { useVoice } from '../voice';

export function Timeline({ session, trace }: { session: Session; trace: Trace }) {
  const { step, seek } = session;
  const voice = useVoice();
  const canvas = useRef<HTMLCanvasElement>(null);
  const cursor = useRef<HTMLCanvasElement>(null);
  const byTime = session.kept.axis === 'time';
  const axis = useMemo(() => new Axis(trace, byTime), [trace, byTime]);
  const [version, setVersion] = useState(0);
  const redraw = () => {
    setVersion((old) => old + 1);
  };

  useLayoutEffect(() => {
    if (axis.reveal(step)) redraw();
  }, [axis, step]);
  useLayoutEffect(() => {
    if (canvas.current) drawRun(canvas.current, axis, voice);
  }, [axis, voice, version]);
  useLayoutEffect(() => {
    if (cursor.current) drawCursor(cursor.current, axis, step);
  }, [axis, step, version]);
  useEffect(() => {
    const scheme = matchMedia('(prefers-color-scheme: dark)');
    const sizes = new ResizeObserver(redraw);
    if (canvas.current) sizes.observe(canvas.current);
    scheme.addEventListener('change', redraw);
    return () => {
      sizes.disconnect();
      scheme.removeEventListener('change', redraw);
    };
  }, []);

  const fractionOf = (event: MouseEvent) => event.offsetX / (canvas.current?.clientWidth ?? 1);
  const zoom = (factor: number, around = axis.fractionOf(step)) => {
    axis.zoom(factor, around);
    redraw();
  };
  const wheel = (event: WheelEvent) => {
    event.preventDefault();
    axis.pan(event.deltaX / 1000);
    zoom(2 ** (-event.deltaY / 250), fractionOf(event));
  };
  const point = (event: PointerEvent) => {
    if (event.buttons === 1) seek(axis.stepAt(fractionOf(event)));
  };
  return (
    <div class="timeline">
      <div class="chart" style={{ height: `${heightOf(trace)}px` }} onWheel={wheel} onPointerDown={point} onPointerMove={point} role="img"
        aria-label={`Timeline of ${trace.taskStarts.length} tasks, each linked to what scheduled it`}>
        <canvas ref={canvas} />
        <canvas ref={cursor} />
      </div>
      <div class="zoom">
        <button aria-label="Zoom out" onClick={() => { zoom(0.5); }}>−</button>
        <button aria-label="Zoom in" onClick={() => { zoom(2); }}>+</button>
        <button aria-pressed={byTime} title="Lay out by time, not by step" onClick={() => { session.keep({ axis: byTime ? undefined : 'time' }); }}>Time</button>
      </div>
    </div>
  );
}
