// Builds a painted page, element for element. A browser's parser would not do: it adds and moves
// elements that script is free to put anywhere, and a selector would then count the wrong ones.
const HTML = 'http://www.w3.org/1999/xhtml';
const FOREIGN: Record<string, string | undefined> = { svg: 'http://www.w3.org/2000/svg', math: 'http://www.w3.org/1998/Math/MathML' };
const VOID = /^(area|base|basefont|bgsound|br|col|embed|frame|hr|img|input|keygen|link|meta|param|source|track|wbr)$/;
const RAW = /^(style|xmp|plaintext)$/;
const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', nbsp: '\u00a0' };
/** The sandbox and the policy stop scripts and requests; these would only be tried in vain. */
const LOADERS = /^(link|meta|base|script|iframe|frame|object|embed)$/;
const LOADING = /^(href|rel|src|srcdoc|data|http-equiv)$/i;

const unescape = (text: string) => text.replace(/&(amp|lt|gt|quot|nbsp);/g, (_, name: string) => ENTITIES[name]);

/** Script and the parser allow names that these methods refuse. */
function tolerating<T>(attempt: () => T): T | undefined {
  try {
    return attempt();
  } catch {
    return undefined;
  }
}

/** As attributes where it can be, since those are what a copy of the page keeps. */
function applyState(element: Element, state: Map<string, string>): void {
  const value = state.get('.value');
  if (value !== undefined && element.localName === 'textarea') element.textContent = value;
  else if (value !== undefined) element.setAttribute('value', value);
  if (element.localName === 'input') {
    element.toggleAttribute('checked', state.has('.checked'));
    (element as HTMLInputElement).indeterminate = state.has('.indeterminate');
  }
  if (element.localName === 'option') element.toggleAttribute('selected', state.has('.selected'));
}

function createElement(page: Document, parent: Element | undefined, name: string, attributes: Map<string, string>, sheets: string[]): Element {
  const namespace = FOREIGN[name] ?? (!parent || parent.localName === 'foreignObject' ? HTML : parent.namespaceURI);
  const sheet = name === 'link' ? attributes.get('.sheet') : undefined;
  const css = sheet ? sheets[Number(sheet)] : name === 'adopted-sheets' ? attributes.get('.css') : undefined;
  const element = tolerating(() => page.createElementNS(namespace, css === undefined ? name : 'style')) ?? page.createElement('span');
  if (css !== undefined) element.textContent = css;
  for (const [key, value] of attributes) {
    if (key.startsWith('.') || (LOADERS.test(name) && LOADING.test(key))) continue;
    const isLink = /^(a|area)$/.test(name) && key.endsWith('href');
    tolerating(() => { element.setAttribute(key.replace('xlink:', ''), isLink ? 'about:srcdoc#' : value); });
  }
  return element;
}

/** `html` is the string of a paint, and `page` a document in which no script can run. */
export function buildPage(page: Document, html: string, sheets: string[]): Element {
  const token = /<(\/?)([^\s>]+)((?: [^\s>][^\s=>]*(?:="[^"]*")?)*)>|[^<]+/g;
  const open: { element: Element | ShadowRoot; attributes: Map<string, string> }[] = [];
  let root: Element | undefined;
  const close = () => {
    const closed = open.pop();
    if (closed && 'localName' in closed.element) applyState(closed.element, closed.attributes);
  };
  for (let found; (found = token.exec(html)); ) {
    const [text, slash, name = '', rest = ''] = found as (string | undefined)[];
    const parent = open.at(-1)?.element;
    if (!name) parent?.append(unescape(text ?? ''));
    else if (slash) close();
    else if (name !== '!DOCTYPE') {
      const attributes = new Map(Array.from(rest.matchAll(/ (\S[^\s=]*)(?:="([^"]*)")?/g), (pair) => [pair[1], unescape(pair.at(2) ?? '')]));
      const shadow = name === 'template' && attributes.has('shadowrootmode') && tolerating(() => (parent as Element).attachShadow({ mode: 'open', clonable: true }));
      if (shadow) {
        open.push({ element: shadow, attributes });
        continue;
      }
      const element = createElement(page, parent && 'localName' in parent ? parent : undefined, name, attributes, sheets);
      root ??= element;
      parent?.append(element);
      open.push({ element, attributes });
      if (element.namespaceURI !== HTML) continue;
      if (VOID.test(name)) close();
      if (!RAW.test(name)) continue;
      const end = Math.max(token.lastIndex, html.indexOf(`</${name}>`, token.lastIndex));
      element.textContent = html.slice(token.lastIndex, end);
      token.lastIndex = end;
    }
  }
  return root ?? page.createElement('html');
}

/** What the page has that a trace does not hold. */
export function leftOut(root: Element): string[] {
  const css = Array.from(root.querySelectorAll('style, [style]'), (each) => (each.localName === 'style' ? each.textContent : each.getAttribute('style'))).join('');
  const kinds = {
    images: root.querySelector('img[src]:not([src^="data:"]), video') ?? /url\(\s*(?!["']?(data:|#))/.test(css),
    frames: root.querySelector('iframe, object, embed'),
    canvases: root.querySelector('canvas'),
    'imported styles': css.includes('@import'),
  };
  return Object.entries(kinds).flatMap(([name, isThere]) => (isThere ? name : []));
}
