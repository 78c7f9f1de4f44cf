import assert from 'node:assert/strict';
import { test } from 'node:test';
import { check, run } from '../support/gyre.mjs';
import { allows, prints, program } from './cases.mjs';
/* global log */

prints([
  ['onerror gets five arguments, and handles the error by returning true', () => {
    onerror = (message, file, line, column, error) => (log(message, file === location.href && line > 0, typeof error), true);
    reportError(new RangeError('far'));
    reportError(1);
    reportError(new DOMException('no', 'AbortError'));
    reportError({ get message() { return log('getter'); } });
  }, 'Uncaught RangeError: far:true:object Uncaught 1:true:number Uncaught AbortError: no:true:object ' +
    'Uncaught #<Object>:true:object'],
  ['a listener may handle rejections that are still to be reported', () => {
    const [first, second] = [1, 2, 3].map((reason) => Promise.reject(reason));
    onrejectionhandled = () => log('never');
    onunhandledrejection = (event) => {
      log(event.reason);
      for (const promise of [first, second]) promise.catch(() => {});
      return false;
    };
  }, '1 3'],
  ['many rejections are each reported once', () => {
    let count = 0;
    onunhandledrejection = (event) => {
      event.preventDefault();
      if (++count === 50_000) log(event.reason);
    };
    const promises = Array.from({ length: 100_000 }, (_, i) => Promise.reject(i));
    for (let i = 0; i < promises.length; i += 2) promises[i].catch(() => {});
  }, '99999'],
]);

allows([
  ['a late handler races the report', () => {
    onunhandledrejection = () => (log('unhandled'), false);
    onrejectionhandled = (event) => log('handled', event.reason);
    const promise = Promise.reject('r');
    setTimeout(() => promise.catch(() => log('caught')));
  }, 'caught', 'unhandled caught handled:r'],
]);

test('an error in an error listener is not dispatched again', () => {
  const { status, stdout, stderr } = run(`
    addEventListener('error', () => { console.log('heard'); throw new Error('inner'); });
    throw new Error('outer');`);
  assert.deepEqual([status, stdout], [1, 'heard\n']);
  assert.match(stderr, /inner[^]*outer/);
});

test('a rejection that nobody cancels fails the run', () => {
  const { status, stderr } = run('Promise.reject(new Error("lost"))');
  assert.equal(status, 1);
  assert.match(stderr, /Uncaught \(in promise\) Error: lost/);
});

test('a report with nothing left to say is no choice', () => {
  const report = check(program(() => {
    onmessage = () => {
      const promise = Promise.reject();
      setTimeout(log, 0, 'timer');
      window.rejected = promise;
    };
    addEventListener('message', () => window.rejected.catch(() => {}));
    postMessage(0);
  }));
  assert.deepEqual([report.verdict, report.schedules], ['guaranteed', 1]);
});
