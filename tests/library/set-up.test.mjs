// What `make` says on a machine that lacks a tool, and what the conda recipe repeats.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { folder, gyre, lines, project } from '../support/gyre.mjs';

function missingWith(...tools) {
  const sources = ['Makefile', 'environment.yml', 'package-lock.json'], PATH = folder({});
  const cwd = folder(Object.fromEntries(sources.map((name) => [name, readFileSync(join(project, name))])));
  execFileSync('sh', ['-c', 'for tool; do ln -s "$(command -v "$tool")" "$0"; done', PATH, 'make', 'uname', ...tools]);
  const { status, stderr } = spawnSync('make', ['demo'], { cwd, env: { PATH }, encoding: 'utf8' });
  assert.notEqual(status, 0);
  assert.equal(readdirSync(cwd).length, sources.length);
  return lines(stderr).flatMap((line) => /^gyre needs ([^,:]+)/.exec(line)?.[1] ?? []);
}

test('set-up names all that is missing, and nothing else', () => {
  assert.deepEqual(missingWith(), ['a C compiler', 'objcopy and readelf', 'micromamba']);
  assert.deepEqual(missingWith('cc', 'objcopy', 'readelf'), ['micromamba']);
});

test("the conda recipe has gyre's version, and the build's versions of its libraries", () => {
  const recipe = readFileSync(join(project, 'packaging/recipe.yaml'), 'utf8');
  const environment = readFileSync(join(project, 'environment.yml'), 'utf8');
  assert.equal(gyre(['--version']).stdout, `gyre ${/version: (.*)/.exec(recipe)[1]}\n`);
  const plain = (pin) => pin.replaceAll('.*', '').replaceAll('=', ' ');
  const pins = recipe.match(/(?<=^ {4}- )[\w-]+ \d.*/gm).map(plain);
  assert.ok(pins.length > 5);
  assert.deepEqual(pins.filter((pin) => !plain(environment).includes(`- ${pin}\n`)), []);
});
