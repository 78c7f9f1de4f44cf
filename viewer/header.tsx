import { useEffect, useState } from 'preact/hooks';
import { content, start } from './embedded';
import { voiceNames, type VoiceName } from './formats';
import type { Session } from './session';
import { encodeLink } from './share';
import { useVoice } from './voice';

interface Props {
  view: string;
  session: Session;
  setVoice: (name: VoiceName) => void;
  showHelp: () => void;
}

function Share({ session: { shown, step } }: { session: Session }) {
  const [status, setStatus] = useState('');
  useEffect(() => { setStatus(''); }, [shown, step]);
  const share = async () => {
    if (!shown?.runner.program) return;
    history.replaceState(null, '', await encodeLink({ ...shown.runner.program, schedule: shown.schedule, step }));
    setStatus(await navigator.clipboard.writeText(location.href).then(() => 'Link copied', () => 'Link is in the address bar'));
  };
  return <button onClick={() => void share()} aria-live="polite">{status || 'Share'}</button>;
}

export function Header({ view, session, setVoice, showHelp }: Props) {
  const voice = useVoice();
  const { searches } = session;
  const verdict = typeof searches === 'object' && view !== 'predict' && searches.check.verdict;
  const pickExample = ({ currentTarget: select }: { currentTarget: HTMLSelectElement }) => {
    location.hash = `example/${select.value}`;
    select.value = '';
    select.blur();
  };
  return (
    <header class="top">
      <h1>
        <svg viewBox="0 0 24 24" aria-hidden="true"><path d="M12 12a1.500 1.500 0 0 1 3 0 4 4 0 0 1-8 0 6.500 6.500 0 0 1 13 0 9 9 0 0 1-15.500 6.200" /></svg>
        gyre
      </h1>
      <nav aria-label="Views">
        {['Picture', 'Outcomes', 'Predict', 'Glossary'].map((name) => (
          <a href={`#${name.toLowerCase()}`} aria-current={view === name.toLowerCase() ? 'page' : undefined}>
            {name}
            {name === 'Outcomes' && verdict && <span class={`badge ${verdict}`}>{verdict}</span>}
          </a>
        ))}
      </nav>
      <div class="tools">
        {start.mode !== 'export' && (
          <select aria-label="Examples" onChange={pickExample}>
            <option value="">Examples</option>
            {content.glossary.map(({ id, rule, title }) => <option value={id}>{rule}. {title}</option>)}
          </select>
        )}
        {start.mode === 'playground' && <Share session={session} />}
        <div class="voices" role="group" aria-label="Voice">
          {voiceNames.map((name, index) => (
            <button aria-pressed={name === voice.name} aria-keyshortcuts={String(index + 1)} onClick={() => { setVoice(name); }}>{content.voices[name].labels.name}</button>
          ))}
        </div>
        <button class="icon" aria-label="Keys" onClick={showHelp}>?</button>
      </div>
    </header>
  );
}
