// The same race under fast-check's scheduler, until it has met every order. It is spared
// rebuilding the rows for each run, which a test that changed them would have to do.
import * as fc from 'fast-check';

const rows = Array.from({ length: 42000 }, (_, id) => ({ id, name: `row ${id}`, hits: 0 }));
const seen = new Set();
// The property fails once every order has been met, which ends the search.
await fc.assert(
  fc.asyncProperty(fc.scheduler(), async (scheduler) => {
    const order = [];
    for (let timer = 8; timer > 0; timer--) {
      scheduler.schedule(Promise.resolve()).then(() => {
        rows[timer * 5000].hits++;
        order.push(timer);
      });
    }
    await scheduler.waitIdle();
    return seen.add(order.join('')).size < 40320;
  }),
  { seed: 1, numRuns: Infinity, endOnFailure: true },
).catch(() => {});
console.log(JSON.stringify({ orders: seen.size }));
