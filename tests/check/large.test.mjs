// Searches that take several processes or machines, or that cannot finish.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { binary, check, folder, gyre, run } from '../support/gyre.mjs';
import { generateProgram } from './programs.mjs';

const racers = (count, body) => `for (let i = ${count}; i; i--) setTimeout(() => { ${body} }, i);`;
const sum = `let total = 0, left = 7; ${racers(7, 'total = (total * 3 + i) % 101; if (!--left) console.log(total)')}`;
const endless = racers(40, '');

test('a page keeps its state through a search that is long enough to lay the heap out anew', () => {
  const page = `<p></p><script>const p = document.querySelector('p'), order = [];
    ${racers(7, "p.append(i); if (order.push(i) === 7) console.log(order.join(''))")}</script>`;
  const { outcomes } = check(page, '-j', '1', '--budget', '100');
  assert.equal(new Set(outcomes.map(({ output }) => output[0])).size, 5040);
  for (const { output, dom } of outcomes) assert.ok(dom.includes(`<p>${output[0]}</p>`), dom);
});

test('any number of processes gives the same report', () => {
  const alone = check(sum, '-j', '1', '--budget', '100');
  assert.deepEqual([alone.complete, alone.schedules], [true, 5040]);
  assert.deepEqual(check(sum, '-j3', '--budget', '100'), alone);
});

function shards(root, count, ...args) {
  return Array.from({ length: count }, (_, i) => {
    const name = join(root, `${i + 1}.json`);
    writeFileSync(name, gyre(['check', 'app.js', '--shard', `${i + 1}/${count}`, ...args], { cwd: root }).stdout);
    return name;
  });
}

test('shards of generated programs merge into the whole report', () => {
  for (let seed = 0; seed < 12; seed++) {
    const root = folder({ 'app.js': generateProgram(seed) });
    const whole = gyre(['check', 'app.js', '--json', '--budget', '100'], { cwd: root });
    const merged = gyre(['merge', '--json', ...shards(root, 3, '--budget', '100')]);
    assert.deepEqual([merged.status, merged.stdout], [whole.status, whole.stdout], `seed ${seed}`);
  }
});

test('GNU parallel runs the shards as the manual says', () => {
  const root = folder({ 'app.js': sum });
  const manual = readFileSync(new URL('../../docs/checking.md', import.meta.url), 'utf8');
  const script = manual.match(/```sh\n(parallel [^`]*)```/)[1].replaceAll('gyre ', `${binary} `);
  const { status, stdout, stderr } = spawnSync('sh', ['-c', script], { cwd: root, encoding: 'utf8' });
  assert.equal(status, 1, stderr);
  assert.match(stdout, /^racy: 101 possible outcomes \(5040 schedules tried\)/);
});

test('merge refuses shards that were searched within different bounds', () => {
  const cwd = folder({ 'app.js': racers(3, '') });
  const part = (...args) => gyre(['check', 'app.js', '--shard', ...args], { cwd }).stdout;
  for (const bound of [['--late', '5'], ['--latency', '5'], ['--strict']]) {
    const { status, stderr } = gyre(['merge', '1.json', '2.json'], { cwd: folder({ '1.json': part('1/2'), '2.json': part('2/2', ...bound) }) });
    assert.equal(status, 2);
    assert.match(stderr, /another search/);
  }
});

test('merge reads a shard that a shell saved as UTF-16', () => {
  const files = shards(folder({ 'app.js': racers(3, 'console.log("é\\ud800")') }), 2);
  const plain = gyre(['merge', ...files]).stdout;
  assert.match(plain, /^guaranteed[^]*é/);
  writeFileSync(files[0], `\ufeff${readFileSync(files[0], 'utf8')}`, 'utf16le');
  assert.equal(gyre(['merge', ...files]).stdout, plain);
});

test('merge refuses what is not one whole search', () => {
  const files = shards(folder({ 'app.js': racers(3, '') }), 2);
  const other = shards(folder({ 'app.js': racers(4, '') }), 2);
  const cut = join(folder({ 'cut.json': readFileSync(files[1], 'utf8').slice(0, -20) }), 'cut.json');
  for (const [given, message] of [
    [[files[0]], /shard 2 of 2 is missing/],
    [[...files, files[0]], /repeats shard 1/],
    [[files[0], other[1]], /another search/],
    [[files[0], cut], /cut.json is not the whole output/],
  ]) {
    const { status, stderr } = gyre(['merge', ...given]);
    assert.equal(status, 2);
    assert.match(stderr, message);
  }
});

test('a bug that needs four reorderings among sixty is sampled, and shrunk to those', () => {
  const source = `const swapped = [];
    for (let pair = 0; pair < 60; pair++) setTimeout(() => {
      let first;
      setTimeout(() => { first ??= 'timer'; }, 5);
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => { swapped[pair] = first === 'timer'; port1.close(); };
      port2.postMessage(0);
    }, pair * 2000);
    setTimeout(() => { if ([3, 17, 31, 44].every((pair) => swapped[pair])) throw new Error('all four'); }, 200000);`;
  const report = check(source, '--first-failure', '--budget', '100');
  const { schedule, error } = report.outcomes[1];
  assert.deepEqual([report.stopped_by, error, schedule.split('-').length - 1], ['failure', 'Uncaught Error: all four', 4]);
  assert.match(run(source, '--schedule', schedule).stderr, /all four/);
});

test('a failure is shrunk although each reordering renames all the tasks after it', () => {
  const source = `const wait = (ms) => new Promise((resolve) => setTimeout(resolve, ms, ms));
    const winners = [];
    for (let round = 0; round < 40; round++) {
      const both = [wait(10), wait(5)];
      winners.push(await Promise.race(both));
      await Promise.all(both);
    }
    if ([3, 11, 17, 31].every((round) => winners[round] === 10)) throw new Error('all four');`;
  const { schedule } = check(source, '--first-failure', '--budget', '100').outcomes[1];
  assert.equal(schedule.split('-').length - 1, 4);
  assert.match(run(source, '--schedule', schedule).stderr, /all four/);
});

async function whileSearching(disturb, budget) {
  const child = spawn(binary, ['check', '-', '--json', '-j', '2', '--budget', budget]);
  child.stdin.end(endless);
  let worker;
  while (!(worker = readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, 'utf8'))) await sleep(10);
  disturb(child.pid, Number(worker));
  const [printed, [status]] = await Promise.all([text(child.stdout), once(child, 'exit')]);
  const report = JSON.parse(printed);
  return [status, report.verdict, report.stopped_by];
}

test('Ctrl-C prints what was found', async () => {
  assert.deepEqual(await whileSearching((main) => process.kill(main, 'SIGINT'), '1000'), [3, 'incomplete', 'interrupt']);
});

test('a crashed worker is reported', async () => {
  assert.deepEqual(await whileSearching((main, worker) => process.kill(worker, 'SIGKILL'), '2'), [3, 'incomplete', 'crash']);
});

test('forty tasks that read the clock finish, and one late reading or many are still found', () => {
  const chain = (judge) => check(`let late = 0;
    (function next(left, set) {
      late += Date.now() - set > 500;
      if (left) setTimeout(next, 10, left - 1, Date.now());
      else console.log(${judge});
    })(40, Date.now());`);
  assert.equal(chain('late > 50').verdict, 'stable');
  for (const judge of ['late > 0', 'late > 8']) assert.equal(chain(judge).verdict, 'racy');
});

test('a large script that is loaded again keeps its text and its positions', () => {
  const source = `/*${' '.repeat(20000)}*/\nfunction tag(parts) { return parts.raw[0] + new Error().stack; }
    ${racers(3, '')} setTimeout(() => console.log(tag\`x\`, String(tag), /a+/.exec('caab')[0], 10n ** 20n), 5000);`;
  const report = check(source, '--no-snapshots');
  assert.deepEqual([report.verdict, report.schedules, report.outcomes.length], ['guaranteed', 6, 1]);
});

test('snapshots do not put off a collection until the heap limit is passed', () => {
  const source = `const live = new Uint8Array(20e6);
    setTimeout(() => { for (let i = 0; i < 60; i++) { const cycle = { bytes: new Uint8Array(1e6) }; cycle.self = cycle; } });
    postMessage(0, '*');
    onmessage = () => {};`;
  assert.equal(check(source, '--max-heap', '38').verdict, 'guaranteed');
});

test('room that a search leaves unused is not held against the program', () => {
  for (const [megabytes, merging] of [[30, ''], [20, 'eager']]) {
    const input = `function download() { let all = new Uint8Array(0); for (let i = 1; i <= ${megabytes}; i++) all = new Uint8Array(i << 20); }
      let left = 2;
      download();
      for (let i = 0; i < 2; i++) fetch('data.txt?' + i).then(() => --left || download());`;
    const { stdout } = gyre(['check', '-', '--max-heap', '72', '-j', '1', '--budget', '100'], { input, env: { ...process.env, GYRE_MERGING: merging } });
    assert.match(stdout, /^guaranteed/);
  }
});
