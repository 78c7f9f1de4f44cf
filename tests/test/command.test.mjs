// Finding, sharing out and reporting tests.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { JSDOM } from 'jsdom';
import { binary, folder, gyre, lines, project } from '../support/gyre.mjs';
import { explore } from './support.mjs';

const passing = "it('a', () => {});";
const shell = (command, cwd) => spawnSync('sh', ['-c', command], { cwd, encoding: 'utf8' });

test('files are found by name and by folder', () => {
  const found = ['a.test.js', 'b_test.mjs', 'src/__tests__/c.js', 'src/d.spec.ts', 'test/deep/e.cjs', 'test.js'];
  const others = ['index.js', 'latest.js', 'node_modules/p/a.test.js', '.cache/a.test.js', 'test/types.d.ts', 'test/fixtures/f.js'];
  const { tests } = explore('browser', Object.fromEntries([...found, ...others].map((path) => [path, passing])));
  assert.deepEqual(tests.map(({ file }) => file), found);
});

test('running nothing is bad usage', () => {
  const cwd = folder({ 'a.test.js': passing, 'empty/b.js': '' });
  for (const args of [['empty'], ['absent'], ['empty/b.js'], ['-t', 'z'], ['-t', '('], ['--reporter', 'x'], ['--host', 'x']]) {
    const { status, stderr } = gyre(['test', '--host', 'browser', ...args], { cwd });
    assert.equal(status, 2, args.join(' '));
    assert.match(stderr, /^gyre: /);
  }
});

test('jobs change nothing, shards divide the tests, and a filter picks them', () => {
  const source = "for (let i = 0; i < 7; i++) it(`n${i}`, () => { if (i === 3) throw new Error('x'); });";
  const files = { 'a.test.js': source, 'b.test.js': source };
  const names = (...args) => explore('browser', files, ...args).tests.map(({ file, name, status }) => `${file} ${name} ${status}`);
  const all = names('-j1');
  assert.equal(all.length, 14);
  assert.deepEqual(names('-j5'), all);
  const shards = ['1/3', '2/3', '3/3'].map((shard) => names('--shard', shard));
  assert.deepEqual(shards.flat().sort(), all);
  assert.deepEqual(shards.map(({ length }) => length), [5, 5, 4]);
  assert.deepEqual(names('a.test.js', '--filter', '[23]$'), ['a.test.js n2 passed', 'a.test.js n3 failed']);
});

test('the commands that a flaky test prints work', () => {
  const { tests: [result], cwd } = explore('browser', { 'a b.test.js': `const started = Date.now();
    describe("it's", () => it('$(racy)\\n', async () => {
      const order = [];
      await Promise.all([5, 1].map((ms) => new Promise((resolve) => setTimeout(() => resolve(order.push(ms)), ms))));
      expect(order).toEqual([1, 5]);
    }));` });
  assert.equal(result.flaky, true);
  assert.match(result.race, /timer.*a b\.test\.js:4/);
  const replay = shell(result.replay, cwd);
  assert.equal(replay.status, 1);
  assert.ok(replay.stderr.includes(result.message), replay.stderr);
  assert.equal(shell(result.replay.replace(/ --schedule .*/, ''), cwd).status, 0);
  assert.equal(shell(`${result.picture} -o out.html`, cwd).status, 0);
  assert.match(readFileSync(`${cwd}/out.html`, 'utf8'), /to deeply equal/);
});

test("the guide's example is flaky, and its fix is proved", () => {
  const cwd = folder({});
  cpSync(`${project}/examples/flaky-test`, cwd, { recursive: true });
  const { status, stdout } = gyre(['test', '--host', 'node'], { cwd });
  assert.equal(status, 1);
  assert.match(stdout, /FLAKY +shows the results/);
  assert.match(shell(stdout.match(/Replay: (.*)/)[1], cwd).stderr, /AssertionError/);
  const fix = readFileSync(`${project}/docs/proving-tests.md`, 'utf8').match(/```js\n(export function createSearch[^`]*)```/)[1];
  writeFileSync(`${cwd}/search.mjs`, fix);
  assert.match(gyre(['test', '--host', 'node'], { cwd }).stdout, /2 passed \(2 proved/);
});

const racy = (name) => `it(${JSON.stringify(name)}, async () => {
  const order = [];
  await Promise.all([5, 1].map((ms) => new Promise((resolve) => setTimeout(() => resolve(order.push(ms)), ms))));
  expect(order).toEqual([1, 5]);
});`;

// Each command was printed by gyre 0.1.0, which chose the host itself and named it only if it was Node.
test('a replay command of the first release fails in the same way', () => {
  const cwd = folder({ 'a.test.js': racy('racy') });
  cpSync(`${project}/examples/flaky-test`, cwd, { recursive: true });
  for (const [command, failure] of [
    ['run a.test.js --test racy --schedule s1-pc63dpjp', /expected \[ 5, 1 \] to deeply equal \[ 1, 5 \]/],
    ["run search.test.mjs --test 'shows the results for the last query' --host node --schedule s1-4awr6rpk", /'cart,cat' !== 'cat'/],
  ]) {
    const { status, stderr } = shell(`'${binary}' ${command}`, cwd);
    assert.equal(status, 1);
    assert.match(stderr, failure);
    assert.equal(shell(`'${binary}' ${command.replace(/ --schedule .*/, '')}`, cwd).status, 0);
  }
});

const withBaseline = (cwd, ...args) => gyre(['test', '--host', 'browser', '--baseline', 'known.json', ...args], { cwd });

test('a baseline is recorded once, and then only new flaky tests fail', () => {
  const name = 'old "é"', cwd = folder({ 'a.test.js': racy(name) + passing });
  const recorded = () => JSON.parse(readFileSync(`${cwd}/known.json`, 'utf8'));
  const first = withBaseline(cwd);
  assert.equal(first.status, 0);
  assert.match(first.stderr, /recorded 1 flaky test in known\.json/);
  assert.deepEqual(recorded(), { version: 1, flaky: [{ file: 'a.test.js', name }] });
  assert.equal(withBaseline(cwd).status, 0);
  const { document } = new JSDOM(withBaseline(cwd, '--reporter', 'junit').stdout, { contentType: 'text/xml' }).window;
  assert.deepEqual([document.documentElement.getAttribute('failures'), document.querySelector('failure')], ['0', null]);

  writeFileSync(`${cwd}/b.test.js`, racy(name));
  const { status, stdout } = withBaseline(cwd, '--json');
  assert.equal(status, 1);
  assert.deepEqual(JSON.parse(stdout).tests.filter(({ flaky }) => flaky).map(({ file, known }) => [file, Boolean(known)]), [['a.test.js', true], ['b.test.js', false]]);
  assert.equal(recorded().flaky.length, 1);
});

test('a baseline never excuses a test that fails in the usual order', () => {
  const cwd = folder({ 'a.test.js': "it('broken', () => expect(1).toBe(2));" });
  assert.equal(withBaseline(cwd).status, 1);
  assert.deepEqual(JSON.parse(readFileSync(`${cwd}/known.json`, 'utf8')).flaky, []);
  writeFileSync(`${cwd}/known.json`, '{"version": 1, "flaky": [{"file": "a.test.js", "name": "broken"}]}');
  assert.equal(withBaseline(cwd).status, 1);
});

test('a baseline that cannot be used is refused, and left as it is', () => {
  for (const [text, message] of [
    ['not JSON', /is not a baseline/],
    ['{"version": 1}', /is not a baseline/],
    ['{"version": 2, "flaky": []}', /made by a newer gyre/],
    ['{"version": 1, "flaky": [{"file": "a.test.js"}]}', /entry 1 .* needs a "file" and a "name"/],
  ]) {
    const cwd = folder({ 'a.test.js': passing, 'known.json': text });
    const { status, stderr } = withBaseline(cwd);
    assert.equal(status, 2, text);
    assert.match(stderr, message);
    assert.equal(readFileSync(`${cwd}/known.json`, 'utf8'), text);
  }
});

test('a run that finds no tests records no baseline', () => {
  const cwd = folder({ 'a.test.js': racy('racy') });
  assert.equal(withBaseline(cwd, '--filter', 'absent').status, 2);
  assert.ok(!existsSync(`${cwd}/known.json`));
});

test('names and logs stay text in every report', () => {
  const text = '<b a="&"> ]]> # SKIP \x1b[2J\nok 9 - forged';
  const cwd = folder({ 'a.test.js': `it(${JSON.stringify(text)}, () => { console.log(${JSON.stringify(text)}); throw new Error(${JSON.stringify(text)}); }); ${passing}` });
  const report = (name) => gyre(['test', '--host', 'browser', '--reporter', name], { cwd }).stdout;
  assert.ok(!report('readable').includes('\x1b'));
  assert.equal(JSON.parse(report('json')).tests[0].log, text);
  const tap = lines(report('tap')).filter((line) => !/^( {2}|#)/.test(line));
  assert.deepEqual(tap.map((line) => line.replace(/ - .*/, '')), ['TAP version 14', 'not ok 1', 'ok 2', '1..2']);
  assert.doesNotMatch(tap[1], /[^\\]#/);
  const { document } = new JSDOM(report('junit'), { contentType: 'text/xml' }).window;
  assert.equal(document.querySelector('system-out').textContent, text.replace('\x1b', '\\x1b'));
  assert.equal(document.documentElement.getAttribute('failures'), '1');
});

// Its second test has too many orders to finish. `disturb` is called once that has begun.
async function disturbed(disturb) {
  const cwd = folder({ 'a.test.js': `it('first', () => {});
    it('long', () => { for (let i = 0; i < 20; i++) setTimeout(() => {}, 20 - i); });
    it('last', () => {});` });
  const child = spawn(binary, ['test', '--host', 'browser', '--json', '-j1', '--budget', '60'], { cwd });
  let stdout = '';
  let timer;
  child.stdout.on('data', (chunk) => {
    stdout += chunk;
    if (stdout.includes('first')) timer ??= setTimeout(() => disturb(child), 300);
  });
  const [status] = await once(child, 'close');
  return [status, JSON.parse(stdout).tests.map((result) => result.kind ?? result.status)];
}

test('a crashed worker fails its test, and the rest still run', async () => {
  const killWorker = ({ pid }) => process.kill(Number(readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8')), 'SIGKILL');
  assert.deepEqual(await disturbed(killWorker), [1, ['passed', 'crash', 'passed']]);
});

test('Ctrl-C prints what was found', async () => {
  assert.deepEqual(await disturbed((child) => child.kill('SIGINT')), [130, ['passed', 'not run', 'not run']]);
});
