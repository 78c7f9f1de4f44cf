// The column for finding things in a large run. It stays open while one steps; on a phone it covers the picture.
import type { ComponentChildren } from 'preact';
import { focusPicture } from '../focus';
import type { SourceFile } from '../formats';
import { IconButton } from '../icons';
import type { Session } from '../session';
import type { Trace } from '../trace';
import { FileTree } from './files';
import type { Draft } from './program';
import { Search } from './search';
import { LaneList, TaskList } from './tasks';

export const drawerTabs = { files: 'Files', tasks: 'Tasks', search: 'Search' };

export interface DrawerProps {
  session: Session;
  trace: Trace;
  files: SourceFile[];
  /** Says that something was picked, which should now be seen. */
  picked: () => void;
}

export function openDrawer(session: Session, panel: string): void {
  if (panel !== session.now.kept.panel) session.keep({ panel, query: undefined, only: undefined });
  // After it has been drawn.
  queueMicrotask(() => document.querySelector<HTMLElement>('.drawer :is(input, .picker)')?.focus());
}

function close(session: Session) {
  session.keep({ panel: undefined });
  focusPicture();
}

export function Sheet({ session, title, children }: { session: Session; title: string; children: ComponentChildren }) {
  const press = (event: KeyboardEvent) => {
    if (event.key !== 'Escape') return;
    event.preventDefault();
    close(session);
  };
  return (
    <section class="panel drawer" aria-label={title} onKeyDown={press}>
      <header><h2>{title}</h2><IconButton icon="close" kind="quiet" label="Close" act={() => { close(session); }} /></header>
      {children}
    </section>
  );
}

/** ↓ leads into the list below it, and Enter picks the row that is marked there. */
export function Query({ session, label }: { session: Session; label: string }) {
  const press = (event: KeyboardEvent) => {
    const list = document.querySelector<HTMLElement>('.drawer .picker');
    if (!list || event.ctrlKey || event.metaKey || (event.key !== 'ArrowDown' && event.key !== 'Enter')) return;
    event.preventDefault();
    list.focus();
    if (event.key === 'Enter') list.querySelector<HTMLElement>('.cursor')?.click();
  };
  return <input type="search" aria-label={label} placeholder={label} spellcheck={false} autocapitalize="off" value={session.kept.query ?? ''}
    onInput={(event) => { session.keep({ query: event.currentTarget.value }); }} onKeyDown={press} />;
}

export function Drawer({ session, trace, draft }: { session: Session; trace: Trace; draft?: Draft }) {
  const { panel = '' } = session.kept;
  const picked = () => {
    const drawer = document.querySelector('.drawer');
    if (drawer && getComputedStyle(drawer).position === 'fixed') close(session);
  };
  const props = { session, trace, files: draft?.program.files ?? trace.files, picked };
  if (panel === 'files') return <FileTree {...props} />;
  if (panel === 'tasks') return <TaskList {...props} />;
  return panel === 'search' ? <Search {...props} /> : <LaneList {...props} />;
}
