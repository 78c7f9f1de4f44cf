// What happens within a use of an API. The outputs are those of Chromium 156 and Firefox 157, or for a user's actions of Chromium.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { check, orders } from '../support/gyre.mjs';
import { checkPage, site } from './support.mjs';

const HELPERS = `<!doctype html><script>
  const log = (...values) => console.log(values.map(String).join(':'));
  const hear = (target, types) => types.split(' ').forEach((type) => target.addEventListener(type, () => log(type)));
  const ticks = async (count) => { for (let i = 1; i <= count; i++) log(await i); };
  const urlOf = (text) => URL.createObjectURL(new Blob([text], { type: 'text/javascript' }));
  const make = (name, properties) => Object.assign(document.createElement(name), properties);
</script><body>`;
const FILES = { 'a.svg': '<svg xmlns="http://www.w3.org/2000/svg" width="3" height="3"/>', 'a.txt': '', 'b.html': '<script>parent.console.log("ran"); onhashchange = () => parent.console.log("hashchange")</script>' };
const report = (html, script, ...actions) => checkPage(site({ ...FILES, 'index.html': `${HELPERS}${html}<script>${script}</script>` }), ...actions);

// Rows of [name, markup, script, output, ...actions].
for (const [name, html, script, expected, ...actions] of [
  ['a lock that is not available settles in a task', '', `navigator.locks.request('a', () => navigator.locks.request('a', { ifAvailable: true }, () => { ticks(5); }).then(() => log('settled')))`, '1 2 3 4 5 settled'],
  ['aborting a finished read keeps its result', '', `const reader = new FileReader(); reader.onload = () => { reader.abort(); log(reader.result); }; reader.readAsText(new Blob(['a']))`, 'a'],
  ['decode() rejects ahead of the error event', '', `const image = make('img', { src: 'none.svg' }); hear(image, 'error'); image.decode().catch((error) => log(error.name))`, 'EncodingError error'],
  ['decode() rejects in a microtask without a source', '', `new Image().decode().catch(() => log('rejected')); ticks(2)`, '1 rejected 2'],
  ['decode() rejects when the source changes', '', `const image = make('img', { src: 'a.svg' }); image.decode().catch(() => log('rejected')); image.src = 'a.svg?2'; ticks(2)`, '1 rejected 2'],
  ['a preload needs `as`', '<link rel=preload href=a.txt onload="log(1)">', `log('end')`, 'end'],
  ['import() outlives its blob: URL', '', `const url = urlOf('log("ran")'); import(url); URL.revokeObjectURL(url)`, 'ran'],
  ['a module script outlives its blob: URL', '', `const src = urlOf('log("ran")'); document.body.append(make('script', { type: 'module', src })); URL.revokeObjectURL(src)`, 'ran'],
  ['a blob: URL that was revoked before cannot be imported', '', `const url = urlOf(''); URL.revokeObjectURL(url); import(url).catch((error) => log(error.name))`, 'TypeError'],
  ["a frame's src goes to a fragment without loading", '', `const frame = make('iframe', { src: 'b.html', onload: () => { frame.src = 'b.html#x'; } }); document.body.append(frame)`, 'ran hashchange'],
  ['details of one name close each other', '<details id=a name=g open></details><details id=b name=g open></details>', `log(a.open, b.open); b.open = true; log(a.open, b.open); const c = make('details', { name: 'g', open: true }); document.body.append(c); log(b.open, c.open)`, 'true:false false:true true:false'],
  ['only the first summary toggles', '<details id=a><summary></summary><summary id=b></summary></details>', 'b.click(); log(a.open)', 'false'],
  ["a dialog's attribute fires no toggle", '<dialog id=a></dialog>', `hear(a, 'toggle'); a.open = true; log('end')`, 'end'],
  ['closing a dialog does', '<dialog id=a open></dialog>', `a.ontoggle = (event) => log(event.oldState, event.newState); a.close()`, 'open:closed'],
  ['an invalid control gets the focus', '<form id=a><input required readonly><input required id=b></form>', `hear(b, 'invalid focus'); a.requestSubmit(); log(document.activeElement.id)`, 'invalid focus b'],
  ['a submitter must be a submit button', '<form id=a><button id=b type=button></button></form>', 'try { a.requestSubmit(b); } catch (error) { log(error.name); }', 'TypeError'],
  ['a form is not reset within its reset', '<form id=a></form>', `a.onreset = () => { a.reset(); log('reset'); }; a.reset()`, 'reset'],
  ['a button in a label does not click its control', '<label><input type=checkbox id=a><button id=b type=button></button></label>', 'b.click(); log(a.checked)', 'false'],
  ['a plain button leaves its click to a link', '<a href=#x><button id=a type=button></button></a>', `hear(window, 'hashchange')`, 'hashchange', '--click', '#a'],
  ['select() and a label give the focus', '<input id=a><label id=b><input id=c></label>', 'a.select(); log(document.activeElement.id); b.focus(); log(document.activeElement.id)', 'a c'],
  ['selectionEnd fires select', '<input id=a value=abc>', `hear(a, 'select'); a.selectionEnd = 2`, 'select'],
  ['what cannot take the focus', '<details><input class=a></details><p style="visibility: hidden"><input class=a></p><p class=a contenteditable=false><p class=a tabindex=x><summary class=a></summary>', `for (const each of document.querySelectorAll('.a')) each.focus(); log(document.activeElement.localName)`, 'body'],
  ['a canceled pointerdown leaves only the click', '<button id=a onpointerdown="return false"></button>', `hear(a, 'mousedown focus mouseup click')`, 'click', '--click', '#a'],
  ['an edit that is undone is no change', '<input id=a><p id=b>', `hear(a, 'change blur')`, 'blur', '--type', '#a=x\\b', '--click', '#b'],
  ['nor is one that script clears', `<input id=a onkeyup="value = ''"><p id=b>`, `hear(a, 'change blur')`, 'blur', '--type', '#a=x', '--click', '#b'],
  ['Enter clicks a button', '<button id=a></button>', `hear(a, 'keydown click keyup')`, 'keydown click keyup', '--type', '#a=\\n'],
  ['the space bar does not click a radio button that is checked', '<input id=a type=radio checked>', `hear(a, 'keyup click')`, 'keyup', '--type', '#a= '],
  ['visibility can be given back', '<p style="visibility: hidden"><input id=a style="visibility: initial">', 'a.focus(); log(document.activeElement.id)', 'a'],
  ['focus() may be told not to scroll', '<input id=a>', 'onscroll = log; a.focus({ preventScroll: true }); log(document.activeElement.id)', 'a'],
  ['the space bar clicks a checkbox', '<input id=a type=checkbox>', `hear(a, 'keyup click change')`, 'keyup click change', '--type', '#a= '],
  ['Enter submits from any input', `<form onsubmit="log('submit'); return false"><input id=a readonly><button></button></form>`, '', 'submit', '--type', '#a=\\n'],
  ['a key replaces a selected value', '<input id=a value=abc onfocus="select()" oninput="log(value)">', '', 'x xy', '--type', '#a=xy'],
  ['an email field trims its value', '<input id=a type=email oninput="log(value.length)">', '', '1 1', '--type', '#a=x '],
  ['a key is released where the focus has gone', '<input id=a oninput="b.focus()"><input id=b>', `hear(b, 'keyup')`, 'keyup', '--type', '#a=x'],
]) {
  test(name, () => {
    const result = report(html, script, ...actions);
    assert.deepEqual([orders(result), result.verdict], [[expected], 'guaranteed']);
  });
}

test('a menu that a blur hides gets no click', () => {
  const result = report(`<input id=a onblur="log('blur'); b.hidden = true"><p id=b onclick="log('click')">`, '', '--type', '#a=x', '--click', '#b');
  assert.deepEqual([orders(result), result.verdict], [['blur'], 'stable']);
});

test('a click on a disabled button ends an edit', () => {
  const result = report('<input id=a><button id=b disabled></button>', `hear(a, 'change blur')`, '--type', '#a=x', '--click', '#b');
  assert.deepEqual([orders(result), result.verdict], [['change blur'], 'stable']);
});

test('a click that the pointer may not be able to make is sampled', () => {
  for (const attribute of ['hidden', 'inert', 'style="pointer-events: none"', 'onmouseover="this.remove()"']) {
    assert.match(report(`<p ${attribute}><button id=a></button>`, '', '--click', '#a').sampled.join(), /may not reach/, attribute);
  }
});

test('Chromium and Node call the listeners of a plain target in the order of their adding', () => {
  const source = `const target = new EventTarget();
    for (const capture of [false, true]) target.addEventListener('a', () => console.log(capture), capture);
    target.dispatchEvent(new Event('a'));`;
  assert.deepEqual(check(source).outcomes.map(({ output, departure }) => [output.join(' '), Boolean(departure)]), [['false true', true], ['true false', false]]);
  assert.deepEqual(orders(check(source, '--host', 'node')), ['false true']);
});

test('Firefox aborts an idle pipe within abort(), and Chromium after it', () => {
  const script = `const controller = new AbortController();
    new ReadableStream({ cancel: () => log('cancel') }).pipeTo(new WritableStream(), controller).catch(() => {});
    setTimeout(() => { controller.abort(); log('after'); })`;
  assert.deepEqual(orders(report('', script)), ['after cancel', 'cancel after']);
});

const READER = `const reader = new FileReader(), read = () => reader.readAsText(new Blob(['a'])); read();`;
const FRAME = (script) => `const frame = make('iframe', { srcdoc: '<script>${script}<' + '/script>' }); document.body.append(frame);`;
const DATABASE = `const opening = indexedDB.open('a'); opening.onupgradeneeded = () => opening.result.createObjectStore('a');`;

// Browsers differ here, from each other or from gyre. Rows of [what is named, markup, script].
for (const [named, html, script] of [
  ['first request for a lock', '', `const controller = new AbortController(); navigator.locks.request('a', controller, log).catch(log); controller.abort()`],
  ['stolen lock', '', `navigator.locks.request('a', () => navigator.locks.request('a', { steal: true }, log)).catch(log)`],
  ['reader that reads again', '', `${READER} hear(reader, 'loadend'); reader.onload = () => { reader.onload = null; read(); }`],
  ['read that has all its bytes', '', `${READER} reader.onprogress = () => reader.abort()`],
  ['started port', '', `const { port1, port2 } = new MessageChannel(); port2.onmessage = log; port1.postMessage(1); structuredClone(port2, { transfer: [port2] })`],
  ['terminated worker', '', `const worker = new Worker(urlOf('postMessage(1); throw 1')); worker.onmessage = () => worker.terminate(); worker.onerror = () => false`],
  ['waits for another', '', `${DATABASE} opening.onsuccess = () => [1, 2].map(() => opening.result.transaction('a', 'readwrite'))[1].abort()`],
  ['takes to decode', '', `make('img', { src: 'a.svg' }).decode()`],
  ['image of a data: URL', '', `const image = make('img', { src: 'data:image/svg+xml,<svg/>' }); queueMicrotask(() => image.complete)`],
  ['image that is being replaced', '', `const image = make('img', { src: 'a.svg', onload() { image.onload = null; image.src = 'a.svg?2'; image.width; } })`],
  ['currentSrc', '', `make('img', { src: 'a.svg' }).currentSrc`],
  ['whose blob: URL is revoked', '', `URL.revokeObjectURL(make('img', { src: urlOf('') }).src)`],
  ['not CSS', '<link rel=stylesheet href=a.txt>', ''],
  ['link that was removed', '', `document.head.appendChild(make('link', { rel: 'stylesheet', href: 'data:text/css,', onload: log })).remove()`],
  ['change to a style element', '', `document.head.appendChild(make('style', { onload: log })).append('a {}')`],
  ['written document', '<iframe id=a></iframe>', 'a.contentDocument.open().close()'],
  ['pageshow', '', `${FRAME('onpageshow = () => {}')} frame.onload = log`],
  ['visibilitychange', '', `${FRAME('document.onvisibilitychange = () => {}')} frame.onload = () => frame.remove()`],
  ['beforeunload', '', `${FRAME('onbeforeunload = () => {}')} frame.onload = () => { frame.srcdoc = ''; frame.onload = null; }`],
  ['between frames', '<iframe id=a></iframe>', `a.contentDocument.body.appendChild(make('input')).focus()`],
  ['link that script clicks', '<a id=a href=#x></a>', 'a.click()'],
  ['unchanged URL', '', `onpopstate = log; location.hash = 'x'; location.assign('#x')`],
  ['back and forward', '', 'history.back(); history.forward()'],
  ['moves to a fragment', '<input id=a>', `location.hash = 'a'`],
  ['blur listener', '<input id=a onblur="b.disabled = true"><input id=b>', 'a.focus(); b.focus()'],
  ['a style sheet may show', '<style>#a { visibility: visible }</style><p style="visibility: hidden"><input id=a>', 'a.focus()'],
  ['words of an error', '', `Promise.allSettled([fetch('blob:none')]).then(([{ reason }]) => log(reason.message))`],
  ['a real engine gives differently', '', `import('./none.js').catch((error) => log(error.message))`],
  ['whether focus() scrolls', '<input id=a>', 'onscroll = log; a.focus()'],
  ['innerHTML', '<p id=a><x-a></x-a></p>', `customElements.define('x-a', class extends HTMLElement { disconnectedCallback() {} }); a.innerHTML = '<x-a></x-a>'`],
]) {
  test(`no guarantee: ${named}`, () => {
    const { sampled, notes } = report(html, script);
    assert.ok(sampled.length && [...sampled, ...notes].join().includes(named), sampled.join());
  });
}
