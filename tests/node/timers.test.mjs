// Orders that real Node printed, and that turn on the details of its timer lists.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { check, orders, output } from '../support/gyre.mjs';

const prelude = `const log = (text) => () => console.log(text);
  const busy = (clock, ms) => { for (const end = clock.now() + ms; clock.now() < end; ); };`;
const possible = (source) => orders(check(prelude + source, '--host', 'node'));

test('a refreshed timer keeps the place of its list', () => {
  assert.ok(possible(`const one = setTimeout(log('one'), 1); setTimeout(log('two'), 2);
    busy(performance, 5); one.refresh();`).includes('one two'));
});

test('a timer that has been picked runs, though a microtask refreshes it', () => {
  assert.ok(possible(`setTimeout(() => queueMicrotask(() => second.refresh()), 5);
    const second = setTimeout(log('second'), 5); setTimeout(log('third'), 5);`).includes('second third'));
});

test("Date's milliseconds are out of step with the timers'", () => {
  const race = (clock) => possible(`setTimeout(log('timer'), 3); setImmediate(log('immediate')); busy(${clock}, 3);`);
  assert.deepEqual(race('Date'), ['immediate timer', 'timer immediate']);
  assert.deepEqual(race('performance'), ['timer immediate']);
});

test('a timer can seem 1 ms early, but the clock never goes back', () => {
  for (const clock of ['Date', 'performance']) {
    const source = `let last = 0;
      const now = () => { const time = ${clock}.now(); if (time < last) throw new Error('back'); return last = time; };
      const start = now();
      setTimeout(now, 50);
      setTimeout(() => console.log(now() - start < 49 ? 'too early' : now() - start < 50 ? 'early' : 'due'), 50);`;
    const report = check(source, '--host', 'node');
    assert.deepEqual(orders(report), ['due', 'early']);
    assert.deepEqual(output(source, '--host', 'node', '--schedule', report.outcomes[1].schedule), ['early']);
    assert.deepEqual(orders(check(source)), ['due']);
  }
});
