// The viewer draws a trace, nothing more: every order that it shows comes from gyre itself.
import { render } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { content, start } from './embedded';
import { type Program, voiceNames, type VoiceName } from './formats';
import { Header } from './header';
import { useKeys } from './keys';
import { Console } from './panels/console';
import { Findings } from './panels/findings';
import { Glossary } from './panels/glossary';
import { Help } from './panels/help';
import { Outcomes } from './panels/outcomes';
import { Predict } from './panels/predict';
import { Preview } from './panels/preview';
import { type Draft, ProgramPanel } from './panels/program';
import { Stage } from './panels/stage';
import { Transport } from './panels/transport';
import { liveRunner, storedRunner } from './runner';
import { type Session, useSession } from './session';
import { decodeLink, isShareLink } from './share';
import { recall, remember } from './storage';
import './style/index.css';
import type { Trace } from './trace';
import { prefersStillness } from './travel';
import { Voice, VoiceContext } from './voice';

const FIRST_EXAMPLE = 'event-loop';

/** Follows the address's fragment: a view, a glossary entry, an example or a share link. */
function useRoute(session: Session, edit: (program: Program) => void) {
  const [hash, setHash] = useState(location.hash);
  function openProgram({ files, options }: Program, schedule?: string, step = 0) {
    edit({ files, options });
    void session.open(liveRunner({ files, options }), schedule, () => step);
  }
  function openExample(id: string) {
    const entry = content.glossary.find((each) => each.id === id);
    if (!entry) session.fail(`There is no example “${id}”.`);
    else if (start.mode === 'site') void session.open(storedRunner(start.pictures[id]));
    else openProgram(entry.example);
  }
  function follow(isFirst: boolean) {
    const { hash } = location;
    const draft = isFirst && start.mode === 'playground' && recall('draft', 'sessionStorage');
    setHash(hash);
    if (start.mode === 'export') {
      if (isFirst) void session.open(storedRunner(start.picture));
    } else if (hash.startsWith('#example/')) openExample(hash.slice('#example/'.length));
    else if (isShareLink(hash) && start.mode === 'playground')
      decodeLink(hash).then((shared) => { openProgram(shared, shared.schedule, shared.step); }, session.fail);
    else if (draft) openProgram(JSON.parse(draft) as Program);
    else if (isFirst) openExample(FIRST_EXAMPLE);
  }
  useLayoutEffect(() => {
    follow(true);
    addEventListener('hashchange', () => { follow(false); });
  }, []);
  const [view, entry] = (hash || (start.mode === 'site' ? '#glossary' : '')).slice(1).split('/');
  return { view: ['outcomes', 'predict', 'glossary'].includes(view) ? view : 'picture', entry };
}

function Workspace({ view, session, draft }: { view: string; session: Session; draft?: Draft }) {
  const { shown, searches, step } = session;
  const pending = <p class="stage" role="status">{typeof searches === 'string' ? searches : 'Looking for every order…'}</p>;
  const found = typeof searches === 'object' ? searches : undefined;
  const drawing = view === 'picture';
  return (
    <>
      <main class="workspace">
        <div class="side">
          <ProgramPanel session={session} draft={draft} following={drawing} />
          {shown && drawing && (
            <div class="results">
              {shown.trace.pages.length > 0 && <Preview trace={shown.trace} step={step} click={draft?.click} />}
              <Console trace={shown.trace} step={step} />
            </div>
          )}
          {shown && drawing && <Findings session={session} shown={shown} />}
        </div>
        {shown && drawing && <Stage session={session} shown={shown} />}
        {shown && view === 'outcomes' && (found ? <Outcomes session={session} shown={shown} search={found.check} /> : pending)}
        {shown && view === 'predict' && (found ? <Predict key={found} session={session} shown={shown} searches={found} /> : pending)}
      </main>
      {shown && drawing && <Transport session={session} trace={shown.trace} />}
    </>
  );
}

function App() {
  const session = useSession();
  const [voiceName, setVoiceName] = useState(voiceNames.find((name) => name === recall('voice')) ?? 'developer');
  const voice = useMemo(() => new Voice(voiceName), [voiceName]);
  const [program, setProgram] = useState<Program>({ files: [{ name: 'main.js', text: '' }], options: [] });
  const { view, entry } = useRoute(session, setProgram);
  const help = useRef<HTMLDialogElement>(null);

  const setVoice = (name: VoiceName) => {
    setVoiceName(name);
    remember('voice', name);
  };
  const showHelp = () => help.current?.showModal();
  useKeys({ session: view === 'picture' ? session : undefined, setVoice, showHelp });

  const change = (edited: Program) => {
    if (JSON.stringify(edited) === JSON.stringify(program)) return;
    setProgram(edited);
    remember('draft', JSON.stringify(edited), 'sessionStorage');
    // Otherwise a reload would bring back the example or the link, in the place of the edits.
    history.replaceState(null, '', `#${view}`);
  };
  const run = () => void session.open(liveRunner(program), undefined, undefined, view === 'picture' && !prefersStillness());
  // The click comes at the time that is shown, so the run up to there stays as it was.
  const click = (selector: string) => {
    const shown = session.shown?.runner.program;
    const at = Math.ceil(session.shown?.trace.time[session.step] ?? 0);
    if (!shown) return;
    const added = [`--at=${at}`, `--click=${selector}`];
    change({ ...program, options: [...program.options, ...added] });
    const firstClick = (trace: Trace) => trace.taskStarts.find((step) => trace.time[step] >= at && trace.item(trace.task[step]).queue.name === 'user interaction');
    void session.open(liveRunner({ ...shown, options: [...shown.options, ...added] }), undefined, (trace) => firstClick(trace) ?? 0, !prefersStillness());
  };
  return (
    <VoiceContext.Provider value={voice}>
      <Header view={view} session={session} setVoice={setVoice} showHelp={showHelp} />
      {session.problem && <p class="problem" role="alert">{session.problem}</p>}
      {view === 'glossary' ? <Glossary wanted={entry} /> : <Workspace view={view} session={session} draft={start.mode === 'playground' ? { program, change, run, click } : undefined} />}
      <Help dialog={help} />
    </VoiceContext.Provider>
  );
}

render(<App />, document.getElementById('app') ?? document.body);
