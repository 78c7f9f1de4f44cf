// What real Chromium prints is always among the outcomes that `check` finds.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { check } from '../support/gyre.mjs';
import { launch } from '../support/playground.mjs';
import { generateProgram } from './programs.mjs';

const PROGRAMS = Number(process.env.GYRE_TEST_PROGRAMS ?? 25);
const ORIGIN = 'http://127.0.0.1/'; // Every request is answered by the test itself.

// Runs in the page. A program is over once it has been silent for some frames.
async function runInFrame({ source, quietFrames }) {
  const frame = document.body.appendChild(document.createElement('iframe'));
  const printed = [];
  frame.contentWindow.console.log = (...values) => printed.push(values.join(' '));
  frame.contentWindow.onerror = () => true;
  const script = Object.assign(frame.contentDocument.createElement('script'), { text: source });
  await new Promise((resolve) => setTimeout(() => resolve(frame.contentDocument.body.append(script))));
  for (let silent = 0, seen = 0; silent < quietFrames; seen = printed.length) {
    await new Promise((resolve) => requestIdleCallback(() => setTimeout(resolve, 20)));
    silent = printed.length === seen ? silent + 1 : 0;
  }
  frame.remove();
  return printed.join('|');
}

test(`${PROGRAMS} generated programs print in Chromium what check allows`, { skip: Boolean(process.env.GYRE_SANITIZED) }, async (t) => {
  const browser = await launch();
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.route('**', (route) => route.fulfill({ contentType: 'text/html', body: '<!doctype html><body>' }));
  await page.goto(ORIGIN);
  const missed = [];
  let unfinished = 0;
  for (let seed = 0; seed < PROGRAMS; seed++) {
    const source = generateProgram(seed, { forBrowser: true });
    const report = check(source);
    const outputs = report.outcomes.map(({ output }) => output.join('|'));
    let real = await page.evaluate(runInFrame, { source, quietFrames: 3 });
    // A busy machine can make a program look finished when it is not.
    if (!outputs.includes(real) && outputs.some((output) => output.startsWith(real)))
      real = await page.evaluate(runInFrame, { source, quietFrames: 40 });
    unfinished += !report.complete;
    if (!outputs.includes(real)) missed.push(`seed ${seed} printed ${real}\n${source}`);
  }
  t.diagnostic(`${unfinished} searches ran out of budget`);
  assert.equal(missed.length, 0, missed.join('\n'));
});
