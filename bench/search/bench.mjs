import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { cost, gyre, median, node, program, time } from '../measure.mjs';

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

  const folder = mkdtempSync(join(tmpdir(), 'gyre-bench-'));
  for (const [racers, orders] of [[7, 5040], [8, 40320]]) {
    const page = join(folder, 'race.html');
    writeFileSync(page, readFileSync(program('search/race.html'), 'utf8').replace(/racers = \d+/, `racers = ${racers}`));
    const reloads = Array.from({ length: 3 }, () => JSON.parse(execFileSync(node, [program('search/reload.mjs'), page])));
    assert.ok(reloads.every(({ distinct }) => distinct));
    const reloading = (measure) => ({ peer: 'reloading in jsdom', theirs: median(reloads.map((each) => each[measure])) * orders });
    const command = [gyre, 'check', page, '--json'], verify = schedules(orders), work = `${orders.toLocaleString('en')} orders of a page`;
    yield { work: `\`check -j 1\`: ${work}, processor time`, ours: cost([...command, '-j', '1'], { verify, status: 1 }).ms, ...reloading('processor') };
    yield { work: `\`check\`: ${work}, elapsed on two cores`, ours: time(command, { cores: '0,1', verify }), ...reloading('elapsed') };
  }
  rmSync(folder, { recursive: true });
}
