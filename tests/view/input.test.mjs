// A phone, a keyboard, and what axe finds on each screen.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertAccessible, click, code, eventually, inEachBrowser, isInView, linkTo, narration, position, press, setCode, texts } from '../support/viewer.mjs';

const phone = { viewport: { width: 390, height: 844 } };
const RACE = { 'main.js': "let got = false;\nonmessage = () => { got = true; console.log('message'); };\nsetTimeout(() => { if (got) throw new RangeError('the message came before the timer'); console.log('timer'); });\npostMessage(null);" };

// Runs in the page. What is hidden at some step of the run: covered, off the screen, or with its text cut.
async function hiddenAtAnyStep() {
  const found = new Set();
  const isOnTop = (element) => {
    const { left, top, width, height } = element.getBoundingClientRect();
    return [top + 2, top + Math.min(height, 18) - 2].every((y) => element.contains(document.elementFromPoint(left + Math.min(width / 2, 20), y)));
  };
  const slider = document.querySelector('[type=range]');
  for (let step = 1; step <= Number(slider.max); step++) {
    document.querySelector('[aria-label="Step forward"]').click();
    await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
    const changed = document.querySelector('.subject') ?? document.querySelector('.active .frames');
    for (const element of [document.querySelector('.current'), document.querySelector('.narration p'), changed])
      if (element && !isOnTop(element)) found.add(`step ${step}: ${element.textContent}`);
    for (const label of document.querySelectorAll('.lane b, .lane small, .settings input'))
      if (label.scrollWidth > label.clientWidth + 1) found.add(`cut: ${label.value ?? label.textContent}`);
  }
  return [...found];
}

inEachBrowser('a phone and a keyboard', ({ open }) => {
  const hasFocus = (page, selector) => eventually(() => page.evaluate((wanted) => document.activeElement.matches(wanted), selector), true);

  test('at 390 px the running line and what changes are in view together, with whole labels', async (t) => {
    const page = await open(t, '#example/workers', phone);
    assert.deepEqual(await page.evaluate(hiddenAtAnyStep), []);
    for (const [id, text] of [['node', /setImmediate/], ['events', /bell/]]) {
      await page.evaluate((hash) => (location.hash = hash), `example/${id}`);
      await eventually(() => code(page), text);
      await page.locator('.edited').waitFor({ state: 'detached' });
      assert.deepEqual(await page.evaluate(hiddenAtAnyStep), []);
    }
    await click(page, 'Tasks');
    await page.getByRole('option', { name: /^ring/ }).click();
    await page.locator('.drawer').waitFor({ state: 'detached' });
    assert.ok(await isInView(page, '.running .chip'));
  });

  test('the arrows move through the examples, and Enter chooses', async (t) => {
    const page = await open(t, linkTo({ 'main.js': 'mine()' }));
    await page.getByRole('button', { name: 'Examples' }).press('ArrowDown');
    await press(page, 'ArrowDown', 2);
    assert.equal(await code(page), 'mine()');
    const wanted = await page.locator(':focus').getAttribute('href');
    await press(page, 'Enter');
    await page.waitForURL((url) => url.hash.startsWith(wanted));
    await eventually(() => code(page), /console/);
    assert.equal(await page.locator(':focus').textContent(), 'Examples');
  });

  test('Ctrl+Enter runs from anywhere, and no field keeps the keys', async (t) => {
    const page = await open(t, linkTo({ 'index.html': '' }));
    const source = (word) => `<button>go</button><script>\nconsole.log('${word}');\nif (!document) {\nconsole.log('never');\n}\n</script>`;
    for (const [word, place] of [['options', page.getByLabel('Options')], ['link', page.getByRole('link', { name: 'Picture' })], ['editor', page.locator('.cm-content')]]) {
      await setCode(page, source(word));
      await place.press('Control+Enter');
      await page.locator('.edited').waitFor({ state: 'detached' });
      await press(page, 'Escape');
      await press(page, 'End');
      assert.deepEqual(await texts(page, '.console li'), [word]);
    }
    await press(page, 'Space');
    await page.getByRole('button', { name: 'Pause' }).waitFor();
    await press(page, 'Space');
    assert.equal(await code(page), source('editor'));

    await page.keyboard.type('l2\n');
    assert.match(await narration(page), /^Line 2 runs/);
    await press(page, 'ArrowRight');
    assert.deepEqual(await texts(page, '.console .latest'), ['editor']);
    await page.keyboard.type('l4\n');
    assert.match(await page.locator('.remark[role]').textContent(), /No statement that starts on line 4 runs/);

    await press(page, 'End');
    await page.waitForFunction(() => document.querySelector('iframe').contentDocument?.readyState === 'complete' && document.querySelector('iframe').contentDocument.querySelector('button'));
    await page.frameLocator('.preview iframe').getByRole('button').click();
    await page.getByText('from the user interaction queue').waitFor();
    const step = await position(page);
    await press(page, 'ArrowRight');
    assert.notEqual(await position(page), step);
  });

  test('when a button goes, the focus moves to what is now shown', async (t) => {
    const page = await open(t, '#example/across-sources');
    const enter = (name) => page.getByRole('button', { name }).last().press('Enter');
    await press(page, 'c');
    await enter('Run the other one instead');
    await page.getByText('This is another order').waitFor();
    await hasFocus(page, '.stage *');
    await enter('Back to the first run');
    await page.getByText('This is another order').waitFor({ state: 'detached' });
    await hasFocus(page, '.narration');
    await click(page, 'Outcomes', 'link');
    await enter('Show its picture');
    await page.getByText('This is another order').waitFor();
    await hasFocus(page, '.narration');
    await click(page, 'Predict', 'link');
    await page.locator('.pool .card').first().press('Enter');
    await enter('Start again');
    await hasFocus(page, '.pool .card');
  });

  for (const options of [{ colorScheme: 'light', ...phone }, { colorScheme: 'dark' }])
    test(`axe finds nothing serious on any screen, and nothing is too wide: ${options.colorScheme}`, async (t) => {
      const page = await open(t, linkTo(RACE), options);
      async function check() {
        await assertAccessible(page);
        assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
      }
      await press(page, 'c');
      for (const key of ['f', 't', '/', '?']) {
        await press(page, key);
        if (key === '/') await page.keyboard.type('timer');
        await check();
        await press(page, 'Escape');
      }
      await click(page, 'Outcomes', 'link');
      await page.locator('.outcomes').waitFor();
      await check();
      // Each outcome has the screen's width, so that words stay whole.
      if (options.viewport) for (const part of await page.locator('.comparison select').all()) assert.ok((await part.boundingBox()).width > 300);
      await page.getByRole('button', { name: 'Show its picture' }).last().click();
      await page.getByText('This is another order').waitFor();
      await check();
      await press(page, 'End');
      await check();
      await page.evaluate(() => (location.hash = 'example/across-sources?view=predict&answer=3.2.1.0&graded=1'));
      await page.locator('.grade').waitFor();
      await check();
      await click(page, 'Examples');
      await check();
    });
});
