// The picture in real browsers.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { folder, gyre } from '../support/gyre.mjs';
import { assertAccessible, click, inEachBrowser, narration, output, press, runCode, texts } from '../support/viewer.mjs';

// Made by the first release. It must open in every later one.
const FIRST_LINK = '#v1.bZBBS8QwEIX_SsilKdRg60GtrBfPggdv1kOIs9toOimZ6bpQ-t9NulVQPISQ92a-PN4s984DyfZllmgGkK0cjEP9TrKSDCdOgg1ILGYxhsh1tV6NWMROIHyKRyAyB3joDSJ4Vd51uM7pgMPZSoP7CS27gGKTVCnmDoXI5OBB-3BQxeYVGbGk0yEBP7sBwsTqh8BJiP_ur855uxKX30EaPQbiLaXCyftyZT_FMDgCHSERjimR5h5QJfLu_k8uZ2NgQx9FmVd_eWSjG3n9VC6vlQxjDpnrTA-yPbxNPndK9cVtU5vjzfUp9UoMo2ybq-UL';

inEachBrowser('the picture', ({ open, server }) => {
  test('steps forward and back, by statement, by task and to a line', async (t) => {
    const page = await open(t, '#example/web-apis');
    await press(page, 'ArrowRight', 4);
    assert.deepEqual(await texts(page, '.waiting .chip :is(b, .countdown)'), ['egg', '300 ms']);
    assert.deepEqual(await texts(page, '.frames b'), ['setTimeout', 'main.js']);
    assert.match(await page.locator('.current').textContent(), /^setTimeout/);
    await press(page, 'Shift+ArrowRight');
    assert.deepEqual(await texts(page, '.running b'), ['egg']);
    await press(page, 'ArrowLeft');
    assert.deepEqual(await texts(page, '[data-queue=timer] b'), ['egg']);
    assert.deepEqual(await texts(page, '.console li'), ['toast first']);
    await press(page, 'l');
    await page.keyboard.type('2\n');
    assert.match(await narration(page), /^Line 2 runs/);
    await page.getByRole('slider').fill('0');
    await page.getByLabel('Speed').selectOption('256');
    await click(page, 'Play');
    await page.getByText('Nothing is left').waitFor();
    await press(page, '?');
    await page.getByRole('dialog', { name: 'Keys' }).waitFor();
  });

  test('items travel, unless motion is reduced', async (t) => {
    for (const reducedMotion of ['reduce', 'no-preference']) {
      const page = await open(t, '#example/web-apis', { reducedMotion });
      await page.evaluate(() => {
        window.moved = [];
        Element.prototype.animate = function () { window.moved.push(this.dataset.thing); };
      });
      await press(page, 'ArrowRight');
      assert.deepEqual(await page.evaluate(() => window.moved), reducedMotion === 'reduce' ? [] : ['item 0']);
    }
  });

  test('the keys 1, 2 and 3 switch the voice, except while typing, and it is remembered', async (t) => {
    const page = await open(t, '#example/web-apis');
    await press(page, 'ArrowRight', 4);
    for (const [key, stack, sentence] of [['3', 'Execution context stack', /Run steps after a timeout.*egg/], ['2', 'Call stack', /timer starts for egg/], ['1', 'Chef’s pile', /waiter.*for egg/]]) {
      await press(page, key);
      assert.deepEqual(await texts(page, '.stack h3'), [stack]);
      assert.match(await narration(page), sentence);
    }
    await page.locator('.cm-content').press('3');
    await page.reload();
    await click(page, 'Glossary', 'link');
    await page.getByText('There is one chef').waitFor();
  });

  test('a glossary entry is one click from its picture, in the playground and on the static site', async (t) => {
    const site = join(folder({}), 'new/site');
    assert.equal(gyre(['site', site]).status, 0);
    for (const url of ['#glossary', pathToFileURL(join(site, 'index.html'))]) {
      const page = await open(t, url);
      await click(page, 'See the picture: async and await', 'link');
      await page.locator('.workspace').getByText('knead').waitFor();
      await page.getByText('Step 1 of 22').waitFor();
      assert.deepEqual(await output(page), ['knead', 'wash up', 'bake']);
    }
  });

  test('a choice runs the other order, and a link holds the code, schedule and step', async (t) => {
    const page = await open(t, '#example/across-sources');
    await press(page, 'c');
    assert.match(await page.locator('.why').textContent(), /Not guaranteed.*message could have run instead/);
    await click(page, 'Run the other one instead');
    await page.getByText('This is another order').waitFor();
    assert.deepEqual(await texts(page, '.running b'), ['message']);
    await click(page, 'Share');
    await page.waitForURL(/#v1\./);
    for (const link of [page.url(), FIRST_LINK]) {
      const reader = await open(t, link);
      assert.equal(await narration(reader), await narration(page));
      assert.deepEqual(await output(reader), ['script', 'microtask', 'message', 'timer']);
    }
    const damaged = await open(t, page.url().slice(0, -20));
    assert.match(await damaged.getByRole('alert').textContent(), /damaged/);
    await click(page, 'Outcomes', 'link');
    await page.getByText('They first differ at line 3').waitFor();
    assert.deepEqual(await texts(page, '.parting'), ['timer', 'message']);
    await assertAccessible(page);
  });

  test('a prediction is graded', async (t) => {
    const page = await open(t, '#example/web-apis');
    await runCode(page, `const log = console.log; setTimeout(log, 5000, 'slow'); setTimeout(log, 0, 'timer');
      onmessage = () => log('message'); postMessage(0, '*'); queueMicrotask(() => log('micro'))`);
    await click(page, 'Predict', 'link');
    const grades = [
      ['micro timer message slow', /^The usual order/],
      ['micro message timer slow', /^Another allowed order/],
      ['micro slow timer message', /^Allowed, if something is late.*5,000 ms late/],
      ['timer micro message slow', /^Impossible.*timer can never come before micro.*Rule 6/],
    ];
    for (const [order, expected] of grades) {
      for (const line of order.split(' ')) await page.locator('.pool').getByText(line).dispatchEvent('click');
      await press(page, 'Enter');
      assert.match(await page.locator('.grade').textContent(), expected);
      if (order.startsWith('timer')) await assertAccessible(page);
      await click(page, 'Start again');
    }
  });

  test('an export works offline, holds the other order, and keeps text as text', async (t) => {
    const markup = '</script><!--<script><img src=x onerror="document.title=1">';
    const root = folder({ '<b>.js': `setTimeout(() => console.log('${markup}'), 1);\nsetTimeout(() => console.log('b'));` });
    assert.equal(gyre(['view', join(root, '<b>.js'), '-o', join(root, 'out.html')]).status, 0);
    const page = await open(t, pathToFileURL(join(root, 'out.html')), { offline: true });
    assert.deepEqual(await output(page), ['b', markup]);
    assert.ok((await page.locator('.listing').textContent()).includes(markup));
    await press(page, 'c');
    await click(page, 'Run the other one instead');
    assert.deepEqual(await output(page), [markup, 'b']);
    assert.equal(await page.locator('img').count(), 0);
    await assertAccessible(page);
  });

  test('the preview changes only at a paint, runs no script, loads nothing, and takes clicks', async (t) => {
    const page = await open(t, '#example/mutation-observer');
    const loaded = new Set();
    page.on('response', (response) => loaded.add(new URL(response.url()).pathname));
    await runCode(page, `<img alt="" src="${server.url}image"><button onclick="this.textContent = 'after'; top.document.title = 'ran'">before</button>`);
    const button = page.frameLocator('.preview iframe').getByRole('button');
    await press(page, 'End');
    await page.waitForFunction(() => document.querySelector('iframe').contentDocument?.readyState === 'complete' && document.querySelector('iframe').contentDocument.querySelector('button'));
    await button.click();
    await page.getByText('from the user interaction queue').waitFor();
    await page.getByRole('slider').focus();
    while (!/page is painted/.test(await narration(page))) {
      assert.equal(await button.textContent(), 'before');
      await press(page, 'ArrowRight');
    }
    assert.equal(await button.textContent(), 'after');
    assert.equal(await page.title(), 'gyre');
    assert.deepEqual([...loaded], ['/run']);
  });

  test('axe finds nothing serious in light, in dark or on a phone, and nothing overflows', async (t) => {
    for (const options of [{ colorScheme: 'light' }, { colorScheme: 'dark', viewport: { width: 360, height: 740 } }]) {
      const page = await open(t, '#example/blocking', options);
      await press(page, 'ArrowRight', 7);
      for (const view of ['Picture', 'Glossary']) {
        await click(page, view, 'link');
        if (view === 'Glossary') await page.getByRole('searchbox').fill('micro');
        await assertAccessible(page);
        assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
      }
    }
  });
});
