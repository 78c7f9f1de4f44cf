import { IconButton } from '../icons';
import { reveal } from '../reveal';
import { Rows } from '../rows';
import type { Session } from '../session';
import { countUpTo } from '../spans';
import type { Trace } from '../trace';
import { useVoice } from '../voice';
import { foldIfLong } from './long';

/** Gives one panel most of its column. */
export function Enlarge({ session, panel }: { session: Session; panel: 'code' | 'console' }) {
  const isLarge = session.kept.large === panel;
  const toggle = () => {
    session.keep({ large: isLarge ? undefined : panel });
    if (panel === 'console') queueMicrotask(() => { reveal(document.querySelector('.results'), document.querySelector('.console')); });
  };
  return <IconButton icon="enlarge" kind="quiet" label={`Enlarge the ${panel}`} pressed={isLarge} act={toggle} />;
}

export function Console({ session, trace }: { session: Session; trace: Trace }) {
  const count = countUpTo(trace.output, session.step);
  const label = useVoice().label('console');
  const row = (line: number) => {
    const index = trace.output[line];
    const { kind, subject } = trace.step(index);
    return <li key={index} class={index === session.step ? `${kind} latest` : kind}>{foldIfLong(trace.string(subject))}</li>;
  };
  return (
    <section class="panel console">
      <header>
        <h2>{label}</h2>
        {count > 4 && <span class="more">{count.toLocaleString('en')} lines</span>}
        <Enlarge session={session} panel="console" />
      </header>
      <Rows count={count} row={row} target={Math.max(0, count - 1)} subject={trace} attributes={{ class: 'lines', role: 'group', 'aria-label': label }} />
    </section>
  );
}
