// Predict mode: put the output lines in order before seeing the run.
import { useLayoutEffect, useRef } from 'preact/hooks';
import { content } from '../embedded';
import type { Searches } from '../formats';
import { grade, linesOf } from '../grade';
import type { Session, Shown } from '../session';
import { Prose, useVoice } from '../voice';
import { Account } from './account';
import { OtherRun } from './why';

const MOST_LINES = 40;

export function canBePredicted({ check }: Partial<Searches>): boolean {
  const count = check?.outcomes.length ? linesOf(check.outcomes[0]).length : 0;
  return count >= 2 && count <= MOST_LINES;
}

export function Predict({ session, shown, searches }: { session: Session; shown: Shown; searches: Searches }) {
  const voice = useVoice();
  // Sorted, so that the order they start in gives nothing away.
  const lines = linesOf(searches.check.outcomes[0]).toSorted();
  const { answer, graded } = session.kept;
  const picked = [...new Set(answer?.split('.').map(Number))].filter((index) => index in lines);
  const result = graded && picked.length === lines.length ? grade(picked.map((index) => lines[index]), searches) : undefined;
  const next = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (picked.length) next.current?.querySelector('button')?.focus();
  }, [answer]);
  if (!canBePredicted(searches))
    return <div class="stage"><p class="narration">To be predicted, a program must print from 2 to {MOST_LINES} lines.</p></div>;

  const pick = (order: number[]) => {
    session.keep({ answer: order.join('.') || undefined, graded: undefined });
  };
  const submit = () => {
    session.keep({ graded: '1' });
  };
  const rule = content.glossary.find(({ id }) => id === result?.rule);
  return (
    <div class="stage">
      <div class="narration"><p>In what order will these lines be printed? Pick them one by one.</p></div>
      <div class="pool" role="group" aria-label="Lines to place" ref={next}>
        {lines.map((line, index) => !picked.includes(index) && <button key={index} class="card" onClick={() => { pick([...picked, index]); }}>{line || '(empty line)'}</button>)}
        {picked.length === lines.length && <button class="primary" onClick={submit}>Check my order</button>}
        {picked.length > 0 && <button onClick={() => { pick([]); }}>Start again</button>}
      </div>
      <ol class="panel answer" aria-label="Your order">
        {lines.map((_, at) => (
          <li>{at < picked.length && <button class="card" title="Take back" onClick={() => { pick(picked.toSpliced(at, 1)); }}>{lines[picked[at]] || '(empty line)'}</button>}</li>
        ))}
      </ol>
      <div role="status">
        {result && (
          <div class={`panel grade ${result.kind}`}>
            <h2>{result.title}</h2>
            <p><Prose text={result.detail} /></p>
            <Account text={result.account} />
            {rule && <p><a href={`#glossary/${rule.id}`}>Rule {rule.rule}: {rule.title}</a>. <Prose text={rule[voice.name]} /></p>}
            <OtherRun session={session} shown={shown} schedule={(result.outcome ?? searches.check.outcomes[0]).schedule}>
              {result.outcome ? 'Watch it happen' : 'Watch the usual order'}
            </OtherRun>
          </div>
        )}
      </div>
    </div>
  );
}
