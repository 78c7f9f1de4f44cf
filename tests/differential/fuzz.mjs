#!/usr/bin/env node
// Runs generated programs in real engines and in gyre, and compares. docs/differential.md has the options.
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { project } from '../support/gyre.mjs';
import { writeProgram } from './engines.mjs';
import { LEADERS, askGyre, missesSteadyOrder, steadyOrder, summarize } from './judge.mjs';
import { readRecordings, record } from './recordings.mjs';

const defaults = { engines: 'chromium,playwright,firefox,node', from: 0, count: 300, runs: 3, loaded: 1, confirm: 10, budget: 10000, agreement: 97, cache: join(project, 'build/differential') };
const { values: options } = parseArgs({
  options: {
    ...Object.fromEntries(Object.entries(defaults).map(([name, value]) => [name, { type: 'string', default: String(value) }])),
    'only-record': { type: 'boolean' },
    quick: { type: 'boolean' },
    'only-judge': { type: 'boolean' },
  },
});
const number = (name) => Number(options[name]);
const seeds = Array.from({ length: number('count') }, (_, index) => number('from') + index);
const enginesOf = (host) => options.engines.split(',').filter((engine) => (engine === 'node') === (host === 'node'));
const leadersOf = (host) => enginesOf(host).filter((engine) => LEADERS[host].includes(engine));
const list = (counts) => counts.map(([name, count]) => `${count} ${name}`).join(', ');

function show(program, heading, lines) {
  const folder = join(options.cache, `${program.host}-${program.seed}`);
  writeProgram(folder, program);
  console.log(`${heading}: ${join(folder, program.entry)}`);
  for (const [who, printed] of lines) console.log(`  ${who.padEnd(8)} ${printed.join(' ')}`);
}

// Returns whether gyre passed.
function tell(host, programs) {
  const { runs, verdicts, complete, lacking, undecided, steady, missed, causes } = summarize(programs);
  for (const program of missed) show(program, 'run differs', [['steady', steadyOrder(program)], ['gyre', program.usual]]);
  for (const program of lacking) show(program, 'check lacks', program.report.missing.map(({ engine, printed }) => [engine, printed]));
  for (const program of undecided) show(program, 'check ran out of time without', program.report.missing.map(({ engine, printed }) => [engine, printed]));
  const agreement = 100 * (1 - missed.length / steady);
  console.log(`${host}: ${programs.length} programs; runs: ${list(runs)}`);
  if (verdicts.length) console.log(`  check: ${lacking.length} of ${complete} complete searches lack a real output, and ${undecided.length} of the others (${list(verdicts)})`);
  console.log(`  run: agrees with ${steady - missed.length} of ${steady} steady orders, ${agreement.toFixed(1)}%`);
  if (missed.length) console.log(`  the rest: ${list(causes)}`);
  for (const engine of leadersOf(host).length > 1 ? leadersOf(host) : []) {
    const alone = summarize(programs, [engine]);
    console.log(`  of the orders that are steady in ${engine} alone: ${alone.steady - alone.missed.length} of ${alone.steady}`);
  }
  return !lacking.length && agreement >= number('agreement');
}

for (const host of ['browser', 'node'].filter((each) => enginesOf(each).length)) {
  const programs = readRecordings(options.cache, host, seeds);
  const engines = options['only-judge'] ? [] : enginesOf(host);
  for (const engine of engines) {
    await record(programs, { engine, loaded: false, count: LEADERS[host].includes(engine) ? number('runs') : Math.min(1, number('runs')) });
    await record(programs, { engine, loaded: true, count: number('loaded') });
  }
  if (options['only-record']) continue;
  for (const engine of options['only-judge'] ? [] : leadersOf(host)) {
    // A few equal runs may be chance, so gyre is blamed only after more.
    await askGyre(programs, 0);
    await record(programs, { engine, loaded: false, count: number('confirm'), isEnough: (program) => !missesSteadyOrder(program) });
  }
  await askGyre(programs, number('budget'), options.quick);
  if (!tell(host, programs)) process.exitCode = 1;
}
