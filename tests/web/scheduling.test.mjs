import assert from 'node:assert/strict';
import { test } from 'node:test';
import { check, run } from '../support/gyre.mjs';
import { allows, prints, verdict } from './cases.mjs';
/* global log, attempt */

allows([
  ['a frame runs the callbacks that were there when it began', () => {
    requestAnimationFrame(() => {
      requestAnimationFrame(() => log('next'));
      queueMicrotask(() => cancelAnimationFrame(doomed));
      setTimeout(log, 0, 'timer');
    });
    const doomed = requestAnimationFrame(() => log('never'));
    requestAnimationFrame(() => log('same'));
  }, 'same timer next', 'same next timer'],
  ['an idle callback runs once, by its timeout if the loop stays busy', () => {
    requestIdleCallback((deadline) => log(deadline.didTimeout), { timeout: 5 });
    cancelIdleCallback(requestIdleCallback(() => log('never'), { timeout: 1 }));
  }, 'false', 'true'],
  ['priorities order scheduler tasks, and a signal can change them', () => {
    const controller = new TaskController({ priority: 'background' });
    const { signal } = controller;
    scheduler.postTask(() => log('fixed'), { signal, priority: 'background' });
    scheduler.postTask(() => log('visible'));
    scheduler.postTask(() => log('raised'), { signal: TaskSignal.any([], { priority: signal }) });
    scheduler.postTask(() => log('blocking'), { priority: 'user-blocking' });
    signal.onprioritychange = (event) => log(event.previousPriority, attempt(() => controller.setPriority('background')));
    controller.setPriority('user-blocking');
  }, 'background:NotAllowedError raised blocking visible fixed'],
  ['yield inherits a priority across awaits', () => {
    scheduler.postTask(async () => {
      await new Promise((resolve) => setTimeout(resolve));
      scheduler.postTask(() => log('background'), { priority: 'background' });
      scheduler.postTask(() => log('visible'));
      await scheduler.yield();
      log('resumed');
    }, { priority: 'background' });
  }, 'visible resumed background'],
  ['yield is in the background after an idle callback, but not after its timers', () => {
    const race = async (name) => {
      scheduler.postTask(() => log('task'));
      await scheduler.yield();
      log(name);
    };
    requestIdleCallback(() => race('idle').then(() => setTimeout(race, 0, 'timer')));
  }, 'task idle timer task'],
  ['aborting rejects waiting, delayed and yielded work', () => {
    const controller = new AbortController();
    const { signal } = controller;
    const watch = (name, promise) => promise.catch((reason) => log(name, reason));
    scheduler.postTask(() => {
      watch('delayed', scheduler.postTask(() => log('never'), { signal, delay: 5 }));
      watch('yielded', scheduler.yield());
      controller.abort('stop');
    }, { signal }).catch((reason) => log('running', reason));
    watch('waiting', scheduler.postTask(() => log('never'), { signal }));
  }, 'running:stop waiting:stop delayed:stop yielded:stop'],
  ['a delayed task races a timer', () => {
    scheduler.postTask(() => log('task'), { delay: 5 });
    setTimeout(log, 5, 'timer');
  }, 'task timer', 'timer task'],
]);

prints([
  ['the callbacks of a frame see one time', () => {
    let first;
    requestAnimationFrame((time) => {
      first = time;
      while (performance.now() < time + 2);
      requestAnimationFrame((next) => log(Math.round(next - time)));
    });
    requestAnimationFrame((time) => log(time === first));
  }, 'true 17'],
  ['an idle deadline runs out, and a new timer brings it nearer', () => {
    requestIdleCallback((deadline) => {
      log(deadline.timeRemaining() > 5, deadline.timeRemaining() <= 50);
      setTimeout(() => {}, 5);
      log(deadline.timeRemaining() <= 5);
      while (deadline.timeRemaining() > 0);
    });
  }, 'true:true true'],
  ['postTask settles as its callback does, and rejects bad arguments', async () => {
    log(await scheduler.postTask(async () => 1));
    const calls = [[() => null.x], [], [log, { priority: 'high' }], [log, { delay: -1 }], [log, { signal: 1 }]];
    for (const call of calls) await scheduler.postTask(...call).catch((error) => log(error.name));
  }, '1 TypeError TypeError TypeError TypeError TypeError'],
  ['marks and measures are listed by start time', () => {
    performance.mark('b', { startTime: 8 });
    performance.mark('a', { startTime: 3, detail: { n: 1 } });
    performance.measure('m', 'a', 'b');
    performance.measure('n', { end: 'b', duration: 2 });
    log(performance.getEntries().map((entry) => `${entry.name}${entry.startTime}+${entry.duration}`));
    log(performance.getEntriesByName('a', 'mark')[0].detail.n);
    performance.clearMarks('a');
    performance.clearMeasures();
    log(performance.getEntriesByType('mark').length, attempt(() => performance.measure('m', 'a')));
    log(attempt(() => performance.measure('m', { duration: 1 })), attempt(() => performance.mark('x', { startTime: -1 })));
  }, 'a3+0,m3+5,n6+2,b8+0 1 1:SyntaxError TypeError:TypeError'],
]);

test("a frame's time is sampled only if the callback might see it", () => {
  const verdictWith = (callback) => check(`requestAnimationFrame(${callback})`).verdict;
  for (const blind of ['() => {}', 'async function named( ) {}', '{ method() {} }.method']) {
    assert.equal(verdictWith(blind), 'guaranteed', blind);
  }
  const seeing = ['(t) => {}', 't => Math.abs()', '(...all) => {}', 'function () { arguments; }',
    'function () { eval(""); }', 'function () { \\u0061rguments; }', '((t) => {}).bind()',
    'function /* () */ (t) {}', 'Object.assign((t) => {}, { toString: () => "() => {}" })'];
  for (const callback of seeing) assert.equal(verdictWith(callback), 'stable', callback);
});

test('other times are sampled when they are read', () => {
  assert.equal(verdict(() => requestIdleCallback(() => new Event('a'))), 'guaranteed');
  assert.equal(verdict(() => new Event('a').timeStamp), 'stable');
  assert.equal(verdict(() => requestIdleCallback((deadline) => deadline.timeRemaining())), 'stable');
  assert.equal(verdict(() => performance.timeOrigin), 'stable');
});

test('a frame with nothing to do is no choice', () => {
  assert.equal(check('cancelAnimationFrame(requestAnimationFrame(() => {})); setTimeout(() => {})').schedules, 1);
});

test('a hidden page gets no frames, and is told so once', () => {
  const { status, stdout, stderr } = run('for (const n of [1, 2]) requestAnimationFrame(() => console.log(n))', '--hidden');
  assert.deepEqual([status, stdout, stderr.match(/gets no frames/g).length], [0, '', 1]);
});
