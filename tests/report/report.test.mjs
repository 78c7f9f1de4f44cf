import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { test } from 'node:test';
import { check, folder, gyre, lines, output, project, run } from '../support/gyre.mjs';

const report = (source, ...options) => gyre(['check', '-', ...options], { input: source }).stdout;
const replays = (text, cwd) => [...text.matchAll(/Replay: (.*)/g)].map(([, command]) => lines(execSync(command, { cwd, encoding: 'utf8' })));

test('the demo shows both outputs, what they share, and commands that replay them', () => {
  const { stdout } = gyre(['check', 'examples/timer-vs-message.js'], { cwd: project });
  assert.match(stdout, /The synchronous line and the microtask always come first/);
  assert.match(stdout, /port message posted at examples\/timer-vs-message.js:6 runs before the 0 ms timer set at examples\/timer-vs-message.js:2/);
  assert.deepEqual(replays(stdout, project), [['sync', 'microtask', 'timer', 'message'], ['sync', 'microtask', 'message', 'timer']]);
});

test('a replay command keeps the input options, and a file name stays one word', () => {
  const name = `it's $(a) "file".js`;
  const cwd = folder({ [name]: 'setTimeout(() => console.log(new Date(0).getHours()), 1); setTimeout(() => console.log(Math.random()))' });
  const options = [name, '--random-seed', '5', '--hidden'];
  const usual = lines(gyre(['run', ...options], { cwd }).stdout);
  assert.deepEqual(replays(gyre(['check', ...options], { cwd }).stdout, cwd), [usual, usual.toReversed()]);
});

test('it says what must be how late', () => {
  assert.match(report('setTimeout(() => console.log(1), 500);\nsetTimeout(() => console.log(2), 100);'),
    /Always the usual outcome, unless the 100 ms timer set at stdin:2 is 400 ms late\./);
});

test('many outcomes are summarised, and a failing one is among those shown', () => {
  const text = report(`const seen = [];
    for (let ms = 5; ms; ms--) setTimeout(() => { console.log(ms); if (seen.push(ms) === 5 && seen.join('') === '54321') throw new Error('reversed'); }, ms);`);
  assert.match(text, /racy: 120 possible outcomes/);
  assert.match(text, /Uncaught Error: reversed/);
  assert.ok(lines(text).length < 70);
});

test('a stable verdict prints its bounds and samples', () => {
  const text = report('Math.random(); setTimeout(() => {}, 3000); setTimeout(() => {})');
  assert.match(text, /1000 ms late or more were not tried/);
  assert.match(text, /random numbers.*--random-seed 0/);
});

const race = 'setTimeout(() => console.log("a"), 5); setTimeout(() => console.log("b"));';

test('an ID of format 1 keeps its meaning, and survives unrelated edits', () => {
  assert.equal(run(race, '--schedule', 's1-18wgxshn').stdout, 'a\nb\n');
  assert.equal(run(`// note\nsetTimeout(() => {}, 50);\n${race}`, '--schedule', 's1-18wgxshn').stdout, 'a\nb\n');
});

test('an ID that does not fit, or is not one, is refused', () => {
  for (const [id, reason] of [['s1-00000000', /does not fit/], ['s1-18wgx', /not a schedule ID/], ['s1_5', /not a schedule ID/], ['', /not a schedule ID/], ['s3', /newer gyre/]]) {
    const { status, stderr } = run(race, '--schedule', id);
    assert.equal(status, 2);
    assert.match(stderr, reason);
  }
});

test('a race on the clock is reported with the least lateness, which replays', () => {
  const source = `const start = performance.now();
    setTimeout(() => console.log(performance.now() - start < 150.5 ? 'quick' : 'slow'), 100);`;
  for (const options of [[], ['--strict'], ['--host', 'node']]) {
    const [, slow] = check(source, ...options).outcomes;
    assert.ok(Math.abs(slow.late_ms - 51) <= 1, `${slow.late_ms} ms`);
    assert.deepEqual(output(source, '--schedule', slow.schedule, ...options), ['slow']);
  }
  assert.doesNotMatch(gyre(['check', '-'], { input: source }).stdout, /Always/);
});

test('so it is where a later order gives the same outcome', () => {
  const source = `const start = Date.now(); let timedOut;
    setTimeout(() => (timedOut = true), 500);
    fetch('data:,').then(() => console.log(timedOut || Date.now() - start >= 60 ? 'slow' : 'fast'));`;
  const [, slow] = check(source).outcomes;
  assert.ok(slow.late_ms >= 59 && slow.late_ms <= 61, `${slow.late_ms}`);
  assert.equal(run(source, '--schedule', slow.schedule).stdout, 'slow\n');
});

test('an error that tells the time is also shown at the least lateness that fails', () => {
  const source = `const start = Date.now();
    setTimeout(() => { const ms = Date.now() - start; if (ms >= 60) throw new Error('took ' + ms); }, 10);`;
  const { outcomes } = check(source);
  assert.deepEqual(outcomes.map((outcome) => outcome.late_ms), [0, 50, 999]);
  assert.match(gyre(['run', '-', '--schedule', outcomes[1].schedule], { input: source }).stderr, /took 60\n/);
});

test('a departure that is usual is not given as the reason for a race', () => {
  const text = report(`(async () => {
    for await (const chunk of new ReadableStream({ start: (out) => out.close() }));
    for (const name of ['a', 'b']) fetch('data:,').then(() => console.log(name));
  })()`);
  assert.match(text, /The response fetched at .* runs before an earlier one/);
  assert.doesNotMatch(text, /microtasks/);
});
