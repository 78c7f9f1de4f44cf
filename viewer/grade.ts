// Grades a predicted order against the outcomes that `check` found. The reasons are gyre's too.
import type { Outcome, Search, Searches } from './formats';

export interface Grade {
  kind: 'usual' | 'allowed' | 'late' | 'impossible' | 'unknown';
  title: string;
  detail: string;
  /** The glossary's entry for the rule that is broken. */
  rule?: string;
  /** What `gyre check` says of it. */
  account?: string;
  outcome?: Outcome;
}

export const linesOf = (outcome: Outcome) => outcome.console ?? outcome.output;

export function firstDifference(a: string[], b: string[]): number {
  const index = a.findIndex((line, at) => line !== b[at]);
  return index === -1 ? a.length : index;
}

/** Equal lines are told apart by how many came before. */
function numbered(lines: string[]): string[] {
  const seen = new Map<string, number>();
  return lines.map((line) => {
    seen.set(line, (seen.get(line) ?? 0) + 1);
    return `${seen.get(line) ?? 0} ${line}`;
  });
}

const quote = (line: string) => `\`${line.replaceAll('`', '\0')}\``;

/** The pair of lines that the answer has the wrong way round in every outcome, and its rule. */
function broken(answer: string[], outcomes: Outcome[], { check, reasons }: Searches, never: string): Pick<Grade, 'detail' | 'rule'> {
  const placesIn = (lines: string[]) => new Map(numbered(lines).map((key, index) => [key, index]));
  const [answered, ...orders] = [answer, ...outcomes.map(linesOf)].map(placesIn);
  const precedes = (order: Map<string, number>, one: string, other: string) => (order.get(one) ?? Infinity) < (order.get(other) ?? Infinity);
  const usual = linesOf(check.outcomes[0]);
  const keys = numbered(usual);
  // The earliest line comes first, since the reason for a later one may take it for granted.
  for (let early = 0; early < keys.length; early++) {
    const late = keys.findIndex((key, index) => index > early && precedes(answered, key, keys[early]) && !orders.some((order) => precedes(order, key, keys[early])));
    if (late === -1) continue;
    const reason = reasons?.rules[reasons.pairs[late]?.[early]];
    return { rule: reason?.entry, detail: `${quote(usual[late])} ${never} before ${quote(usual[early])}. ${reason?.text ?? ''}` };
  }
  const matched = Math.max(...outcomes.map((outcome) => firstDifference(answer, linesOf(outcome))));
  if (matched === answer.length) return { detail: 'Every order that begins so prints more.' };
  return { detail: `No order has ${quote(answer[matched])} as line ${matched + 1} after the lines that you put before it.` };
}

/** Whether an order that a search does not list is one that cannot happen within its bounds. */
const isProof = (search: Search) => search.complete && search.found === search.outcomes.length && !search.sampled.length && !search.has_gaps;

function gradeUnseen(answer: string[], searches: Searches): Grade {
  const { check, strict } = searches;
  const widest = strict ?? check;
  if (isProof(widest)) return { kind: 'impossible', title: 'Impossible', ...broken(answer, widest.outcomes, searches, 'can never come') };
  if (isProof(check) && !widest.sampled.length)
    return { kind: 'impossible', title: 'Impossible, unless something is very late', ...broken(answer, check.outcomes, searches, 'cannot otherwise come'), account: check.untried };
  const sampled = [...new Set([...check.sampled, ...widest.sampled])];
  const title = sampled.length ? `Not seen with the values tried for ${sampled.join(' and ')}` : 'Not among the orders found';
  const detail = check.found > check.outcomes.length ? 'There were too many to list them all, so it may happen all the same.' : 'Not everything was tried, so it may happen all the same.';
  return { kind: 'unknown', title, detail, account: check.untried };
}

export function grade(answer: string[], searches: Searches): Grade {
  const { check, strict } = searches;
  const matches = (outcome: Outcome) => linesOf(outcome).length === answer.length && firstDifference(answer, linesOf(outcome)) === answer.length;
  const search = [check, strict].find((each) => each?.outcomes.some(matches));
  if (!search) return gradeUnseen(answer, searches);
  const index = search.outcomes.findIndex(matches);
  const outcome = search.outcomes[index];
  if (outcome === check.outcomes[0]) return { kind: 'usual', title: 'The usual order', detail: `gyre’s verdict is ${check.headline.trim()}.`, account: check.untried, outcome };
  const account = search.accounts.at(index) ?? outcome.departure;
  if (outcome.late_ms)
    return { kind: 'late', title: 'Allowed, if something is late', detail: `It needs something to be ${outcome.late_ms.toLocaleString('en')} ms late.`, account, outcome };
  const detail = outcome.departure ? 'The standard forbids it, but a browser does it.' : 'It is not the usual one, but nothing forbids it.';
  return { kind: 'allowed', title: 'Another allowed order', detail, account, outcome };
}
