// Results are the runner's own, and correct tests are left alone.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Project, RUNNERS } from '../support/live.mjs';

for (const runner of Object.keys(RUNNERS))
  test(`${runner}: tests pass, fail and are skipped as under the runner alone`, async () => {
    const { status, verdicts, tests } = await Project.of(runner, {
      a: `let count = 0;
        test('passes', () => assert.equal(++count, 1));
        test('waits', async () => { await sleep(5); count++; });
        test('sees each earlier test once', () => assert.equal(count, 2));
        test('throws', () => { throw new Error('plain <fault>'); });
        test('rejects', async () => { await sleep(5); throw new Error('later fault'); });
        test.skip('is skipped', () => {});`,
      b: `test('is in another file', () => {});`,
    }).test();
    assert.deepEqual(verdicts, {
      passes: 'passed',
      waits: 'passed',
      'sees each earlier test once': 'passed',
      throws: 'failed',
      rejects: 'failed',
      'is skipped': 'skipped',
      'is in another file': 'passed',
    });
    assert.match(tests.throws.message, /plain <fault>/);
    assert.match(tests.rejects.message, /later fault/);
    assert.equal(tests.passes.schedules, 1);
    assert.equal(status, 1);
  });

for (const runner of ['node:test', 'Jest', 'Vitest', 'AVA'])
  test(`${runner}: a file that does not load fails the run`, async () => {
    const project = Project.of(runner, { a: `throw new Error('cannot load');`, b: `test('passes', () => {});` });
    const { status, stdout, verdicts } = await project.test();
    assert.equal(verdicts.passes, 'passed');
    assert.match(stdout, /cannot load/);
    assert.equal(status, 1);
  });

for (const [runner, config] of Object.entries({
  Jest: {
    'jest.config.js': `module.exports = { projects: ['x', 'y'].map((name) => ({ displayName: name, globals: { NAME: name } })) };`,
  },
  Vitest: {
    'vitest.config.mjs': `export default { test: { projects: ['x', 'y'].map((name) => ({ test: { name, env: { NAME: name } } })) } };`,
  },
}))
  test(`${runner}: a test that two projects run has a result for each`, async () => {
    const a = `for (const name of 'xy') test(name, () => assert.equal(globalThis.NAME ?? process.env.NAME, name));`;
    const { verdicts } = await Project.of(runner, { a }, config).test();
    assert.deepEqual(verdicts, { 'x > x': 'passed', 'x > y': 'failed', 'y > x': 'failed', 'y > y': 'passed' });
  });

test('a pass in a second run of the runner does not hide a failure in the first', async () => {
  const manifest = { scripts: { test: 'BROKEN=1 mocha; mocha' } };
  const a = `test('a', () => assert.ok(!process.env.BROKEN));`;
  assert.equal((await Project.of('Mocha', { a }, { 'package.json': manifest }).test()).status, 1);
});

test('a test that cannot be copied keeps real time, as files do', async () => {
  const a = `const fs = require('node:fs');
    const server = require('node:net').createServer();
    test('stamps', async () => {
      server.listen('socket');
      await sleep(1500);
      server.close();
      const before = Date.now();
      fs.writeFileSync('stamp', '');
      assert.ok(fs.statSync('stamp').mtimeMs > before - 1000);
    });`;
  assert.deepEqual((await Project.of('Mocha', { a }).test()).verdicts, { stamps: 'passed' });
});

for (const [runner, allow] of Object.entries({ Mocha: 'mocha --retries 1', Vitest: 'vitest --retry 1' }))
  test(`${runner}: a test that always needs its retry passes`, async () => {
    const a = `let count = 0; test('second', async () => { await sleep(1); assert.equal(++count, 2); });`;
    const project = Project.of(runner, { a }, { 'package.json': { scripts: { test: allow } } });
    assert.deepEqual((await project.test()).verdicts, { second: 'passed' });
  });

async function assertQuiet(project, explored) {
  const { status, stdout, tests } = await project.test();
  assert.equal(status, 0, stdout);
  for (const name of explored) assert.ok(tests[name].schedules > 1, stdout);
}

test('a test that relies on an instant mock or on fake timers is not accused', () =>
  assertQuiet(
    Project.of('Jest', {
      a: `test('instant', async () => {
          let shown;
          jest.fn().mockResolvedValue('Ada')().then((name) => (shown = name));
          await sleep(0);
          expect(shown).toBe('Ada');
        });
        test('settled by hand', async () => {
          const answers = [], seen = [];
          const load = jest.fn(() => new Promise((resolve) => answers.push(resolve)));
          const both = Promise.all([1, 2].map((id) => load().then(() => seen.push(id))));
          answers.reverse().forEach((answer) => answer());
          await both;
          expect(seen).toEqual([2, 1]);
        });
        test('fake timers', async () => {
          jest.useFakeTimers();
          const load = jest.fn(async (id) => id), seen = [];
          for (const id of [1, 2]) load(id).then(() => seen.push(id));
          await jest.advanceTimersByTimeAsync(1);
          jest.useRealTimers();
          expect(seen).toEqual([1, 2]);
        });`,
    }),
    ['instant'],
  ));

test("generous sleeps pass, added delay does not count against the runner's limit, and time is virtual", () =>
  assertQuiet(
    Project.of('Mocha', {
      a: `test('generous', async () => {
          let isDone = false;
          setTimeout(() => (isDone = true), 10);
          await sleep(200);
          assert.ok(isDone);
        });
        test('near its limit', () => sleep(1995));
        test('a day', async function () {
          this.timeout(0);
          const began = Date.now();
          await sleep(86_400_000);
          assert.ok(Date.now() - began >= 86_399_999);
        });`,
    }),
    ['generous', 'near its limit', 'a day'],
  ));

test("a thread's message to itself is never late, though a worker's may be", () =>
  assertQuiet(
    Project.of('Mocha', {
      a: `test('own', async () => {
          const worker = new (require('node:worker_threads').Worker)('setInterval(() => {}, 1000)', { eval: true });
          await require('node:events').once(worker, 'online');
          const { port1, port2 } = new MessageChannel();
          let isHeard = false;
          port1.onmessage = () => (isHeard = true);
          port2.postMessage(0);
          await sleep(50);
          port1.close();
          await worker.terminate();
          assert.ok(isHeard);
        });`,
    }),
    ['own'],
  ));

test('a server from a hook, with connections that are kept alive, serves every schedule', () =>
  assertQuiet(
    Project.of('Mocha', {
      a: `let count = 0;
        const server = require('node:http').createServer((request, response) => response.end(String(++count)));
        before((done) => void server.listen(0, '127.0.0.1', done));
        after(() => { server.close(); server.closeAllConnections(); });
        for (const nth of ['1', '2'])
          test(nth, async () => assert.equal(await (await fetch('http://127.0.0.1:' + server.address().port)).text(), nth));`,
    }),
    ['1', '2'],
  ));

test('the date does not leap in a test that runs once, unless it is compared with that of a file', () =>
  assertQuiet(
    Project.of('node:test', {
      a: `const fs = require('node:fs/promises');
        const HOUR = 3_600_000;
        test('runs ahead', () => sleep(5 * HOUR));
        test('runs once', async () => {
          const start = Date.now();
          await sleep(1);
          require('node:child_process').execFileSync('sort', ['/dev/null']);
          assert.ok(Math.abs(Date.now() - start) < HOUR);
        });
        test('dates a file', async () => {
          await fs.writeFile('new.txt', '');
          const { mtimeMs } = await fs.stat('new.txt');
          assert.ok(Math.abs(Date.now() - mtimeMs) < HOUR);
        });`,
    }),
    ['runs ahead'],
  ));
