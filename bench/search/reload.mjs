// Loads the page in jsdom once for each of its first orders, and prints the milliseconds that one
// takes, elapsed and of processor time.
// Timers are called at once in the order wanted, and the first loads only warm it up.
import { readFileSync } from 'node:fs';
import { JSDOM, VirtualConsole } from 'jsdom';

const html = readFileSync(process.argv[2], 'utf8');
const WARM_UP = 50, TIMED = 200;
const seen = new Set();
let start, used;
for (let order = 0; order < WARM_UP + TIMED; order++) {
  if (order === WARM_UP) [start, used] = [performance.now(), process.cpuUsage()];
  const timers = [];
  const { window } = new JSDOM(html, {
    runScripts: 'dangerously',
    virtualConsole: new VirtualConsole().on('log', (line) => seen.add(line)),
    beforeParse: (fresh) => (fresh.setTimeout = (callback) => timers.push(callback)),
  });
  for (let rest = order; timers.length; ) {
    const pick = rest % timers.length;
    rest = Math.floor(rest / timers.length);
    timers.splice(pick, 1)[0]();
  }
  window.close();
}
const elapsed = (performance.now() - start) / TIMED, { user, system } = process.cpuUsage(used);
console.log(JSON.stringify({ elapsed, processor: (user + system) / 1000 / TIMED, distinct: seen.size === WARM_UP + TIMED }));
