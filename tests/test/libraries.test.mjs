// Unmodified packages under `check`. Each program has a race that only the library's rules limit.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { check, orders, project } from '../support/gyre.mjs';

const sleep = 'const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));';
const jobs = (start) => `${sleep} for (const [name, ms] of [['a', 20], ['b', 10], ['c', 30]]) ${start}(async () => { await sleep(ms); console.log(name); });`;

for (const [name, host, source, expected] of [
  ['p-limit', 'browser', `import pLimit from 'p-limit'; const limit = pLimit(2); ${jobs('limit')}`, ['a b c', 'b a c']],
  ['p-queue', 'browser', `import PQueue from 'p-queue'; const queue = new PQueue({ concurrency: 2 }); ${jobs('queue.add')}`, ['a b c', 'b a c']],
  ['async-mutex', 'node', `import { Mutex } from 'async-mutex'; const mutex = new Mutex(); ${jobs('mutex.runExclusive')}`, ['a b c']],
  ['RxJS', 'node', "import { map, race, timer } from 'rxjs'; race([20, 10].map((ms) => timer(ms).pipe(map(() => ms)))).subscribe(console.log);", ['10', '20']],
  ["lodash's debounce", 'node', "const log = require('lodash/debounce')(console.log, 50); log('a'); setTimeout(log, 10, 'b');", ['a b', 'b']],
  ['comlink', 'browser', `import { expose, wrap } from 'comlink'; const { port1, port2 } = new MessageChannel();
    expose({ add: (a, b) => a + b }, port1); wrap(port2).add(1, 2).then(console.log); setTimeout(console.log, 0, 't');`, ['3 t', 't 3']],
  ["React's scheduler", 'node', `const scheduler = require('scheduler');
    for (const priority of ['Idle', 'Immediate']) scheduler.unstable_scheduleCallback(scheduler[\`unstable_\${priority}Priority\`], () => console.log(priority));`, ['Immediate Idle']],
]) {
  test(name, () => {
    const report = check(source, '--host', host, '--root', project);
    assert.deepEqual(report.outcomes.filter(({ error }) => error), []);
    assert.equal(report.complete, true);
    assert.deepEqual(orders(report), expected);
  });
}
