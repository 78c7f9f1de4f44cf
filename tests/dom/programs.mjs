// Pages whose output is the same in gyre and in Chromium. Each has `log` and `attempt`.
const helpers = `<meta charset=utf-8><script>
  const log = (...values) => console.log(values.map(String).join(' | '));
  const attempt = (action) => { try { return action(); } catch (error) { return error.name; } };
  const next = (target, type) => new Promise((resolve) => target.addEventListener(type, resolve, { once: true }));
</script>`;

const page = (html, body, files = {}) => ({
  'index.html': `<!doctype html>${helpers}${html}<script>onload = async () => { await (${body})(); log('done'); };</script>`,
  ...files,
});

export const programs = {
  'what Web IDL says of a member': page('', () => {
    const make = (name) => document.createElement(name);
    log(HTMLMediaElement.HAVE_METADATA, make('track').LOADED, NodeFilter.SHOW_ALL, Element.prototype.attachShadow.length);
    log(attempt(() => make('p').classList.contains()), attempt(() => matchMedia()), attempt(() => new MutationObserver(1)));
    log(attempt(() => make('p').removeAttributeNode(document)), attempt(() => (document.body = 1)), document.contains(null));
    log(attempt(() => Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, 'value').get.call(make('textarea'))));
    log(document.createTreeWalker(document, NodeFilter.SHOW_ELEMENT, (node) => 1 + 2 * (node !== document.body)).nextNode().localName);
    log(new MouseEvent('x', { buttons: -1 }).buttons, new PointerEvent('x', { pressure: 0.1, clientX: 1.5 }).pressure);
    log(attempt(() => new StorageEvent('x', { storageArea: 1 })), screen instanceof Screen);
    for (const [name, property] of [['td', 'colSpan'], ['td', 'rowSpan'], ['ol', 'start'], ['input', 'maxLength'], ['a', 'tabIndex']])
      log(...['0', '-3', '7', '99999', 'x'].map((value) => {
        const element = make(name);
        element.setAttribute(property, value);
        return element[property];
      }));
    const select = make('select');
    for (const length of [3, 1, 0]) log(Object.assign(select, { length }).innerHTML);
    window.pageXOffset = 5;
    log(pageXOffset);
    return HTMLImageElement.prototype.decode.call({}).catch((error) => log(error.name));
  }),

  'malformed markup': page('', () => {
    const box = document.createElement('div');
    for (const html of [
      '<b><i>x</b>y</i>', '<p>a<p>b<div>c</p>', '<table>t<tr><td>a<td>b</table>u', '<a href=1><a href=2>x', '<b>1<p>2</b>3</p>',
      '<ul><li>a<li>b</ul></li>', '<svg viewbox=1><a xlink:href=x /><foreignobject><p>x</svg>', '&amp &lt; &nbsp;&notit; &#x41; <!-- a',
      '<template><td>x</template>', '<div a=1 a=2 B="<>\'&quot;"', '</br></p><image><textarea>\n<b></textarea>', '<?x?><![CDATA[y]]>',
    ]) {
      box.innerHTML = html;
      log(box.innerHTML.replace(/<\?x.*?>|<!--\?x\?-->/, ''));
    }
    log(new DOMParser().parseFromString('<title>t</title>x<body a=1><html b=2>', 'text/html').documentElement.outerHTML);
  }),

  'autofocus, selection and gauges': page('<input id=a autofocus disabled><input id=b value=text autofocus><progress id=p></progress><meter id=m min=2 max=4></meter>', async () => {
    await new Promise(requestAnimationFrame);
    log(document.activeElement.id);
    b.setSelectionRange(1, 2);
    log((await next(b, 'select')).bubbles);
    log(p.value, p.max, m.value, (p.value = 5), p.value, (p.max = 10), p.value, p.outerHTML);
    log(p.contentEditable, (p.contentEditable = true), p.contentEditable);
  }),

  'the ticks of import()': page('', async () => {
    await import('./a.mjs');
    let ticks = 0;
    const again = import('./a.mjs').then(() => log('again', ticks));
    import('nowhere').catch(() => log('unresolved', ticks));
    for (let i = 0, ruler = Promise.resolve(); i < 20; i++) ruler = ruler.then(() => ticks++);
    await again;
  }, { 'a.mjs': '' }),

  'options, default values and lost focus': page('<select id=a><option>x<option>y</select><input id=b type=range max=10><input id=p type=color>', async () => {
    a.remove(0);
    log(a.isConnected, a.length, a[0].text, a.item(1), b.value, p.value);
    a.focus();
    a.disabled = true;
    for (let i = 0; i < 3; i++) await new Promise(requestAnimationFrame);
    log(document.activeElement.localName);
  }),

  'tree rules': page('<div id=a><i></i>text<b></b></div>', () => {
    const [i, text, b] = a.childNodes;
    log(attempt(() => i.append(a)), attempt(() => text.appendChild(b)), attempt(() => i.removeChild(b)), attempt(() => document.append('x')));
    b.after('y', i);
    text.replaceWith(text.splitText(2), '!');
    log(a.innerHTML, a.childNodes.length, i.compareDocumentPosition(b), a.compareDocumentPosition(b));
    a.normalize();
    log(a.childNodes.length, a.cloneNode(true).isEqualNode(a), a.children[1].previousSibling.nodeName);
    const table = document.createElement('table');
    table.insertRow().insertCell();
    log(table.insertRow(0).outerHTML, table.innerHTML, attempt(() => table.insertRow(3)));
    log(new Text('a😀b').substringData(1, 1).charCodeAt(0), attempt(() => document.createElement('1')));
  }),

  selectors: page('<ul id=u><li class="a b" lang=en-GB>1<li data-x=Y>2<li class=b><b>3</b><li><input checked type=radio disabled></ul>', () => {
    for (const selector of [
      'li.b', '#u > :first-child + li', 'li ~ .b b', '[lang|=en]', '[data-x=y i]', 'li:nth-child(2n+1)', 'li:nth-last-child(-n + 2)', ':nth-child(2 of .b)',
      'li:not(.a, [data-x])', 'li:has(> b)', 'li:has(+ .b)', ':is(b, input):only-child', ':checked:disabled', ':scope > li:last-of-type', '.\\61', 'li >', '#1', ':nope',
    ]) log(selector, attempt(() => [...u.querySelectorAll(selector)].map((each) => each.textContent || each.localName)));
  }),

  'attributes, classes, data and style': page('<p id=p class="a b a" data-foo-bar=1 style="color:red;WIDTH: 5px">', () => {
    log([...p.classList], p.classList.toggle('c'), p.classList.replace('a', 'z'), p.className, attempt(() => p.classList.add('x y')));
    p.dataset.newOne = 2;
    delete p.dataset.fooBar;
    log(JSON.stringify(p.dataset), p.getAttributeNames(), p.attributes[0].name, p.attributes.id.value);
    p.style.marginTop = '2px';
    p.style.height = 7;
    p.style.setProperty('--X', 'y', 'important');
    p.style.color = '';
    log(p.style.cssText, p.style.width, p.style.length, 'opacity' in p.style, 'nope' in p.style, p.getAttribute('style'));
  }),

  'live collections': page('<div id=d><p class=x></p><p></p></div>', () => {
    const lists = [d.children, d.getElementsByTagName('p'), d.getElementsByClassName('x'), d.querySelectorAll('p')];
    const show = () => log(lists.map((list) => `${list.length}:${list[1]?.id}`));
    show();
    d.insertAdjacentHTML('afterbegin', '<p id=n class=x>');
    show();
    d.lastChild.className = 'x';
    d.children.n.remove();
    show();
  }),

  forms: page('<form id=f><input name=t value=a><input type=radio name=r value=1 checked><label><input type=radio name=r value=2></label><select name=s><option>x<option value=2 selected>y</select><button name=b value=v></button></form>', () => {
    for (const type of ['click', 'input', 'change', 'reset', 'focusin', 'focusout']) f.addEventListener(type, (event) => log(type, event.target.localName));
    f.onsubmit = (event) => (log([...new FormData(f, event.submitter)].join(';')), false);
    f.t.value = 'b\nc';
    f.t.focus();
    f.elements[2].click();
    f.s.value = 'x';
    f.b.click();
    f.reset();
    log(f.t.value, f.s.selectedIndex, f.elements[1].checked, f.elements[2].checked, document.activeElement.name);
  }),

  'handler attributes': page('<form><input name=field value=v><button type=button id=b onclick="log(this.id, field.value, typeof URL, typeof remove, event.type); return false"></button></form>', () => {
    log(b.dispatchEvent(new MouseEvent('click', { cancelable: true })), b.onclick.name);
    b.removeAttribute('onclick');
    log(b.onclick, document.body.onload === onload);
  }),

  'document.write and kinds of script': page(
    `<script type=importmap>{ "imports": { "lib": "./lib.mjs", "dir/": "./sub/" } }</script>
     <script type=module>import { name } from 'lib'; import 'dir/side.mjs'; log(name, document.readyState, document.currentScript)</script>
     <script defer src=say.js?deferred></script>
     <div id=w><script>document.write('<b>1<script src=say.js?written><\\/script>2'); document.write('3</b>'); log(w.querySelector('b').textContent)</script>4</div>
     <script type=text/plain>log('never')</script><script nomodule>log('never')</script>`,
    () => log(w.querySelector('b').textContent, w.lastChild.data),
    { 'say.js': 'log(document.currentScript.src)', 'lib.mjs': 'export const name = import.meta.url', 'sub/side.mjs': 'log("side")' },
  ),

  'missing resources': page('', async () => {
    for (const [tag, properties] of [
      ['script', { src: 'no.js' }], ['script', { type: 'module', src: 'imports-nothing.mjs' }], ['img', { src: 'no.png' }],
      ['img', { src: 'imports-nothing.mjs' }], ['link', { rel: 'stylesheet', href: 'no.css' }], ['iframe', { src: 'no.html' }],
    ]) {
      const element = Object.assign(document.createElement(tag), properties);
      const event = Promise.race([next(element, 'load'), next(element, 'error')]);
      document.body.append(element);
      log(tag, (await event).type);
    }
  }, { 'imports-nothing.mjs': 'import "./no.mjs"' }),

  'the box model': page('<div id=o style="width:200px;height:50px;padding:5px 10px;border:2px solid;overflow:hidden;position:relative"><div style="height:30px"></div><div id=i style="width:50%;height:100px;margin-left:7px"></div></div>', async () => {
    log(o.offsetWidth, o.clientHeight, o.scrollHeight, i.offsetTop, i.offsetLeft, i.offsetWidth, innerWidth, getComputedStyle(i).width);
    o.scrollTop = 1000;
    log(o.scrollTop, JSON.stringify(i.getBoundingClientRect()), (await next(o, 'scroll')).bubbles);
    log(['(min-width: 800px)', 'print, (max-width:799px)', 'not all and (width > 900px)'].map((query) => matchMedia(query).matches));
  }),

  frames: page('', async () => {
    const frame = Object.assign(document.createElement('iframe'), { srcdoc: '<script>onmessage = (e) => e.source.postMessage(location.href + (e.source === parent))<\x2fscript>' });
    document.body.append(frame);
    const early = frame.contentWindow;
    await next(frame, 'load');
    early.postMessage(0);
    const { data, source } = await next(window, 'message');
    log(data, source === frames[0], length, early.frameElement === frame, early.Node === Node);
    early.setTimeout(() => log('never'));
    frame.remove();
    log(frame.contentWindow, early.closed, length);
    await new Promise((resolve) => setTimeout(resolve, 5));
  }),

  'ranges and walkers': page('<div id=d>ab<b>cd<i>e</i></b>fg</div>', () => {
    const walker = document.createTreeWalker(d, NodeFilter.SHOW_ALL, (node) => (node.localName === 'i' ? 2 : 1));
    while (walker.nextNode()) log(walker.currentNode.nodeName);
    const range = new Range();
    range.setStart(d.firstChild, 1);
    range.setEnd(d.children[0].firstChild, 1);
    log(range, range.extractContents().childNodes.length, d.innerHTML, range.startOffset, range.collapsed);
  }),

  'a name that several elements share': page(`<p id=a></p><p id=a></p><img name=b><p id=b></p>
    <form name=f><input type=radio name=r><input type=radio name=r value=2 checked><input name=t></form>`, () => {
    const both = a;
    log(both, both.length, b[0], f.t, f.r, f.elements.r.value, f.elements.namedItem('r').length);
    f.r.value = 'on';
    both[0].remove();
    log(both.length, a, f.r[1].checked, f.r.value);
  }),

  'what libraries probe for': page('<p id=a></p>', () => {
    const { all } = document;
    log(typeof all, !all, all == null, all === undefined, all === document.all, all, all(0), all('a'), all.a, all.item(), all.namedItem('0'));
    log(navigator.scheduling.isInputPending(), console.timeStamp('now'), console.createTask('task').run(() => 3));
    for (const type of ['mouseout', 'click']) {
      const event = new MouseEvent(type, { relatedTarget: document.body, movementY: 2 });
      a.dispatchEvent(event);
      log(event.movementX, event.movementY, event.fromElement, event.toElement);
    }
  }),

  'history and storage': page('', async () => {
    history.pushState({ a: 1 }, '', '/one?x');
    history.pushState(2, '', '#two');
    history.back();
    log(JSON.stringify((await next(window, 'popstate')).state), location.href, attempt(() => history.pushState(0, '', 'http://other.test/')));
    localStorage.key1 = 1;
    localStorage.setItem('length', 'x');
    log(localStorage.length, localStorage.getItem('key1'), localStorage.nope, sessionStorage.length, delete localStorage.key1, localStorage.key(0));
  }),
};
