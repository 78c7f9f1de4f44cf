import assert from 'node:assert/strict';
import { test } from 'node:test';
import { check, gyre, orders, output } from '../support/gyre.mjs';

const EXIT = { guaranteed: 0, stable: 0, racy: 1, failing: 1, incomplete: 3 };
const log = (text) => `() => console.log('${text}')`;
const quietRace = (count) => `for (let ms = ${count}; ms > 0; ms--) setTimeout(() => {}, ms);`;

const cases = [
  ['rising timers, however far apart', 'guaranteed', `setTimeout(${log('a')}); setTimeout(${log('b')}, 86400000)`],
  ['a race that leaves no trace', 'guaranteed', quietRace(4)],
  ['a date that reads no clock', 'guaranteed', 'console.log(new Date(0).toISOString())'],
  ['an order that only the bound fixes', 'stable', `setTimeout(${log('a')}, 5000); setTimeout(${log('b')})`],
  ['the same with no bound', 'racy', `setTimeout(${log('a')}, 5000); setTimeout(${log('b')})`, '--strict'],
  ['the same with a wider bound', 'racy', `setTimeout(${log('a')}, 5000); setTimeout(${log('b')})`, '--late', '6s'],
  ['Date.now', 'stable', 'Date.now()'],
  ['new Date', 'stable', 'setTimeout(() => new Date())'],
  ['Date called', 'stable', 'Date()'],
  ['performance.now', 'stable', 'performance.now()'],
  ['an event time stamp', 'stable', 'new Event("x").timeStamp'],
  ['a frame time', 'stable', 'requestAnimationFrame((time) => time)'],
  ['an idle deadline', 'stable', 'requestIdleCallback((deadline) => deadline.timeRemaining())'],
  ['Math.random', 'stable', 'Math.random()'],
  ['crypto', 'stable', 'crypto.getRandomValues(new Uint8Array(1))'],
  ['a weak reference', 'stable', 'new WeakRef({}).deref()'],
  ['a caught stack overflow', 'stable', 'try { (function f() { f(); })(); } catch {}'],
  ['a sample that only an unusual order takes', 'stable', 'let b; setTimeout(() => b || Math.random(), 5); setTimeout(() => (b = true))'],
  ['an interval that never stops', 'stable', `setInterval(${log('tick')}, 10000)`],
  ['the same, cut at different places', 'stable', `setInterval(${log('tick')}, 10000); setTimeout(() => {}, 10400)`],
  ['an error in one order of a program that never stops', 'racy', `setInterval(() => {}, 10000); let b; setTimeout(() => b.c, 5); setTimeout(() => (b = {}))`],
  ['a DOM that comes to rest in either of two states', 'racy', `setInterval(() => {}, 10000); for (const ms of [5, 0]) setTimeout(() => (document.title = ms), ms)`],
  ['a DOM that never comes to rest', 'stable', `let n = 0; setInterval(() => (document.title = n++), 10000); setTimeout(() => {}, 10400)`],
  ['a line in one order of it', 'racy', `setInterval(() => {}, 10000); let b; setTimeout(() => b || console.log('a'), 5); setTimeout(() => (b = true))`],
  ['a line that only a late run lasts long enough for', 'stable', `setInterval(() => {}, 10000); setTimeout(() => {}, 10400); setTimeout(${log('a')}, 600200)`],
  ['a wait that never ends in one order', 'racy', `let a, b; setTimeout(() => (a = b), 5); setTimeout(() => (b = true));
    const poll = setInterval(() => a && (console.log('done'), clearInterval(poll)), 10000)`],
  ['messages that never end in one order', 'racy', `let a, b; setTimeout(() => (a = b), 5); setTimeout(() => (b = true));
    onmessage = () => a || postMessage(0, '*'); setTimeout(onmessage, 10)`, '--max-tasks', '1000'],
  ['messages that only go on while a timer is held back', 'stable', `let a; setTimeout(() => (a = true), 1);
    (onmessage = () => a || postMessage(0, '*'))()`, '--max-tasks', '200'],
  ['a throw in every order', 'failing', `${quietRace(3)} throw new Error('x')`],
  ['a rejection, whenever it is reported', 'failing', `Promise.reject(1); setTimeout(${log('a')})`],
  ['starvation', 'failing', '(function f() { queueMicrotask(f); })()', '--max-microtasks', '1000'],
  ['the order of the two streams', 'racy', `setTimeout(${log('a')}, 1); setTimeout(() => console.error('b'))`],
  ['too many orders for the budget', 'incomplete', quietRace(40), '--budget', '200ms'],
  ['no budget at all', 'incomplete', quietRace(2), '--budget', '0'],
];

for (const [name, verdict, source, ...options] of cases) {
  test(`${name}: ${verdict}`, () => {
    const { stdout, status } = gyre(['check', '-', '--json', ...options], { input: source });
    assert.equal(JSON.parse(stdout).verdict, verdict);
    assert.equal(status, EXIT[verdict]);
  });
}

test('late_ms is the least lateness that gives an outcome', () => {
  const report = check(`for (const ms of [500, 300, 100]) setTimeout(() => console.log(ms), ms)`);
  const lateness = Object.fromEntries(report.outcomes.map((outcome) => [outcome.output.join(' '), outcome.late_ms]));
  assert.deepEqual(lateness, {
    '100 300 500': 0, '100 500 300': 200, '300 100 500': 200, '300 500 100': 400, '500 100 300': 400, '500 300 100': 400,
  });
  assert.deepEqual(report.outcomes[0].output, ['100', '300', '500']);
});

test('waiting behind a busy script is not lateness', () => {
  const report = check(`setTimeout(${log('timer')}); onmessage = ${log('message')}; postMessage(0, '*');
    for (const end = Date.now() + 1500; Date.now() < end; );`);
  assert.deepEqual(report.outcomes.map((outcome) => outcome.late_ms), [0, 0]);
});

test('a task that reads the clock is tried late, and replays so under each bound', () => {
  const source = `const start = Date.now(); setTimeout(() => console.log(Date.now() - start), 100);`;
  for (const [options, late] of [[[], '1099'], [['--late', '50'], '149'], [['--strict'], '3600100']]) {
    const report = check(source, ...options);
    assert.deepEqual(report.outcomes.map((outcome) => outcome.output[0]), ['100', late]);
    assert.deepEqual(output(source, '--schedule', report.outcomes[1].schedule), [late]);
  }
});

test('a late task starts its timers late too', () => {
  assert.deepEqual(orders(check(`setTimeout(() => console.log(Date.now() - start >= 100), 100); const start = Date.now();`)), ['true']);
});

test('a port ping-pong that a timer stops does end, and each outcome has a short ID', () => {
  const source = `const { port1, port2 } = new MessageChannel();
    let count = 0;
    port1.onmessage = () => (count++, port2.postMessage(0));
    port2.postMessage(0);
    setTimeout(() => (port1.onmessage = null, console.log(count)), 10);`;
  assert.equal(output(source).length, 1);
  const report = check(source, '--late', '50');
  assert.ok(report.complete);
  const last = report.outcomes.at(-1);
  assert.ok(last.schedule.length < 40 && Number(last.output[0]) > 2000);
  assert.deepEqual(output(source, '--schedule', last.schedule), last.output);
});

test('a race at the very start is found when the search cannot finish', () => {
  const report = check(`setTimeout(${log('a')}, 1); setTimeout(${log('b')}); setTimeout(() => { ${quietRace(40)} }, 2000);`, '--budget', '1');
  assert.deepEqual([report.complete, orders(report)], [false, ['a b', 'b a']]);
  assert.ok(report.deviations_covered >= 1);
});

test('a frame with nothing to do is no branch', () => {
  assert.equal(check(`cancelAnimationFrame(requestAnimationFrame(() => {})); setTimeout(${log('a')}, 20)`).schedules, 1);
});

test('only an outcome that the standard forbids is marked as a departure', () => {
  const report = check(`onerror = () => (console.log('error'), true);
    setTimeout(() => { queueMicrotask(${log('micro')}); throw 1; });`);
  assert.deepEqual(report.outcomes.map((outcome) => [outcome.output.join(' '), Boolean(outcome.departure)]),
    [['error micro', true], ['micro error', false]]);
});

test("a late interval keeps its beat, as Chromium's does, and that is marked", () => {
  const report = check(`setTimeout(() => setTimeout(${log('other')}, 30), 10);
    let n = 0; const id = setInterval(() => { console.log('beat'); if (++n === 2) clearInterval(id); }, 30);`);
  assert.deepEqual(report.outcomes.map((outcome) => [outcome.output.join(' '), outcome.late_ms > 10, Boolean(outcome.departure)]),
    [['beat other beat', false, false], ['beat beat other', true, true]]);
});
