// A teacher's notes as HTML. Markup in them stays text, and links lead to the lessons that they name.
import { micromark } from 'micromark';
import { gfmTable, gfmTableHtml } from 'micromark-extension-gfm-table';
import { formatAddress, unescaped } from './address';
import type { Lesson } from './formats';
import { course } from './sources';

export const linkTo = ({ id }: Lesson) => formatAddress({ source: `lesson/${id}`, kept: {} });

/** The path in the course's folder that a link in the file `from` means. */
function resolve(link: string, from: string): string | undefined {
  const url = URL.parse(link, `course:/${from.split('/').map(encodeURIComponent).join('/')}`);
  return url?.protocol === 'course:' && !link.startsWith('#') ? unescaped(url.pathname.slice(1)) : undefined;
}

function render({ id, title, notes }: Lesson): { title: string; html: string } {
  const template = document.createElement('template');
  template.innerHTML = micromark(notes?.text ?? '', { extensions: [gfmTable()], htmlExtensions: [gfmTableHtml()] });
  const { content: page } = template;
  for (const image of page.querySelectorAll('img')) {
    const address = image.getAttribute('src') ?? '';
    const data = course?.images[resolve(address, notes?.name ?? '') ?? ''];
    // The page fetches nothing, so any other image is a link.
    if (data) image.src = data;
    else image.replaceWith(Object.assign(document.createElement('a'), { href: address, textContent: image.alt || address }));
  }
  for (const link of page.querySelectorAll('a')) {
    // One that could run a script has been emptied.
    const address = link.getAttribute('href');
    const path = address ? resolve(address, notes?.name ?? '') : undefined;
    const folder = path?.replace(/\/?$/, '/') ?? '';
    const lesson = path && course?.lessons.find((each) => [each.id, each.notes?.name].some((name) => name === path || name?.startsWith(folder)));
    if (lesson) link.href = linkTo(lesson);
    else if (!address) link.removeAttribute('href');
    link.rel = 'noreferrer';
  }
  for (const block of page.querySelectorAll('pre')) block.tabIndex = 0;
  const heading = page.firstElementChild?.matches('h1, h2') ? page.firstElementChild : undefined;
  if (!title || title === heading?.textContent) heading?.remove();
  const name = id.replace(/\/(main|index|readme)\.\w+$|\.\w+$/i, '').replace(/^.*\//, '');
  return { title: [title, heading?.textContent.trim()].find(Boolean) ?? name, html: template.innerHTML };
}

const rendered = new WeakMap<Lesson, ReturnType<typeof render>>();

export function notesOf(lesson: Lesson): ReturnType<typeof render> {
  const notes = rendered.get(lesson) ?? render(lesson);
  rendered.set(lesson, notes);
  return notes;
}
