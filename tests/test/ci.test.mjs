// --reporter github and --report.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { folder, gyre, lines } from '../support/gyre.mjs';
import { Project, UNTIL_FOUND, racyTest } from '../support/live.mjs';
import { launch, withChromium } from '../support/playground.mjs';

const NAME = 'a, b: <img src=x> 100%';
const suite = () => folder({
  'app/my code.mjs': 'export const race = (log) => {\n  setTimeout(log, 0, "timer");\n  postMessage(0);\n  onmessage = () => log("message");\n};',
  'app/a.test.mjs': `import { race } from './my code.mjs';
    test('${NAME}', async () => {
      console.log('::error::forged');
      expect(await new Promise(race)).toBe('timer');
    });
    test('fails', () => { throw new Error('one\\n::warning::two'); });
    test('passes', () => {});`,
});

test('the GitHub reporter marks the line of a race, and what a test says stays text', () => {
  const root = suite();
  const env = { ...process.env, GITHUB_WORKSPACE: root, GITHUB_STEP_SUMMARY: join(root, 'summary.md') };
  const { status, stdout } = gyre(['test', '--host', 'browser', '--reporter', 'github'], { cwd: join(root, 'app'), env });
  const [stop, ...rest] = lines(stdout);
  const commands = rest.slice(rest.indexOf(`::${stop.replace('::stop-commands::', '')}::`) + 1);
  assert.equal(status, 1);
  assert.equal(commands.length, 2, stdout);
  assert.match(commands[0], /^::error title=Flaky%3A a%2C b%3A <img src=x> 100%25,file=app\/my code.mjs,line=[23]::.*%0AReplay: /);
  assert.match(commands[1], /^::error title=Failed%3A fails,file=app\/a.test.mjs,line=6::.*one/);
  const summary = readFileSync(env.GITHUB_STEP_SUMMARY, 'utf8');
  assert.match(summary, /1 flaky, 1 failed, 0 known to be flaky, 1 passed/);
  assert.ok(summary.includes('a, b\\: \\<img src=x\\> 100%'));
});

test('a known flaky test is a notice', () => {
  const args = ['test', '--host', 'browser', '-t', '100', '--reporter', 'github', '--baseline', 'flaky.json'];
  const { status, stdout } = gyre(args, { cwd: join(suite(), 'app'), env: { ...process.env, GITHUB_STEP_SUMMARY: '' } });
  assert.equal(status, 0);
  assert.match(lines(stdout).at(-1), /^::notice title=Known to be flaky/);
});

test("--report keeps a page that is not gyre's", () => {
  const cwd = folder({ 'index.html': 'mine', 'a.test.js': 'test("a", () => {})' });
  const { status, stdout } = gyre(['test', '--host', 'browser', '--report', '.'], { cwd });
  assert.deepEqual([status, stdout, readFileSync(join(cwd, 'index.html'), 'utf8')], [2, '', 'mine']);
});

test('--report lists the findings of either host, each with its picture', withChromium, async (t) => {
  const cwd = join(suite(), 'app');
  gyre(['test', '--host', 'browser', '--report', 'out'], { cwd });
  const live = Project.of('node:test', { a: racyTest('a') });
  await live.test(['--report', 'out', ...UNTIL_FOUND]);
  const browser = await launch();
  t.after(() => browser.close());
  for (const [root, heading, count] of [[cwd, `Flaky: a.test.mjs: ${NAME}`, 2], [live.root, 'Flaky: test/a.test.js', 1]]) {
    const page = await browser.newPage();
    await page.goto(pathToFileURL(join(root, 'out/index.html')).href);
    const links = page.getByRole('link', { name: 'Open its picture' });
    assert.ok((await page.locator('.markdown h2').first().textContent()).startsWith(heading));
    assert.equal(await links.count(), count);
    await links.first().click();
    await page.locator('[data-view="picture"]').first().waitFor();
    assert.ok((await page.locator('.lesson h2').first().textContent()).startsWith(heading));
  }
});
