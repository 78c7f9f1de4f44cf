// What the picture says is so.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { binary, folder, gyre, project } from '../support/gyre.mjs';
import { assertAccessible, click, exportOf, inEachBrowser, linkTo, narration, output, press, texts } from '../support/viewer.mjs';
import { generatePage } from '../trace/programs.mjs';

const script = (source, ...args) => exportOf({ 'main.js': source.replaceAll('log(', 'console.log(') }, ...args);
const shell = (command, cwd) => spawnSync('sh', ['-c', command], { cwd, encoding: 'utf8', env: { ...process.env, PATH: `${dirname(binary)}:${process.env.PATH}` } });

// Steps through a run within the page, and gives what each step shows.
const walk = (page, most = Infinity) =>
  page.evaluate(async (limit) => {
    const all = (selector, within = document) => Array.from(within.querySelectorAll(selector), ({ textContent }) => textContent);
    const slider = document.querySelector('[type=range]');
    const steps = [];
    for (let step = 0; step <= Math.min(slider.max, limit); step++) {
      slider.value = step;
      slider.dispatchEvent(new Event('input', { bubbles: true }));
      await Promise.resolve();
      steps.push({
        sentence: all('.narration p')[0],
        line: Number(document.querySelector('.current .line-number')?.dataset.line),
        code: all('.current')[0],
        lanes: Array.from(document.querySelectorAll('.lane'), (lane) => ({ stack: all('.frames b', lane), waiting: all('.waiting .chip', lane) })),
        painted: document.querySelector('.preview iframe')?.contentDocument.body?.textContent,
      });
    }
    return steps;
  }, most);
const stepOf = (steps, pattern) => steps.find(({ sentence }) => pattern.test(sentence)) ?? assert.fail(`no step says ${pattern}`);

async function predict(page, ...order) {
  await click(page, 'Predict', 'link');
  for (const line of order) await page.locator('.pool').getByRole('button', { name: line, exact: true }).dispatchEvent('click');
  await click(page, 'Check my order');
  return page.locator('.grade').textContent();
}

inEachBrowser('the truth of the picture', ({ open }) => {
  test('a frame runs its callbacks and then paints once', async (t) => {
    const html = `<button id=p>old</button><script>p.onclick = () => { p.textContent = 'click'; requestAnimationFrame(() => p.textContent = 'frame') }</script>`;
    const steps = await walk(await open(t, exportOf({ 'index.html': html }, '--click', '#p')));
    const frame = steps.slice(steps.indexOf(stepOf(steps, /from the user interaction queue/))).filter(({ sentence }) => /loop renders|is painted/.test(sentence));
    assert.deepEqual(frame.map(({ painted }) => painted), ['old', 'frame']);
  });

  test('nothing is guaranteed or impossible on the strength of one random value', async (t) => {
    const page = await open(t, script(`setTimeout(() => log('a'), Math.random() * 100); setTimeout(() => log('b'), Math.random() * 100)`));
    await press(page, 'Shift+ArrowRight', 2);
    assert.match(await page.locator('.why').textContent(), /Not guaranteed.*saw random numbers; only sample values were tried/);
    const grade = await predict(page, 'b', 'a');
    assert.match(grade, /^Not seen with the values tried for random numbers.*--random-seed 0/);
    assert.doesNotMatch(grade, /Impossible|never/);
  });

  test('a guarantee, and the rule that a prediction breaks, are those of check', async (t) => {
    const page = await open(t, script(`async function say(word, ms) { await new Promise(r => setTimeout(r, ms)); log(word) } say('a', 10); say('b', 20)`));
    await press(page, 'Shift+ArrowRight', 2);
    assert.deepEqual(await texts(page, '.why .badge'), ['Guaranteed']);
    assert.match(await predict(page, 'b', 'a'), /^Impossible.*b can never come before a\. A timer cannot overtake.*Rule 7/);
  });

  test('a throw, an error and what runs next are marked where they are', async (t) => {
    const source = `Promise.reject(new Error('lost'));
      setTimeout(function save() { throw new Error('disk full') });
      Promise.resolve()
        .then(() => log(1))
        .then(() => log(2));
      let go; const ready = new Promise((resolve) => { go = resolve });
      async function f() { await ready }
      f(); go();
      throw 0;
      log('never');`;
    const steps = await walk(await open(t, script(source)));
    const expected = [[/^main.js throws/, 9], [/^save throws/, 2], [/in promise.*lost/, 1], [/line 4 is next/, 4], [/line 5 is next/, 5], [/^f is next/, 7]];
    for (const [pattern, line] of expected) assert.equal(stepOf(steps, pattern).line, line, String(pattern));
    assert.ok(!steps.some(({ sentence }) => /^(save is done|main.js reaches)/.test(sentence)));
  });

  test('in a generated program, each sentence is that of --explain and marks the line that it names', async (t) => {
    const files = generatePage(1);
    const told = gyre(['run', 'index.html', '--explain'], { cwd: folder(files) }).stdout.match(/(?<=^ *[\d.]+ ms +)\S.*/gm);
    const steps = await walk(await open(t, exportOf(files, '--budget', '1ms')), 250);
    for (const [index, { sentence, line }] of steps.entries()) {
      const [, named = line] = /line (\d+)/i.exec(sentence) ?? [];
      assert.equal(Number(named), line, sentence);
      if (!sentence.includes('…')) assert.equal(sentence, told[index].replace(/^worker.js: |`/g, ''));
    }
  });

  test('starvation has one count, and an endless loop is told of at once', async (t) => {
    const page = await open(t, '#example/starvation');
    assert.match(await page.locator('.findings').textContent(), /Starvation: 200 microtasks/);
    assert.match(await page.locator('.stopped').textContent(), /line 4 of main.js.*more than 200 microtasks/);
    const endless = await open(t, script('let n = 0;\nwhile (true) n++', '--max-steps', '3000000', '--trace-steps', '1000'));
    assert.match(await endless.locator('.stopped').textContent(), /stop this run, on line 2 of main.js.*is this loop endless/);
    assert.equal(await endless.getByText('Heavy task').count(), 0);
    await click(endless, 'Show where');
    assert.match(await narration(endless), /line 2.*Stopped/);
  });

  test('a message to a worker is drawn from when it is sent, and a call on its caller’s stack', async (t) => {
    const files = { 'main.js': `const w = new Worker('worker.js');\nw.postMessage('ping');`, 'worker.js': `onmessage = () => postMessage('pong')` };
    const steps = await walk(await open(t, exportOf(files)));
    const sent = stepOf(steps, /message is sent/);
    assert.deepEqual([sent.line, sent.lanes.map(({ stack }) => stack)], [2, [['postMessage', 'main.js'], []]]);
    assert.match(sent.lanes[1].waiting.at(-1), /onmessage.*from main.*held/);
    for (const { lanes } of steps) for (const { stack } of lanes) assert.ok(!/^(postMessage|Worker)$/.test(stack.at(-1) ?? ''));
  });

  test('a syntax error is named and marked, in the picture and in Outcomes', async (t) => {
    const page = await open(t, script('log(1);\nlog(2);\nlet x = ;'));
    assert.equal(stepOf(await walk(page), /line 3.*SyntaxError/).line, 3);
    await click(page, 'Outcomes', 'link');
    assert.match(await page.locator('.outcomes').textContent(), /main\.js:3:9\nlet x = ;/);
  });

  test('the command for an order that an export does not hold works', async (t) => {
    const html = `<button id=go onclick="console.log('click')">Go</button><script>for (const ms of [40, 30, 20]) setTimeout(() => console.log(ms), ms)</script>`;
    const address = exportOf({ 'a page.html': html }, '--click', '#go');
    const page = await open(t, `${address}#outcomes`);
    const outcome = page.locator('.outcomes > li', { hasText: 'Not in this page' }).last();
    const { status, stdout, stderr } = shell(`${await outcome.locator('.more code').textContent()} --json`, dirname(fileURLToPath(address)));
    assert.equal(status, 0, stderr);
    assert.ok(JSON.parse(stdout).picture.run.race);
  });

  test('the Draw command of a flaky test opens at the race, with both orders', async (t) => {
    const [, draw] = /Draw: +(.*)/.exec(gyre(['test', 'examples/flaky-test', '--host', 'node'], { cwd: project }).stdout);
    const path = join(folder({}), 'out.html');
    assert.equal(shell(`${draw} -o '${path}'`, project).status, 0);
    const page = await open(t, pathToFileURL(path).href);
    await page.locator('.race').getByText('passes').waitFor();
    const [usual, failing] = await texts(page, '.race .order');
    assert.match(usual, /passes.*the file request, for lookUp\('ca'\), from \S*search\.test\.mjs:7.*await readFile/);
    assert.match(failing, /fails.*the file request, for lookUp\('cat'\), from \S*search\.test\.mjs:7.*AssertionError/);
    assert.match(await page.locator('.freedom').textContent(), /may finish them in any order/);
    assert.match(await page.locator('.why').textContent(), /for lookUp\('cat'\)\) happened to be ready.*for lookUp\('ca'\)\) would have been/);
    await assertAccessible(page);
    await click(page, 'Watch this order');
    await page.locator('.race .shown', { hasText: 'The usual order' }).waitFor();
    await press(page, 'Home');
    await click(page, 'Show the race');
    await page.locator('.race').waitFor();
  });

  test('Outcomes says which tasks changed places and why, and its picture opens there', async (t) => {
    const source = `setTimeout(() => console.log('timer'));\nonmessage = () => console.log('message');\npostMessage(null)`;
    const page = await open(t, linkTo({ 'main.js': source }, ['--seed=1']));
    await click(page, 'Outcomes', 'link');
    const second = page.locator('.outcomes > li').nth(1);
    assert.match(await second.textContent(), /window message posted at main.js:3 runs before the 0 ms timer set at main.js:1.*No rule orders/);
    await second.getByRole('button').click();
    await page.locator('.race .sequel').nth(1).waitFor();
    assert.match(await narration(page), /takes onmessage from the posted message queue/);
    assert.deepEqual(await texts(page, '.race :is(.culprit, .sequel li)'), ['First the 0 ms timer, from main.js:1', 'timer', 'message', 'First the window message, from main.js:3', 'message', 'timer']);
  });

  test('a race is drawn from two runs alone, with no search and no choices', async (t) => {
    const address = script('let ready;\nsetTimeout(() => { ready = {} }, 2);\nsetTimeout(() => ready.x, 1);');
    const strip = (_, before, json) => {
      const start = JSON.parse(json);
      const { command, run, other_runs: others } = start.picture;
      for (const trace of [run, ...Object.values(others)]) Object.assign(trace, { choices: [], choices_end: 0 });
      return before + JSON.stringify({ ...start, picture: { command, run, other_runs: others } });
    };
    writeFileSync(new URL(address), readFileSync(new URL(address), 'utf8').replace(/(id="start">)(.*?)(?=<\/script>)/s, strip));
    const page = await open(t, address);
    await page.locator('.race').getByText('passes').waitFor();
    assert.deepEqual(await texts(page, '.race h3, .why .badge'), ['The usual order fails', 'The other order passes', 'Not recorded']);
    await click(page, 'Outcomes', 'link');
    await page.getByText('no search for other orders').waitFor();
  });

  test('a click in the preview reaches the element that was clicked', async (t) => {
    const html = `<body><script>onclick = (e) => console.log(e.target.textContent)</script><button>A</button><button>B</button><table id=t></table>
      <script>t.appendChild(document.createElement('tr')).appendChild(document.createElement('td')).textContent = 'cell'</script>`;
    const page = await open(t, linkTo({ 'index.html': html }, [], 1000));
    for (const [count, text] of ['B', 'cell'].entries()) {
      await page.frameLocator('.preview iframe').getByText(text, { exact: true }).click();
      await page.getByText('from the user interaction queue').waitFor();
      assert.deepEqual(await output(page), ['B', 'cell'].slice(0, count + 1));
    }
  });

  test('the preview has the state of controls and linked styles, and says what it lacks', async (t) => {
    const html = `<link rel=stylesheet href=a.css><input id=who><input id=ok type=checkbox><input id=off type=checkbox checked><input id=typed><textarea id=long></textarea>
      <select id=pick><option>a<option>b</select><b>one</b>\n<b>two</b><svg><circle r=5 /></svg><iframe></iframe>
      <script>who.value = '"x" <&'; ok.checked = true; off.checked = false; long.value = 'y'; pick.value = 'b'</script>`;
    const page = await open(t, exportOf({ 'index.html': html, 'a.css': 'body > b { color: rgb(1, 2, 3) }' }, '--type', '#typed=hi'));
    await press(page, 'End');
    await page.getByText('Not shown: frames').waitFor();
    const shown = await page.evaluate(() => {
      const painted = document.querySelector('.preview iframe').contentDocument;
      const controls = Array.from(painted.querySelectorAll('[id]'), (each) => (each.type === 'checkbox' ? each.checked : each.value));
      return [...controls, getComputedStyle(painted.querySelector('b')).color, /one\s+two/.test(painted.body.textContent), painted.querySelector('circle').getBBox().width];
    });
    assert.deepEqual(shown, ['"x" <&', true, false, 'hi', 'y', 'b', 'rgb(1, 2, 3)', true, 10]);
  });
});
