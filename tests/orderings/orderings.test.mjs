// Holds the binary against the orderings recorded in real engines.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { binary } from '../support/gyre.mjs';

const here = import.meta.dirname;

function judge(cases, ...options) {
  const { stdout } = spawnSync(process.execPath, [join(here, 'judge.mjs'), binary, cases, ...options], { encoding: 'utf8' });
  return stdout.trim();
}

test("the browser's orderings and races", () => {
  assert.equal(judge(join(here, 'browser')), '96 passed, 0 failed');
  assert.equal(judge(join(here, 'races'), '--host', 'browser'), '7 passed, 0 failed');
});

test("Node's orderings and races", () => {
  assert.equal(judge(join(here, 'node')), '36 passed, 0 failed');
  assert.equal(judge(join(here, 'races'), '--host', 'node'), '7 passed, 0 failed');
});
