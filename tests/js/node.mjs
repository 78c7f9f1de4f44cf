// Asks Node, whose engine is V8, for the right answer.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { lines } from '../support/gyre.mjs';

export function nodeOutput(source, ...args) {
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { input: source, encoding: 'utf8', maxBuffer: 1 << 28 });
  assert.equal(status, 0, stderr);
  return lines(stdout);
}
