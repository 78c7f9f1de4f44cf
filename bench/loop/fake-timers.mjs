// Runs a script's first minute on fake-timers, with microtasks between the timers as in gyre.
import { readFileSync } from 'node:fs';
import FakeTimers from '@sinonjs/fake-timers';

const clock = FakeTimers.createClock();
new Function('setTimeout', readFileSync(process.argv[2], 'utf8'))(clock.setTimeout);
await clock.tickAsync(60_000);
