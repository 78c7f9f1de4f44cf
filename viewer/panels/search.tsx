// Search in the code of every file, and in all that the run prints.
import { useMemo } from 'preact/hooks';
import type { SourceFile } from '../formats';
import { Picker } from '../rows';
import type { Trace } from '../trace';
import { type DrawerProps, Query, Sheet } from './drawer';

/** A line of a file, or else of the output. */
interface Hit {
  text: string;
  line: number;
  file?: string;
}

const [BEFORE, AFTER] = [16, 80];

function inOutput(trace: Trace, pattern: RegExp): Hit[] {
  const hits: Hit[] = [];
  trace.output.forEach((step, index) => {
    const text = trace.string(trace.step(step).subject);
    if (pattern.test(text)) hits.push({ text, line: index + 1 });
  });
  return hits;
}

const inCode = (files: SourceFile[], pattern: RegExp): Hit[] =>
  files.filter(({ text }) => pattern.test(text)).flatMap(({ name, text: whole }) =>
    whole.split('\n').map((text, index) => ({ text, line: index + 1, file: name })).filter(({ text }) => pattern.test(text)));

export function Search({ session, trace, files, picked }: DrawerProps) {
  const { query = '', only = '' } = session.kept;
  const moves = session.movesIn(trace);
  const pattern = useMemo(() => new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'i'), [query]);
  const hits = useMemo(() => {
    if (!query) return [];
    const skipped = new Set(trace.files.filter((_, index) => moves.skipped[index]).map(({ name }) => name));
    const code = (wanted: boolean) => (only === 'output' ? [] : inCode(files.filter(({ name }) => skipped.has(name) === wanted), pattern));
    return code(false).concat(only === 'code' ? [] : inOutput(trace, pattern), code(true));
  }, [moves, files, pattern, only]);
  const row = (index: number) => {
    const { text, line, file } = hits[index];
    const at = text.search(pattern);
    const before = text.slice(0, at).trimStart();
    const snippet = <>{before.length > BEFORE && '…'}{before.slice(-BEFORE)}<mark>{text.slice(at, at + query.length)}</mark>{text.slice(at + query.length, at + query.length + AFTER)}</>;
    return { content: <><code>{snippet}</code><small>{file === undefined ? `Output, line ${line.toLocaleString('en')}` : `${file}:${line}`}</small></> };
  };
  const pick = (index: number) => {
    const { line, file } = hits[index];
    if (file === undefined) session.seek(trace.output[line - 1]);
    else session.keep({ file, line: String(line) });
    picked();
  };
  return (
    <Sheet session={session} title="Search">
      <Query session={session} label="Text to find" />
      <select aria-label="Where to search" value={only} onChange={(event) => { session.keep({ only: event.currentTarget.value }); }}>
        <option value="">Code and output</option>
        <option value="code">Only code</option>
        <option value="output">Only output</option>
      </select>
      <p class="more" role="status">{query && `${hits.length.toLocaleString('en')} ${hits.length === 1 ? 'line' : 'lines'}`}</p>
      <Picker label="Lines found" count={hits.length} row={row} pick={pick} subject={hits} />
    </Sheet>
  );
}
