import { useEffect, useState } from 'preact/hooks';
import { content, start } from '../embedded';
import type { Entry } from '../formats';
import { Prose, useVoice } from '../voice';
import { Code } from './code';

function Article({ entry }: { entry: Entry }) {
  const voice = useVoice();
  const { files, options, output } = entry.example;
  return (
    <article class="panel" id={`entry-${entry.id}`} tabIndex={-1}>
      <div>
        <h2><span>{entry.rule}</span> {entry.title}</h2>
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

export function Glossary({ wanted }: { wanted?: string }) {
  const [filter, setFilter] = useState('');
  const simple = (text: string) => text.toLowerCase().replace(/[^a-z0-9]/g, '');
  const entries = content.glossary.filter(({ names, title }) => [title, ...names].some((name) => simple(name).includes(simple(filter))));
  useEffect(() => {
    const article = document.getElementById(`entry-${wanted ?? ''}`);
    article?.scrollIntoView();
    article?.focus({ preventScroll: true });
  }, [wanted]);
  return (
    <main class="glossary">
      <nav aria-label="Entries">
        <input type="search" aria-label="Find a term" placeholder="Find a term" value={filter} onInput={(event) => { setFilter(event.currentTarget.value); }} />
        <ol>{entries.map(({ id, rule, title }) => <li value={rule}><a href={`#glossary/${id}`}>{title}</a></li>)}</ol>
      </nav>
      <div class="articles">
        {start.mode === 'export' && <p class="more">To see the pictures of these examples, run <code>gyre serve</code>.</p>}
        {entries.map((entry) => <Article key={entry.id} entry={entry} />)}
        {!entries.length && <p>No entry has that name.</p>}
      </div>
    </main>
  );
}
