// The viewer draws a trace, nothing more: every order that it shows comes from gyre itself.
import { render } from 'preact';
import { useLayoutEffect, useMemo, useState } from 'preact/hooks';
import { start } from './embedded';
import { focusPicture, useFocusKeeper } from './focus';
import { voiceNames, type VoiceName } from './formats';
import { Header } from './header';
import { useKeys } from './keys';
import { lasting, type Navigation, useNavigation } from './navigation';
import { BLANK } from './panels/examples';
import { Glossary } from './panels/glossary';
import { Help } from './panels/help';
import { Lessons } from './panels/lessons';
import type { Draft } from './panels/program';
import { CompactHeader, Workspace } from './panels/workspace';
import { liveRunner } from './runner';
import { type Session, useSession } from './session';
import { course } from './sources';
import { recall, remember } from './storage';
import './style/index.css';
import type { Trace } from './trace';
import { prefersStillness } from './travel';
import { Voice, VoiceContext } from './voice';

const app = document.getElementById('app') ?? document.body;
const views = ['outcomes', 'predict', 'glossary', ...(course ? ['lessons'] : [])];

function draftOf(session: Session, { work, edit }: Navigation, view: string): Draft {
  const current = () => work.subject.program ?? BLANK;
  const run = () => {
    session.restore(lasting(session.now.kept));
    void session.open(liveRunner(current()), undefined, undefined, view === 'picture' && !prefersStillness());
  };
  // The click comes at the time that is shown, so the run up to there stays as it was.
  const click = (selector: string) => {
    const shown = session.shown?.runner.program;
    const at = Math.ceil(session.shown?.trace.time[session.step] ?? 0);
    if (!shown) return;
    focusPicture();
    const added = [`--at=${at}`, `--click=${selector}`];
    edit({ ...current(), options: [...current().options, ...added] });
    session.restore(lasting(session.now.kept));
    const firstClick = (trace: Trace) => trace.taskStarts.find((step) => trace.time[step] >= at && trace.item(trace.task[step]).queue.name === 'user interaction');
    void session.open(liveRunner({ ...shown, options: [...shown.options, ...added] }), undefined, (trace) => firstClick(trace) ?? 0, !prefersStillness());
  };
  return { program: current(), change: edit, run, click };
}

function App() {
  const session = useSession();
  const navigation = useNavigation(session);
  const { kept } = session;
  const [wanted, entry] = (kept.view ?? '').split('/');
  const view = views.includes(wanted) ? wanted : 'picture';
  const draft = start.mode === 'playground' ? draftOf(session, navigation, view) : undefined;

  const voice = useMemo(() => new Voice(voiceNames.find((name) => name === (kept.voice ?? recall('voice'))) ?? 'developer'), [kept.voice]);
  const setVoice = (name: VoiceName) => {
    session.keep({ voice: name });
    remember('voice', name);
  };
  const [isHelping, setHelping] = useState(false);
  const showHelp = () => { setHelping(true); };
  useKeys({ session, drawing: view === 'picture', setVoice, showHelp, run: view === 'glossary' ? undefined : draft?.run });
  useFocusKeeper();
  useLayoutEffect(() => { app.classList.toggle('compact', Boolean(kept.compact)); }, [kept.compact]);
  // A step changes nothing in it.
  const header = useMemo(
    () => <Header view={view} session={session} navigation={navigation} setVoice={setVoice} showHelp={showHelp} />,
    [kept, session.shown, session.searches, navigation.subject],
  );
  if (!navigation.visits) return null;

  return (
    <VoiceContext.Provider value={voice}>
      {kept.compact ? <CompactHeader view={view} navigation={navigation} /> : header}
      {session.problem && <p class="problem" role="alert">{session.problem}</p>}
      {navigation.unsaved && <p class="problem" role="alert">This browser’s storage is full or turned off, so your edits last only as long as this tab. Press Share for a link that holds them.</p>}
      {view === 'glossary' && <Glossary key={navigation.visits} wanted={entry} session={session} />}
      {view === 'lessons' && <Lessons lesson={navigation.subject.lesson} />}
      {view !== 'glossary' && view !== 'lessons' && <Workspace view={view} session={session} draft={draft} lesson={navigation.subject.lesson} />}
      {isHelping && <Help closed={() => { setHelping(false); }} />}
    </VoiceContext.Provider>
  );
}

render(<App />, app);
