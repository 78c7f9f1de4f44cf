import { useState } from 'preact/hooks';

/** State that changes at once, so that a timer or a listener never acts on that of an earlier drawing. */
export function useLive<State extends object>(initial: State): [State, (change: Partial<State>) => void] {
  const [{ state }, redraw] = useState({ state: initial });
  const update = (change: Partial<State>) => {
    redraw({ state: Object.assign(state, change) });
  };
  return [state, update];
}
