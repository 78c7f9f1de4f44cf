// Keeps what a step changes in view, where the lanes are higher than the room for them.

/** `scrollIntoView` would also move a page that embeds this one, and knows nothing of what is pinned. */
export function revealChange(lanes: HTMLElement): void {
  const stage = lanes.parentElement;
  const changed = stage?.querySelector('.race') ?? lanes.querySelector('.subject')?.closest('.queue, .panel') ?? lanes.querySelector('.active .stack');
  if (!changed || !stage) return;
  const scroller = getComputedStyle(stage).overflowY === 'auto' ? stage : document.documentElement;
  if (scroller.scrollHeight <= scroller.clientHeight || document.activeElement?.closest('.editor, .settings')) return;
  const edge = (selector: string) => document.querySelector(selector)?.getBoundingClientRect();
  const [sentence, code] = [edge('.narration'), edge('.code')];
  // On a phone the sentence moves with the page, until it is pinned under the code.
  const ceiling = (sentence?.height ?? 0) + ((scroller === stage ? sentence?.top : code?.height) ?? 0);
  const floor = edge('footer')?.top ?? innerHeight;
  // The whole lane, if there is room for it.
  const whole = changed.closest('.lane')?.getBoundingClientRect();
  const { top, bottom } = whole && whole.height <= floor - ceiling ? whole : changed.getBoundingClientRect();
  const distance = Math.min(top - ceiling, Math.max(0, bottom - floor + 4));
  if (Math.abs(distance) > 1) scroller.scrollBy(0, distance);
}
