// The list of programs to open: the reader's own, and the glossary's.
import { useState } from 'preact/hooks';
import { formatAddress } from '../address';
import { listDrafts, removeDraft, type StoredDraft } from '../drafts';
import { content, start } from '../embedded';
import { IconButton } from '../icons';
import { shorten } from '../voice';
import { Dialog } from './dialog';

export const BLANK = { files: [{ name: 'main.js', text: '' }], options: [] };

function Drafts() {
  const [drafts, setDrafts] = useState(listDrafts);
  const remove = (id: string, name: string) => {
    if (!confirm(`Remove “${name}” for good?`)) return;
    removeDraft(id);
    setDrafts(listDrafts());
  };
  const row = ({ id, savedAt, program: { files } }: StoredDraft) => {
    const name = shorten(/\S.*/.exec(files[0].text)?.[0] ?? files[0].name, 60);
    const when = new Date(savedAt).toLocaleString('en', { dateStyle: 'medium', timeStyle: 'short' });
    return (
      <li key={id}>
        <a href={`#draft/${id}`}><code>{name}</code><small>{when} · {files.length > 1 ? `${files.length} files` : files[0].name}</small></a>
        <IconButton icon="close" kind="quiet" label={`Remove ${name}`} act={() => { remove(id, name); }} />
      </li>
    );
  };
  return (
    <section class="drafts" role="group" aria-label="Your programs">
      <h3>Your programs</h3>
      <ul><li><a href={formatAddress({ program: BLANK, kept: {} })}>New program</a></li>{drafts.map(row)}</ul>
    </section>
  );
}

function moveFocus(event: KeyboardEvent & { currentTarget: HTMLElement }) {
  const links = [...event.currentTarget.querySelectorAll('a')];
  const at = links.findIndex((link) => link.parentElement?.contains(document.activeElement));
  const to = ({ ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: -1 } as Record<string, number | undefined>)[event.key];
  if (to === undefined) return;
  event.preventDefault();
  links.at(to % links.length)?.focus();
}

export function Examples() {
  const [isOpen, setOpen] = useState(false);
  const press = (event: KeyboardEvent) => {
    if (event.key !== 'ArrowDown') return;
    event.preventDefault();
    setOpen(true);
  };
  return (
    <>
      <button aria-haspopup="dialog" onClick={() => { setOpen(true); }} onKeyDown={press}>Examples</button>
      {isOpen && (
        <Dialog title="Open a program" closed={() => { setOpen(false); }}>
          <div class="menu" onKeyDown={moveFocus}>
            {start.mode === 'playground' && <Drafts />}
            <section>
              <h3>Examples</h3>
              <ul>{content.glossary.map(({ id, title }, index) => <li><a href={`#example/${id}`} data-first={index ? undefined : ''}>{index + 1}. {title}</a></li>)}</ul>
            </section>
          </div>
        </Dialog>
      )}
    </>
  );
}
