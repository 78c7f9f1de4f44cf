import assert from 'node:assert/strict';
import { cost, gyre, node, program } from '../measure.mjs';

const onOneCore = ['taskset', '-c', '0'];

export default function* () {
  yield {
    work: '`check --json`: meet all 40,320 orders of 8 async functions, on one core',
    ours: cost([...onOneCore, gyre, 'check', program('orders/race.js'), '--json'], {
      status: 1,
      verify: (output) => assert.equal(JSON.parse(output).outcomes.length, 40320),
    }).ms,
    peer: 'fast-check',
    theirs: cost([...onOneCore, node, program('orders/fast-check.mjs')], {
      runs: 1,
      verify: (output) => assert.equal(JSON.parse(output).orders, 40320),
    }).ms,
  };
}
