// Saves the step that is shown as a PNG. The browser itself draws a copy of the page, inside an SVG image.
import type { Session } from './session';

const [SCALE, MARGIN] = [2, 10];

/** An image has its own size and colour scheme, so what depends on those is fixed as it is now. */
function styleOfImage(): HTMLStyleElement {
  const written = [...document.querySelectorAll('style')].map(({ textContent }) => textContent);
  const adopted = document.adoptedStyleSheets.flatMap((sheet) => [...sheet.cssRules].map(({ cssText }) => cssText));
  const root = getComputedStyle(document.documentElement);
  const values = [...root].filter((name) => name.startsWith('--')).map((name) => `${name}: ${root.getPropertyValue(name)};`);
  const fixed = `:root { ${values.join('')} font-size: ${root.fontSize}; --vh: ${innerHeight / 100}px }`;
  return Object.assign(document.createElement('style'), { textContent: [...written, ...adopted, fixed].join('\n') });
}

/** XML has no way to write most control characters, or half of a pair of surrogates. */
const writable = (xml: string) => xml.replace(/[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu, '\ufffd');

async function draw(contents: Node[], width: number, height: number): Promise<HTMLImageElement> {
  const inside = contents.map((node) => new XMLSerializer().serializeToString(node)).join('');
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}"><foreignObject width="100%" height="100%">${inside}</foreignObject></svg>`;
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(writable(svg))}`;
  await image.decode();
  return image;
}

/** A copy is not scrolled, so its contents are moved instead. */
function copyOf(original: HTMLElement): HTMLElement {
  const copy = original.cloneNode(true) as HTMLElement;
  const copies = copy.querySelectorAll<HTMLElement>('*');
  original.querySelectorAll('*').forEach(({ scrollLeft, scrollTop }, index) => {
    if (!scrollLeft && !scrollTop) return;
    copies[index].style.overflow = 'hidden';
    for (const child of copies[index].children) (child as HTMLElement).style.translate = `${-scrollLeft}px ${-scrollTop}px`;
  });
  return copy;
}

/** A page's own names and comments need not be XML. */
function copyOfPage({ documentElement }: Document): HTMLElement {
  const copy = copyOf(documentElement);
  const walker = copy.ownerDocument.createTreeWalker(copy, NodeFilter.SHOW_COMMENT);
  while (walker.nextNode()) walker.currentNode.nodeValue = '';
  for (const element of [copy, ...copy.querySelectorAll('*')]) {
    for (const name of element.getAttributeNames()) if (!/^(?!xmlns)[a-z_][\w.-]*$/i.test(name)) element.removeAttribute(name);
    if (element.localName.includes(':')) element.replaceWith(...element.childNodes);
  }
  return copy;
}

/** Where the stage scrolls beside the code, the copy is higher and shows all of it. */
function copyOfWorkspace(workspace: HTMLElement): { app: HTMLElement; height: number } {
  const copy = copyOf(workspace);
  const { scrollHeight = 0, clientHeight = 0 } = workspace.querySelector('.stage') ?? {};
  const height = workspace.offsetHeight + scrollHeight - clientHeight;
  if (scrollHeight > clientHeight) {
    for (const part of copy.querySelectorAll<HTMLElement>('.stage > *')) part.style.translate = '';
    for (const side of copy.querySelectorAll<HTMLElement>('.side')) side.style.height = `${clientHeight}px`;
  }
  const app = Object.assign(document.createElement('div'), { id: 'app', className: `${workspace.parentElement?.className ?? ''} saved` });
  app.style.cssText = `min-height: 0; height: ${height}px`;
  app.append(copy);
  return { app, height };
}

async function drawWorkspace(workspace: HTMLElement): Promise<HTMLCanvasElement> {
  const box = workspace.getBoundingClientRect();
  // The drawer is left out.
  const left = workspace.querySelector('.drawer + .side')?.getBoundingClientRect().left ?? 0;
  const hidden = Math.max(0, left - box.left - MARGIN);
  const { app, height } = copyOfWorkspace(workspace);

  const canvas = Object.assign(document.createElement('canvas'), { width: (box.width - hidden) * SCALE, height: (height + MARGIN) * SCALE });
  const pen = canvas.getContext('2d');
  if (!pen) throw new Error('This browser cannot draw an image.');
  pen.scale(SCALE, SCALE);
  pen.translate(-hidden, 0);
  pen.fillStyle = getComputedStyle(document.body).backgroundColor;
  pen.fillRect(0, 0, box.width, height + MARGIN);
  // The image is as high as the window if it can be, so that the same rules of layout apply.
  pen.drawImage(await draw([styleOfImage(), app], box.width, Math.max(height, innerHeight)), 0, MARGIN);
  for (const frame of workspace.querySelectorAll('iframe')) {
    const { x, y } = frame.getBoundingClientRect();
    if (frame.contentDocument && frame.clientWidth)
      pen.drawImage(await draw([copyOfPage(frame.contentDocument)], frame.clientWidth, frame.clientHeight), x - box.x + frame.clientLeft, y - box.y + frame.clientTop + MARGIN);
  }
  return canvas;
}

export async function saveImage({ now: { shown, step }, fail }: Session): Promise<void> {
  const workspace = document.querySelector<HTMLElement>('.workspace');
  if (!workspace || !shown) return;
  const name = shown.trace.files.at(0)?.name.replace(/^.*\/|\.\w+$/g, '') ?? 'gyre';
  try {
    const href = (await drawWorkspace(workspace)).toDataURL();
    Object.assign(document.createElement('a'), { href, download: `${name}-step-${step + 1}.png` }).click();
  } catch (error) {
    fail(`The image could not be made. ${String(error)}`);
  }
}
