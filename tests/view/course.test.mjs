// gyre site --examples, the compact form, and saved images.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { folder, gyre } from '../support/gyre.mjs';
import { assertAccessible, click, eventually, inEachBrowser, output, position, press, texts } from '../support/viewer.mjs';

const ORDER = "setTimeout(() => console.log('timer'));\nqueueMicrotask(() => console.log('microtask'));\nconsole.log('script');";
const DOT = '<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"><title>é</title></svg>';
const COURSE = {
  'README.md': '# My course\n\nStart with [order](2%20order.md). <img src=x onerror=alert(1)> [no](javascript:alert(1))',
  '2 order.js': ORDER,
  '2 order.md': '# What runs *first*?\n\n![a dot](img/dot.svg)\n\n| a | b |\n|---|---|\n| `c` | d |',
  'img/dot.svg': DOT,
  'img/private.svg': 'not for the site',
  '10-modules.mjs': "import { say } from './shared/say.mjs';\nsay('only');",
  'shared/say.mjs': 'export const say = console.log;',
  '3-page/index.html': '<button class="big red">go</button><script src="app.js"></script>',
  '3-page/app.js': "onclick = () => console.log('clicked');",
  '3-page/README.md': "---\nlayout: post\ntitle: 'A click: who hears it?'\noptions: --click 'body .big' --until=2s\n---\nClick.",
  '4-reading.md': '## Only words',
  '_drafts/later.js': '',
};

function build(files, site = 'public') {
  const cwd = folder(Object.fromEntries(Object.entries(files).map(([name, text]) => [`lessons/${name}`, text])));
  const result = gyre(['site', site, '--examples', 'lessons'], { cwd });
  const path = join(cwd, site, 'index.html');
  const read = () => JSON.parse(/id="start">(.*?)<\/script>/s.exec(readFileSync(path, 'utf8'))[1]).course;
  return { ...result, cwd, path, read };
}

test('each program is a lesson, with the notes beside it, unless another loads it', () => {
  const { status, stderr, cwd, path, read } = build(COURSE, 'lessons/public');
  assert.equal(status, 0, stderr);
  const summary = () => read().lessons.map(({ id, notes, picture }) => [id, notes?.name, picture?.check.outcomes[0].output.join(' ')]);
  const expected = [
    ['README.md', 'README.md', undefined],
    ['2 order.js', '2 order.md', 'script microtask timer'],
    ['3-page/index.html', '3-page/README.md', 'clicked'],
    ['4-reading.md', '4-reading.md', undefined],
    ['10-modules.mjs', undefined, 'only'],
  ];
  assert.deepEqual(summary(), expected);
  assert.match(stderr, /app.js is part of another lesson[^]*say.mjs is part of another lesson/);
  assert.deepEqual(read().images, { 'img/dot.svg': `data:image/svg+xml;base64,${Buffer.from(DOT).toString('base64')}` });
  assert.ok(!readFileSync(path, 'utf8').includes(cwd));
  // The site is now in the folder, and is no lesson.
  assert.equal(gyre(['site', 'lessons/public', '--examples', 'lessons/'], { cwd }).status, 0);
  assert.deepEqual(summary(), expected);
});

test('notes are read as editors save them', () => {
  const notes = '---\ntitle: Café\noptions: --hidden\n---\nNaïve\n';
  const saved = { 'a.md': notes, 'b.MD': `\ufeff${notes.replaceAll('\n', '\r\n')}`, 'c.js.md': Buffer.from(`\ufeff${notes}`, 'utf16le'), 'd.markdown': `\n${notes.replaceAll('-\n', '- \n')}` };
  const { read } = build({ ...saved, ...Object.fromEntries([...'abcd'].map((name) => [`${name}.js`, 'console.log(document.hidden)'])) });
  assert.deepEqual(read().lessons.map(({ title, notes, picture }) => [title, notes.text.trim(), picture.check.outcomes[0].output[0]]), Array(4).fill(['Café', 'Naïve', 'true']));
});

test('a course that cannot be made is refused with the reason, and nothing is written', () => {
  const cases = [
    [{ 'a.md': '# Words' }, /lessons holds no program/],
    [{ 'a.js': '', 'a.md': '---\noptions: --root /\n---' }, /no option --root[^]*lessons\/a.js could not be made/],
    [{ 'a.js': '', 'a.md': '---\noptions:\n  - --hidden\n---' }, /a.md: write this on one line/],
    [{ 'a.js': '', 'b.md': '---\noptions: --hidden\n---' }, /b.md has options, but no program/],
    [{ 'a.jsx': '' }, /JSX/],
  ];
  for (const [files, reason] of cases) {
    const { status, stderr, cwd } = build(files);
    assert.equal(status, 2);
    assert.match(stderr, reason);
    assert.ok(!existsSync(join(cwd, 'public')));
  }
  const cwd = folder({ 'lessons/a.js': '', secret: 'mine' });
  symlinkSync('../secret', join(cwd, 'lessons/a.md'));
  assert.match(gyre(['site', 'public', '--examples', 'lessons'], { cwd }).stderr, /a.md is a link to a file outside/);
  assert.match(gyre(['site', 'public', '--examples', 'secret'], { cwd }).stderr, /takes a folder/);
});

inEachBrowser('a course', ({ open }) => {
  test('a lesson opens at its question, and its picture can be embedded and saved', async (t) => {
    const { path, cwd } = build(COURSE);
    const page = await open(t, pathToFileURL(path), { offline: true });
    assert.deepEqual(await texts(page, '[aria-label=Contents] a'), ['What runs first?', 'A click: who hears it?', 'Only words', '10-modules']);
    assert.match(await page.locator('.markdown').textContent(), /<img src=x onerror/);
    assert.deepEqual(await texts(page, '.markdown a[href]'), ['order']);
    await assertAccessible(page);

    await click(page, /^order$/, 'link');
    await eventually(() => page.getByAltText('a dot').evaluate((image) => image.naturalWidth), 7);
    for (const line of ['script', 'microtask', 'timer']) await page.locator('.pool').getByText(line).click();
    await press(page, 'Enter');
    assert.match(await page.locator('.grade').textContent(), /^The usual order/);
    await assertAccessible(page);
    await click(page, 'Next', 'link');
    await page.getByRole('heading', { name: 'A click' }).waitFor();
    assert.deepEqual(await output(page), ['clicked']);
    await page.goBack();
    await click(page, 'Watch it happen');
    await page.locator('.lanes').waitFor();
    await press(page, 'Home');
    await press(page, 'ArrowRight', 3);
    const step = await position(page);

    // The marked line has its colour in the image, where it is on the screen.
    const [download] = await Promise.all([page.waitForEvent('download'), click(page, 'Save this step as an image')]);
    assert.equal(download.suggestedFilename(), '2 order-step-4.png');
    const colours = await page.evaluate(async (base64) => {
      const image = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))]));
      const pen = new OffscreenCanvas(image.width, image.height).getContext('2d');
      pen.drawImage(image, 0, 0);
      const [line, all] = ['.current', '.workspace'].map((selector) => document.querySelector(selector).getBoundingClientRect());
      const [red, green, blue] = pen.getImageData(2 * (line.right - 4), 2 * (line.top - all.top + 20), 1, 1).data;
      return [`rgb(${red}, ${green}, ${blue})`, getComputedStyle(document.querySelector('.current')).backgroundColor];
    }, readFileSync(await download.path(), 'base64'));
    assert.equal(colours[0], colours[1]);

    await click(page, 'Embed');
    await assertAccessible(page);
    writeFileSync(join(cwd, 'blog.html'), `<!doctype html><article style="height: 40px">A blog</article>${await page.getByLabel('HTML of the frame').inputValue()}<div style="height: 200vh"></div>`);
    await page.goto(pathToFileURL(join(cwd, 'blog.html')).href);
    const frame = page.frameLocator('iframe');
    assert.equal(await position(frame), step);
    assert.ok(await frame.locator('html').evaluate((root) => root.scrollHeight <= innerHeight && !document.querySelector('.top')));
    await frame.getByRole('button', { name: 'Next task' }).dispatchEvent('click');
    assert.deepEqual(await texts(frame, '.console li'), ['script', 'microtask']);
    assert.equal(await page.evaluate(() => scrollY), 0);
  });
});
