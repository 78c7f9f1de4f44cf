// The keyboard. panels/help.tsx lists these.
import { useLayoutEffect, useRef } from 'preact/hooks';
import { focusPicture } from './focus';
import { voiceNames, type VoiceName } from './formats';
import { saveImage } from './image';
import { openDrawer } from './panels/drawer';
import type { Session } from './session';

interface Targets {
  session: Session;
  /** Whether the picture is on show. */
  drawing: boolean;
  setVoice: (name: VoiceName) => void;
  showHelp: () => void;
  /** Undefined where nothing can be run. */
  run?: () => void;
}

type Action = (() => void) | undefined;

const scrolls = (element: Element) => element.matches('[tabindex="0"]') && element.scrollHeight > element.clientHeight;

function pictureAction({ key, shiftKey }: KeyboardEvent, focused: Element, session: Session): Action {
  const trace = session.now.shown?.trace;
  if (!trace || (/^(Home|End)$/.test(key) && scrolls(focused))) return undefined;
  if (key === ' ') return focused.matches('button, summary') ? undefined : session.togglePlay;
  const seeking = (to: (from: number) => number) => () => { session.seek(to); };
  const moving = (how: Parameters<Session['move']>[0]) => () => { session.move(how); };
  const opening = (panel: string) => () => { openDrawer(session, panel); };
  const actions: Record<string, Action> = {
    arrowright: shiftKey ? seeking((from) => trace.taskAfter(from)) : moving('forward'),
    arrowleft: shiftKey ? seeking((from) => trace.taskBefore(from)) : moving('back'),
    home: seeking(() => 0),
    end: seeking(() => trace.length - 1),
    c: seeking((from) => (trace.choices.find(({ step }) => step > from) ?? trace.choices.at(0))?.step ?? from),
    o: moving('over'),
    u: moving('out'),
    l: () => document.querySelector<HTMLInputElement>('#line')?.focus(),
    f: opening('files'),
    t: opening('tasks'),
    '/': opening('search'),
    i: () => void saveImage(session),
  };
  return actions[key.toLowerCase()];
}

function actionFor(event: KeyboardEvent, focused: Element, { session, drawing, setVoice, showHelp, run }: Targets): Action {
  const { key, ctrlKey, metaKey, altKey } = event;
  if (event.defaultPrevented || event.isComposing || focused.closest('dialog')) return undefined;
  if (key === 'Enter' && (ctrlKey || metaKey)) return run;
  if (ctrlKey || metaKey || altKey) return undefined;
  if (key === 'Escape') return focusPicture;
  if (focused.ownerDocument === document && focused.closest('input:not([type=range]), textarea, select, [contenteditable]')) return undefined;
  if (/^[123]$/.test(key)) return () => { setVoice(voiceNames[Number(key) - 1]); };
  if (key === '?') return showHelp;
  return drawing ? pictureAction(event, focused.ownerDocument === document ? focused : document.body, session) : undefined;
}

export function useKeys(targets: Targets): void {
  const latest = useRef(targets);
  latest.current = targets;
  useLayoutEffect(() => {
    const press = (event: KeyboardEvent) => {
      const page = event.currentTarget as Document;
      const action = actionFor(event, page.activeElement ?? page.body, latest.current);
      if (!action) return;
      event.preventDefault();
      action();
    };
    document.addEventListener('keydown', press);
    // The preview is only a picture of a page, so its keys are the viewer's.
    document.addEventListener('load', ({ target }) => {
      if (target instanceof HTMLIFrameElement) target.contentDocument?.addEventListener('keydown', press);
    }, true);
  }, []);
}
