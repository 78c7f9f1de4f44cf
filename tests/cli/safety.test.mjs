// What the defaults protect: hidden files, what lies outside the root, inputs, and Ctrl-C.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { binary, folder, gyre, lines } from '../support/gyre.mjs';

test("an ancestor's package.json does not open its hidden files", () => {
  const closed = ['../.env', '../.keys/id', '../other/.env', 'link', '../alias/id'];
  const open = ['.own', '../other/data', '../node_modules/.pnpm/a'];
  const paths = JSON.stringify([...closed, ...open]);
  const home = folder({
    'package.json': '{}', '.env': 'secret', '.keys/id': 'secret', 'other/.env': 'secret',
    'other/data': 'plain', 'app/.own': 'plain', 'node_modules/.pnpm/a': 'plain',
    'app/a.cjs': `for (const path of ${paths}) try { console.log(require('fs').readFileSync(path, 'utf8')); } catch { console.log('no'); }`,
    'app/a.mjs': `for (const path of ${paths}) console.log(await fetch('/app/' + path).then((got) => got.ok ? got.text() : 'no', () => 'no'));`,
  });
  const cwd = join(home, 'app');
  symlinkSync('../.env', join(cwd, 'link'));
  symlinkSync('.keys', join(home, 'alias'));
  const expected = (hidden) => [...closed.map(() => hidden), ...open.map(() => 'plain')];
  for (const file of ['a.cjs', 'a.mjs']) {
    const { stdout, stderr } = gyre(['run', file], { cwd });
    assert.deepEqual(lines(stdout), expected('no'));
    assert.match(stderr, /\.env.* is hidden.*--root/);
    assert.deepEqual(lines(gyre(['run', file, '--root', '..'], { cwd }).stdout), expected('secret'));
  }
});

test('a program in a hidden folder loads its neighbours', () => {
  const cwd = folder({ 'package.json': '{}', '.ci/tools/a.mjs': 'import "./b.mjs"', '.ci/tools/b.mjs': 'console.log("b")' });
  for (const host of ['browser', 'node']) assert.equal(gyre(['run', '.ci/tools/a.mjs', '--host', host], { cwd }).stdout, 'b\n');
});

test('a link tells nothing of what exists outside the root', () => {
  const files = {
    'app/real.mjs': '',
    'app/a.mjs': `for (const name of ['out', 'through', 'back', 'absolute', 'circle'])
      console.log(await import('./' + name + '.mjs').then(() => 'loaded', (error) => error.message));`,
  };
  for (const host of ['browser', 'node']) {
    const cwd = folder({ ...files, 'present/x': '' });
    const links = { out: '../private.mjs', through: '../present/../app/real.mjs', back: '../app/real.mjs', absolute: join(cwd, 'app/real.mjs'), circle: 'circle.mjs' };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, join(cwd, `app/${name}.mjs`));
    const run = () => lines(gyre(['run', 'app/a.mjs', '--host', host], { cwd }).stdout);
    const before = run();
    assert.deepEqual(before.map((line) => line === 'loaded'), [false, false, true, true, false]);
    writeFileSync(join(cwd, 'private.mjs'), '');
    assert.deepEqual(run(), before);
  }
});

test('no output replaces a file that the run read', () => {
  const files = { 'a.mjs': 'import "./b.mjs"; await fetch("c.txt")', 'b.mjs': '// b', 'c.txt': 'c', 'd.har': '{"log":{"entries":[]}}' };
  const cwd = folder({ ...files, 'old.html': 'old' });
  symlinkSync('b.mjs', join(cwd, 'alias'));
  for (const [command, option] of [['view', '-o'], ['run', '--trace']]) {
    const write = (output) => gyre([command, 'a.mjs', '--har', 'd.har', option, output], { cwd });
    for (const output of ['b.mjs', 'c.txt', 'd.har', 'alias']) {
      const { status, stderr } = write(output);
      assert.equal(status, 2);
      assert.match(stderr, /is a file that the program loaded/);
    }
    assert.equal(write('old.html').status, 0);
  }
  for (const [name, text] of Object.entries(files)) assert.equal(readFileSync(join(cwd, name), 'utf8'), text);
});

test('one Ctrl-C ends a search whose first run is long', async () => {
  const cwd = folder({ 'a.js': '(function work(left) { for (let i = 0; i < 2e6; i++); if (left) setTimeout(work, 0, left - 1); })(50000)' });
  await Promise.all(['check', 'compare'].map(async (command) => {
    const child = spawn(binary, [command, 'a.js'], { cwd, timeout: 20_000, killSignal: 'SIGKILL' });
    const [stdout, stderr] = [child.stdout.toArray(), child.stderr.toArray()];
    await sleep(1500);
    child.kill('SIGINT');
    assert.deepEqual(await once(child, 'exit'), [null, 'SIGINT']);
    assert.deepEqual(await stdout, []);
    assert.match((await stderr).join(''), /interrupted in a long run/);
  }));
});
