// Schedules a second on the live host, against starting each runner again on the same one test.
// Both sides have two cores: gyre runs two schedules at a time, and the peer two runners.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, mkdtempSync, readFileSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { gyre, program } from '../measure.mjs';

const SECONDS = 6;
const runners = {
  Vitest: { command: ['vitest', 'run'], file: 'shop.test.mjs', header: "import { test } from 'vitest';" },
  Jest: { command: ['jest'], file: 'shop.test.js', header: '' },
  Mocha: { command: ['mocha', 'shop.test.js'], file: 'shop.test.js', header: 'const test = it;' },
  'node:test': { command: ['node', '--test'], file: 'shop.test.js', header: "const { test } = require('node:test');" },
  AVA: { command: ['ava'], file: 'shop.test.mjs', header: "import test from 'ava';", argument: 't', last: 't.pass();' },
};

function makeProject({ command, file, header, argument = '', last = '' }) {
  const cwd = mkdtempSync(join(tmpdir(), 'gyre-'));
  const load = file.endsWith('.mjs') ? "import shop from './shop.cjs';" : "const shop = require('./shop.cjs');";
  writeFileSync(join(cwd, 'package.json'), JSON.stringify({ scripts: { test: command.join(' ') } }));
  writeFileSync(join(cwd, file), `${header}\n${load}\ntest('adds up a basket', async (${argument}) => { await shop.check(); ${last} });`);
  for (const name of ['shop.cjs', 'prices.json']) copyFileSync(program(`live/${name}`), join(cwd, name));
  symlinkSync(program('../node_modules'), join(cwd, 'node_modules'));
  return cwd;
}

// Memory that processes share is divided among them, so that the sum is true.
function megabytesOf(pid) {
  try {
    const children = readdirSync(`/proc/${pid}/task`).flatMap((task) => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? []);
    const own = Number(/^Pss: +(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))?.[1] ?? 0) / 1024;
    return children.reduce((sum, child) => sum + megabytesOf(child), own);
  } catch {
    return 0; // It has just ended.
  }
}

async function run(command, cwd, weighs) {
  const env = { ...process.env, PATH: `${cwd}/node_modules/.bin:${process.env.PATH}` };
  const child = spawn('taskset', ['-c', '0,1', ...command], { cwd, env, stdio: ['ignore', 'pipe', 'ignore'] });
  let peak = 0;
  const scales = weighs && setInterval(() => (peak = Math.max(peak, megabytesOf(child.pid))), 10);
  const [output, [status]] = await Promise.all([text(child.stdout), once(child, 'close')]);
  clearInterval(scales);
  assert.equal(status, 0, output);
  return { output, peak };
}

async function timeRestarts(command, cwd) {
  const start = performance.now();
  let count = 0;
  await Promise.all([1, 2].map(async () => {
    for (; performance.now() - start < SECONDS * 1000; count++) await run(command, cwd);
  }));
  return (performance.now() - start) / count;
}

// The whole command is timed, with the start of the runner.
async function timeSchedules(cwd) {
  const start = performance.now();
  const { tests: [test] } = JSON.parse((await run([gyre, 'test', '--json', '--budget', String(SECONDS)], cwd)).output);
  return (performance.now() - start) / test.schedules;
}

export default async function* () {
  const times = [];
  for (const [name, runner] of Object.entries(runners)) {
    const cwd = makeProject(runner), peer = `\`${runner.command.slice(0, 2 - (name === 'Mocha')).join(' ')}\``;
    await run(runner.command, cwd); // Fills its caches.
    times.push({ ours: await timeSchedules(cwd), theirs: await timeRestarts(runner.command, cwd) });
    yield { work: `Live \`test\`, ${name}: a schedule`, peer: `${peer} again`, ...times.at(-1) };
    const [ours, theirs] = [await run([gyre, 'test', '--budget', '2'], cwd, true), await run(runner.command, cwd, true)];
    yield { work: `Live \`test\`, ${name}: peak memory`, unit: 'MB', ours: ours.peak, peer, theirs: theirs.peak };
    rmSync(cwd, { recursive: true });
  }
  const mean = (side) => times.reduce((product, row) => product * row[side], 1) ** (1 / times.length);
  yield { work: 'Live `test`: geometric mean of the five', ours: mean('ours'), peer: 'the runner again', theirs: mean('theirs') };
}
