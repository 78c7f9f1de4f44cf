// Finding the runner, choosing tests, and the reports.
import assert from 'node:assert/strict';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { BRIEFLY, Project, RUNNERS, UNTIL_FOUND, racyTest } from '../support/live.mjs';

const passing = (name, body = '') => `test('${name}', () => { ${body} });\n`;
const nodeTest = (name, body) => RUNNERS['node:test'].head + passing(name, body);
const names = (report) => Object.keys(report.verdicts).sort();
const withScripts = (scripts, body, others) =>
  new Project({ 'package.json': { scripts }, 'test/a.test.js': nodeTest('a', body), ...others });

test('a chain of scripts is followed, with its preparation, variables and options and without its linters', async () => {
  const project = withScripts(
    {
      pretest: 'node build.js',
      test: 'npm run lint && eslint . && MODE=unit npm run unit',
      lint: 'exit 1',
      unit: 'NODE_OPTIONS="--require ./setup.js" node --expose-gc --test',
    },
    `assert.deepEqual([process.env.MODE, globalThis.isSetUp, typeof gc], ['unit', true, 'function']);`,
    { 'build.js': `require('node:fs').appendFileSync('built', 'once');`, 'setup.js': 'globalThis.isSetUp = true;' },
  );
  const { verdicts, stdout } = await project.test();
  assert.deepEqual(verdicts, { a: 'passed' }, stdout);
  assert.equal(project.read('built'), 'once');
});

test("a script's folder and variables are those of npm, in a replay too", async () => {
  const project = new Project({
    'package.json': {
      version: '1.2.3',
      scripts: {
        build: 'cd inner && echo made > made.txt',
        test: 'npm run build && export MODE=unit && cd inner && mocha',
      },
    },
    'inner/test/a.js': `${RUNNERS.Mocha.head}
      assert.deepEqual([process.env.MODE, process.env.npm_package_version], ['unit', '1.2.3']);
      ${racyTest('racy')}`,
  });
  assert.deepEqual((await project.test(UNTIL_FOUND)).verdicts, { racy: 'flaky' });
  assert.equal(project.read('inner/made.txt'), 'made\n');
});

test('each member of a workspace is run with its own runner', async () => {
  const project = new Project({
    'package.json': { workspaces: ['packages/*'], scripts: { test: 'npm test --workspaces' } },
    'packages/one/package.json': { scripts: { test: 'node --test' } },
    'packages/one/a.test.js': nodeTest('one'),
    'packages/two/package.json': { scripts: { test: 'mocha' } },
    'packages/two/test/a.js': RUNNERS.Mocha.head + racyTest('two'),
    'packages/untested/package.json': {},
  });
  const { verdicts, tests } = await project.test(UNTIL_FOUND);
  assert.deepEqual(verdicts, { one: 'passed', two: 'flaky' });
  assert.equal(tests.two.file, 'packages/two/test/a.js');
  assert.equal((await project.shell(tests.two.replay)).status, 1);
  assert.deepEqual(names(await project.test(['packages/one'])), ['one']);
});

test('a script that is too odd is quoted, and -- COMMAND takes its place', async () => {
  const project = withScripts({ test: 'make check' });
  const { status, stderr } = await project.gyre(['test']);
  assert.equal(status, 2);
  assert.match(stderr, /`make check`, could not be followed.*after --/);
  assert.deepEqual((await project.test(['--', 'node', '--test'])).verdicts, { a: 'passed' });
});

test('what stands in the way of a run is named', async () => {
  const refusal = async (project, options) => {
    const { status, stderr } = await project.gyre(['test'], options);
    assert.equal(status, 2, stderr);
    return stderr;
  };
  assert.match(await refusal(withScripts({ test: 'node --test' }), { env: { PATH: '/nowhere' } }), /node.*PATH/);
  assert.match(await refusal(new Project({ 'package.json': '{"scripts": ' })), /package\.json is not valid JSON/);
  assert.match(await refusal(withScripts({})), /has no test script/);
  assert.match(await refusal(Project.of('Mocha', { a: 'throw new Error("cannot load")' })), /cannot load/);
});

for (const runner of Object.keys(RUNNERS))
  test(`${runner}: a path and --filter choose the tests`, async () => {
    const project = Project.of(runner, { a: passing('red a') + passing('blue a', 'throw 1'), b: passing('red b') });
    const { verdicts, status } = await project.test([`test/a.test.${RUNNERS[runner].extension}`, '--filter', 'red']);
    assert.deepEqual(
      Object.entries(verdicts).filter(([, verdict]) => verdict !== 'skipped'),
      [['red a', 'passed']],
    );
    assert.equal(status, 0);
  });

test('shards share out the tests', async () => {
  const all = [...'abcdefgh'];
  const project = Project.of('Mocha', { a: all.map((name) => passing(name)).join('') });
  const [first, second] = [
    names(await project.test(['--shard', '1/2'])),
    names(await project.test(['--shard', '2/2'])),
  ];
  assert.deepEqual([...first, ...second].sort(), all);
  assert.ok(first.length && second.length);
});

test('a baseline excuses the races that it has recorded, and no others', async () => {
  const project = Project.of('Mocha', { a: racyTest('old') });
  const run = () => project.gyre(['test', ...UNTIL_FOUND, '--baseline', 'known.json']);
  assert.equal((await run()).status, 0);
  assert.deepEqual(JSON.parse(project.read('known.json')).flaky, [{ file: 'test/a.test.js', name: 'old' }]);
  writeFileSync(join(project.root, 'test/b.test.js'), RUNNERS.Mocha.head + racyTest('new'));
  const { status, stdout } = await run();
  assert.equal(status, 1);
  assert.deepEqual(stdout.match(/^FLAKY.*/gm), ['FLAKY   test/b.test.js: new']);
  assert.match(stdout, /1 known to be flaky/);
});

for (const [reporter, patterns] of Object.entries({
  readable: [/^FLAKY {3}test\/a.test.js: <racy> \$\(id\)$/m, /Replay: .* --host live/, /^1 passed .*1 flaky/m],
  tap: [/^ *ok \d+ - .*calm/m, /^ *not ok \d+ - .*<racy>/m],
  junit: [/<testcase [^>]*name="calm"/, /name="&lt;racy&gt; \$\(id\)"[^]*<failure/],
  json: [/^\{"version": 1/, /"flaky": true/],
}))
  test(`the ${reporter} reporter shows a race`, async () => {
    const project = Project.of('Mocha', { a: passing('calm') + racyTest('<racy> $(id)') });
    const { status, stdout } = await project.gyre(['test', ...UNTIL_FOUND, '--reporter', reporter]);
    assert.equal(status, 1);
    for (const pattern of patterns) assert.match(stdout, pattern);
  });

test('run, check and view take any Node program', async () => {
  const project = new Project({
    'app.js': `require('node:zlib').gzip('text', () => console.log('packed'));
      setTimeout(() => console.log('timer'), 50);`,
  });
  const live = (command, ...args) => project.gyre([command, 'app.js', '--host', 'live', ...args]);
  assert.equal((await live('run')).stdout, 'packed\ntimer\n');
  const checked = await live('check', '--json', ...UNTIL_FOUND);
  const { outcomes } = JSON.parse(checked.stdout);
  assert.equal(checked.status, 1);
  assert.deepEqual(
    outcomes.map(({ output }) => output.join(' ')),
    ['packed timer', 'timer packed'],
  );
  assert.equal((await live('run', '--schedule', outcomes[1].schedule)).stdout, 'timer\npacked\n');
  assert.equal((await live('view', '--schedule', outcomes[1].schedule, '--output', 'picture.html')).status, 0);
  assert.ok(existsSync(join(project.root, 'picture.html')));
  assert.match(project.read('picture.html'), /packed/);
});

test('a program with one outcome is stable, never guaranteed', async () => {
  const project = new Project({ 'app.js': `setTimeout(() => console.log('done'), 5);` });
  const { status, stdout } = await project.gyre(['check', 'app.js', '--host', 'live', '--json', ...BRIEFLY]);
  assert.equal(status, 0);
  assert.equal(JSON.parse(stdout).verdict, 'stable');
});
