// A small part of `make differential`: what real engines print is among the outcomes that `check` finds.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { folder } from '../support/gyre.mjs';
import { withChromium } from '../support/playground.mjs';
import { askGyre, summarize } from './judge.mjs';
import { readRecordings, record } from './recordings.mjs';

const PROGRAMS = Number(process.env.GYRE_TEST_PROGRAMS ?? 30);
const seeds = Array.from({ length: PROGRAMS }, (_, seed) => seed);

for (const [host, ...engines] of [['browser', ...(withChromium.skip ? [] : ['chromium']), 'firefox'], ['node', 'node']]) {
  test(`${PROGRAMS} generated programs print in ${engines.join(' and ')} what check allows`, { skip: Boolean(process.env.GYRE_SANITIZED) }, async () => {
    const programs = readRecordings(folder({}), host, seeds);
    for (const engine of engines) await record(programs, { engine, loaded: false, count: 1 });
    await askGyre(programs, 500);
    const { lacking, complete } = summarize(programs);
    assert.deepEqual(lacking.map(({ files, report }) => ({ files, printed: report.missing })), []);
    assert.ok(complete > PROGRAMS / 2, `only ${complete} searches were complete`);
  });
}
