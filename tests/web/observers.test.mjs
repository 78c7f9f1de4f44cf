import assert from 'node:assert/strict';
import { test } from 'node:test';
import { allows, prints, verdict } from './cases.mjs';
/* global log */

allows([
  ['entries come together in one task', () => {
    new PerformanceObserver((list) => log(list.getEntries().map(({ name }) => name))).observe({ entryTypes: ['mark'] });
    performance.mark('late', { startTime: 2 });
    setTimeout(log, 0, 'timer');
    performance.mark('early', { startTime: 1 });
  }, 'early,late timer', 'timer early,late'],
]);

prints([
  ['a long task is reported once it has ended, and to a later observer that asks', () => {
    const observe = (who, buffered) => new PerformanceObserver((list) => {
      for (const { entryType, duration } of list.getEntries()) log(who, entryType, Math.round(duration / 10));
    }).observe({ type: 'longtask', buffered });
    observe('first');
    for (const ms of [20, 80]) setTimeout(() => { for (const end = performance.now() + ms; performance.now() < end;); });
    setTimeout(() => observe('buffered', true), 500);
    setTimeout(() => observe('unbuffered'), 500);
  }, 'first:longtask:8 buffered:longtask:8'],
  ["a page's times are 0 until they have come", () => {
    const { timing } = performance;
    const tell = () => log(timing.navigationStart === performance.timeOrigin, timing.loadEventStart > 0, timing.loadEventEnd > 0);
    tell();
    onload = () => setTimeout(tell, 0, tell());
  }, 'true:false:false true:true:false true:true:true'],
]);

test('what rests on long tasks, or on entries that gyre lacks, is not guaranteed', () => {
  for (const type of ['longtask', 'paint']) assert.equal(verdict(`() => new PerformanceObserver(log).observe({ type: '${type}' })`), 'stable');
});
