// The picture in Chromium. Each time ends when the page has been laid out and the next frame has begun.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { folder } from '../../tests/support/gyre.mjs';
import { launch, serve, withChromium } from '../../tests/support/playground.mjs';
import { gyre } from '../measure.mjs';

const median = (times) => times.toSorted((a, b) => a - b)[times.length >> 1];

const fiftyLines = (round) =>
  Array.from({ length: 10 }, (_, i) => `async function job${i}() {\n  await new Promise((done) => setTimeout(done, ${i}));\n  console.log(${round}, ${i});\n}\njob${i}();`).join('\n');

// Each has 200 lines, and takes its share of the steps in tasks of its own.
function fiveHundredFiles() {
  const names = Array.from({ length: 500 }, (_, i) => `src/part${i % 20}/module${i}.js`);
  const helpers = Array.from({ length: 48 }, (_, i) => `function helper${i}(value) {\n  const next = value + ${i};\n  return next % 1000;\n}`);
  const text = (i) => `${helpers.join('\n')}
function job${i}() {
  let value = 0;
  for (const helper of [${helpers.map((_, n) => `helper${n}`)}]) value = helper(value);
  console.log('job ${i} gives', value);
}
for (let round = 0; round < 9; round++)
  setTimeout(job${i}, round * 500 + ${i});
export {};`;
  return { 'main.js': names.map((name) => `import './${name}';`).join('\n'), ...Object.fromEntries(names.map((name, i) => [name, text(i)])) };
}

const millionSteps = {
  statements: { 'main.js': 'let sum = 0;\nfor (let i = 0; i < 1e6; i++) sum += i;' },
  'tasks and awaits': { 'main.js': 'async function job() {\n  await null;\n  console.log(1);\n}\nfor (let i = 0; i < 62500; i++) setTimeout(job, i);' },
  '500 files': fiveHundredFiles(),
};

async function runToPicture(page, round) {
  await page.locator('.cm-content').fill(fiftyLines(round));
  await page.locator('.edited').waitFor();
  return page.evaluate(async () => {
    const start = performance.now();
    document.querySelector('.settings .primary').click();
    await new Promise((done) => new MutationObserver(() => document.querySelector('.edited') || done()).observe(document.body, { subtree: true, childList: true }));
    await new Promise(requestAnimationFrame);
    return performance.now() - start;
  });
}

// Seeking is timed to the end of layout, since waiting for a frame would take 16 ms by itself.
async function seekAround() {
  const slider = document.querySelector('[type=range]');
  const times = [];
  for (let i = 1; i <= 101; i++) {
    await new Promise(requestAnimationFrame);
    const before = document.querySelector('.position').textContent;
    const start = performance.now();
    slider.value = Math.floor(((i * 0.618) % 1) * slider.max);
    slider.dispatchEvent(new Event('input'));
    await null;
    document.body.getBoundingClientRect();
    times.push(performance.now() - start);
    if (document.querySelector('.position').textContent === before) throw new Error('The seek was not drawn.');
  }
  return times;
}

// The slowest key of a query, in the drawer that is open.
async function typeQuery(query) {
  const field = document.querySelector('.drawer input');
  let slowest = 0;
  for (const letter of query) {
    await new Promise(requestAnimationFrame);
    const start = performance.now();
    field.value += letter;
    field.dispatchEvent(new Event('input'));
    await null;
    document.body.getBoundingClientRect();
    slowest = Math.max(slowest, performance.now() - start);
  }
  if (!document.querySelector('.picker').textContent.includes('417')) throw new Error('The query found nothing.');
  return slowest;
}

export default async function* () {
  if (withChromium.skip) throw new Error(`This benchmark ${withChromium.skip}.`);
  const [browser, server] = await Promise.all([launch(), serve()]);
  try {
    const page = await browser.newPage({ reducedMotion: 'reduce' });
    await page.goto(server.url);
    await page.locator('.narration').waitFor();
    const runs = [];
    for (let round = 0; round < 7; round++) {
      runs.push(await runToPicture(page, round));
      await page.locator('.top .badge').waitFor();
    }
    yield { work: 'Run to first picture, 50 lines', ours: median(runs), limit: 100 };

    for (const [name, files] of Object.entries(millionSteps)) {
      const root = folder(files);
      execFileSync(gyre, ['view', join(root, 'main.js'), '--budget', '0', '-o', join(root, 'out.html')]);
      await page.goto(pathToFileURL(join(root, 'out.html')).href);
      await page.locator('.position').waitFor();
      const opened = await page.evaluate(() => new Promise(requestAnimationFrame).then(() => performance.now()));
      assert.ok(Number(await page.getByRole('slider').getAttribute('max')) >= 1e6);
      yield { work: `open 1,000,000 steps of ${name}`, ours: opened, limit: 2000 };
      const seeks = (await page.evaluate(seekAround)).sort((a, b) => a - b);
      yield { work: `seek in them, 95th percentile`, ours: seeks[95], limit: 16 };
    }
    const keys = [];
    for (const [drawer, query] of [['Files', 'module417'], ['Tasks', 'job417'], ['Search', 'job 417']]) {
      await page.getByRole('button', { name: drawer, exact: true }).click();
      keys.push(await page.evaluate(typeQuery, query));
    }
    yield { work: 'search their files, tasks, code and output, slowest key', ours: Math.max(...keys), limit: 100 };
  } finally {
    await Promise.all([browser.close(), server.stop()]);
  }
}
