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
  assert.equal(judge(join(here, 'browser'), '--needs', 'scheduler,render,worker'), '59 passed, 0 failed');
});

test('orderings that need the network', () => {
  const cases = ['scripts-import-vs-timer', 'network-abort-race', 'network-fetch-vs-timer', 'network-sync-xhr-microtask', 'network-two-fetches', 'network-xhr-events'];
  const names = [...cases.flatMap((name) => [`${name}.js`, `${name}.json`]), 'support/leaf.mjs', 'support/one.txt', 'support/two.txt'];
  const files = Object.fromEntries(names.map((name) => [name, readFileSync(join(here, 'browser', name))]));
  assert.equal(judge(folder(files)), '6 passed, 0 failed');
});

test("Node's orderings and races", () => {
  assert.equal(judge(join(here, 'node')), '36 passed, 0 failed');
  assert.equal(judge(join(here, 'races'), '--host', 'node'), '7 passed, 0 failed');
});
