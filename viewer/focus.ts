// When the control that has the focus goes, the focus moves to what is shown in its place.
import { useLayoutEffect } from 'preact/hooks';

/** Where the keys that step and play work, and from where a screen reader reads on. */
export function focusPicture(): void {
  const target = document.querySelector<HTMLElement>('.narration') ?? document.querySelector('main');
  if (!target) return;
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
}

export function useFocusKeeper(): void {
  useLayoutEffect(() => {
    let focused: Element | null = null;
    let group: Element | null | undefined;
    const removals = new MutationObserver(rescue);
    const note = () => {
      focused = document.activeElement === document.body ? null : document.activeElement;
      group = focused?.parentElement?.closest('[role=group]');
      removals.disconnect();
      for (let parent = focused?.parentElement; parent; parent = parent.parentElement) removals.observe(parent, { childList: true });
    };
    addEventListener('focusin', note);
    // A frame that takes the focus tells its parent only that it has lost it.
    addEventListener('blur', () => setTimeout(note));
    addEventListener('pointerdown', () => { focused = null; });
    addEventListener('click', ({ target }) => {
      if (target instanceof Element && target.contains(document.activeElement)) note();
    }, true);
    function rescue() {
      if (!focused || focused.isConnected || document.activeElement !== document.body) return;
      const sibling = group?.isConnected ? group.querySelector('button') : null;
      if (sibling) sibling.focus();
      else focusPicture();
    }
  }, []);
}
