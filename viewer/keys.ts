// The keyboard. panels/help.tsx lists these.
import { useLayoutEffect, useRef } from 'preact/hooks';
import { voiceNames, type VoiceName } from './formats';
import type { Session } from './session';

interface Targets {
  /** Undefined while the picture is not on show. */
  session?: Session;
  setVoice: (name: VoiceName) => void;
  showHelp: () => void;
}

function actionFor({ key, shiftKey }: KeyboardEvent, focused: Element, { session, setVoice, showHelp }: Targets) {
  if (/^[123]$/.test(key)) return () => { setVoice(voiceNames[Number(key) - 1]); };
  if (key === '?') return showHelp;
  const trace = session?.shown?.trace;
  if (!trace || focused.matches('select')) return undefined;
  if (key === ' ') return focused.matches('button, summary') ? undefined : session.togglePlay;
  if (key === 'l') return () => document.getElementById('line')?.focus();
  const moves: Record<string, ((from: number) => number) | undefined> = {
    ArrowRight: (from) => (shiftKey ? trace.taskAfter(from) : from + 1),
    ArrowLeft: (from) => (shiftKey ? trace.taskBefore(from) : from - 1),
    Home: () => 0,
    End: () => trace.length - 1,
    c: (from) => (trace.choices.find(({ step }) => step > from) ?? trace.choices.at(0))?.step ?? from,
  };
  const move = moves[key];
  return move && (() => { session.seek(move); });
}

export function useKeys(targets: Targets): void {
  const latest = useRef(targets);
  latest.current = targets;
  useLayoutEffect(() => {
    const press = (event: KeyboardEvent) => {
      const focused = event.target instanceof Element ? event.target : document.body;
      const typing = focused.closest('input:not([type=range]), textarea, [contenteditable], dialog');
      const action = typing || event.ctrlKey || event.metaKey || event.altKey ? undefined : actionFor(event, focused, latest.current);
      if (!action) return;
      event.preventDefault();
      action();
    };
    addEventListener('keydown', press);
    return () => { removeEventListener('keydown', press); };
  }, []);
}
