// Runs a folder's index.html in gyre, and in Chromium under the same made-up origin.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { folder, gyre, lines } from '../support/gyre.mjs';

// `files` is the text of index.html, or { path: content }.
export const site = (files) => folder(typeof files === 'string' ? { 'index.html': files } : files);

export const runPage = (root, ...args) => gyre(['run', join(root, 'index.html'), '--root', root, ...args]);

export const checkPage = (root, ...args) =>
  JSON.parse(gyre(['check', join(root, 'index.html'), '--root', root, '--json', ...args]).stdout);

export function inGyre(root, ...args) {
  const { status, stdout, stderr } = runPage(root, ...args);
  assert.equal(status, 0, stderr);
  return lines(stdout);
}

// What the page logs, up to and including the line "done". `act` plays the user.
export async function inChromium(browser, root, act = async () => {}) {
  const page = await browser.newPage({ viewport: { width: 800, height: 600 } });
  const logged = [];
  page.on('console', (message) => message.type() === 'log' && logged.push(message.text()));
  page.on('pageerror', (error) => logged.push(`uncaught: ${error.message}`));
  await page.route('**/*', (route) => {
    const path = join(root, new URL(route.request().url()).pathname);
    return route.fulfill(existsSync(path) ? { path } : { status: 404, body: '' });
  });
  const done = page.waitForEvent('console', { predicate: (message) => message.text() === 'done', timeout: 10_000 });
  await page.goto('http://gyre.test/index.html');
  await act(page);
  await done.catch(() => logged.push('(never done)'));
  await page.close();
  return logged;
}
