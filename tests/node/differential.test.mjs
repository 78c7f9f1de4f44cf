// What real Node prints is always among the outcomes that `check` finds.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { folder, gyre, lines } from '../support/gyre.mjs';
import { generateNodeProgram } from './programs.mjs';

const PROGRAMS = Number(process.env.GYRE_TEST_PROGRAMS ?? 40);

test(`${PROGRAMS} generated programs print in Node what check allows`, (t) => {
  const programs = Array.from({ length: PROGRAMS }, (_, seed) => generateNodeProgram(seed));
  const cwd = folder(Object.fromEntries(programs.map(({ name, source }) => [name, source])));
  const missed = [];
  let unfinished = 0;
  for (const { name, source } of programs) {
    const real = lines(execFileSync(process.execPath, [name], { cwd, encoding: 'utf8' })).join(' ');
    const report = JSON.parse(gyre(['check', name, '--host', 'node', '--json'], { cwd }).stdout);
    unfinished += !report.complete;
    const match = report.outcomes.find(({ output, error }) => !error && output.join(' ') === real);
    if (!match) missed.push(`${name} printed ${real}\n${source}`);
    else assert.equal(lines(gyre(['run', name, '--host', 'node', '--schedule', match.schedule], { cwd }).stdout).join(' '), real);
  }
  t.diagnostic(`${unfinished} searches ran out of budget`);
  assert.equal(missed.length, 0, missed.join('\n'));
});
