import assert from 'node:assert/strict';
import { gyre, node, program, time } from '../measure.mjs';

export default function* () {
  yield {
    work: '`check --json`: all 40,320 orders of 8 timers, over an 8 MB heap',
    ours: time([gyre, 'check', program('orders/timers.js'), '--json'], {
      verify: (output) => assert.equal(JSON.parse(output).outcomes.length, 40320),
    }),
    peer: 'fast-check',
    theirs: time([node, program('orders/fast-check.mjs')], {
      runs: 1,
      verify: (output) => assert.equal(JSON.parse(output).orders, 40320),
    }),
  };
}
