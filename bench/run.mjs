// Runs each bench/*/bench.mjs, or those named, and prints one table. A benchmark yields rows of
// { work, ours, peer, theirs } in milliseconds, or { work, ours, limit } against a fixed target.
// A `unit` replaces the milliseconds. Rows of { work, usual, large } costs go in a second table,
// and rows of { work, largest, without } sizes that `check` proves in a third.
// A ratio is marked if the peer spends most of its time starting. A row that has the peer load more
// than usual gives as `start` the peer's time for a size of 1.
import { existsSync, readdirSync } from 'node:fs';
import { cpus } from 'node:os';
import { program, startUp } from './measure.mjs';

const named = process.argv.slice(2);
const suites = named.length ? named : readdirSync(program('.')).filter((name) => existsSync(program(`${name}/bench.mjs`)));
const show = (value, unit = 'ms') => `${Number(value.toPrecision(3)).toLocaleString('en')} ${unit}`;
const showCost = (cost) => (cost ? [show(cost.ms), cost.megabytes && show(cost.megabytes, 'MB')].filter(Boolean).join(', ') : '');
const scaling = [], proved = [];

console.log(`${cpus()[0].model}, Node ${process.versions.node}\n`);
console.log('| Work | gyre | Peer | Ratio |\n|---|---|---|---|');
for (const suite of suites) {
  const { default: rows } = await import(program(`${suite}/bench.mjs`));
  for await (const { work, ours, peer, theirs, limit, unit, start, usual, large, largest, without } of rows()) {
    if (largest !== undefined) {
      proved.push(`| ${work} | ${largest} | ${without} |`);
      continue;
    }
    if (usual) {
      scaling.push(`| ${work} | ${showCost(usual)} | ${showCost(large)} | ${large ? `${(large.ms / usual.ms).toFixed(1)}x` : ''} |`);
      continue;
    }
    const against = peer ? `${peer} ${show(theirs, unit)}` : `target ${show(limit)}`, ratio = (theirs ?? limit) / ours;
    const mark = !unit && (start ?? startUp(peer)) > theirs / 2 ? ', mostly start-up' : '';
    console.log(`| ${work} | ${show(ours, unit)} | ${against} | ${ratio.toFixed(ratio < 1 ? 2 : 1)}x${mark} |`);
  }
}
if (scaling.length) console.log(['', '| Work | Usual size | Ten times that | Growth in time |', '|---|---|---|---|', ...scaling].join('\n'));
if (proved.length) console.log(['', '| Work | Largest size proved in 10 s | Without merging |', '|---|---|---|', ...proved].join('\n'));
