import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { launch, withChromium } from '../support/playground.mjs';
import { programs } from './programs.mjs';
import { inChromium, inGyre, site } from './support.mjs';

let browser;
before(async () => (browser = await launch()));
after(() => browser?.close());

for (const [name, files] of Object.entries(programs)) {
  test(`as in Chromium: ${name}`, withChromium, async () => {
    const root = site(files);
    assert.deepEqual(inGyre(root), await inChromium(browser, root));
  });
}

test('as in Chromium: the events of clicks and keys', withChromium, async () => {
  const root = site(`<!doctype html><form onsubmit="console.log('done'); return false"><label>x<input type=checkbox></label><input id=t></form>
    <script>
      const types = 'pointerdown mousedown pointerup mouseup click focusin focusout keydown keypress beforeinput input change submit';
      for (const type of types.split(' '))
        addEventListener(type, (e) => console.log([type, e.target.localName, e.isTrusted, e.key, e.inputType, t.value].join()), true);
    </script>`);
  const expected = await inChromium(browser, root, async (page) => {
    await page.click('[type=checkbox]');
    await page.locator('#t').pressSequentially('ab');
    await page.keyboard.press('Backspace');
    await page.keyboard.press('Enter');
  });
  assert.deepEqual(inGyre(root, '--click', '[type=checkbox]', '--type', '#t=ab\\b\\n'), expected);
});

test('as in Chromium: the pointer moves to what it clicks', withChromium, async () => {
  const root = site(`<!doctype html><div style="margin-top: 50px"><p><button id=a>a</button></p><button id=b onclick="console.log('done')">b</button></div>
    <script>
      for (const device of ['pointer', 'mouse']) for (const what of ['over', 'enter', 'move', 'out', 'leave', 'down'])
        document.querySelector('div').addEventListener(device + what, (e) => console.log([e.type, e.target.localName, e.relatedTarget?.id, e.bubbles].join()), true);
    </script>`);
  const expected = await inChromium(browser, root, async (page) => {
    await page.click('#a');
    await page.click('#b');
  });
  assert.deepEqual(inGyre(root, '--click', '#a', '--click', '#b'), expected);
});
