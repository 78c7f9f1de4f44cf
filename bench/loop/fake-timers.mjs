// Runs a script's first minute on fake-timers. It has no promises, so the faster, synchronous tick will do.
import { readFileSync } from 'node:fs';
import FakeTimers from '@sinonjs/fake-timers';

const clock = FakeTimers.createClock();
new Function('setTimeout', readFileSync(process.argv[2], 'utf8'))(clock.setTimeout);
clock.tick(60_000);
