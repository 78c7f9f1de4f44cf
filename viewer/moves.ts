// Where each way of stepping leads. All pass over the code of files that are skipped.
import { STEP_FIELDS } from './tables';
import { functionSteps, type Trace } from './trace';

const LIBRARY = /(^|\/)(node_modules|bower_components)\/|\.min\.[cm]?js$/;

/** A path that ends in a slash is a folder. */
export const isUnder = (name: string, path: string) => (path.endsWith('/') ? name.startsWith(path) : name === path);

/** Rules are lines: "-PATH" skips a file or a folder, and "+PATH" steps into it. The last that applies counts. */
export function withRule(rules: string | undefined, path: string, skips: boolean): string {
  const others = rules?.split('\n').filter((rule) => rule && !isUnder(rule.slice(1), path)) ?? [];
  return [...others, (skips ? '-' : '+') + path].join('\n');
}

export class Moves {
  /** By the index of the file. */
  readonly skipped: boolean[];
  private readonly skipsAny: boolean;

  constructor(readonly trace: Trace, readonly rules: string) {
    const list = rules.split('\n');
    const library = new Set(trace.raw.library);
    this.skipped = trace.files.map(({ name }, index) => {
      const rule = list.findLast((each) => each && isUnder(name, each.slice(1)));
      return rule ? rule.startsWith('-') : library.has(index) || (index > 0 && LIBRARY.test(name));
    });
    this.skipsAny = this.skipped.includes(true);
  }

  /** What skipped code does to the loop and the console is still shown. */
  isSkipped(step: number): boolean {
    if (!this.skipsAny) return false;
    const { sites, steps } = this.trace.raw;
    const kind = this.trace.kind(step);
    if (kind === 'statement' || kind === 'catch') return this.skipped[sites[steps[step * STEP_FIELDS + 3] * 5]];
    return functionSteps.includes(kind) && this.skipped[this.trace.callee(this.trace.step(step).subject).file];
  }

  forward(from: number): number {
    const last = this.trace.length - 1;
    let step = Math.min(from + 1, last);
    while (step < last && this.isSkipped(step)) step++;
    return step;
  }

  back(from: number): number {
    let step = Math.max(from - 1, 0);
    while (step > 0 && this.isSkipped(step)) step--;
    return step;
  }

  /** To the function's next statement, or to where it leaves the stack. A call that has just begun is passed whole. */
  over(from: number): number {
    if (this.trace.kind(from) === 'call' && this.depthAt(from) > 1) return this.out(from);
    return this.until(from, (step, deeper) => deeper < 0 || (deeper === 0 && this.trace.kind(step) === 'statement'));
  }

  out(from: number): number {
    return this.until(from, (_, deeper) => deeper < 0);
  }

  private depthAt(step: number): number {
    return this.trace.stack(step, 0).depth;
  }

  private until(from: number, arrives: (step: number, deeper: number) => boolean): number {
    const depth = this.depthAt(from);
    if (!depth) return this.forward(from);
    const { steps } = this.trace.lanes[this.trace.step(from).lane];
    const found = steps.find((step) => step > from && arrives(step, this.depthAt(step) - depth));
    return found === undefined ? this.trace.length - 1 : this.forward(found - 1);
  }
}
