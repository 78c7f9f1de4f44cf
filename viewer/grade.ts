// Grades a predicted order against the outcomes that `check` found. The trace only supplies reasons.
import type { Outcome, Search, Searches } from './formats';
import { NONE } from './tables';
import type { Trace } from './trace';

export interface Grade {
  kind: 'usual' | 'allowed' | 'late' | 'impossible' | 'unknown';
  title: string;
  detail: string;
  /** The glossary's entry for the rule that is broken. */
  rule?: string;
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

function isCausedBy(trace: Trace, item: number, cause: number): boolean {
  for (let at = item; at !== NONE; at = trace.item(at).parent) if (at === cause) return true;
  return false;
}

/** Why the line printed at step `early` always comes before the one printed at step `late`. */
function reason(trace: Trace, early: number, late: number): [rule: string, why: string] {
  const [first, second] = [early, late].map((step) => trace.item(trace.running[step]));
  const [firstTask, secondTask] = [early, late].map((step) => trace.item(trace.task[step]));
  if (first.id === second.id) return ['call-stack', 'Both are printed by one run of code, which goes from top to bottom with nothing cutting in.'];
  if (firstTask.id === secondTask.id) {
    if (first.queue !== second.queue && first.queue.holdsMicrotasks && second.queue.holdsMicrotasks)
      return ['node', `The ${first.queue.name} queue is drained first here.`];
    if (!second.queue.holdsMicrotasks) return ['microtask-queue', 'Microtasks run as soon as the stack is empty, even between two callbacks of one task.'];
    if (first.queue.holdsMicrotasks) return ['microtask-queue', 'Microtasks run in the order they were queued.'];
    return ['microtask-queue', 'A microtask waits until the stack is empty.'];
  }
  if (first.queue.holdsMicrotasks) return ['microtask-or-task', 'Every microtask runs before the next task does.'];
  if (isCausedBy(trace, secondTask.id, firstTask.id)) return ['task-queue', 'A task cannot start until the code that led to it has finished.'];
  if ([firstTask, secondTask].every(({ type }) => type.startsWith('scheduler'))) return ['idle-and-priority', 'Scheduler tasks run by priority, and then by age.'];
  if (secondTask.queue.name === 'idle' && firstTask.queue.name !== 'idle') return ['idle-and-priority', 'An idle callback waits until nothing else can run.'];
  if (firstTask.queue !== secondTask.queue && trace.hasPhases) return ['node', 'Node’s phases come in a fixed order.'];
  if (firstTask.queue !== secondTask.queue) return ['event-loop', 'The second task cannot be picked until the first has run.'];
  if (firstTask.timeoutMs >= 0) return ['set-timeout', 'A timer cannot overtake an earlier one whose delay is no longer than its own.'];
  return ['task-sources', 'Tasks of one source run in the order they were queued.'];
}

/** The step that printed each line. */
function printedAt(trace: Trace): Map<string, number> {
  const prints = trace.output.filter((step) => trace.kind(step) !== 'fail');
  const lines = prints.flatMap((step) => trace.string(trace.step(step).subject).split('\n').map((text) => ({ text, step })));
  return new Map(numbered(lines.map(({ text }) => text)).map((key, index) => [key, lines[index].step]));
}

function impossible(answer: string[], outcomes: Outcome[], trace: Trace): Grade {
  const keys = numbered(answer);
  const orders = outcomes.map((outcome) => new Map(numbered(linesOf(outcome)).map((key, index) => [key, index])));
  const steps = printedAt(trace);
  const grade = { kind: 'impossible', title: 'Impossible' } as const;
  for (let gap = 1; gap < keys.length; gap++) {
    for (let at = 0; at + gap < keys.length; at++) {
      const [wrong, right] = [keys[at], keys[at + gap]];
      if (orders.some((order) => (order.get(wrong) ?? Infinity) < (order.get(right) ?? Infinity))) continue;
      const [early, late] = [steps.get(right), steps.get(wrong)];
      const isTraced = early !== undefined && late !== undefined && trace.task[early] !== NONE && trace.task[late] !== NONE;
      const [rule, why] = isTraced ? reason(trace, early, late) : ['event-loop', ''];
      return { ...grade, rule, detail: `${quote(answer[at])} can never come before ${quote(answer[at + gap])}. ${why}` };
    }
  }
  const matched = Math.max(...outcomes.map((outcome) => firstDifference(answer, linesOf(outcome))));
  const where = matched < answer.length ? `${quote(answer[matched])} cannot be line ${matched + 1} after the lines that you put before it.` : 'More would be printed.';
  return { ...grade, rule: 'task-queue', detail: `${where} A task and its microtasks run to their end before any other task.` };
}

const isWhole = (search: Search) => search.complete && search.found === search.outcomes.length;

export function grade(answer: string[], { check, strict }: Searches, trace: Trace): Grade {
  const matches = (outcome: Outcome) => linesOf(outcome).length === answer.length && firstDifference(answer, linesOf(outcome)) === answer.length;
  const outcome = check.outcomes.find(matches) ?? strict?.outcomes.find(matches);
  if (outcome === check.outcomes[0]) {
    const detail = check.verdict === 'racy' ? 'But it is not the only one that is allowed.' : `gyre’s verdict on it is “${check.verdict}”.`;
    return { kind: 'usual', title: 'The usual order', detail, outcome };
  }
  if (outcome?.late_ms)
    return { kind: 'late', title: 'Allowed, if something is late', detail: `It needs something to be ${outcome.late_ms.toLocaleString('en')} ms late.`, outcome };
  if (outcome) return { kind: 'allowed', title: 'Another allowed order', detail: outcome.departure ?? 'It is not the usual one, but nothing forbids it.', outcome };
  const widest = strict ?? check;
  if (isWhole(widest)) {
    const verdict = impossible(answer, widest.outcomes, trace);
    return widest.sampled.length ? { ...verdict, title: `Impossible, with the values tried for ${widest.sampled.join(' and ')}` } : verdict;
  }
  if (!isWhole(check)) return { kind: 'unknown', title: 'Not among the orders found', detail: 'There were too many to list them all, so gyre cannot call it impossible.' };
  const bounded = impossible(answer, check.outcomes, trace);
  return { ...bounded, title: `Impossible, unless something is over ${check.bounds.late_ms ?? 0} ms late` };
}
