// Keeps what a step changes in view, where the lanes are higher than the room for them.

const edge = (selector: string) => document.querySelector(selector)?.getBoundingClientRect();

/**
 * Shows the first of the elements that there is room for, or else the top of the last. `scrollIntoView`
 * would also move a page that embeds this one, and knows nothing of what is pinned.
 */
export function reveal(...candidates: (Element | null)[]): void {
  const elements = candidates.filter((each) => each !== null);
  const stage = elements.at(0)?.closest('.stage');
  const scroller = stage && getComputedStyle(stage).overflowY === 'auto' ? stage : document.documentElement;
  if (!elements.length || scroller.scrollHeight <= scroller.clientHeight) return;
  const sentence = edge('.narration');
  // On a phone the sentence moves with the page, until it is pinned under the code.
  const ceiling = (sentence?.height ?? 0) + ((scroller === stage ? sentence?.top : edge('.code')?.height) ?? 0);
  const floor = (edge('footer')?.top ?? innerHeight) - 4;
  const boxes = elements.map((each) => each.getBoundingClientRect());
  const { top, bottom } = boxes.find(({ height }) => height <= floor - ceiling) ?? boxes[boxes.length - 1];
  const distance = Math.min(top - ceiling, Math.max(0, bottom - floor));
  if (Math.abs(distance) > 1) scroller.scrollBy(0, distance);
}

export function revealChange(lanes: HTMLElement): void {
  const changed = document.querySelector('.race') ?? lanes.querySelector('.subject')?.closest('.queue, .panel') ?? lanes.querySelector('.active .stack');
  if (changed) reveal(changed.closest('.lane'), changed);
}
