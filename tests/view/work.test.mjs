// Nothing typed is ever lost, and the address holds the screen.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { gyre } from '../support/gyre.mjs';
import { assertAccessible, click, code, eventually, exportOf, inEachBrowser, linkTo, output, position, press, runCode, setCode, texts } from '../support/viewer.mjs';

// The first release's Share button made this, at the last step.
const RELEASED_LINK = '#v1.bY8xDoJAEEWvspkGSBA0xgaBU9ipBa6jri67hBmMieEUtl7AykN4E0_iIkYbu8n_P3_eP8NGaSRI5mcwRYmQgDJrPEU7LjWEwHhip6Wrhtma_HFL48-ZkqxVxYJqmRXRnvI07pUc2vBb1jm_GmukVvIgMuEHIsuFtIasxkjbre-Z4nE_onheL14wXRhCnqkSbcP-n7AuGL0gFJPhMJhCuwzBVqxcwi2BweD9JutJwZkkd7hudEdEI8dDjBUk43H7Ag';
// And its `gyre view --json` this.
const RELEASED_EXPORT = readFileSync(new URL('released/export-1.json', import.meta.url), 'utf8');
const WORKERS = { 'main.js': "const w = new Worker('worker.js');\nw.postMessage('ping');\nfor (let i = 0; i < 900; i++) setTimeout(() => {}, i);", 'worker.js': "onmessage = () => postMessage('pong');\n" };

test('an export still has every field that the first release wrote, of the same type', () => {
  const shapeOf = (value, path) => [`${path}: ${typeof value}`, ...Object.entries(Object(typeof value === 'object' && value)).flatMap(([key, each]) => shapeOf(each, Array.isArray(value) ? `${path}[]` : `${path}.${key}`))];
  const released = JSON.parse(RELEASED_EXPORT);
  const { strings, files } = released.picture.run;
  const today = new Set(shapeOf(JSON.parse(gyre(['view', '-', '--json'], { input: strings[files[1]] }).stdout), ''));
  const fields = shapeOf(released, '').map((field) => field.replace('.other_runs.s1-', '.other_runs.s2-'));
  assert.deepEqual(fields.filter((field) => !today.has(field)), []);
});

inEachBrowser('work in the playground', ({ open, server }) => {
  const shows = (page, expected) => eventually(() => code(page), expected);

  test('a typed program survives an example, the glossary, a link, Back and a closed tab', async (t) => {
    const page = await open(t, '');
    await setCode(page, 'mine()');
    const detours = [
      () => click(page, 'Examples').then(() => click(page, 'async and await', 'link')),
      () => page.evaluate((hash) => (location.hash = hash), linkTo({ 'main.js': 'knead' })),
    ];
    for (const leave of detours) {
      await leave();
      await shows(page, /knead/);
      await page.locator('.cm-content').press('x');
      await page.goBack();
      await shows(page, 'mine()');
    }
    await click(page, 'Glossary', 'link');
    await click(page, 'See the picture: async and await', 'link');
    await shows(page, /knead/);
    await page.goBack();
    await page.goBack();
    await shows(page, 'mine()');
    await setCode(page, 'mine(2)');

    const later = await page.context().newPage();
    await later.goto(server.url);
    await shows(later, 'mine(2)');
    // What is typed over it in another tab takes nothing from the first.
    await setCode(later, 'other()');
    await page.reload();
    await shows(page, 'mine(2)');
    await page.close();
    await click(later, 'Examples');
    assert.equal(await later.locator('.drafts code').count(), 4);
    await assertAccessible(later);
    await click(later, 'mine(2)', 'link');
    await shows(later, 'mine(2)');
  });

  test('Share holds what is in the editor, and a reload brings back the whole screen', async (t) => {
    const page = await open(t, '#example/web-apis');
    const source = "setTimeout(() => console.log('a'), 1); setTimeout(() => console.log('b'))";
    await setCode(page, source);
    await page.getByLabel('Options').pressSequentially('--until 5s');
    await click(page, 'Share');
    await page.getByRole('button', { name: /^Link/ }).waitFor();
    const reader = await open(t, page.url());
    assert.equal(await code(reader), source);
    assert.equal(await reader.getByLabel('Options').inputValue(), '--until=5s');

    await press(reader, 'c');
    await click(reader, 'Run the other one instead');
    await reader.getByText('This is another order').waitFor();
    await press(reader, 'ArrowRight', 2);
    const step = await position(reader);
    await press(reader, 't');
    await reader.keyboard.type('timer');
    await click(reader, 'Outcomes', 'link');
    await reader.locator('.outcomes').waitFor();
    await reader.reload();
    await reader.locator('.outcomes').waitFor();
    assert.equal(await code(reader), source);
    await reader.goBack();
    await reader.getByText('This is another order').waitFor();
    assert.equal(await position(reader), step);
    assert.equal(await reader.getByRole('searchbox').inputValue(), 'timer');
  });

  test('an address that is wrong gets a reason, and no other program’s picture', async (t) => {
    const page = await open(t, '#example/web-apis?step=9999&panel=queue-77/9&line=-4&file=none&skip=%&schedule=');
    assert.match(await position(page), /^Step (\d+) of \1$/);
    await page.evaluate(() => (location.hash = 'example/promises?schedule=s1-bad'));
    assert.match(await page.getByRole('alert').textContent(), /not a schedule ID/);
    await page.locator('.lanes').waitFor({ state: 'detached' });
    assert.match(await code(page), /Promise/);
  });

  test('if storage is full it says so, and the address still holds the edits', async (t) => {
    const page = await open(t, '');
    await setCode(page, 'stored()');
    await page.evaluate(() => (Storage.prototype.setItem = () => { throw new DOMException('full', 'QuotaExceededError'); }));
    await setCode(page, 'unstored()');
    assert.match(await page.getByRole('alert').textContent(), /storage is full/);
    await page.evaluate(() => (location.hash = 'example/promises'));
    await shows(page, /Promise/);
    await page.goBack();
    await shows(page, 'unstored()');
  });

  test('the editor stays on its file while a run plays, and a new run takes over from a playing one', async (t) => {
    const page = await open(t, linkTo(WORKERS));
    await page.getByLabel('Speed').selectOption('16');
    await click(page, 'Play');
    await click(page, 'worker.js');
    await page.locator('.cm-line').last().click();
    await page.keyboard.type('// a note about the worker', { delay: 15 });
    assert.equal(await code(page), `${WORKERS['worker.js']}// a note about the worker`);
    assert.equal(await page.getByRole('button', { name: 'Pause' }).count(), 1);

    // The step that the long run had asked for comes just as the short one arrives.
    await page.evaluate(() => {
      const { setTimeout: later, fetch: ask } = window;
      window.setTimeout = (act, delay) => later(delay === 900 / 16 ? (window.tick = act) : act, delay);
      window.fetch = (...request) => ask(...request).finally(() => [0, 1, 5, 20].forEach((delay) => later(window.tick, delay)));
    });
    await page.waitForFunction(() => window.tick);
    await click(page, 'main.js');
    await runCode(page, "console.log('short')");
    assert.deepEqual(await output(page), ['short']);
    assert.equal(await page.locator('footer').count(), 1);
  });

  test('a file can be renamed and removed, and Back brings it back', async (t) => {
    const page = await open(t, linkTo({ 'main.js': "new Worker('worker.js')" }));
    const name = async (text) => {
      await page.getByLabel('Name of the file').fill(text);
      await press(page, 'Enter');
    };
    await click(page, 'Add a file');
    await name('wroker.js');
    await setCode(page, "console.log('working')");
    await page.getByRole('button', { name: 'wroker.js', exact: true }).press('F2');
    await name('main.js');
    assert.match(await page.getByRole('alert').textContent(), /already a file main.js/);
    await assertAccessible(page);
    await name('worker.js');
    await press(page, 'Control+Enter');
    await page.locator('.edited').waitFor({ state: 'detached' });
    assert.deepEqual(await output(page), ['working']);
    await page.getByRole('button', { name: 'worker.js', exact: true }).press('Delete');
    await press(page, 'Enter');
    await eventually(() => texts(page, '.files [aria-pressed]'), ['main.js']);
    await page.goBack();
    await click(page, /^worker.js$/);
    await shows(page, "console.log('working')");
  });

  test('Back returns to a graded answer, and to the glossary’s entry', async (t) => {
    const page = await open(t, '#example/microtask-or-task?view=predict');
    await page.locator('.pool .card').first().waitFor();
    while (await page.locator('.pool .card').count()) await page.locator('.pool .card').last().click();
    await click(page, 'Check my order');
    const answer = () => texts(page, '.answer li, .grade');
    await page.locator('.grade a').first().waitFor();
    const graded = await answer();
    await page.locator('.grade a').first().click();
    await page.locator('article').first().waitFor();
    await page.goBack();
    await eventually(answer, graded);

    await click(page, 'Glossary', 'link');
    await click(page, 'See the picture: Workers', 'link');
    await shows(page, /new Worker/);
    await page.goBack();
    await eventually(() => page.locator('#entry-workers').evaluate((entry) => Math.abs(entry.getBoundingClientRect().top - 200) < 200), true);
  });

  test('a link shows the order that was usual when it was made', async (t) => {
    const files = { 'main.js': "fetch('data:,').then(() => console.log('response')); setTimeout(() => console.log('timer'));" };
    for (const [schedule, printed] of [['s1', ['timer', 'response']], ['s2', ['response', 'timer']]]) {
      const page = await open(t, linkTo(files, [], 1000, schedule));
      await eventually(() => texts(page, '.console li'), printed);
    }
  });

  test('a link, a draft and an export of the first release open whole', async (t) => {
    const page = await open(t, RELEASED_LINK);
    await eventually(() => texts(page, '.console li'), ['naïve ✓', 'late']);
    assert.deepEqual(await texts(page, '.files [aria-pressed]'), ['index.html', 'a.js']);
    assert.equal(await page.getByLabel('Options').inputValue(), '--click=button');

    await page.evaluate(() => sessionStorage.setItem('gyre.draft', '{"files":[{"name":"main.js","text":"draft()"}],"options":[]}'));
    await page.goto(`${server.url}#picture`);
    await page.evaluate(() => { history.replaceState(null, '', '#picture'); location.reload(); });
    await shows(page, 'draft()');

    // An export carries its own viewer. Its data must suit today's too.
    const url = new URL(exportOf({ 'main.js': '' }));
    writeFileSync(url, readFileSync(url, 'utf8').replace(/(?<=id="start">).*?(?=<\/script>)/s, () => RELEASED_EXPORT.replaceAll('<', '\\u003c')));
    const old = await open(t, url);
    assert.deepEqual(await output(old), ['saved', 'timer', 'message']);
    await press(old, 'c');
    await click(old, 'Run the other one instead');
    await old.getByText('This is another order').waitFor();
    assert.deepEqual(await output(old), ['saved', 'message', 'timer']);
  });
});
