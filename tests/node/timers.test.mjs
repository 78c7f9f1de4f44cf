// Orders that real Node printed, and that turn on the details of its timer lists.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { check, orders } from '../support/gyre.mjs';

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
