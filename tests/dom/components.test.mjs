// Custom elements, shadow trees and intersections, held to Chromium.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { launch, withChromium } from '../support/playground.mjs';
import { seeded } from '../support/random.mjs';
import { checkPage, inChromium, inGyre, site } from './support.mjs';

const browser = await launch();
after(() => browser?.close());

const page = (markup, script, ...given) => site(`<!doctype html>${markup}<script>
  (async () => { await (${script})(console.log, ...${JSON.stringify(given)}); console.log('done'); })()</script>`);
const agree = async (root) => assert.deepEqual(inGyre(root), await inChromium(browser, root));

// Moves nodes among hosts, slots and shadow trees, and logs all that can be seen of it.
async function shuffle(log, steps) {
  class Box extends HTMLElement {
    static observedAttributes = ['slot'];
    connectedCallback() { log('in', this.id); }
    disconnectedCallback() { log('out', this.id); }
    attributeChangedCallback(name, old, value) { log(name, this.id, `${old} ${value}`); }
  }
  const nodes = ['x-box', 'x-box', 'x-box', 'div', 'slot', 'slot', 'slot', 'span'].map((name, id) => Object.assign(document.createElement(name), { id }));
  const roots = [0, 1, 3].map((id) => Object.assign(nodes[id].attachShadow({ mode: id === 1 ? 'closed' : 'open' }), { id: `root ${id}` }));
  const parents = [...nodes, ...roots, ...roots, document.body, document.body];
  const ids = (list) => list.map((each) => each.id || '-').join();
  for (const each of [...nodes, ...roots]) {
    each.addEventListener('mouseover', (event) => log(each.id, event.target.id, `${event.relatedTarget?.id} ${event.eventPhase}`, ids(event.composedPath())));
  }
  for (const [at, [kind, a, b]] of steps.entries()) {
    const [node, parent] = [nodes[a % nodes.length], parents[b % parents.length]];
    if (at === 12) customElements.define('x-box', Box);
    try {
      if (kind < 5) parent[kind % 2 ? 'append' : 'prepend'](node);
      else if (kind === 5) node.remove();
      else if (kind === 6) node.setAttribute(node.localName === 'slot' ? 'name' : 'slot', b % 2 ? 'a' : '');
      else node.dispatchEvent(new MouseEvent('mouseover', { bubbles: true, composed: kind > 7, relatedTarget: kind > 8 ? nodes[b % nodes.length] : null }));
    } catch (error) {
      log(error.name);
    }
    await null;
    log(nodes.map((each) => `${each.assignedSlot?.id} ${each.isConnected} ${ids(each.assignedNodes?.({ flatten: true }) ?? [])}`).join('|'));
  }
}

for (let seed = 1; seed <= 8; seed++)
  test(`as in Chromium: shuffled shadow trees, seed ${seed}`, withChromium, () => {
    const { below } = seeded(seed);
    return agree(page('<body>', shuffle, Array.from({ length: 60 }, () => [below(10), below(99), below(99)])));
  });

test('as in Chromium: constructors that break the rules', withChromium, () => agree(page('<x-late title=a></x-late>', (log) => {
  onerror = (message, file, line, column, error) => !log('reported', error.name);
  const define = (name, steps) => customElements.define(name, class extends HTMLElement {
    constructor() { super(); return steps(this); }
    connectedCallback() { log('connected'); }
  });
  define('x-child', (self) => self.append('text'));
  define('x-other', () => document.createElement('div'));
  define('x-late', () => { throw new RangeError(); });
  for (const name of ['x-child', 'x-other']) log(document.createElement(name).constructor.name);
  log(String(document.querySelector('x-late').matches(':defined')));
  for (const attempt of [() => new HTMLElement(), () => define('x-late'), () => define('nohyphen')])
    try { attempt(); } catch (error) { log(error.name); }
})));

test('as in Chromium: the parser, templates, built-in classes and declarative shadow roots', withChromium, () => agree(page(`<script>
    customElements.define('x-row', class extends HTMLElement { connectedCallback() { console.log('row', this.id, String(this.children.length)); } });
    customElements.define('x-button', class extends HTMLButtonElement { constructor() { super(); console.log('button'); } }, { extends: 'button' });
  </script><x-row id=a><b></b></x-row><template id=inert><x-row id=b></x-row></template><button is=x-button></button>
  <div id=host><template shadowrootmode=open><x-row id=c><slot></slot></x-row></template>light</div>`, (log) => {
  const { inert, host } = window;
  log(inert.content.firstChild.constructor.name, document.importNode(inert.content, true).firstChild.matches(':defined') + '');
  log(host.outerHTML, host.shadowRoot.innerHTML, `${document.getElementById('c')}`);
  log(document.createElement('button', { is: 'x-button' }).outerHTML);
  host.shadowRoot.innerHTML = '<x-row id=d><i></i></x-row><input>';
  host.shadowRoot.lastChild.focus();
  log(document.activeElement.id, host.shadowRoot.activeElement.localName);
})));

test('as in Chromium: intersections while scrolling', withChromium, () => agree(page('<div style="height: 1000px"></div><div id=box style="height: 100px"></div>', async (log) => {
  let next;
  new IntersectionObserver(([{ isIntersecting, intersectionRatio }]) => next(log(`${isIntersecting} ${intersectionRatio}`)), { threshold: [0.5, 1], rootMargin: '8px' }).observe(window.box);
  for (const place of [0, 475, 508, 0]) await new Promise((resolve) => scrollTo(0, place, (next = resolve)));
})));

test('a race that shows only within a shadow tree is found', () => {
  const report = checkPage(page('<div id=host></div>', () => {
    const root = window.host.attachShadow({ mode: 'closed' });
    setTimeout(() => (root.textContent = 'timer'));
    requestAnimationFrame(() => (root.textContent = 'frame'));
  }));
  assert.deepEqual(report.outcomes.map(({ dom }) => dom.match(/shadowrootmode="closed">(\w+)/)[1]).sort(), ['frame', 'timer']);
});
