// The left column: the program's files, in an editor if the page can run them.
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Editor, EditorEvents, Mark } from '../editor';
import type { Program, SourceFile } from '../formats';
import type { Session } from '../session';
import { useVoice } from '../voice';
import { Code } from './code';

export interface Draft {
  program: Program;
  change: (program: Program) => void;
  run: () => void;
  click: (selector: string) => void;
}

const kinds = { '.js': 'Script', '.mjs': 'Module', '.cjs': 'CommonJS', '.ts': 'TypeScript', '.html': 'Page' };

function Editing({ file, mark, events }: { file: SourceFile; mark?: Mark; events: EditorEvents }) {
  const box = useRef<HTMLDivElement>(null);
  const editor = useRef<Editor | undefined>(undefined);
  const latest = useRef(events);
  latest.current = events;
  useLayoutEffect(() => {
    if (box.current) editor.current = window.createEditor(box.current, file, () => latest.current);
    return () => editor.current?.destroy();
  }, [file.name]);
  useLayoutEffect(() => editor.current?.setText(file.text), [file.text]);
  useLayoutEffect(() => editor.current?.mark(mark), [file, mark?.line, mark?.range[0], mark?.range[1]]);
  return <div class="editor" ref={box} />;
}

/** Splits at each "--", so that a value may hold spaces: `--click ul li --hidden`. */
const parseOptions = (text: string) =>
  text.split(/\s+(?=--)/).map((option) => option.trim().replace(/^(--[\w-]+)\s+/, '$1=')).filter(Boolean);

function Settings({ draft: { program, change, run }, busy }: { draft: Draft; busy: boolean }) {
  const [entry, ...others] = program.files;
  const extension = /\.\w+$/.exec(entry.name)?.[0] ?? '';
  const isHost = (option: string) => option.startsWith('--host=');
  const [host, rest] = [program.options.filter(isHost), program.options.filter((option) => !isHost(option))];
  const setKind = (to: string) => {
    change({ ...program, files: [{ ...entry, name: entry.name.replace(/(\.\w+)?$/, to) }, ...others] });
  };
  const setOptions = (options: string[]) => {
    change({ ...program, options });
  };
  const onNode = host.length ? host[0] === '--host=node' : extension === '.cjs';
  return (
    <div class="settings">
      <button class="primary" onClick={run} aria-busy={busy} title="Ctrl+Enter">{busy ? 'Running…' : 'Run'}</button>
      <select aria-label="Kind of file" value={extension} onChange={(event) => { setKind(event.currentTarget.value); }}>
        {Object.entries(kinds).map(([value, name]) => <option value={value}>{name}</option>)}
      </select>
      <select aria-label="Host" value={onNode ? 'node' : 'browser'} onChange={(event) => { setOptions([`--host=${event.currentTarget.value}`, ...rest]); }}>
        <option value="browser">Browser</option>
        <option value="node">Node</option>
      </select>
      <input aria-label="Options" placeholder="options" title="Such as --hidden or --click button" spellcheck={false} value={rest.join(' ')}
        onChange={(event) => { setOptions([...host, ...parseOptions(event.currentTarget.value)]); }} />
    </div>
  );
}

export function ProgramPanel({ session, draft, following }: { session: Session; draft?: Draft; following: boolean }) {
  const { shown, step, seek } = session;
  const trace = shown?.trace;
  const files: SourceFile[] = draft?.program.files ?? trace?.files ?? [];
  const place = following ? trace?.placeOf(step) : undefined;
  const running = place && trace?.files[place.file].name;
  const [picked, setPicked] = useState('');
  useLayoutEffect(() => {
    if (running) setPicked(running);
  }, [running, step]);
  const file = files.find(({ name }) => name === picked) ?? files.at(0);
  const traced = trace?.files.findIndex(({ name, text }) => name === file?.name && text === file.text) ?? -1;
  const mark = trace && place?.file === traced ? { line: place.line, range: trace.range(place) } : undefined;
  const edited = draft && shown?.runner.program && JSON.stringify(draft.program) !== JSON.stringify(shown.runner.program);
  const label = useVoice().label('code');
  if (!file) return null;

  const pickLine = (line: number) => {
    seek((from) => trace?.nextRunOf(traced, line, from) ?? from);
  };
  const submitLine = (event: KeyboardEvent) => {
    if (event.key === 'Enter' && event.target instanceof HTMLInputElement) pickLine(Number(event.target.value));
  };
  const change = (text: string) => {
    draft?.change({ ...draft.program, files: files.map((each) => (each === file ? { ...file, text } : each)) });
  };
  const addFile = () => {
    const name = prompt('Name of the new file', 'worker.js')?.trim();
    if (!name) return;
    if (!files.some((each) => each.name === name)) draft?.change({ ...draft.program, files: [...files, { name, text: '' }] });
    setPicked(name);
  };
  return (
    <section class="panel code" aria-label={label}>
      <header>
        <h2>{label}</h2>
        <div class="files">
          {files.map(({ name }) => <button aria-pressed={name === file.name} onClick={() => { setPicked(name); }}>{name}</button>)}
          {draft && <button aria-label="Add a file" title="Add a file" onClick={addFile}>+</button>}
        </div>
        {following && <input id="line" inputMode="numeric" placeholder="Line" aria-label="Jump to the next run of line" onKeyDown={submitLine} />}
      </header>
      {draft ? <Editing file={file} mark={mark} events={{ change, run: draft.run, pickLine }} /> : <Code file={file} mark={mark} pickLine={pickLine} />}
      {edited && <p class="edited" role="status">Edited: run it again to update the picture.</p>}
      {draft && <Settings draft={draft} busy={session.busy} />}
    </section>
  );
}
