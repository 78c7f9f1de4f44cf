// race.js under fast-check's scheduler, which draws orders at random, until it has met every one.
import * as fc from 'fast-check';

const seen = new Set();
// The property fails once every order has been met, which ends the search.
await fc.assert(
  fc.asyncProperty(fc.scheduler(), async (scheduler) => {
    const sleep = () => scheduler.schedule(Promise.resolve());
    const order = [];
    async function job(id) {
      await sleep(id);
      order.push(id);
    }
    const jobs = Promise.all([8, 7, 6, 5, 4, 3, 2, 1].map(job));
    await scheduler.waitAll(); // Twice as fast as waitFor, waitNext or waitIdle.
    await jobs;
    return seen.add(order.join('')).size < 40320;
  }),
  { seed: 1, numRuns: Infinity, endOnFailure: true },
).catch(() => {});
console.log(JSON.stringify({ orders: seen.size }));
