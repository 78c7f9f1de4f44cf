import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { gyre, node, program, time } from '../measure.mjs';

const check = (file, ...options) => [gyre, 'check', program(`search/${file}`), '--json', ...options];
const schedules = (count) => (output) => assert.equal(JSON.parse(output).schedules, count);

export default function* () {
  yield {
    work: '`check --first-failure`: a bug that needs 2 particular reorderings among 200 tasks',
    ours: time(check('two-swaps.js', '--first-failure'), {
      verify: (output) => assert.equal(JSON.parse(output).outcomes[1].schedule.split('-').length, 3),
    }),
    limit: 2000,
  };
  const long = (jobs) => time(check('long.js', '--budget', '100', '-j', jobs), { cores: '0,1', runs: 3, verify: schedules(362880) });
  yield { work: '`check -j 2`: 362,880 orders', ours: long('2'), peer: '`-j 1`', theirs: long('1') };

  const reloads = JSON.parse(execFileSync(node, [program('search/reload.mjs'), program('search/race.html')]));
  assert.ok(reloads.distinct);
  yield {
    work: '`check`: 5,040 orders of a page (jsdom: 200 of them, scaled)',
    ours: time(check('race.html'), { verify: schedules(5040) }),
    peer: 'reloading in jsdom',
    theirs: reloads.each * 5040,
  };
}
