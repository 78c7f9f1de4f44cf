// Each race is found, blamed on the user's line and replayed, and its fixed twin is left alone.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import { binary } from '../support/gyre.mjs';
import { BRIEFLY, Project, UNTIL_FOUND, racyTest, until } from '../support/live.mjs';

// `code(fixed)` is the module under test. Each test named `racy` must be found.
const RACES = [
  {
    about: "a child's exit before its output",
    runner: 'node:test',
    code: (fixed) => `module.exports = () => new Promise((resolve) => {
      const child = require('node:child_process').spawn('echo', ['2.4.1'], { stdio: ['ignore', 'pipe', 'ignore'] });
      let output = '';
      child.stdout.on('data', (chunk) => (output += chunk));
      child.on('${fixed ? 'close' : 'exit'}', () => resolve(output));
    });`,
    tests: `test('racy', async () => assert.equal(await subject(), '2.4.1\\n'));`,
  },
  {
    about: 'a write that takes effect late',
    runner: 'Mocha',
    code: (fixed) => `module.exports = async (path) => {
      ${fixed ? 'await' : ''} require('node:fs/promises').mkdir(path);
    };`,
    tests: `const fs = require('node:fs');
      test('racy', async () => {
        const path = fs.mkdtempSync('scratch-') + '/made';
        await subject(path);
        await sleep(60);
        assert.ok(fs.existsSync(path));
      });`,
  },
  {
    about: 'a message that is read in two parts',
    runner: 'node:test',
    code: (fixed) => `module.exports = (port) => new Promise((resolve) => {
      const socket = require('node:net').connect(port, '127.0.0.1');
      let text = '';
      socket.on('data', (chunk) => (text ${fixed ? '+=' : '='} String(chunk)));
      socket.on('close', () => resolve(text));
    });`,
    tests: `test('racy', async (t) => {
      const server = require('node:net').createServer((socket) => socket.write('a whole ') && socket.end('line of text\\n'));
      t.after(() => server.close());
      await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
      assert.equal(await subject(server.address().port), 'a whole line of text\\n');
    });`,
  },
  {
    about: "workers' replies",
    runner: 'AVA',
    code: (fixed) => `const { once } = require('node:events');
      const { Worker } = require('node:worker_threads');
      const source = \`const { parentPort } = require('node:worker_threads');
        parentPort.on('message', (ms) => setTimeout(() => parentPort.postMessage(ms), ms));
        parentPort.postMessage('ready');\`;
      const workers = [0, 1].map(() => new Worker(source, { eval: true }));
      exports.ready = Promise.all(workers.map((worker) => once(worker, 'message')));
      exports.run = async (jobs) => {
        const replies = [];
        await Promise.all(workers.map(async (worker, index) => {
          worker.postMessage(jobs[index]);
          const [reply] = await once(worker, 'message');
          replies[${fixed ? 'index' : 'replies.length'}] = reply;
          await worker.terminate();
        }));
        return replies;
      };`,
    tests: `await subject.ready;
      test('racy', async (t) => t.deepEqual(await subject.run([1, 60]), [1, 60]));`,
  },
  {
    about: "a mock function's answers",
    runner: 'Vitest',
    code: (fixed) => `module.exports = (load) => ({
      async choose(id) {
        this.wanted = id;
        const plan = await load(id);
        if (${fixed ? 'this.wanted === id' : 'true'}) this.plan = plan;
      },
    });`,
    tests: `test('racy', async () => {
      const store = subject(vi.fn().mockResolvedValueOnce('free').mockResolvedValueOnce('team'));
      await Promise.all([store.choose(1), store.choose(2)]);
      assert.equal(store.plan, 'team');
    });`,
    story: /mock/,
  },
  {
    about: "a replaced implementation's answers",
    runner: 'node:test',
    code: (fixed) => `module.exports = async (load, ids) => {
      const rows = [];
      await Promise.all(ids.map((id, index) => load(id).then((row) => (rows[${fixed ? 'index' : 'rows.length'}] = row))));
      return rows;
    };`,
    tests: `test('racy', async (t) => {
      const load = t.mock.fn();
      load.mock.mockImplementation(async (id) => id);
      assert.deepEqual(await subject(load, [1, 2]), [1, 2]);
    });`,
  },
  {
    about: "a stubbed fetch's answers",
    runner: 'Jest',
    code: (fixed) => `module.exports = async (queries) => {
      let shown;
      await Promise.all(queries.map(async (query) => {
        const { url } = await fetch(query);
        if (${fixed ? 'query === queries.at(-1)' : 'true'}) shown = url;
      }));
      return shown;
    };`,
    tests: `test('racy', async () => {
      global.fetch = async (url) => ({ url });
      expect(await subject(['a', 'ab'])).toBe('ab');
    });`,
  },
  {
    about: 'a timer that is left to the next test',
    runner: 'Mocha',
    code: (fixed) => `let timer;
      exports.show = (text) => (${fixed ? 'clearTimeout(timer),' : ''} (exports.text = text));
      exports.notice = (text) => {
        exports.show(text);
        timer = setTimeout(() => (timer = setTimeout(() => exports.show(''), 30)), 10);
      };`,
    tests: `describe('', () => {
      afterEach(() => sleep(52));
      test('shows a notice', () => subject.notice('Saved'));
      test('racy', async () => {
        subject.show('Disk full');
        await sleep(100);
        assert.equal(subject.text, 'Disk full');
      });
    });`,
    story: /shows a notice/,
  },
];

for (const { about, runner, code, tests, story = /./ } of RACES) {
  const make = (fixed) =>
    Project.of(runner, { a: `const subject = require('../subject.cjs');\n${tests}` }, { 'subject.cjs': code(fixed) });

  test(`${runner}: a race of ${about} is found and replayed`, async () => {
    const project = make(false);
    const report = await project.test(UNTIL_FOUND);
    const failed = Object.values(report.tests).filter((each) => each.status !== 'passed');
    assert.deepEqual(
      failed.map((each) => [each.name.endsWith('racy'), each.flaky]),
      [[true, true]],
      report.stdout,
    );
    assert.equal(report.status, 1);
    assert.match(JSON.stringify(failed[0].race), /subject\.cjs:\d+/);
    assert.match(JSON.stringify(failed[0].race), story);
    assert.doesNotMatch(JSON.stringify(failed[0].race), /node_modules/);
    const replay = await project.shell(failed[0].replay);
    assert.equal(replay.status, 1, replay.stderr);
    assert.match(replay.stderr, /racy failed:/);
  });

  test(`${runner}: the fixed twin of ${about} is sampled`, async () => {
    const report = await make(true).test(BRIEFLY);
    assert.equal(report.status, 0, report.stdout);
    assert.ok(
      Object.values(report.tests).some((each) => each.schedules > 1),
      report.stdout,
    );
  });
}

test('a replay waits for a debugger, and fails in the same way after a pause', async () => {
  const project = Project.of('Mocha', { a: racyTest('racy') });
  const { schedule } = (await project.test(UNTIL_FOUND)).tests.racy;
  const args = ['run', 'test/a.test.js', '--test', 'racy', '--host', 'live', '--schedule', schedule, '--inspect-brk'];
  const { printed, ended } = project.start(binary, args, { env: { NODE_OPTIONS: '--inspect-port=127.0.0.1:0' } });
  await until(() => /ws:\S+\n/.test(printed.stderr));
  const socket = new WebSocket(/ws:\S+/.exec(printed.stderr)[0]);
  await once(socket, 'open');
  let id = 0;
  let pauses = 0;
  const send = (method) => socket.send(JSON.stringify({ id: ++id, method }));
  socket.onmessage = ({ data }) => {
    const { method } = JSON.parse(data);
    // The pause is longer than all the test's timers, and must not change their order.
    if (method === 'Debugger.paused') (pauses++, setTimeout(send, 100, 'Debugger.resume'));
    if (method === 'Runtime.executionContextDestroyed') socket.close();
  };
  ['Runtime.enable', 'Debugger.enable', 'Runtime.runIfWaitingForDebugger'].forEach(send);
  const { status, stderr } = await ended;
  assert.equal(pauses, 1);
  assert.equal(status, 1, stderr);
  assert.match(stderr, /racy failed:\nAssertionError/);
});
