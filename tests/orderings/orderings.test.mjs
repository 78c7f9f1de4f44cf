// Holds the binary against the orderings recorded in real engines.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { binary, folder } from '../support/gyre.mjs';

const here = import.meta.dirname;

function judge(cases, ...options) {
  const { stdout } = spawnSync(process.execPath, [join(here, 'judge.mjs'), binary, cases, ...options], { encoding: 'utf8' });
  return stdout.trim();
}

test('browser orderings that need no page', () => {
  assert.equal(judge(join(here, 'browser'), '--needs', 'scheduler,render'), '56 passed, 0 failed');
});

test('a dynamic import races a timer', () => {
  const names = ['scripts-import-vs-timer.js', 'scripts-import-vs-timer.json', 'support/leaf.mjs'];
  const files = Object.fromEntries(names.map((name) => [name, readFileSync(join(here, 'browser', name))]));
  assert.equal(judge(folder(files)), '1 passed, 0 failed');
});

test("Node's orderings and races", () => {
  assert.equal(judge(join(here, 'node')), '36 passed, 0 failed');
  assert.equal(judge(join(here, 'races'), '--host', 'node'), '7 passed, 0 failed');
});
