// Runs each bench/*/bench.mjs, or those named, and prints one table. A benchmark yields rows of
// { work, ours, peer, theirs } in milliseconds, or { work, ours, limit } against a fixed target.
import { existsSync, readdirSync } from 'node:fs';
import { cpus } from 'node:os';
import { program } from './measure.mjs';

const named = process.argv.slice(2);
const suites = named.length ? named : readdirSync(program('.')).filter((name) => existsSync(program(`${name}/bench.mjs`)));
const ms = (value) => `${Number(value.toPrecision(3)).toLocaleString('en')} ms`;

console.log(`${cpus()[0].model}, Node ${process.versions.node}\n`);
console.log('| Work | gyre | Peer | Ratio |\n|---|---|---|---|');
for (const suite of suites) {
  const { default: rows } = await import(program(`${suite}/bench.mjs`));
  for await (const { work, ours, peer, theirs, limit } of rows()) {
    const against = peer ? `${peer} ${ms(theirs)}` : `target ${ms(limit)}`;
    console.log(`| ${work} | ${ms(ours)} | ${against} | ${((theirs ?? limit) / ours).toFixed(1)}x |`);
  }
}
