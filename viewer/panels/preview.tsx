// The page as it was last painted. No script runs in it, and it can load nothing.
import { useMemo } from 'preact/hooks';
import { countUpTo } from '../spans';
import type { Trace } from '../trace';
import { useVoice } from '../voice';

/** The sandbox and the policy stop scripts and requests; these would only be tried in vain. */
function quieten(html: string): string {
  const page = new DOMParser().parseFromString(html, 'text/html');
  for (const element of page.querySelectorAll('link, meta, base, script, iframe, frame, object, embed'))
    for (const name of ['href', 'rel', 'src', 'srcdoc', 'data', 'http-equiv']) element.removeAttribute(name);
  for (const link of page.querySelectorAll('a[href], area[href]')) link.setAttribute('href', 'about:srcdoc#');
  return `<!doctype html>${page.documentElement.outerHTML}`;
}

function selectorOf(element: Element): string {
  const { id, localName, parentElement, ownerDocument } = element;
  if (/^[a-z][\w-]*$/i.test(id) && ownerDocument.getElementById(id) === element) return `#${id}`;
  if (!parentElement || element === ownerDocument.body) return localName;
  return `${selectorOf(parentElement)}>:nth-child(${[...parentElement.children].indexOf(element) + 1})`;
}

export function Preview({ trace, step, click }: { trace: Trace; step: number; click?: (selector: string) => void }) {
  const voice = useVoice();
  const painted = trace.pages[countUpTo(trace.pages, step) - 1] as number | undefined;
  const html = painted === undefined ? '' : trace.string(trace.step(painted).subject);
  const page = useMemo(() => quieten(html), [html]);
  const latest = useMemo<{ click?: typeof click }>(() => ({}), []);
  latest.click = click;
  const listen = ({ currentTarget: frame }: { currentTarget: HTMLIFrameElement }) => {
    frame.contentDocument?.addEventListener('click', (event) => {
      event.preventDefault();
      latest.click?.(selectorOf(event.target as Element));
    });
  };
  const hint = click ? 'Click it to add a click' : 'As last painted';
  return (
    <section class={painted === step ? 'panel preview fresh-paint' : 'panel preview'}>
      <header>
        <h2>{voice.label('page')}</h2>
        <span class="more">{painted === undefined ? 'Not painted yet' : hint}</span>
      </header>
      {/* A new frame each time, since a change of srcdoc would enter the browser's history. */}
      <iframe key={page} title="The page, as last painted" sandbox="allow-same-origin" srcdoc={page} onLoad={listen} />
    </section>
  );
}
