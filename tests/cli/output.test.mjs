// What gyre writes is whole, and a program's text stays text in it.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { JSDOM } from 'jsdom';
import { binary, folder, gyre } from '../support/gyre.mjs';

const OLD = '<title>gyre</title>';

test('a write that fails leaves the old file, and nothing else', () => {
  for (const command of ['run a.js --trace index.html', 'view a.js -o index.html', 'view a.js --json -o new.json', 'site .']) {
    const cwd = folder({ 'a.js': 'for (let i = 0; i < 50; i++) setTimeout(() => {}, i * 2000);', 'index.html': OLD });
    const { status, stderr } = spawnSync('sh', ['-c', `ulimit -f 1; exec "$0" ${command}`, binary], { cwd, encoding: 'utf8' });
    assert.equal(status, 2, command);
    assert.match(stderr, /cannot be written: File too large/);
    assert.deepEqual([readdirSync(cwd), readFileSync(join(cwd, 'index.html'), 'utf8')], [['a.js', 'index.html'], OLD]);
  }
});

test('a file keeps its mode and the link to it, and a stream is written to', () => {
  const cwd = folder({ 'a.js': '', 'real.json': '' });
  chmodSync(join(cwd, 'real.json'), 0o640);
  symlinkSync('real.json', join(cwd, 'link.json'));
  gyre(['run', 'a.js', '--trace', 'link.json'], { cwd });
  assert.ok(lstatSync(join(cwd, 'link.json')).isSymbolicLink());
  assert.equal(statSync(join(cwd, 'real.json')).mode & 0o777, 0o640);
  const piped = spawnSync('sh', ['-c', '"$0" run a.js --trace /dev/stdout | cat', binary], { cwd, encoding: 'utf8' });
  assert.equal(JSON.parse(piped.stdout).traceEvents.length, JSON.parse(readFileSync(join(cwd, 'real.json'))).traceEvents.length);
});

const AWKWARD = 'a\x1b]0;b\x07 \x9b2J \x7f \r \0 \uffff \ud800 ]]> </script><!-- & " # SKIP\nnot ok 9';
const given = JSON.stringify(AWKWARD);
// eslint-disable-next-line no-control-regex
const CONTROL = /[\0-\x08\x0b-\x1f\x7f-\x9f\uffff]/;
const cwd = folder({
  'a.js': `const text = ${given}; // \x1b[2J
    for (const ms of [1, 0]) setTimeout({ [text]() { console.log(ms, text); if (ms) throw new Error(text); } }[text], ms);
    fetch('data:' + text).catch(() => {});`,
  'a.test.js': `test(${given}, () => { console.log(${given}); throw new Error(${given}); });`,
});

test('no report holds a control character', () => {
  for (const args of [['check'], ['compare'], ['run', '--explain'], ['check', '--json'], ['run', '--json'], ['view', '--json']]) {
    const { stdout, stderr } = gyre([...args, 'a.js'], { cwd });
    assert.match(stdout, /a\\(x|u00)1b]0;b/);
    assert.doesNotMatch(stdout + stderr, CONTROL, args.join(' '));
  }
  assert.doesNotMatch(gyre(['run', 'a.js'], { cwd }).stderr, CONTROL);
});

test('a name, a log and a message stay text in each report of tests', () => {
  const [readable, tap, junit, json] = ['readable', 'tap', 'junit', 'json'].map((name) => gyre(['test', '--host', 'browser', '--reporter', name], { cwd }).stdout);
  for (const report of [readable, tap, junit, json]) assert.doesNotMatch(report, CONTROL);
  assert.equal(tap.match(/^(not )?ok /gm).length, 1);
  assert.doesNotMatch(tap, /^not ok.*[^\\]# SKIP/m);
  const { document } = new JSDOM(junit, { contentType: 'text/xml' }).window;
  assert.match(document.querySelector('testcase').getAttribute('name'), /]]> <\/script><!-- & " # SKIP.+not ok 9$/);
  const [{ name, log }] = JSON.parse(json).tests;
  assert.match(name, /]]> <\/script><!-- & " # SKIP/);
  assert.equal(log.trimEnd(), AWKWARD.toWellFormed());
});

test('an exported page holds the text as data', () => {
  const { document } = new JSDOM(gyre(['view', 'a.js', '-o', '-'], { cwd }).stdout).window;
  assert.equal(document.scripts.length, 3);
  assert.ok(JSON.parse(document.getElementById('start').text).picture.run.strings.includes(`0 ${AWKWARD.toWellFormed()}`));
});
