// Unmodified builds from npm, held against Chromium.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { buildSync } from 'esbuild';
import { launch, withChromium } from '../support/playground.mjs';
import { checkPage, inChromium, inGyre, site } from './support.mjs';

let browser;
before(async () => (browser = await launch()));
after(() => browser?.close());

function app(entry, { mode = 'production', fixed = false } = {}) {
  const { outputFiles } = buildSync({
    entryPoints: [join(import.meta.dirname, 'apps', entry)],
    bundle: true,
    write: false,
    jsx: 'automatic',
    tsconfigRaw: {},
    define: { 'process.env.NODE_ENV': `"${mode}"`, FIXED: String(fixed) },
  });
  return site({
    'index.html': '<!doctype html><div id="app"></div><script src="app.js"></script>',
    'app.js': outputFiles[0].text,
    'user.json': '{ "name": "Ada", "tags": ["x", "y"] }',
    'a.txt': 'results for a',
    'ab.txt': 'results for ab',
  });
}

for (const [entry, mode] of [['react.jsx', 'production'], ['react.jsx', 'development'], ['preact.mjs'], ['vue.mjs'], ['lit.mjs']]) {
  test(`${entry} ${mode ?? ''} prints what Chromium prints`, withChromium, async () => {
    const root = app(entry, { mode });
    const expected = await inChromium(browser, root, (page) => page.click('button'));
    // Chromium shows console.info apart from console.log, and the libraries greet with it.
    const printed = inGyre(root, '--click', 'button').filter((line) => !/DevTools|development build|production build/.test(line));
    assert.equal(expected.at(-1), 'done');
    assert.deepEqual(printed, expected);
  });
}

const shown = (report) => report.outcomes.map((outcome) => outcome.dom.match(/<p>(.*)<\/p>/)[1]);

test("check finds a React search box's stale response, and clears its twin", () => {
  const search = (fixed) => checkPage(app('search.jsx', { fixed }), '--type', 'input=ab', '--budget', '100');
  assert.deepEqual(shown(search(false)), ['results for ab', 'results for a']);
  const twin = search(true);
  assert.deepEqual(shown(twin), ['results for ab']);
  assert.equal(twin.verdict, 'stable');
});

test("check finds a Lit element's stale response, and clears its twin", () => {
  const search = (fixed) => checkPage(app('lit-search.mjs', { fixed }), '--type', 'search-box >>> input=ab');
  const inShadow = (report) => report.outcomes.map((outcome) => outcome.dom.match(/results for \w+/)[0]);
  assert.deepEqual(inShadow(search(false)), ['results for ab', 'results for a']);
  const twin = search(true);
  assert.deepEqual([inShadow(twin), twin.verdict], [['results for ab'], 'stable']);
});
