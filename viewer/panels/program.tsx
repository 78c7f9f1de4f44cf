// The program's files, one at a time: in an editor if the page can run them.
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { isSameProgram } from '../address';
import type { Editor, EditorEvents, Mark } from '../editor';
import { focusPicture } from '../focus';
import type { Program, SourceFile } from '../formats';
import { IconButton } from '../icons';
import { withRule } from '../moves';
import type { Session } from '../session';
import { NONE, type Place, STEP_FIELDS } from '../tables';
import type { Trace } from '../trace';
import { useVoice } from '../voice';
import { Code } from './code';
import { Enlarge } from './console';
import { openDrawer } from './drawer';
import { FileDialog, type FileRequest } from './file';
import { Settings } from './settings';

export interface Draft {
  program: Program;
  /** With `keepsEarlier`, the program as it was can still be opened. */
  change: (program: Program, keepsEarlier?: boolean) => void;
  run: () => void;
  click: (selector: string) => void;
}

/** With more files, or longer names, only the one that is shown has a tab. */
const [MOST_TABS, MOST_TAB_LETTERS] = [3, 28];

function Editing({ file, mark, found, events }: { file: SourceFile; mark?: Mark; found?: number; events: EditorEvents }) {
  const box = useRef<HTMLDivElement>(null);
  const editor = useRef<Editor | undefined>(undefined);
  const latest = useRef(events);
  latest.current = events;
  useLayoutEffect(() => {
    if (box.current) editor.current = window.createEditor(box.current, () => latest.current);
    return () => editor.current?.destroy();
  }, []);
  useLayoutEffect(() => editor.current?.show(file), [file.name, file.text]);
  useLayoutEffect(() => editor.current?.mark(mark, found), [file, mark?.line, mark?.range[0], mark?.range[1], found]);
  return <div class="editor" ref={box} />;
}

function Tabs({ session, files, file, ask }: { session: Session; files: SourceFile[]; file: SourceFile; ask?: (request: FileRequest) => void }) {
  const fit = files.length <= MOST_TABS && files.map(({ name }) => name).join('').length <= MOST_TAB_LETTERS;
  const tab = ({ name }: SourceFile) => {
    const menu = (event: Event, removes = false) => {
      if (ask) event.preventDefault();
      ask?.({ name, removes });
    };
    return (
      <button key={fit ? name : ''} title={name} aria-pressed={name === file.name} onClick={() => { session.keep({ file: name, line: undefined }); }}
        onDblClick={menu} onContextMenu={menu} onKeyDown={(event) => { if (event.key === 'F2' || event.key === 'Delete') menu(event, event.key === 'Delete'); }}>
        <bdi>{name}</bdi>
      </button>
    );
  };
  return (
    <div class="files">
      {fit ? files.map(tab) : tab(file)}
      {!fit && files.length > 1 && <button class="link" onClick={() => { openDrawer(session, 'files'); }}>{files.length.toLocaleString('en')} files</button>}
      {ask && <IconButton icon="more" kind="quiet" label={`Rename or remove ${file.name}`} act={() => { ask({ name: file.name }); }} />}
      {ask && <IconButton icon="add" kind="quiet" label="Add a file" act={() => { ask({}); }} />}
    </div>
  );
}

/** Where the code is followed to. When skipped code acts on the loop, that is the line that called it, if any did. */
function followedPlace(session: Session, trace: Trace, place: Place): Pick<Place, 'file' | 'line'> | undefined {
  const moves = session.movesIn(trace);
  if (!moves.skipped[place.file] || moves.isSkipped(session.step)) return place;
  return trace.stack(session.step, 200).frames.find(({ file }) => file in moves.skipped && !moves.skipped[file]);
}

/** Between tasks no code runs, and the file that last did stays. Before any has, it is the first that will. */
function lastFile(session: Session, trace: Trace, step: number): number {
  const { skipped } = session.movesIn(trace);
  const { steps, sites } = trace.raw;
  if (!step && !skipped[0]) return 0;
  for (let distance = 0; distance < trace.length; distance++) {
    const site = steps[(distance <= step ? step - distance : distance) * STEP_FIELDS + 3];
    if (site !== NONE && !skipped[sites[site * 5]]) return sites[site * 5];
  }
  return 0;
}

export function ProgramPanel({ session, draft, following }: { session: Session; draft?: Draft; following: boolean }) {
  const { shown, step, kept } = session;
  const trace = shown?.trace;
  const files: SourceFile[] = draft?.program.files ?? trace?.files ?? [];
  const named = (wanted?: string) => files.find(({ name }) => name === wanted) ?? trace?.files.find(({ name }) => name === wanted);
  const place = following ? trace?.placeOf(step) : undefined;
  const followed = trace && place && followedPlace(session, trace, place);
  const last = trace?.files[followed?.file ?? lastFile(session, trace, following ? step : 0)] as SourceFile | undefined;
  const file = named(kept.file) ?? named(last?.name) ?? files.at(0);
  const traced = useMemo(() => trace?.files.findIndex(({ name, text }) => name === file?.name && text === file.text.replaceAll('\r\n', '\n')) ?? -1, [trace, file]);
  const [request, setRequest] = useState<FileRequest>();
  const [remark, setRemark] = useState('');
  useLayoutEffect(() => { setRemark(''); }, [step, file]);
  const label = useVoice().label('code');
  if (!file) return null;

  const mark = trace && place?.file === traced ? { line: place.line, range: trace.range(place) } : undefined;
  const caller = !mark && followed?.file === traced ? followed.line : undefined;
  const found = /^[1-9]\d*$/.test(kept.line ?? '') ? Number(kept.line) : caller;
  const elsewhere = trace && place && trace.files[place.file].name !== file.name && { file: trace.files[place.file].name, line: String(place.line) };
  const edited = draft && shown?.runner.program && !isSameProgram(draft.program, shown.runner.program);
  const isSkipped = trace && session.movesIn(trace).skipped[traced];

  const pickLine = (line: number) => {
    const next = trace?.nextRunOf(traced, line, step);
    const count = file.text.replace(/\n$/, '').split('\n').length;
    if (next !== undefined) session.seek(next);
    else if (!(line >= 1 && line <= count)) setRemark(`Give a line from 1 to ${count.toLocaleString('en')}.`);
    else if (traced < 0 && edited) setRemark('This code has not run yet.');
    else {
      setRemark(`No statement that starts on line ${line} runs${trace?.marks.length ? ' in the part that was recorded' : ''}.`);
      session.keep({ file: file.name, line: String(line) });
    }
  };
  const submitLine = (event: KeyboardEvent & { currentTarget: HTMLInputElement }) => {
    if (event.key !== 'Enter' || event.ctrlKey || event.metaKey) return;
    const line = Number(event.currentTarget.value);
    event.currentTarget.value = '';
    focusPicture();
    pickLine(line);
  };
  const hold = () => { session.keep({ file: file.name, line: undefined }); };
  const change = (text: string) => {
    hold();
    draft?.change({ ...draft.program, files: files.map((each) => (each.name === file.name ? { ...file, text } : each)) });
  };
  return (
    <section class="panel code" aria-label={label}>
      <header>
        <h2>{label}</h2>
        <Tabs session={session} files={files} file={file} ask={draft && files.includes(file) ? setRequest : undefined} />
        {following && trace && trace.files.length > 1 && traced >= 0 && (
          <button class="skip" aria-pressed={isSkipped} title="Pass over this file’s code when stepping" onClick={() => { session.keep({ skip: withRule(kept.skip, file.name, !isSkipped) }); }}>Skip</button>
        )}
        {following && <input id="line" inputMode="numeric" enterkeyhint="go" placeholder="Line" aria-label="Jump to the next run of line" onKeyDown={submitLine} />}
        <Enlarge session={session} panel="code" />
      </header>
      {draft && files.includes(file)
        ? <Editing file={file} mark={mark} found={found} events={{ change, run: draft.run, pickLine, focus: hold }} />
        : <Code file={file} mark={mark} found={found} pickLine={pickLine} />}
      {remark && <p class="remark" role="status">{remark}</p>}
      {elsewhere && !edited && <p class="remark more">This step is at <button class="link" onClick={() => { session.keep(elsewhere); }}>{elsewhere.file}:{elsewhere.line}</button></p>}
      {edited && <p class="edited" role="status">Edited: run it again to update the picture.</p>}
      {draft && <Settings draft={draft} busy={session.busy} fail={session.fail} />}
      {draft && request && <FileDialog draft={draft} request={request} show={(name) => { session.keep({ file: name }); }} closed={() => { setRequest(undefined); }} />}
    </section>
  );
}
