// Calls the binary under test.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';

export const project = resolve(import.meta.dirname, '../..');
export const binary = process.env.GYRE ?? join(project, 'build/gyre');

export const lines = (text) => (text === '' ? [] : text.replace(/\n$/, '').split('\n'));

// Returns { status, stdout, stderr }. A crash or a sanitizer's finding fails the test.
export function gyre(args, options = {}) {
  const result = spawnSync(binary, args, { encoding: 'utf8', timeout: 120_000, maxBuffer: 1 << 28, ...options });
  assert.ifError(result.error);
  assert.equal(result.signal, null, result.stderr);
  assert.doesNotMatch(result.stderr, /\wSanitizer|runtime error:/);
  return result;
}

export const run = (source, ...args) => gyre(['run', '-', ...args], { input: source });

// The lines that a program prints. It must end without an error.
export function output(source, ...args) {
  const { status, stdout, stderr } = run(source, ...args);
  assert.equal(status, 0, stderr);
  return lines(stdout);
}

export const check = (source, ...args) => JSON.parse(gyre(['check', '-', '--json', ...args], { input: source }).stdout);

// Each outcome's output as one string, sorted.
export const orders = (report) => report.outcomes.map((outcome) => outcome.output.join(' ')).sort();

// Writes { path: content } into a new folder, which is removed when the process ends.
export function folder(files) {
  const root = mkdtempSync(join(tmpdir(), 'gyre-'));
  folders.push(root);
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  return root;
}
const folders = [];
process.on('exit', () => folders.forEach((root) => rmSync(root, { recursive: true, force: true })));
