// Adds, renames or removes a file of the playground's program.
import { useState } from 'preact/hooks';
import type { SourceFile } from '../formats';
import { Dialog } from './dialog';
import type { Draft } from './program';

export interface FileRequest {
  /** Undefined for a new file. */
  name?: string;
  removes?: boolean;
}

function problemWith(name: string, others: SourceFile[]): string {
  if (name.split('/').some((part) => /^\.{0,2}$/.test(part)) || name.includes('\\')) return 'Give a name such as worker.js or lib/sum.js.';
  return others.some((file) => file.name === name) ? `There is already a file ${name}.` : '';
}

export function FileDialog({ draft: { program, change }, request, show, closed }: { draft: Draft; request: FileRequest; show: (name?: string) => void; closed: () => void }) {
  const file = program.files.find(({ name }) => name === request.name);
  const others = program.files.filter((each) => each !== file);
  const [typed, setTyped] = useState(file?.name ?? (problemWith('worker.js', others) ? '' : 'worker.js'));
  const [problem, setProblem] = useState('');
  const finish = (files: SourceFile[], shown?: string) => {
    change({ ...program, files }, files.length < program.files.length && Boolean(file?.text));
    show(shown);
    closed();
  };
  const submit = (event: Event) => {
    event.preventDefault();
    const name = typed.trim().replace(/^\.?\//, '');
    if (problemWith(name, others)) setProblem(problemWith(name, others));
    else finish(file ? program.files.map((each) => (each === file ? { ...file, name } : each)) : [...others, { name, text: '' }], name);
  };
  return (
    <Dialog title={file?.name ?? 'New file'} closed={closed}>
      <form onSubmit={submit}>
        <input aria-label="Name of the file" data-first={request.removes && others.length ? undefined : ''} spellcheck={false} autocapitalize="off" value={typed}
          onFocus={(event) => { event.currentTarget.select(); }} onInput={(event) => { setTyped(event.currentTarget.value); }} />
        <button class="primary">{file ? 'Rename' : 'Add'}</button>
      </form>
      {problem && <p class="problem" role="alert">{problem}</p>}
      {file && others.length > 0 && (
        <p class="actions">
          {file !== program.files[0] && <button onClick={() => { finish([file, ...others], file.name); }}>Make this the file that runs</button>}
          <button data-first={request.removes ? '' : undefined} onClick={() => { finish(others); }}>Remove</button>
          {file.text && <span class="more">Back brings a removed file back.</span>}
        </p>
      )}
    </Dialog>
  );
}
