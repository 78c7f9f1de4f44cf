// How the playground runs its program.
import { useState } from 'preact/hooks';
import type { Draft } from './program';

const kinds = { '.js': 'Script', '.mjs': 'Module', '.cjs': 'CommonJS', '.ts': 'TypeScript', '.html': 'Page' };

/** Splits at each "--", so that a value may hold spaces: `--click ul li --hidden`. */
const parseOptions = (text: string) =>
  text.split(/\s+(?=--)/).map((option) => option.trim().replace(/^(--[\w-]+)\s+/, '$1=')).filter(Boolean);
const isHost = (option: string) => /^--host=(browser|node)$/.test(option);

export function Settings({ draft: { program, change, run }, busy, fail }: { draft: Draft; busy: boolean; fail: (problem: string) => void }) {
  const [entry, ...others] = program.files;
  const extension = /\.\w+$/.exec(entry.name)?.[0] ?? '';
  const [host, rest] = [program.options.filter(isHost), program.options.filter((option) => !isHost(option))];
  const setKind = (to: string) => {
    const name = entry.name.replace(/(\.\w+)?$/, to);
    if (others.some((file) => file.name === name)) fail(`There is already a file ${name}. Rename one of them first.`);
    else change({ ...program, files: [{ ...entry, name }, ...others] });
  };
  const setOptions = (options: string[]) => {
    change({ ...program, options });
  };
  // Each key takes effect at once, but the field keeps the spelling that is being typed.
  const [typed, setTyped] = useState('');
  const isAsTyped = parseOptions(typed).filter((option) => !isHost(option)).join(' ') === rest.join(' ');
  const type = (text: string) => {
    const options = parseOptions(text);
    setTyped(text);
    setOptions(options.some(isHost) ? options : [...host, ...options]);
  };
  const onNode = host.length ? host.at(-1) === '--host=node' : extension === '.cjs';
  return (
    <div class="settings">
      <button class="primary" onClick={run} aria-busy={busy} title="Ctrl+Enter">{busy ? 'Running…' : 'Run'}</button>
      <select aria-label="Kind of file" value={extension} onChange={(event) => { setKind(event.currentTarget.value); }}>
        {!(extension in kinds) && <option value={extension}>{extension || 'Other'}</option>}
        {Object.entries(kinds).map(([value, name]) => <option value={value}>{name}</option>)}
      </select>
      <select aria-label="Host" value={onNode ? 'node' : 'browser'} onChange={(event) => { setTyped(''); setOptions([`--host=${event.currentTarget.value}`, ...rest]); }}>
        <option value="browser">Browser</option>
        <option value="node">Node</option>
      </select>
      <input aria-label="Options" placeholder="options" title="Such as --hidden or --click button" spellcheck={false} autocapitalize="off" value={isAsTyped ? typed : rest.join(' ')}
        onInput={(event) => { type(event.currentTarget.value); }} onKeyDown={(event) => { if (event.key === 'Enter') { event.preventDefault(); run(); } }} />
    </div>
  );
}
