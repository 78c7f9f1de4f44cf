// However many schedules are tried, the world sees one ordinary run.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { binary } from '../support/gyre.mjs';
import { BRIEFLY, Project, UNTIL_FOUND, racyTest, until } from '../support/live.mjs';

const DATA = { 'data/log': 'old\n', 'data/count': '0', 'data/draft': 'text', 'data/junk/a': 'junk', 'data/child': '' };
// Each change comes after the first choice, and would fail or show if it were made twice.
const CHANGES = `const fs = require('node:fs'), { promises } = fs;
  async function change() {
    await sleep(1);
    await promises.appendFile('data/log', 'new\\n');
    await promises.writeFile('data/count', String(Number(fs.readFileSync('data/count', 'utf8')) + 1));
    await promises.rename('data/draft', 'data/final');
    fs.rmSync('data/junk', { recursive: true });
    fs.writeFileSync(fs.mkdtempSync('data/made-') + '/inside', 'made');
    fs.symlinkSync('final', 'data/link');
    fs.chmodSync('data/final', 0o600);
    await require('node:util').promisify(require('node:child_process').exec)('echo child >> data/child');
    assert.equal(fs.readFileSync('data/log', 'utf8') + fs.readFileSync('data/child', 'utf8'), 'old\\nnew\\nchild\\n');
  }\n`;
const ONCE = { log: 'old\nnew\n', count: '1', final: 'text', link: 'text', 'made/inside': 'made', child: 'child\n' };
const NEVER = { log: 'old\n', count: '0', draft: 'text', 'junk/a': 'junk', child: '' };

function assertData(project, expected) {
  const entries = readdirSync(join(project.root, 'data'), { recursive: true })
    .filter((path) => statSync(join(project.root, 'data', path)).isFile())
    .map((path) => [path.replace(/-\w{6}/, ''), project.read(`data/${path}`)]);
  assert.deepEqual(entries.sort(), Object.entries(expected).sort());
}

test('the disk ends as after one run', async () => {
  const project = Project.of('node:test', { a: `${CHANGES} test('changes', change);` }, DATA);
  const { status, stdout, tests } = await project.test(['--budget', '1']);
  assert.equal(status, 0, stdout);
  assert.ok(tests.changes.schedules > 1, stdout);
  assertData(project, ONCE);
});

test('nor do the replays that confirm a race change it', async () => {
  const project = Project.of(
    'Mocha',
    { a: `before(() => require('node:fs').appendFileSync('data/log', 'new\\n')); ${racyTest('racy')}` },
    DATA,
  );
  assert.deepEqual((await project.test(UNTIL_FOUND)).verdicts, { racy: 'flaky' });
  assertData(project, { ...NEVER, log: ONCE.log });
});

test('a change through a link in a temporary folder is made once', async () => {
  const through = (link, target, rest) => `test('${link}', async () => {
    await sleep(1);
    const scratch = fs.mkdtempSync('scratch-');
    fs.${link}(fs.realpathSync('${target}'), scratch + '/link');
    fs.appendFileSync(scratch + '/link${rest}', 'new\\n');
    fs.rmSync(scratch, { recursive: true });
  });`;
  const a = CHANGES + through('symlinkSync', 'data', '/log') + through('linkSync', 'data/child', '');
  const project = Project.of('Mocha', { a }, DATA);
  const { status, stderr } = await project.test();
  assert.deepEqual([status, stderr], [0, '']);
  assertData(project, { ...NEVER, log: ONCE.log, child: 'new\n' });
});

// A schedule with a late timer makes its changes, shows that it has, and then spins.
async function stopInSchedule(signal) {
  const body = `test('changes', async () => {
    const began = performance.now();
    await sleep(1);
    const isLate = performance.now() - began > 10;
    await change();
    if (isLate) for (fs.writeFileSync('data/spinning', ''); ; );
  });`;
  const project = Project.of('Mocha', { a: CHANGES + body }, DATA);
  const { child, ended } = project.start(binary, ['test', ...UNTIL_FOUND]);
  await until(() => existsSync(join(project.root, 'data/spinning')));
  child.kill(signal);
  return { project, ...(await ended) };
}

test('after Ctrl-C the usual order is finished, once', async () => {
  const { project, status, stdout } = await stopInSchedule('SIGINT');
  assert.equal(status, 130);
  assert.match(stdout, /Interrupted/);
  assert.deepEqual(project.leftovers(), []);
  assertData(project, ONCE);
});

test("after gyre is killed, the schedule's changes are undone and nothing is left", async () => {
  const { project } = await stopInSchedule('SIGKILL');
  await until(() => !project.leftovers().length);
  assertData(project, NEVER);
});

test('a server outside the run is contacted once, unless --allow-net names it', async (t) => {
  let contacts = 0;
  const server = createServer((socket) => (contacts++, socket.on('error', () => {}).end('hello')));
  t.after(() => server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  const contact = `test('contacts', async () => {
    await sleep(1);
    let text = '';
    for await (const chunk of require('node:net').connect(${port}, '127.0.0.1')) text += chunk;
    assert.equal(text, 'hello');
  });\n`;
  const { verdicts, tests } = await Project.of('Mocha', { a: contact + racyTest('racy') }).test(UNTIL_FOUND);
  assert.deepEqual(verdicts, { contacts: 'passed', racy: 'flaky' });
  assert.match(JSON.stringify(tests.contacts), new RegExp(`contacts 127.0.0.1:${port}, outside`));
  assert.equal(contacts, 1);

  contacts = 0;
  const allowed = await Project.of('Mocha', { a: contact }).test([...BRIEFLY, '--allow-net', `127.0.0.1:${port}`]);
  assert.deepEqual(allowed.verdicts, { contacts: 'passed' });
  assert.ok(contacts > 1);
});

for (const [fate, code] of [
  ['crashes', `process.kill(process.pid, 'SIGKILL')`],
  ['spins for ever', 'for (;;);'],
])
  test(`a schedule that ${fate} is neither a pass nor a finding`, async () => {
    const body = `test('odd', async () => {
      const began = performance.now();
      await sleep(1);
      if (performance.now() - began > 10) ${code}
    });`;
    const { status, tests, stdout } = await Project.of('Mocha', { a: body }).test(['--budget', '2']);
    assert.equal(status, 3, stdout);
    assert.ok(!tests.odd.flaky && !['passed', 'failed'].includes(tests.odd.status), stdout);
    assert.match(JSON.stringify(tests.odd), /Inconclusive/);
  });

test('a process that a test leaves running is ended', async () => {
  const body = `test('leaves', async () => {
    await sleep(1);
    require('node:child_process').spawn('sleep', ['600'], { detached: true, stdio: 'ignore' }).unref();
  });`;
  const project = Project.of('node:test', { a: body });
  assert.deepEqual((await project.test()).verdicts, { leaves: 'passed' });
  assert.deepEqual(project.processes(), []);
});
