import { useLayoutEffect, useRef } from 'preact/hooks';
import { countUpTo } from '../spans';
import type { Trace } from '../trace';
import { shorten, useVoice } from '../voice';

const MOST_LINES = 60;
const LONGEST_LINE = 5000;

export function Console({ trace, step }: { trace: Trace; step: number }) {
  const count = countUpTo(trace.output, step);
  const first = Math.max(0, count - MOST_LINES);
  const box = useRef<HTMLOListElement>(null);
  useLayoutEffect(() => box.current?.scrollTo(0, box.current.scrollHeight), [count]);
  const label = useVoice().label('console');
  return (
    <section class="panel console">
      <header>
        <h2>{label}</h2>
        {first > 0 && <span class="more">{first.toLocaleString('en')} earlier lines</span>}
      </header>
      <ol ref={box} tabIndex={0} aria-label={label}>
        {trace.output.slice(first, count).map((index) => {
          const { kind, subject } = trace.step(index);
          return <li key={index} class={index === step ? `${kind} latest` : kind}>{shorten(trace.string(subject), LONGEST_LINE)}</li>;
        })}
      </ol>
    </section>
  );
}
