// The search on snapshots, against running each schedule from the start.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { check, run } from '../support/gyre.mjs';
import { generateProgram } from './programs.mjs';

const PROGRAMS = Number(process.env.GYRE_TEST_PROGRAMS ?? 40);
// Running from the start is slow, so the few programs with very many schedules are passed over.
const MOST_SCHEDULES = 150;

const content = ({ output, errors }) => JSON.stringify([output, errors]);

test('snapshots give what re-execution gives, and every seeded run is among the outcomes', () => {
  let racy = 0;
  for (let seed = 0, compared = 0; compared < PROGRAMS; seed++) {
    const source = generateProgram(seed);
    const report = check(source, '--budget', '2');
    if (!report.complete || report.schedules > MOST_SCHEDULES) continue;
    compared++;
    racy += report.verdict === 'racy';
    assert.deepEqual(check(source, '--no-snapshots', '--budget', '100'), report, source);

    const found = new Set(report.outcomes.map(content));
    for (let order = 0; order < 4; order++) {
      const seen = content(JSON.parse(run(source, '--json', '--seed', `${seed * 4 + order}`).stdout));
      assert.ok(found.has(seen), `${seen} is missing for\n${source}`);
    }
    for (const outcome of [report.outcomes[0], report.outcomes.at(-1)]) {
      const replay = run(source, '--json', '--schedule', outcome.schedule);
      assert.equal(content(JSON.parse(replay.stdout)), content(outcome), source);
      assert.equal(replay.status, outcome.error ? 1 : 0);
    }
  }
  assert.ok(racy > PROGRAMS / 2, `only ${racy} programs had a race`);
});

test('a search that writes all over a large heap, and collects garbage, stays exact', () => {
  const report = check(`
    const cells = Array.from({ length: 30000 }, (_, value) => ({ value }));
    for (const ms of [5, 4, 3, 2, 1]) setTimeout(() => {
      if (ms === 5) for (let i = 0; i < 20000; i++) { const cycle = { big: 'x'.repeat(900) }; cycle.self = cycle; }
      if (ms > 3) for (const cell of cells) cell.value += ms;
      console.log(ms, cells[29999].value - 29999);
    }, ms);`, '--budget', '100');
  assert.equal(report.outcomes.length, 120);
  for (const { output } of report.outcomes) {
    let sum = 0;
    for (const [ms, seen] of output.map((line) => line.split(' ').map(Number))) assert.equal(seen, (sum += ms > 3 ? ms : 0));
  }
});
