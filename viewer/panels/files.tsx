// The program's files as a tree, and which of them stepping passes over.
import { useMemo, useState } from 'preact/hooks';
import { isUnder, withRule } from '../moves';
import { Picker } from '../rows';
import { type DrawerProps, Query, Sheet } from './drawer';

interface Node {
  /** A folder's ends in a slash. */
  path: string;
  label: string;
  depth: number;
  isOpen?: boolean;
}

const byName = new Intl.Collator('en', { numeric: true });

/** The rows that can be seen, folders first. A folder that holds just one other shares its row. */
function flatten(names: string[], isOpen: (folder: string) => boolean, parent = '', depth = 0): Node[] {
  const folders = new Map<string, string[]>();
  const files: string[] = [];
  for (const name of names) {
    const end = name.indexOf('/', parent.length) + 1;
    if (!end) files.push(name);
    else if (!folders.get(name.slice(0, end))?.push(name)) folders.set(name.slice(0, end), [name]);
  }
  const rows = [...folders].sort(([a], [b]) => byName.compare(a, b)).flatMap(([first, inside]) => {
    let path = first;
    for (let next; (next = inside[0].slice(0, inside[0].indexOf('/', path.length) + 1)) && inside.every(startsWith(next)); ) path = next;
    const folder = { path, label: path.slice(parent.length), depth, isOpen: isOpen(path) };
    return [folder, ...(folder.isOpen ? flatten(inside, isOpen, path, depth + 1) : [])];
  });
  return [...rows, ...files.sort((a, b) => byName.compare(a, b)).map((path) => ({ path, label: path.slice(parent.length), depth }))];
}
const startsWith = (start: string) => (name: string) => name.startsWith(start);

export function FileTree({ session, trace, files, picked }: DrawerProps) {
  const { query = '', skip, file } = session.kept;
  const moves = session.movesIn(trace);
  const skipped = useMemo(() => new Set(trace.files.filter((_, index) => moves.skipped[index]).map(({ name }) => name)), [moves]);
  const isSkipped = (path: string) => {
    const inside = trace.files.filter(({ name }) => isUnder(name, path));
    return inside.length > 0 && inside.every(({ name }) => skipped.has(name));
  };
  const [toggled, setToggled] = useState<Record<string, boolean | undefined>>({});
  const [folder, setFolder] = useState<string>();
  const nodes = useMemo(() => {
    const names = files.map(({ name }) => name).filter((name) => name.toLowerCase().includes(query.trim().toLowerCase()));
    const isOpen = (path: string) => toggled[path] ?? (Boolean(query) || !isSkipped(path));
    return flatten(names, isOpen).map((node) => ({ ...node, isSkipped: node.isOpen === undefined ? skipped.has(node.path) : isSkipped(node.path) }));
  }, [files, query, toggled, skipped]);

  const place = trace.placeOf(session.step);
  const shown = file ?? (place && trace.files[place.file].name) ?? '';
  const current = nodes.findLastIndex(({ path }) => isUnder(shown, path));
  const chosen = nodes.find(({ path }) => path === folder) ?? (current < 0 ? undefined : nodes[current]);
  const pick = (index: number) => {
    const { path, isOpen } = nodes[index];
    setFolder(isOpen === undefined ? undefined : path);
    if (isOpen !== undefined) setToggled({ ...toggled, [path]: !isOpen });
    else {
      session.keep({ file: path, line: undefined });
      picked();
    }
  };
  const takeKey = (key: string, index: number) => {
    const { isOpen, depth } = nodes[index];
    if (key !== 'ArrowLeft' && key !== 'ArrowRight') return undefined;
    if (isOpen === (key === 'ArrowLeft')) pick(index);
    else if (key === 'ArrowLeft' && depth) return nodes.findLastIndex((node, at) => at < index && node.depth < depth);
    return isOpen && key === 'ArrowRight' ? index + 1 : index;
  };
  const row = (index: number) => {
    const node = nodes[index];
    const attributes = { 'aria-level': node.depth + 1, 'aria-expanded': node.isOpen, title: node.path, style: { paddingLeft: `${node.depth * 0.8 + 0.4}rem` } };
    return { attributes, content: <><span>{node.label}</span>{node.isSkipped && <small>skipped</small>}</> };
  };
  return (
    <Sheet session={session} title="Files">
      <Query session={session} label="Find a file" />
      {!nodes.length && <p class="more" role="status">No file has that name.</p>}
      <Picker isTree label="Files" count={nodes.length} row={row} pick={pick} takeKey={takeKey} subject={query} current={current < 0 || query ? undefined : current} />
      {chosen && <button onClick={() => { session.keep({ skip: withRule(skip, chosen.path, !chosen.isSkipped) }); }}>{chosen.isSkipped ? 'Step into' : 'Skip'} {chosen.label}</button>}
    </Sheet>
  );
}
