// Programs with many files, libraries and much output.
import assert from 'node:assert/strict';
import { buildSync } from 'esbuild';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { folder, gyre } from '../support/gyre.mjs';
import { assertAccessible, click, eventually, exportOf, inEachBrowser, isInView, narration, position, press, texts } from '../support/viewer.mjs';

const range = (count) => Array.from({ length: count }, (_, i) => i);

// The files of a bundle whose map ignores one source, and has another from node_modules.
function bundle(key = 'ignoreList') {
  const root = folder({
    'app.js': "import { twice } from 'twice';\nimport { later } from './vendor.js';\ntwice(function mine() {\n  console.log('mine');\n});\nlater(console.log);",
    'vendor.js': "export function later(act) {\n  const delay = 5;\n  setTimeout(act, delay, 'later');\n}",
    'node_modules/twice/index.js': 'exports.twice = function twice(act) {\n  act();\n  act();\n};',
  });
  buildSync({ absWorkingDir: root, entryPoints: ['app.js'], bundle: true, sourcemap: true, outfile: 'out.js' });
  const map = JSON.parse(readFileSync(join(root, 'out.js.map'), 'utf8'));
  map[key] = [map.sources.indexOf('vendor.js'), 99];
  return { 'out.js': readFileSync(join(root, 'out.js'), 'utf8'), 'out.js.map': JSON.stringify(map) };
}

test('a trace lists the bundle and what its map ignores as library, unless a source is lacking', () => {
  const library = (root) => {
    const { run } = JSON.parse(gyre(['view', join(root, 'out.js'), '--json']).stdout).picture;
    return run.library.map((file) => run.strings[run.files[file * 2]]);
  };
  for (const key of ['ignoreList', 'x_google_ignoreList']) assert.deepEqual(library(folder(bundle(key))), ['out.js', 'vendor.js']);
  const root = folder(bundle());
  const map = JSON.parse(readFileSync(join(root, 'out.js.map'), 'utf8'));
  map.sourcesContent[map.sources.indexOf('app.js')] = null;
  writeFileSync(join(root, 'out.js.map'), JSON.stringify(map));
  assert.deepEqual(library(root), ['vendor.js']);
});

inEachBrowser('real programs', ({ open }) => {
  const shownFile = (page) => page.locator('.files [aria-pressed=true]').textContent();
  const find = async (page, key, text) => {
    await press(page, 'Escape');
    await press(page, key);
    await page.keyboard.type(text);
  };

  test('with 500 files the code can be read, and any file, task or line be found', async (t) => {
    const modules = range(500).map((i) => [`src/part${i % 10}/m${i}.mjs`, `setTimeout(function job${i}() { console.log('ran ${i}'); }, ${i});`]);
    const page = await open(t, exportOf({ 'main.mjs': modules.map(([name]) => `import './${name}';`).join('\n'), ...Object.fromEntries(modules) }, '--budget', '0'));
    assert.ok((await page.locator('.listing').boundingBox()).height > 200);

    await click(page, '501 files');
    await press(page, 'ArrowDown');
    await press(page, 'Home');
    await press(page, 'ArrowLeft');
    assert.deepEqual(await texts(page, '[role=treeitem]'), ['src/', 'main.mjs']);
    await assertAccessible(page);
    await page.getByRole('searchbox').fill('m417');
    await page.getByRole('treeitem', { name: 'm417.mjs' }).click();
    assert.match(await page.locator('.listing').textContent(), /job417/);

    await find(page, 't', 'job499');
    await press(page, 'Enter');
    assert.deepEqual(await texts(page, '.running b'), ['job499']);
    await page.getByRole('searchbox').fill('');
    await page.getByLabel('Kind of task').selectOption('queue timer');
    assert.match(await page.locator('.drawer [role=status]').textContent(), /^500 of /);
    await assertAccessible(page);

    await page.locator('.picker').focus();
    await find(page, '/', 'RAN 250');
    assert.deepEqual(await texts(page, '.picker small'), ['src/part0/m250.mjs:1', 'Output, line 251']);
    await page.getByRole('option', { name: 'Output, line' }).click();
    assert.deepEqual(await texts(page, '.console .latest'), ['ran 250']);
    await assertAccessible(page);
  });

  test('every item of a queue and every line of output can be reached', async (t) => {
    const page = await open(t, exportOf({ 'main.js': 'for (let i = 0; i < 1000; i++) setTimeout(() => console.log(i), 10);' }, '--budget', '0'));
    await press(page, 'Shift+ArrowRight', 2);
    await click(page, '+995 more');
    await press(page, 'End');
    assert.equal(await page.locator('.cursor .aside').textContent(), '#999');
    assert.ok(await isInView(page, '.cursor'));
    await press(page, 'Escape');
    await press(page, 'End');

    const lines = page.getByRole('group', { name: 'Console' });
    const [last, small] = [await position(page), await lines.boundingBox()];
    await click(page, 'Enlarge the console');
    assert.ok((await lines.boundingBox()).height > 2 * small.height);
    await lines.press('Home');
    await eventually(() => isInView(page, '.console li:text-is("0")'), true);
    assert.equal(await position(page), last);
    // A screen at a time, no line is passed over.
    const seen = await lines.evaluate(async (box) => {
      const found = new Set();
      for (let turn = 0; turn < 12; turn++) {
        const { top, bottom } = box.getBoundingClientRect();
        for (const line of box.querySelectorAll('li')) if (line.getBoundingClientRect().bottom > top && line.getBoundingClientRect().top < bottom) found.add(Number(line.textContent));
        box.scrollTop += box.clientHeight - 5;
        await new Promise((done) => box.addEventListener('scroll', () => requestAnimationFrame(done), { once: true }));
      }
      return [...found];
    });
    assert.ok(seen.length > 120);
    assert.deepEqual(seen, range(seen.length));
    await lines.evaluate((box) => (box.scrollTop = box.scrollHeight));
    await eventually(() => isInView(page, '.console li:text-is("999")'), true);
  });

  test('a call can be stepped over or out of, a file skipped, and a long file read to its end', async (t) => {
    const lib = `export function sum(n) {\n  let total = 0;\n  for (let i = 0; i < n; i++) total += i;\n  return total;\n}\n${range(995).map((i) => `// note ${i + 6}`).join('\n')}`;
    const page = await open(t, exportOf({ 'main.mjs': "import { sum } from './lib.mjs';\nconsole.log(sum(1000));\nconsole.log('after');", 'lib.mjs': lib }));
    const toLine = async (line) => {
      await click(page, 'main.mjs');
      await press(page, 'l');
      await page.keyboard.type(`${line}\n`);
    };
    await toLine(2);
    await press(page, 'o');
    assert.match(await narration(page), /^Line 3 runs/);
    assert.deepEqual(await texts(page, '.console li'), ['499500']);

    await toLine(2);
    await press(page, 'ArrowRight', 6);
    assert.deepEqual(await texts(page, '.frames b'), ['sum', 'main.mjs']);
    await click(page, 'Skip');
    await page.getByRole('group', { name: 'Code of lib.mjs' }).press('End');
    await eventually(() => isInView(page, '.line:has-text("// note 1000")'), true);
    await click(page, 'Step out');
    assert.ok(!(await texts(page, '.frames b')).includes('sum'));
    await toLine(2);
    await press(page, 'ArrowRight');
    assert.deepEqual(await texts(page, '.console li'), ['499500']);

    await find(page, '/', 'note 700\n');
    assert.equal(await shownFile(page), 'lib.mjs');
    assert.ok(await isInView(page, '.found:has-text("note 700")'));
  });

  test('library code is skipped through a source map, until it is asked for', async (t) => {
    const page = await open(t, exportOf(bundle()));
    async function walk() {
      const [files, lines] = [new Set(), []];
      await press(page, 'Home');
      for (let before; before !== (before = await position(page)); await press(page, 'ArrowRight')) {
        const sentence = await narration(page);
        if (!/^Line \d+ runs/.test(sentence)) continue;
        files.add(await shownFile(page));
        lines.push(sentence);
      }
      return { files: [...files], calls: lines.filter((line) => line.includes("'mine'")).length };
    }
    assert.deepEqual(await walk(), { files: ['app.js'], calls: 2 });
    await page.keyboard.type('l4\n');
    assert.match((await texts(page, '.frames li')).join('|'), /^mineline 4\|1 skipped\|/);
    await press(page, 'f');
    await page.getByRole('treeitem', { name: 'vendor.js' }).click();
    await click(page, 'Step into vendor.js');
    await press(page, 'Escape');
    assert.deepEqual(await walk(), { files: ['app.js', 'vendor.js'], calls: 2 });
  });
});
