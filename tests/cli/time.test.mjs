import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gyre, output, run } from '../support/gyre.mjs';

test('the date, the zone and random numbers are fixed, whatever the machine says', () => {
  const source = 'console.log(new Date().toISOString(), new Date().getHours(), Math.random())';
  const { stdout } = gyre(['run', '-'], { input: source, env: { ...process.env, TZ: 'JST-9' } });
  assert.match(stdout, /^2025-01-01T00:00:00.000Z 0 0\.\d+\n$/);
  assert.equal(run(source).stdout, stdout);
  assert.notEqual(run(source, '--random-seed', '1').stdout, stdout);
  assert.match(output(source, '--date', '2030-06-01T12:00:00+02:00', '--time-zone', 'Asia/Tokyo')[0], /^2030-06-01T10:00:00.000Z 19 /);
});

test('a busy wait ends, and holds up a timer', () => {
  assert.deepEqual(output(`setTimeout(() => console.log(Math.round(performance.now() / 10)), 10);
    for (const end = Date.now() + 300; Date.now() < end; );`), ['30']);
});

test('the seventh chained timer is the first to be clamped', () => {
  assert.deepEqual(output(`(function chain(n) { if (n) console.log(Math.floor(performance.now())); if (n < 8) setTimeout(chain, 0, n + 1); })(0)`),
    ['0', '0', '0', '0', '0', '0', '4', '8']);
});

test('a hidden page gets timers once a second, and no frames', () => {
  assert.deepEqual(output(`requestAnimationFrame(() => console.log('frame'));
    let beats = 0;
    const id = setInterval(() => { console.log(Math.round(performance.now())); if (++beats === 3) clearInterval(id); }, 10);`, '--hidden'),
  ['1000', '2000', '3000']);
});

test('the real clock waits, and tells the real date', () => {
  const before = Date.now();
  const [first, waited, date] = output(`const start = performance.now();
    setTimeout(() => { console.log(performance.now() - start); console.log(Date.now()); }, 60);
    setTimeout(() => console.log('first'));`, '--clock', 'real');
  assert.equal(first, 'first');
  assert.ok(Number(waited) >= 60);
  assert.ok(Number(date) >= before + 59 && Number(date) <= Date.now());
});

test('a seed picks an order, and the same one each time', () => {
  const source = 'for (const ms of [3, 2, 1]) setTimeout(() => console.log(ms), ms)';
  const seen = Array.from({ length: 40 }, (_, seed) => run(source, '--seed', `${seed}`).stdout);
  assert.equal(new Set(seen).size, 6);
  assert.equal(run(source, '--seed', '7').stdout, seen[7]);
});

test('timers take arguments and source text, and either function clears either kind', () => {
  assert.deepEqual(output(`clearTimeout(setInterval(() => console.log('no')));
    clearInterval(setTimeout(() => console.log('no')));
    setTimeout(function (...given) { console.log(this === globalThis, given); }, 0, 1, 2);
    setTimeout('console.log("text")');`), ['true [ 1, 2 ]', 'text']);
});
