// How large a program `check` proves on one core within its default budget, with and without merging.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { cost, gyre } from '../measure.mjs';
import { items, neverMerges, workloads } from './workloads.mjs';

const WITHOUT = { ...process.env, GYRE_MERGING: 'off' };

function write(root, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  }
}

function largest(cwd, { sizes, make }, env) {
  const isProved = (size) => {
    const { files, args } = make(size);
    write(cwd, files);
    const report = JSON.parse(spawnSync(gyre, ['check', ...args, '--json', '-j', '1'], { cwd, env, encoding: 'utf8' }).stdout);
    assert.deepEqual(report.outcomes.map(({ error }) => error), [null]);
    return report.complete;
  };
  const failed = sizes.findIndex((size) => !isProved(size));
  return failed < 0 ? sizes.at(-1) : (sizes[failed - 1] ?? 0);
}

export default function* () {
  const cwd = mkdtempSync(join(tmpdir(), 'gyre-bench-'));
  write(cwd, { ...items, ...neverMerges.files });
  const verify = (output) => assert.equal(JSON.parse(output).schedules, 362880);
  const [ours, theirs] = [process.env, WITHOUT].map((env) =>
    cost([gyre, 'check', ...neverMerges.args, '--json', '-j', '1', '--budget', '100'], { cwd, env, verify }).ms);
  yield { work: '`check`: 362,880 orders, of which no two merge', ours, peer: 'without merging', theirs };
  for (const workload of workloads) yield { work: workload.work, largest: largest(cwd, workload), without: largest(cwd, workload, WITHOUT) };
  rmSync(cwd, { recursive: true });
}
