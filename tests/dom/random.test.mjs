// Random changes to trees, made from listeners and scripts too. Every view of a tree must agree
// afterwards; the sanitizers' run also shows that nothing is used after it is freed.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { lines, run } from '../support/gyre.mjs';

function program() {
  const pick = (list) => list[Math.floor(Math.random() * list.length)];
  const tags = 'div b template script iframe img select option form input details table link a'.split(' ');
  const markup = ['<b>x<p>y</b>', '<script>step()</script>', '<iframe onload=step()></iframe>', '<img src=no onerror=step()>', '<tr><td id=a>', 'text'];
  const nodes = [document.body];
  const range = new Range();
  const lists = [document.getElementsByTagName('b'), document.body.childNodes];
  const iterator = document.createNodeIterator(document.body);
  const node = () => pick(nodes);
  const changes = [
    () => (nodes[1 + Math.floor(Math.random() * Math.min(nodes.length, 24))] = document.createElement(pick(tags))),
    () => node().appendChild(node()),
    () => document.body.prepend(node(), 'text'),
    () => node().firstChild.replaceWith(node(), node()),
    () => node().replaceChildren(node().cloneNode()),
    () => node().lastChild.remove(),
    () => (node().innerHTML = pick(markup)),
    () => node().append(range.createContextualFragment(pick(markup))),
    () => node().setAttribute(pick(['id', 'src', 'srcdoc', 'open', 'name', 'onclick', 'onfocus', 'type']), pick(['a', 'step()', 'radio'])),
    () => node().removeAttributeNode(node().attributes[0]),
    () => node().contentDocument.body.append(node()),
    () => node().contentDocument.write(pick(markup)),
    () => node().content.append(node()),
    () => node()[pick(['click', 'focus', 'normalize', 'getBoundingClientRect', 'reset'])](),
    () => range[pick(['setStartBefore', 'setEndAfter', 'insertNode', 'selectNodeContents', 'extractContents'])](node()),
    () => (pick(lists)[1], iterator.nextNode()),
    () => new MutationObserver(globalThis.step).observe(node(), { subtree: true, childList: true, attributes: true }),
  ];
  let left = 3000;
  globalThis.step = () => {
    try {
      if (left-- > 0) pick(changes)();
    } catch (error) {
      if (!/Error$/.test(error.name)) throw error;
    }
  };
  onerror = () => true;
  const turn = () => {
    for (let i = 0; i < 40; i++) globalThis.step();
    if (!document.body) return console.log(true);
    if (left > 0) return setTimeout(turn, 1);
    const all = [...document.querySelectorAll('*')];
    console.log(
      all.every((each) => [...each.childNodes].every((child, i, siblings) => child.parentNode === each && child.previousSibling === (siblings[i - 1] ?? null))) &&
        lists[0].length === all.filter((each) => each.localName === 'b').length &&
        document.getElementById('a') === (all.find((each) => each.id === 'a') ?? null),
    );
  };
  turn();
}

for (let seed = 1; seed <= 8; seed++) {
  test(`trees stay whole under random changes, seed ${seed}`, () => {
    assert.deepEqual(lines(run(`(${program})()`, '--random-seed', String(seed)).stdout), ['true']);
  });
}
