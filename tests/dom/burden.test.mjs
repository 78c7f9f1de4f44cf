// A run is guaranteed only if all that it touched is declared exact, and a refusal is never the program's failure.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { check, folder, gyre, output, run } from '../support/gyre.mjs';
import { checkPage, inGyre, site } from './support.mjs';

const named = (report) => [...report.sampled, ...report.notes].join('\n');

for (const [source, name] of [
  ['window.trustedTypes', 'trustedTypes'],
  ['typeof mozRTCPeerConnection', 'mozRTCPeerConnection'],
  ['var caches = window.caches', 'caches'],
  ['Object.hasOwn(window, "scheduler") && Object.hasOwn(window, "navigation")', 'navigation'],
  ['Object.keys(window)', 'a list of properties'],
  ['for (const key in navigator);', 'a list of properties'],
  ['"sendBeacon" in navigator', 'Navigator.sendBeacon'],
  ['Element.prototype.checkVisibility', 'Element.checkVisibility'],
  ['Document.parseHTMLUnsafe', 'Document.parseHTMLUnsafe'],
  ['document.createElementNS("http://www.w3.org/2000/svg", "path").getTotalLength', 'getTotalLength'],
  ['JSON.rawJSON', 'JSON.rawJSON'],
  ['navigator.userAgent', 'Navigator.userAgent'],
  ['addEventListener("pagereveal", () => {})', 'The pagereveal event'],
  ['document.body.setAttribute("popover", "")', 'The popover attribute'],
  ['new Worker(URL.createObjectURL(new Blob(["self.OffscreenCanvas"])))', 'OffscreenCanvas'],
])
  test(`${source} is stable, and named`, () => {
    const report = check(source);
    assert.equal(report.verdict, 'stable');
    assert.ok(named(report).includes(name), named(report));
  });

for (const [source, printed] of [
  ['typeof SharedArrayBuffer + typeof define + window.jQuery', 'undefinedundefinedundefined'],
  ['Object.hasOwn(window, "MouseEvent")', 'true'],
  ['(delete window.Image, typeof Image)', 'undefined'],
  ['((window.Path2D = 1), Path2D)', '1'],
  ['document.body.myOwn + typeof new EventTarget().data', 'undefinedundefined'],
  ['typeof Text); var Text; (0', 'function'],
])
  test(`${source} is guaranteed`, () => {
    const report = check(`console.log(${source})`);
    assert.deepEqual([report.verdict, report.outcomes[0].output], ['guaranteed', [printed]]);
  });

const image = { 'dot.svg': '<svg xmlns="http://www.w3.org/2000/svg" width="4" height="4"/>' };
const later = (code) => `<script>setTimeout(() => { ${code} })</script>`;
const rows = '<li>row</li>'.repeat(5);

for (const [html, name] of [
  ['<img src=dot.svg loading=lazy>', 'The loading attribute of <img>'],
  ['<picture><source srcset=dot.svg><img></picture>', 'The srcset attribute of <source>'],
  ['<link rel=prefetch href=dot.svg>', 'rel="prefetch"'],
  ['<style>@import "a.css";</style>', '@import'],
  ['<marquee></marquee>', '<marquee>'],
  ['<svg><animate dur=1s></animate></svg>', '<animate>'],
  [`<ul id=list>${later('list.children.length % 5')}${rows}</ul>`, 'partly parsed'],
  [`<ul>${later('document.body.textContent')}${rows}</ul>`, 'partly parsed'],
  [`<img src=dot.svg onload="document.querySelectorAll('li')">${rows}`, 'partly parsed'],
])
  test(`${html.slice(0, 70)} is stable, and named`, () => {
    const report = checkPage(site({ ...image, 'index.html': `<!doctype html>${html}` }));
    assert.equal(report.verdict, 'stable');
    assert.ok(named(report).includes(name), named(report));
  });

test('ordinary markup is guaranteed', () => {
  const report = checkPage(
    site(`<!doctype html><meta charset=utf-8><link rel=icon href=a.ico><p id=done aria-live=polite draggable=true>x</p>
      <svg viewBox="0 0 1 1"><path d="M0 0"/></svg><textarea rows=3></textarea>
      ${later('console.log(done.textContent)')}${rows}`),
  );
  assert.equal(report.verdict, 'guaranteed', named(report));
});

test('an image that the page has loaded is complete at once, and fires load in a task', () => {
  const root = site({
    ...image,
    'index.html': `<img src=dot.svg onload="const copy = new Image(); copy.src = this.src;
      copy.onload = () => console.log('load'); console.log(copy.complete, copy.naturalWidth)">`,
  });
  assert.deepEqual(inGyre(root), ['true 4', 'load']);
});

const canvas = 'document.createElement("canvas").getContext("2d")';

for (const source of [
  canvas,
  'new RTCPeerConnection()',
  'navigator.sendBeacon("/")',
  'navigator.clipboard.writeText("")',
  'const Made = window.OffscreenCanvas;\nnew Made(1, 1)',
  `Promise.resolve().then(() => ${canvas})`,
  `function assertThrows(f) { try { f() } catch { return } throw new Error('no') }\nassertThrows(() => ${canvas})`,
  'const assert = { throws(f) { try { f() } catch {} } };\nassert.throws(() => new RTCPeerConnection())',
])
  test(`${source.slice(-50)} is gyre's failure`, () => {
    const ran = run(source);
    assert.equal(ran.status, 2);
    assert.match(ran.stderr, /is not provided by gyre/);
    const { status, stdout } = gyre(['check', '-', '--json'], { input: source });
    const report = JSON.parse(stdout);
    assert.deepEqual([status, report.verdict, report.complete], [2, 'incomplete', false]);
  });

test("a feature test may catch a refusal, and the program's own errors stay its own", () => {
  assert.deepEqual(output(`try { ${canvas} } catch { console.log('fallback') }`), ['fallback']);
  assert.equal(check('typeof RTCPeerConnection; null.x').verdict, 'failing');
  assert.equal(check('typeof RTCPeerConnection; missing()').verdict, 'failing');
});

test('a test that catches a refusal does not pass', () => {
  const cwd = folder({ 'a.test.js': `it('fails', async () => { await (async () => ${canvas})().catch(() => {}) })` });
  const { status, stdout } = gyre(['test', '--host', 'browser', 'a.test.js'], { cwd });
  assert.notEqual(status, 0);
  assert.match(stdout, /getContext\(\) is not provided/);
});
