// The `gyre` key of package.json, and colour.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { binary, folder, gyre, project } from '../support/gyre.mjs';

const year = 'console.log(new Date().getFullYear(), globalThis.ready)';
const withSettings = (settings, before = '') => folder({
  'package.json': before + JSON.stringify({ gyre: settings }),
  'setup.js': 'globalThis.ready = true',
  'inner/package.json': '{ "scripts": { "gyre": "gyre check" } }',
  'inner/a.js': year,
  'a.js': year,
});
const run = (cwd, ...args) => gyre(['run', 'a.js', ...args], { cwd });

test('the command line wins over a section, and that over the rest', () => {
  const cwd = withSettings({ date: '2030-01-01', run: { date: '2031-01-01' }, baseline: 'flaky.json' }, '\ufeff');
  assert.equal(run(cwd).stdout, '2031 undefined\n');
  assert.equal(run(cwd, '--date', '2032-01-01').stdout, '2032 undefined\n');
  assert.equal(run(cwd, '--no-settings').stdout, '2025 undefined\n');
  assert.match(gyre(['check', 'a.js'], { cwd }).stdout, /2030 undefined/);
});

test("a path is from the package's folder", () => {
  assert.equal(run(join(withSettings({ setup: 'setup.js', root: '.' }), 'inner')).stdout, '2025 true\n');
});

test('a replay command carries the settings that it needs', () => {
  const cwd = withSettings({ check: { date: '2030-01-01' } });
  const { stdout } = gyre(['check', '-'], { cwd, input: 'throw 1' });
  assert.match(stdout, /Replay: .* --date 2030-01-01 --schedule/);
});

for (const [settings, message] of [
  [{ budgte: 1 }, /no setting "budgte"; did you mean "budget"\?/],
  [{ allowNet: [] }, /did you mean "allow-net"\?/],
  [{ tests: {} }, /did you mean "test"\?/],
  [{ check: { baseline: 'a.json' } }, /no setting "baseline" for check/],
  [{ schedule: 's2' }, /"schedule" is not a setting; give it as --schedule/],
  [{ test: { budget: 'long' } }, /--budget takes a duration/],
  [{ strict: 'yes' }, /"strict" takes true or false/],
  [{ late: [1] }, /"late" takes a string or a number/],
  [[], /"gyre" takes an object/],
  [{ host: 'live' }, /with your own rights/],
  [{ run: { host: 'live' } }, /with your own rights/],
  [{ root: '..' }, /outside the package/],
  [{ origin: 'https://a.test=/etc' }, /outside the package/],
  [{ report: 'link/new' }, /outside the package/],
]) {
  test(`${JSON.stringify(settings)} is refused`, () => {
    const cwd = withSettings(settings);
    symlinkSync(folder({}), join(cwd, 'link'));
    const { status, stdout, stderr } = run(cwd);
    assert.deepEqual([status, stdout], [2, '']);
    assert.match(stderr, message);
    assert.match(stderr, /under "gyre" in .*package\.json/);
  });
}

test('settings do not open the network to a program on a built-in host', () => {
  const { stdout } = gyre(['check', '-'], { cwd: withSettings({ 'allow-net': 'api.test' }), input: 'throw 1' });
  assert.match(stdout, /Replay: \S+ run - --schedule/);
});

test('the schema that is shipped is the one that gyre prints', () => {
  const { stdout } = gyre(['--schema']);
  assert.equal(stdout, readFileSync(join(project, 'content/settings.schema.json'), 'utf8'));
  assert.equal(JSON.parse(stdout).properties.strict.type, 'boolean');
});

test('a report has colour on a terminal alone, and not under NO_COLOR', () => {
  const cwd = folder({ 'a.js': 'console.log("racy: \\x1b[31m")' });
  const onTerminal = (env) => spawnSync('script', ['-qec', '"$GYRE" check a.js', '/dev/null'], { cwd, encoding: 'utf8', env: { ...process.env, GYRE: binary, TERM: 'xterm', NO_COLOR: '', ...env } }).stdout;
  const colours = (text) => text.split('\x1b[').slice(1).flatMap((part) => /^\d+m/.exec(part) ?? []);
  assert.deepEqual(colours(onTerminal({})), ['32m', '0m']);
  assert.deepEqual(colours(onTerminal({ NO_COLOR: '1' })), []);
  assert.deepEqual(colours(gyre(['check', 'a.js'], { cwd }).stdout), []);
});
