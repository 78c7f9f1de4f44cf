// What is gyre's own about pages: input options, outcomes, reports and limits.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { check, gyre, orders, output, run } from '../support/gyre.mjs';
import { checkPage, inGyre, runPage, site } from './support.mjs';

test('the final DOM is part of an outcome, and the report shows where it differs', () => {
  const source = `setTimeout(() => (document.body.textContent = 'timer')); onmessage = () => (document.body.textContent = 'message'); postMessage(0)`;
  const report = check(source);
  assert.deepEqual(report.outcomes.map(({ dom }) => dom.match(/<body>(.*)<\/body>/)[1]), ['message', 'timer']);
  assert.match(gyre(['check', '-'], { input: source }).stdout, /The page ends with: <body>timer<\/body>/);
  assert.equal(check('document.body.append(1); document.body.firstChild.remove()').outcomes[0].dom, undefined);
});

test("a control's value is part of the final DOM", () => {
  const root = site('<input id=i><script>setTimeout(() => (i.value = 1), 1); setTimeout(() => (i.value = 2))</script>');
  assert.equal(checkPage(root).verdict, 'racy');
});

test('script elements and indentation are no part of it', () => {
  const root = site('<body>\n<script>setTimeout(() => document.body.append(1))</script>\n<script>0</script>\n</body>\n');
  assert.equal(checkPage(root).verdict, 'guaranteed');
});

test('loading multiplies schedules only for a program that looks', () => {
  assert.equal(check('setTimeout(() => document.body.append(1))').schedules, 1);
  assert.deepEqual(orders(check('setTimeout(() => console.log(document.readyState))')), ['complete', 'interactive', 'loading']);
});

test('the parser may stop between scripts', () => {
  const root = site('<script>setTimeout(() => console.log(typeof later))</script><script>var later = 1</script>');
  assert.deepEqual(inGyre(root), ['number']);
  assert.deepEqual(orders(checkPage(root)), ['number', 'undefined']);
});

test('a style sheet holds up the scripts that follow it', () => {
  const root = site({ 'index.html': '<link rel=stylesheet href=a.css onload="console.log(1)"><script>console.log(2)</script>', 'a.css': '' });
  assert.deepEqual(orders(checkPage(root)), ['1 2', '2 1']); // Chromium runs the script before the sheet's event.
  const waits = site({ 'index.html': '<script>setTimeout(console.log, 1, 1)</script><link rel=stylesheet href=a.css><script>console.log(2)</script>', 'a.css': '' });
  assert.equal(runPage(waits).stdout, '1\n2\n');
});

test('an error names its line in the document', () => {
  const root = site('<p>\n<script>let a;\n  a.b</script>\n<button onclick="nope()"></button><script>0</script>');
  const { stderr } = runPage(root, '--click', 'button');
  assert.match(stderr, /^index.html:3:5\n {2}a.b<\/script>/);
  assert.match(stderr, /index.html:4:18\n<button onclick="nope\(\)">/);
});

test('actions come in order, at their time, and wait for their element', () => {
  const root = site(`<!doctype html><div style="height: 2000px"></div><script>
    onscroll = () => console.log('scroll', scrollY);
    onresize = () => console.log('resize', innerWidth);
    onclick = () => console.log('click', performance.now() >= 900);
    setTimeout(() => document.body.append(document.createElement('a')), 900);
  </script>`);
  assert.deepEqual(inGyre(root, '--scroll', '70', '--resize', '400x300', '--click', 'a'), ['scroll 70', 'resize 400', 'click true']);
  assert.deepEqual(inGyre(root, '--at', '1s', '--click', 'div'), ['click true']);
  const lost = runPage(root, '--click', '#nothing');
  assert.equal(lost.status, 1);
  assert.match(lost.stderr, /--click '#nothing': no element ever matched/);
  for (const args of [['--type', 'a'], ['--resize', '3'], ['--scroll', 'a=b'], ['--at', '5']]) assert.equal(runPage(root, ...args).status, 2);
});

test('layout thrashing is reported with its lines, and geometry is a sample', () => {
  const loop = (body) => `const { body } = document;\nfor (let i = 0; i < 5; i++) {\n${body}\n}`;
  assert.match(run(loop('body.style.width = `${i}px`;\nbody.offsetWidth;')).stderr, /thrashing: the read at \S+:4 follows the write at \S+:3/);
  assert.equal(run(loop('body.offsetWidth')).stderr, '');
  assert.deepEqual(check('document.body.offsetWidth').sampled, ['geometry']);
});

test("a dialog's answer is a sample, and Firefox's nested loop a departure", () => {
  assert.equal(check('confirm()').verdict, 'stable');
  const source = `const { port1, port2 } = new MessageChannel(); port1.onmessage = () => console.log('port'); port2.postMessage(0); alert(); console.log('closed')`;
  assert.deepEqual(output(source), ['closed', 'port']);
  assert.match(check(source).outcomes[1].departure, /Firefox/);
});

test('a frame of another origin has its own loop, and is reached only by messages', () => {
  const root = site({
    'index.html': `<iframe src="http://other.test/"></iframe><script>
      const early = frames[0];
      onmessage = (e) => console.log(e.data, e.origin, e.source === early);
      onload = () => {
        try { early.document; } catch (error) { console.log(error.name); }
        early.postMessage('ping', 'http://other.test');
        queueMicrotask(() => console.log('page'));
      };</script>`,
    'other/index.html': `<script>onmessage = (e) => parent.postMessage(e.data + (e.source === top), '*')</script>`,
  });
  const report = checkPage(root, '--origin', `other.test=${join(root, 'other')}`);
  assert.deepEqual(orders(report), ['SecurityError page pingtrue http://other.test true']);
  assert.equal(report.verdict, 'guaranteed');
});

test('what gyre lacks is refused by name', () => {
  for (const [source, name] of [
    ['document.body.animate([])', 'animate'],
    ['document.createElement("canvas").getContext("2d")', 'getContext'],
    ['new CustomElementRegistry()', 'CustomElementRegistry'],
    ['location.href = "/elsewhere"', 'Navigating'],
    ['document.querySelector(":valid")', ':valid'],
  ]) assert.match(run(source).stderr, new RegExp(`${name}.* is not provided by gyre`));
});

test('a tree may be very deep', () => {
  const source = `let node = document.body;
    for (let i = 0; i < 100000; i++) node = node.appendChild(document.createElement('div'));
    document.body.onclick = () => console.log('bubbled');
    node.click();
    const copy = document.body.cloneNode(true);
    console.log(copy.isEqualNode(document.body), copy.innerHTML.length, node.offsetWidth, copy.querySelectorAll('body > div div:empty').length);
    document.body.textContent = '';`;
  assert.deepEqual(output(source), ['bubbled', 'true 1100000 784 1']);
});

test('a selectionchange that would be heard withdraws the guarantee', () => {
  const move = `const input = document.body.appendChild(document.createElement('input')); input.value = 'abc';`;
  assert.equal(check(move).verdict, 'guaranteed');
  assert.match(check(`document.onselectionchange = () => {}; ${move}`).notes[0], /selectionchange event is not provided/);
});

test('what a removed frame had started reports nothing more', () => {
  const root = site({ 'a.txt': 'a', 'index.html': `<body><script>
    const frame = document.body.appendChild(document.createElement('iframe')), inner = frame.contentWindow;
    const log = (what) => () => console.log(what);
    const reader = new inner.FileReader(), request = new inner.XMLHttpRequest();
    reader.onloadend = log('reader');
    reader.readAsText(new Blob(['a']));
    request.onloadend = log('request');
    request.open('GET', location.origin + '/a.txt');
    request.send();
    inner.fetch(location.origin + '/a.txt').then(log('fetch'));
    new inner.Blob(['a']).text().then(log('blob'));
    inner.AbortSignal.timeout(1).onabort = log('signal');
    new inner.PerformanceObserver(log('observer')).observe({ type: 'mark' });
    inner.performance.mark('a');
    const box = document.body.appendChild(Object.assign(inner.document.createElement('input'), { type: 'checkbox', onchange: log('moved node') }));
    frame.remove();
    box.click();
  </script>` });
  assert.deepEqual(inGyre(root), ['moved node']);
});
