import { content, start } from './embedded';
import { voiceNames, type VoiceName } from './formats';
import type { Navigation } from './navigation';
import { drawerTabs, openDrawer } from './panels/drawer';
import { Examples } from './panels/examples';
import { Embed, Share } from './panels/share';
import type { Session } from './session';
import { course } from './sources';
import { useVoice } from './voice';

interface Props {
  view: string;
  session: Session;
  navigation: Navigation;
  setVoice: (name: VoiceName) => void;
  showHelp: () => void;
}

function Voices({ setVoice }: Pick<Props, 'setVoice'>) {
  const voice = useVoice();
  const label = (name: VoiceName) => content.voices[name].labels.name;
  return (
    <>
      <div class="voices" role="group" aria-label="Voice">
        {voiceNames.map((name, index) => (
          <button aria-pressed={name === voice.name} aria-keyshortcuts={String(index + 1)} onClick={() => { setVoice(name); }}>{label(name)}</button>
        ))}
      </div>
      <select class="voice" aria-label="Voice" value={voice.name} onChange={(event) => { setVoice(voiceNames[event.currentTarget.selectedIndex]); }}>
        {voiceNames.map((name) => <option value={name}>{label(name)}</option>)}
      </select>
    </>
  );
}

export function Header({ view, session, navigation, setVoice, showHelp }: Props) {
  const { searches, shown, kept } = session;
  const verdict = typeof searches === 'object' && !['predict', 'lessons'].includes(view) && searches.check.verdict;
  const isOnlyNotes = navigation.subject.lesson && !navigation.subject.picture;
  const views = [...(course ? ['Lessons'] : []), ...(isOnlyNotes ? [] : ['Picture', 'Outcomes', 'Predict']), 'Glossary'];
  const toggle = (panel: string) => {
    if (kept.panel === panel) session.keep({ panel: undefined });
    else openDrawer(session, panel);
  };
  return (
    <header class="top">
      <h1>
        <svg viewBox="0 0 24 24" aria-hidden="true"><path d="M12 12a1.500 1.500 0 0 1 3 0 4 4 0 0 1-8 0 6.500 6.500 0 0 1 13 0 9 9 0 0 1-15.500 6.200" /></svg>
        <span>gyre</span>
      </h1>
      <nav aria-label="Views">
        {views.map((name) => (
          <a key={name} href={`#${name.toLowerCase()}`} aria-current={view === name.toLowerCase() ? 'page' : undefined}>
            {name === 'Lessons' && course?.is_report ? 'Findings' : name}
            {name === 'Outcomes' && verdict && <span class={`badge ${verdict}`}>{verdict}</span>}
          </a>
        ))}
      </nav>
      <div class="tools">
        {shown && view === 'picture' && (
          <div class="segments" role="group" aria-label="Browse">
            {Object.entries(drawerTabs).map(([panel, name]) => <button aria-pressed={kept.panel === panel} data-panel={panel} onClick={() => { toggle(panel); }}>{name}</button>)}
          </div>
        )}
        {start.mode !== 'export' && <Examples />}
        {start.mode === 'playground' ? <Share session={session} navigation={navigation} /> : !isOnlyNotes && <Embed session={session} navigation={navigation} />}
        <Voices setVoice={setVoice} />
        <button class="icon" aria-label="Keys" onClick={showHelp}>?</button>
      </div>
    </header>
  );
}
