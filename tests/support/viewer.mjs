// Runs tests of the viewer in each browser, and does there what a user does.
import assert from 'node:assert/strict';
import axe from 'axe-core';
import { join } from 'node:path';
import { after, before, describe } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { deflateRawSync } from 'node:zlib';
import { folder, gyre } from './gyre.mjs';
import { launch, launchFirefox, serve, withChromium } from './playground.mjs';

const BROWSERS = process.env.GYRE_BROWSERS?.split(',') ?? ['chromium', 'firefox'];
const PATIENCE_MS = 30_000;

// Playwright's own event will not do: Firefox sends it for what it merely logs, too.
function reportUncaught() {
  addEventListener('error', ({ message }) => console.log(`Uncaught: ${message}`));
  addEventListener('unhandledrejection', ({ reason }) => console.log(`Uncaught: ${reason}`));
}

// Calls `define({ open, browserName, server })` in a suite for each browser. `open(t, url, options)` gives a
// page of a new profile, and fails the test if that page throws. A relative address is the playground's.
// The sanitizers' run leaves these suites out: the page is the same.
export function inEachBrowser(title, define) {
  for (const browserName of BROWSERS)
    describe(`${title}, in ${browserName}`, { skip: Boolean(process.env.GYRE_SANITIZED) || (browserName === 'chromium' && withChromium.skip) }, () => {
      const server = {};
      const browsers = new Map();
      before(async () => Object.assign(server, await serve()));
      after(() => Promise.all([server.stop(), ...[...browsers.values()].map(async (browser) => (await browser).close())]));

      async function open(t, url, given) {
        const options = { reducedMotion: 'reduce', colorScheme: 'light', viewport: { width: 1280, height: 800 }, ...given };
        const key = browserName === 'firefox' ? `${options.reducedMotion} ${options.colorScheme}` : '';
        if (!browsers.has(key)) browsers.set(key, key ? launchFirefox(options) : launch());
        const context = await (await browsers.get(key)).newContext(options);
        const errors = [];
        context.setDefaultTimeout(PATIENCE_MS);
        context.on('console', (message) => message.text().startsWith('Uncaught:') && errors.push(message.text()));
        await context.addInitScript(reportUncaught);
        t.after(async () => {
          await context.close();
          assert.deepEqual(errors, []);
        });
        const page = await context.newPage();
        await page.goto(new URL(url, server.url).href);
        await drawn(page);
        return page;
      }
      define({ open, browserName, server });
    });
}

export const drawn = (page) => page.locator('.narration, article, [role=alert]').first().waitFor();
export const texts = (page, selector) => page.locator(selector).allTextContents();
export const narration = (page) => page.locator('.narration p').textContent();
export const click = (page, name, role = 'button') => page.getByRole(role, { name }).first().click();

export async function press(page, key, times = 1) {
  for (let i = 0; i < times; i++) await page.keyboard.press(key);
}

// The console at the last step.
export async function output(page) {
  await press(page, 'End');
  return texts(page, '.console li');
}

// As a paste, since Playwright's `fill` adds a line in Firefox.
export async function setCode(page, source) {
  await page.locator('.cm-content').press('Control+a');
  await page.locator('.cm-content').evaluate((editor, text) => {
    editor.dispatchEvent(Object.assign(new Event('paste', { bubbles: true, cancelable: true }), { clipboardData: { getData: () => text } }));
  }, source);
}

export async function runCode(page, source) {
  await setCode(page, source);
  await page.getByRole('button', { name: 'Run', exact: true }).click();
  await page.locator('.edited').waitFor({ state: 'detached' });
}

// A share link to { name: text }, of which the first runs.
export function linkTo(files, options = [], step = 0, schedule = 's2') {
  const shared = { files: Object.entries(files).map(([name, text]) => ({ name, text })), options, schedule, step };
  return `#v1.${deflateRawSync(JSON.stringify(shared)).toString('base64url')}`;
}

// The address of what `gyre view` writes for { name: text }, of which the first runs.
export function exportOf(files, ...args) {
  const root = folder(files);
  const { status, stderr } = gyre(['view', Object.keys(files)[0], '-o', 'out.html', ...args], { cwd: root });
  assert.equal(status, 0, stderr);
  return pathToFileURL(join(root, 'out.html')).href;
}

export async function assertAccessible(page) {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ['violations'] }));
  const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
  assert.deepEqual(serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)), []);
}

export const position = (page) => page.locator('.position').textContent();
export const code = async (page) => (await texts(page, '.cm-line')).join('\n');

// Waits until `read` gives what is expected, which may be a pattern.
export async function eventually(read, expected) {
  const check = (value) => (expected instanceof RegExp ? assert.match(value, expected) : assert.deepEqual(value, expected));
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(20)) {
    try {
      return check(await read());
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

// Whether its middle is on the screen, with nothing over it.
export const isInView = (page, selector) =>
  page.locator(selector).evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  });
