// Makes each thing with a `data-thing` fly from where it was to where it is.
import { useLayoutEffect, useRef } from 'preact/hooks';

const TRAVEL_MS = 450;
export const prefersStillness = () => matchMedia('(prefers-reduced-motion: reduce)').matches;

/** Only single steps are animated; after a jump, things are simply where they are. */
export function useTravel(step: number) {
  const stage = useRef<HTMLDivElement>(null);
  const last = useRef({ step, at: 0, places: new Map<string, { x: number; y: number }>() });

  useLayoutEffect(() => {
    if (!stage.current) return;
    const before = last.current;
    const now = performance.now();
    const things = [...stage.current.querySelectorAll<HTMLElement>('[data-thing]')];
    for (const thing of things) for (const animation of thing.getAnimations()) animation.cancel();
    const origin = stage.current.getBoundingClientRect();
    const placeOf = (element: Element) => {
      const { x, y } = element.getBoundingClientRect();
      return { x: x - origin.x, y: y - origin.y };
    };
    const places = new Map(things.map((thing) => [thing.dataset.thing ?? '', placeOf(thing)]));
    last.current = { step, at: now, places };
    if (Math.abs(step - before.step) !== 1 || prefersStillness()) return;

    const timing = { duration: Math.min(TRAVEL_MS, now - before.at), easing: 'cubic-bezier(.3, 0, .2, 1)' };
    const maker = step > before.step ? stage.current.querySelector('.active .stack [data-thing]') : null;
    const madeAt = maker && placeOf(maker);
    for (const thing of things) {
      const id = thing.dataset.thing ?? '';
      const to = places.get(id) ?? origin;
      const from = before.places.get(id) ?? (thing.classList.contains('fresh') ? madeAt : null);
      const offset = from ? `${from.x - to.x}px ${from.y - to.y}px` : '0 -12px';
      if (offset !== '0px 0px') thing.animate({ translate: [offset, '0 0'], opacity: [from ? 1 : 0, 1], zIndex: [5, 5] }, timing);
    }
  }, [step]);
  return stage;
}
