// What a browser may do otherwise is never called guaranteed.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { orders } from '../support/gyre.mjs';
import { checkPage, runPage, site } from './support.mjs';

test("a dialog's close event races with a toggle event", () => {
  const root = site(`<details id=a></details><dialog id=b open></dialog>
    <script>a.ontoggle = b.onclose = (event) => console.log(event.type); a.open = true; b.close();</script>`);
  assert.deepEqual(orders(checkPage(root)), ['close toggle', 'toggle close']);
});

test('a style that a browser would reword is sampled', () => {
  const verdict = (name) => checkPage(site(`<p id=p style="color: #f00; margin: 1px; width: 2px"><script>p.style.${name}</script>`)).verdict;
  assert.deepEqual(['color', 'marginTop', 'width'].map(verdict), ['stable', 'stable', 'guaranteed']);
});

test('what an element lacks is named', () => {
  for (const [html, name] of [
    ['<table id=t></table><script>t.rules</script>', 'rules'],
    ['<input id=i><script>i.validity?.valid</script>', 'validity'],
    ['<style>p { display: none }</style><p id=p><script>getComputedStyle(p).display</script>', 'style sheet sets'],
    ['<svg onload="1"></svg>', 'svg element'],
  ]) {
    assert.match(runPage(site(html)).stderr, new RegExp(`${name} is not provided`));
    assert.equal(checkPage(site(html)).verdict, 'stable');
  }
});

test('the loss of focus is sampled if a listener could hear it', () => {
  assert.equal(checkPage(site('<input id=a onblur="1"><script>a.focus(); a.disabled = true</script>')).verdict, 'stable');
});

test('focus() is sampled if a style sheet may hide the element', () => {
  const verdict = (css) => checkPage(site(`<style>input { ${css} }</style><input id=a><script>a.focus()</script>`)).verdict;
  assert.deepEqual(['display: none', 'visibility: hidden', 'display: block'].map(verdict), ['stable', 'stable', 'guaranteed']);
});

test('typing stops at maxlength', () => {
  assert.equal(runPage(site('<input maxlength=2 oninput="console.log(value)">'), '--type', 'input=abc').stdout, 'a\nab\n');
});

test("Chromium's departures in pages are marked, beside the standard's order", () => {
  const outcomes = (files) => checkPage(site(files)).outcomes.map(({ output, departure }) => [output.join(' '), Boolean(departure)]);
  assert.deepEqual(outcomes(`<p><input onblur="console.log('blur', this.isConnected)"></p>
    <script>document.querySelector('input').focus(); document.querySelector('p').remove(); console.log('removed');</script>`), [['blur true removed', true], ['removed', false]]);
  assert.deepEqual(outcomes({ 'index.html': `<link rel=stylesheet href=a.css onload="console.log('load')"><script>console.log('script')</script>`, 'a.css': '' }).sort(), [['load script', false], ['script load', true]]);
  const again = `<script type=module>await import('./a.js'); import('./a.js').then(() => console.log('import')); for (let i = 0; i < 9; i++) await null; console.log('microtasks');</script>`;
  assert.deepEqual(outcomes({ 'index.html': again, 'a.js': '' }), [['microtasks import', true], ['import microtasks', false]]);
});

test('what gyre tries only in part is sampled', () => {
  for (const files of [
    `<script>setTimeout(() => document.getElementById('a') && document.getElementById('b').id)</script><p id=a></p><p id=b></p><script></script>`,
    `<iframe id=a srcdoc=1 onload="if (!window.held) { held = a.contentWindow; a.srcdoc = 2; }"></iframe>`,
  ]) assert.equal(checkPage(site(files)).verdict, 'stable', files);
  const root = site({ 'index.html': '<script>onerror = () => true</script><script src="http://other.test/a.js"></script>', 'a.js': 'throw new Error()' });
  assert.equal(checkPage(root, '--origin', `other.test=${root}`).verdict, 'stable');
});
