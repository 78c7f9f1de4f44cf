// Usage: node fuzz.mjs MERGES [FIRST_SEED] [FACET]
// Verifies generated programs until that many merges have been checked, and compares their reports
// with and without merging. With a FACET, merging ignores looks at it, and so ought to be caught.
import { kinds } from './kinds.mjs';
import { isAsGood, merged, unmerged, verify } from './verify.mjs';

const [wanted, first = 1, blindTo] = process.argv.slice(2);
const total = { programs: 0, withMerges: 0, merges: 0, wrong: 0, compared: 0, different: 0 };
for (let seed = Number(first); total.merges < Number(wanted); seed++) {
  const [kind, generate] = Object.entries(kinds)[seed % Object.keys(kinds).length];
  const program = generate(seed), { merges, wrong, report } = verify(program, { budget: 0.4, blindTo });
  total.programs++;
  total.withMerges += merges > 0;
  total.merges += merges;
  total.wrong += wrong;
  if (wrong) console.log(`${kind} ${seed}: ${wrong} wrong merges`);
  if (merges && report.complete && !blindTo) {
    const [ours, theirs] = [merged, unmerged].map((check) => check(program, '-j', '1'));
    total.compared++;
    if (!isAsGood(ours, theirs, program)) console.log(`${kind} ${seed}: the reports differ (${++total.different})`);
  }
  if (total.programs % 100 === 0) console.log(JSON.stringify(total));
}
console.log(JSON.stringify(total));
process.exitCode = Number(total.wrong + total.different > 0);
