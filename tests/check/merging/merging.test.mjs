// Programs that only merging can finish, and twins of them with one rare order hidden in them.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { folder, gyre, orders } from '../../support/gyre.mjs';
import { FILES } from './programs.mjs';
import { essence, merged, unmerged } from './verify.mjs';

const program = (text, entry = 'main.js') => ({ entry, files: { ...FILES, [entry]: text } });
const each = (count, body, end) =>
  `Promise.all(Array.from({ length: ${count} }, async (_, i) => { ${body} })).then((all) => console.log(${end}));`;
const LOAD = 'await (await fetch(`d0.txt?${i}`)).text();';
const TIMED = "await fetch(`d0.txt?${i}`, { signal: AbortSignal.timeout(8000) });";
const XHR = "await new Promise((onload) => { const x = Object.assign(new XMLHttpRequest(), { onload: () => onload() }); x.open('GET', 'd0.txt'); x.send(); });";
const SAME = "async function add() { await (await fetch('d0.txt')).text(); return ++n === 3 && RARE; }";

// Each has a place, RARE, for a statement that only one order in many gets to.
const cases = [
  ['a counter', `let n = 0; ${each(6, `${LOAD} if (i === 4 && n === 2) RARE; n++;`, 'n')}`, 'n++', ['6', '7'], 2 * 3 ** 6],
  ['a Map', `const map = new Map(); ${each(6, `${LOAD} map.set(i, i); if (map.size === 6) RARE;`, 'map.size')}`,
    "[...map.keys()].join('') === '315042' && map.clear()", ['0', '6'], 2 * 3 ** 6],
  ['a Map that is made after a race', `Promise.all([fetch('d1.txt'), fetch('d2.txt')]).then(() => { const map = new Map();
    ${each(6, `${LOAD} map.set(i, i); if (map.size === 6) RARE;`, 'map.size')} });`,
    "[...map.keys()].join('') === '315042' && map.clear()", ['0', '6'], 3 * 3 ** 6],
  ['a pool that waits with Promise.race', `let n = 0; (async () => {
    const running = new Set();
    for (let i = 0; i < 9; i++) {
      const job = (async () => { ${LOAD} if (i === 1 && n === 6) RARE; n++; running.delete(job); return i; })();
      if (running.add(job).size === 3) await Promise.race(running);
    }
    await Promise.all(running);
    console.log(n);
  })();`, 'n++', ['10', '9'], 2500],
  ['keys', `const seen = {}; let n = 0; ${each(6, `${LOAD} seen['k' + i] = i; if (++n === 6) RARE;`, 'n')}`,
    "Object.values(seen).join('') === '315042' && n++", ['6', '7'], 2 * 3 ** 6],
  ['keys from a list', `const seen = {}, ids = Array.from({ length: 6 }, (_, i) => 'id' + i); let n = 0;
    ${each(6, `${LOAD} seen[ids[i]] = i; if (++n === 6) RARE;`, 'n')}`, "Object.values(seen).join('') === '315042' && n++", ['6', '7'], 2 * 3 ** 6],
  ['requests with timeouts', `let n = 0; ${each(7, `${TIMED} if (i === 4 && n === 2) RARE; n++;`, 'n')}`, 'n++', ['7', '8'], 2 ** 8],
  ['requests that share a signal', `let n = 0; const { signal } = new AbortController();
    ${each(6, "await (await fetch('d0.txt', { signal })).text(); if (i === 4 && n === 2) RARE; n++;", 'n')}`, 'n++', ['6', '7'], 2 * 3 ** 6],
  ['XMLHttpRequests that others start', `let n = 0; ${each(4, `${XHR} ${XHR} if (i === 2 && n === 1) RARE; n++;`, 'n')}`, 'n++', ['4', '5'], 5000],
  ['a file in each form', `let n = 0; ${each(5, `await fetch('d1.txt'); const form = new FormData(); form.append('a', new Blob());
    await fetch('d0.txt'); if (form.has('a') && i === 3 && n === 2) RARE; n++;`, 'n')}`, 'n++', ['5', '6'], 2 * 3 ** 5],
  ['markup in each row', `let n = 0; const rows = Object.assign(document.createElement('ul'), { innerHTML: '<li>'.repeat(5) }).children;
    ${each(5, `${LOAD} rows[i].innerHTML = '<b><i>' + i; if (i === 3 && n === 2) RARE; n++;`, 'n')}`, 'n++', ['5', '6'], 2 * 3 ** 5],
  ['files that are written', `let n = 0; ${each(9, "await require('node:fs/promises').writeFile('out' + i, ''); if (i === 5 && n === 2) RARE; n++;", 'n')}`,
    'n++', ['10', '9'], 400, 'main.cjs'],
  ['identical requests', `let n = 0; ${SAME} Promise.all(Array.from({ length: 6 }, add)).then((all) => console.log(all.indexOf(true) === 4));`,
    'true', ['false', 'true'], 50],
  ['identical requests in an array', `let n = 0; const jobs = [];
    for (let i = 0; i < 6; i++) jobs.push(fetch('d0.txt').then((response) => response.text()).then(() => n++));
    fetch('d1.txt').then(async () => console.log(n === 6 && RARE));`, 'await jobs[4] === 2', ['false', 'true'], 100],
  ['files', `let n = 0; ${each(9, "await require('node:fs/promises').readFile('d0.txt'); if (i === 5 && n === 2) RARE; n++;", 'n')}`,
    'n++', ['10', '9'], 400, 'main.cjs'],
  ['workers', `let n = 0; const seen = [];
    for (const k of [0, 1]) {
      const worker = new Worker('echo.js');
      worker.onmessage = ({ data }) => { seen[data] = 1; if (data === 11 && n === 7) RARE; if (++n === 12) console.log(seen.length); };
      for (let i = k; i < 12; i += 2) worker.postMessage(i);
    }`, 'seen[12] = 1', ['12', '13'], 800],
];

for (const [name, text, rare, outputs, mostStates, entry] of cases) {
  test(`${name}: orders that meet are one, and a rare one is not lost`, () => {
    const plain = merged(program(text.replace('RARE', 'false'), entry), '-j', '1', '--budget', '100');
    assert.deepEqual([plain.complete, plain.outcomes.length], [true, 1]);
    assert.ok(plain.states <= mostStates, `${plain.states} states`);
    const twin = merged(program(text.replace('RARE', `(${rare})`), entry), '-j', '1', '--budget', '100');
    assert.deepEqual(orders(twin), outputs);
  });
}

const lostUpdate = program(`let n = 0; ${each(6, "await fetch('d0.txt'); const seen = n; if (i < 2) await fetch('d1.txt'); n = seen + 1;", 'n')}`);

test('a search merges by default, in any number of processes, and reports the same schedules as without', () => {
  const cwd = folder(lostUpdate.files), whole = unmerged(lostUpdate, '--budget', '100');
  assert.equal(whole.states, undefined);
  for (const jobs of ['1', '3']) {
    const report = merged(lostUpdate, '-j', jobs, '--budget', '100');
    assert.ok(report.schedules < whole.schedules / 2);
    assert.deepEqual(essence(report), essence(whole));
  }
  writeFileSync(join(cwd, 'large.js'), each(7, LOAD, 'all.length'));
  assert.match(gyre(['check', 'large.js', '--budget', '100'], { cwd }).stdout, /^guaranteed: .* \(\d+ schedules tried, through \d+ states\)/);
  assert.match(gyre(['check', 'large.js', '--no-pruning', '--budget', '0.2'], { cwd }).stdout, /^incomplete: .* \(\d+ schedules tried\)/);
});

test('merging still begins where the first schedules all have outcomes of their own', () => {
  const last = "[4, 3, 2, 1].forEach((ms) => setTimeout(console.log, ms, ms)) ?? 'loaded'";
  const cwd = folder({ ...FILES, 'main.js': each(6, LOAD, last) });
  const report = JSON.parse(gyre(['check', 'main.js', '--json', '-j', '1', '--budget', '100'], { cwd }).stdout);
  assert.deepEqual([report.complete, report.outcomes.length, report.states > 0], [true, 24, true]);
});

test('shards that have merged states join into the same report', () => {
  const cwd = folder(lostUpdate.files), env = { ...process.env, GYRE_MERGING: 'eager' };
  const shards = ['1/2', '2/2'].map((shard, i) => {
    writeFileSync(join(cwd, `${i}.json`), gyre(['check', 'main.js', '--shard', shard, '--budget', '100'], { cwd, env }).stdout);
    return `${i}.json`;
  });
  const joined = JSON.parse(gyre(['merge', '--json', ...shards], { cwd }).stdout);
  assert.ok(joined.states > 0);
  assert.deepEqual(essence(joined), essence(unmerged(lostUpdate, '--budget', '100')));
});

test('a test is proved by merging, and one that times out in some orders is not', () => {
  const body = `const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
    test('loads', () => ${each(6, LOAD, 'all.length').slice(0, -1)});
    test('waits', async () => { let n = 0; await Promise.all([0, 1, 2, 3, 4].map(async (i) => { ${LOAD} if (n++ === 2 && i === 3) await sleep(200); })); }, 150);`;
  const cwd = folder({ ...FILES, 'a.test.js': `import { test } from 'vitest';\n${body}` });
  const { stdout } = gyre(['test', '--host', 'browser', 'a.test.js', '--budget', '100'], { cwd, env: { ...process.env, GYRE_MERGING: 'eager' } });
  assert.match(stdout, /proved +loads \(\d+ orders, through \d+ states\)/);
  assert.match(stdout, /FLAKY +waits[^]*Timed out/);
});

// The stored times keep all states apart, and there are too many to finish.
const stamped = (end) => program(`const times = []; let n = 0;
  ${each(7, `await fetch('d0.txt?' + i); times[i] = performance.now(); await fetch('d1.txt'); ${end}; n++;`, 'n')}`);

test('a program that stores the time is tried on a steady clock, and says so', () => {
  const check = ({ files }) => JSON.parse(gyre(['check', 'main.js', '--json', '--budget', process.env.GYRE_SANITIZED ? '20' : '5'], { cwd: folder(files) }).stdout);
  const report = check(stamped(''));
  assert.deepEqual([report.verdict, report.complete, report.steady_clock], ['stable', true, true]);
});
