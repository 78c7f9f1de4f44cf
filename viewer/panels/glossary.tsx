import { useLayoutEffect } from 'preact/hooks';
import { content, start } from '../embedded';
import type { Entry } from '../formats';
import type { Session } from '../session';
import { Prose, useVoice } from '../voice';
import { Code } from './code';

function Article({ entry, read }: { entry: Entry; read: () => void }) {
  const voice = useVoice();
  const { files, options, output } = entry.example;
  return (
    <article class="panel" id={`entry-${entry.id}`} tabIndex={-1} onClick={read}>
      <div>
        <h2><span>{content.glossary.indexOf(entry) + 1}</span> {entry.title}</h2>
        <p><Prose text={entry[voice.name]} /></p>
        {voice.name === 'spec' && <ul>{entry.links.map(({ text, url }) => <li><a href={url} rel="noreferrer">{text}</a></li>)}</ul>}
        {start.mode !== 'export' && <a class="button primary" href={`#example/${entry.id}`} aria-label={`See the picture: ${entry.title}`}>See the picture</a>}
      </div>
      <div>
        {files.map((file) => <>{files.length > 1 && <p class="more">{file.name}</p>}<Code file={file} /></>)}
        <details>
          <summary>What it prints{options.length > 0 && <> with <code>{options.join(' ')}</code></>}</summary>
          <samp>{output.join('\n')}</samp>
        </details>
      </div>
    </article>
  );
}

/** It opens at the entry that is wanted. From then on the address names the one that is being read. */
export function Glossary({ wanted, session }: { wanted?: string; session: Session }) {
  const { term: filter = '' } = session.kept;
  const read = (id?: string) => {
    const view = id ? `glossary/${id}` : 'glossary';
    if (session.now.kept.view?.startsWith('glossary') && session.now.kept.view !== view) session.keep({ view });
  };
  const simple = (text: string) => text.toLowerCase().replace(/[^a-z0-9]/g, '');
  const entries = content.glossary.filter(({ names, title }) => [title, ...names].some((name) => simple(name).includes(simple(filter))));
  const articleOf = (id = '') => document.getElementById(`entry-${id}`);
  useLayoutEffect(() => {
    if (wanted && !articleOf(wanted)) session.keep({ term: undefined });
    queueMicrotask(() => {
      articleOf(wanted)?.scrollIntoView();
      articleOf(wanted)?.focus({ preventScroll: true });
    });
    const isInView = (id?: string) => {
      const box = articleOf(id)?.getBoundingClientRect();
      return box && box.bottom > innerHeight / 4 && box.top < innerHeight * 0.9;
    };
    const scroll = () => {
      if (!isInView(session.now.kept.view?.split('/')[1])) read(content.glossary.find(({ id }) => isInView(id))?.id);
    };
    addEventListener('scroll', scroll, true);
    return () => { removeEventListener('scroll', scroll, true); };
  }, []);
  return (
    <main class="glossary">
      <nav aria-label="Entries">
        <input type="search" aria-label="Find a term" placeholder="Find a term" value={filter} onInput={(event) => { session.keep({ view: 'glossary', term: event.currentTarget.value }); }} />
        <ol>{entries.map((each) => <li value={content.glossary.indexOf(each) + 1}><a href={`#glossary/${each.id}`}>{each.title}</a></li>)}</ol>
      </nav>
      <div class="articles">
        {start.mode === 'export' && <p class="more">To see the pictures of these examples, run <code>gyre serve</code>.</p>}
        {entries.map((entry) => <Article key={entry.id} entry={entry} read={() => { read(entry.id); }} />)}
        {!entries.length && <p>No entry has that name.</p>}
      </div>
    </main>
  );
}
