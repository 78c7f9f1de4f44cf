// Keeps what a step changes in view, where the lanes are higher than the room for them.

/** `scrollIntoView` would also move a page that embeds this one, and knows nothing of what is pinned. */
export function revealChange(lanes: HTMLElement): void {
  const lane = lanes.querySelector('.active');
  const changed = lanes.querySelector('.subject')?.closest('.queue, .panel') ?? lane?.querySelector('.stack');
  const stage = lanes.parentElement;
  if (!changed || !stage) return;
  const scroller = getComputedStyle(stage).overflowY === 'auto' ? stage : document.documentElement;
  if (scroller.scrollHeight <= scroller.clientHeight || document.activeElement?.closest('.editor, .settings')) return;
  const edge = (selector: string) => document.querySelector(selector)?.getBoundingClientRect();
  const [ceiling, floor] = [edge('.narration')?.bottom ?? 0, edge('footer')?.top ?? innerHeight];
  // The whole lane, if there is room for it.
  const whole = changed.closest('.lane')?.getBoundingClientRect();
  const { top, bottom } = whole && whole.height <= floor - ceiling ? whole : changed.getBoundingClientRect();
  const distance = top < ceiling ? top - ceiling : Math.max(0, bottom - floor + 4);
  if (Math.abs(distance) > 1) scroller.scrollBy(0, distance);
}
