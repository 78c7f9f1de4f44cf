// The page as it was last painted. No script runs in it, and it can load nothing.
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { focusPicture } from '../focus';
import { buildPage, leftOut } from '../painted';
import { countUpTo } from '../spans';
import type { Trace } from '../trace';
import { useVoice } from '../voice';

function selectorOf(element: Element): string {
  const { id, localName, parentElement, ownerDocument } = element;
  const root = element.getRootNode() as Document | ShadowRoot;
  const host = root === ownerDocument ? '' : `${selectorOf((root as ShadowRoot).host)} >>> `;
  if (/^[a-z][\w-]*$/i.test(id) && root.getElementById(id) === element) return `${host}#${id}`;
  const place = `:nth-child(${[...(parentElement ?? root).children].indexOf(element) + 1})`;
  if (host && !parentElement) return `${host}${place}:not(* *)`;
  return !parentElement || element === ownerDocument.body ? localName : `${selectorOf(parentElement)}>${place}`;
}

export function Preview({ trace, step, click }: { trace: Trace; step: number; click?: (selector: string) => void }) {
  const voice = useVoice();
  const painted = trace.pages[countUpTo(trace.pages, step) - 1] as number | undefined;
  const html = painted === undefined ? '' : trace.string(trace.step(painted).subject);
  const [page, setPage] = useState<Document | null>(null);
  const [missing, setMissing] = useState('');
  const latestClick = useRef(click);
  latestClick.current = click;
  useLayoutEffect(() => {
    if (!page) return;
    const root = buildPage(page, html, trace.raw.sheets?.map((sheet) => trace.string(sheet)) ?? []);
    page.documentElement.replaceWith(root);
    setMissing(leftOut(root).join(', '));
  }, [page, html, trace]);
  const adopt = ({ currentTarget: { contentDocument } }: { currentTarget: HTMLIFrameElement }) => {
    contentDocument?.addEventListener('click', (event) => {
      event.preventDefault();
      focusPicture();
      latestClick.current?.(selectorOf(event.composedPath()[0] as Element));
    });
    // What a reader typed or chose here would pass for something that the program did.
    for (const type of ['beforeinput', 'mousedown']) contentDocument?.addEventListener(type, (event) => { event.preventDefault(); });
    setPage(contentDocument);
  };
  const hint = click ? 'Click it to add a click' : 'As last painted';
  return (
    <section class={painted === step ? 'panel preview fresh-paint' : 'panel preview'}>
      <header>
        <h2>{voice.label('page')}</h2>
        <span class="more">{painted === undefined ? 'Not painted yet' : hint}{missing && `. Not shown: ${missing}`}</span>
      </header>
      <iframe title="The page, as last painted" sandbox="allow-same-origin" srcdoc="<!doctype html>" onLoad={adopt} />
    </section>
  );
}
