// What `check` found, and any two outcomes side by side from just before they part.
import type { Outcome, Search } from '../formats';
import { firstDifference, linesOf } from '../grade';
import type { Session, Shown } from '../session';
import { shorten } from '../voice';
import { Account } from './account';
import { OtherRun } from './why';

const MOST_LISTED = 100;
const LONGEST_REPORT = 800;
const [LINES_BEFORE, LINES_AFTER] = [4, 10];

const contentOf = (outcome: Outcome) => [...linesOf(outcome), ...(outcome.errors ?? []), ...(outcome.dom?.split(/\n|(?<=>)(?=<[^/])/).filter((line) => line.trim()) ?? [])];

function conditionOf(outcome: Outcome, index: number): string {
  if (index === 0) return 'the usual order';
  return outcome.late_ms ? `if something is ${outcome.late_ms.toLocaleString('en')} ms late` : 'with nothing late';
}

function Comparison({ session, outcomes }: { session: Session; outcomes: Outcome[] }) {
  const wanted = session.kept.compare?.split('.').map(Number) ?? [];
  const picks = [0, 1].map((side) => (wanted[side] in outcomes ? wanted[side] : side));
  const sides = picks.map((pick) => contentOf(outcomes[pick]));
  const parting = firstDifference(sides[0], sides[1]);
  const same = parting === Math.max(sides[0].length, sides[1].length);
  const first = Math.max(0, parting - LINES_BEFORE);
  return (
    <section class="panel comparison">
      <header>
        <h2>Side by side</h2>
        <span class="more">{same ? 'These two are the same.' : `They first differ at line ${parting + 1}.`}</span>
      </header>
      {sides.map((lines, side) => (
        <div>
          <select aria-label={side ? 'Right outcome' : 'Left outcome'} value={picks[side]}
            onChange={(event) => { session.keep({ compare: picks.with(side, Number(event.currentTarget.value)).join('.') }); }}>
            {outcomes.map((outcome, index) => <option value={index}>{index + 1}: {conditionOf(outcome, index)}</option>)}
          </select>
          <ol start={first + 1}>
            {lines.slice(first, parting + LINES_AFTER).map((line, index) => <li class={first + index === parting ? 'parting' : ''}>{line}</li>)}
            {!same && parting === lines.length && <li class="parting">(nothing more)</li>}
          </ol>
        </div>
      ))}
    </section>
  );
}

export function Outcomes({ session, shown, search }: { session: Session; shown: Shown; search: Search }) {
  const listed = search.outcomes.slice(0, MOST_LISTED);
  const meaning = search.headline.slice(`${search.verdict}: `.length).trim();
  return (
    <div class="stage">
      <div class="narration">
        <p><span class={`badge ${search.verdict}`}>{search.verdict}</span> {meaning}</p>
      </div>
      <Account text={search.untried + (search.found > listed.length ? `The first ${listed.length} outcomes are listed.` : '')} />
      {search.outcomes.length > 1 && <Comparison session={session} outcomes={search.outcomes} />}
      <ol class="outcomes">
        {listed.map((outcome, index) => {
          const printed = shorten(contentOf({ ...outcome, errors: [] }).join(' → '), 300);
          return (
            <li class="panel">
              <b>{index + 1}: {conditionOf(outcome, index)}</b>
              <OtherRun session={session} shown={shown} schedule={outcome.schedule} at={(trace) => trace.raceStep || (trace.firstFailure ?? 0)}>Show its picture</OtherRun>
              {(printed || !outcome.errors) && <samp>{printed || '(no output)'}</samp>}
              {outcome.error_report && <samp class="errors">{shorten(outcome.error_report.replace(/^ +at .*\n/gm, '').trim(), LONGEST_REPORT)}</samp>}
              <Account text={search.accounts.at(index) ?? outcome.departure} />
            </li>
          );
        })}
      </ol>
    </div>
  );
}
