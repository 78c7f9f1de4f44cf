// Lists of any length. Only the rows near the view are in the page; padding stands for the others.
import type { ComponentChildren, JSX, VNode } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { useLive } from './live';

/** A list up to this long is there whole, for the browser's own search and for copying. */
const SHORT = 120;
const MARGIN = 8;
/** Firefox makes nothing higher than 17 million px. */
const HIGHEST = 8e6;

type Attributes = JSX.IntrinsicElements['div'];

interface Props {
  count: number;
  /** One element, with a key. */
  row: (index: number) => VNode;
  /** This row is brought into view whenever it or `subject` changes. */
  target?: number;
  subject?: unknown;
  /** A row that is not in view comes to the upper third, and not just to the edge. */
  centres?: boolean;
  attributes: Attributes;
}

const clamp = (value: number, most: number) => Math.max(0, Math.min(value, most));

export function Rows({ count, row, target, subject, centres, attributes }: Props) {
  const box = useRef<HTMLDivElement>(null);
  const [view, update] = useLive<{ first: number; fitting: number; rowHeight: number; seen?: unknown[]; reveal?: number; anchor?: [number, number] }>({ first: 0, fitting: 30, rowHeight: 22 });
  const size = count <= SHORT ? count : Math.min(count, view.fitting + 2 * MARGIN);
  const unit = Math.min(view.rowHeight, HIGHEST / count);
  const around = (index: number) => index - (centres ? Math.floor(view.fitting / 3) : view.fitting) - MARGIN;
  if (target !== view.seen?.[0] || subject !== view.seen?.[1]) {
    view.seen = [target, subject];
    view.reveal = target ?? (subject === undefined ? undefined : 0);
    if (view.reveal !== undefined && (view.reveal < view.first || view.reveal >= view.first + size)) view.first = around(view.reveal);
  }
  const first = (view.first = clamp(view.first, count - size));
  const rowAt = (index: number) => box.current?.firstElementChild?.children[index - view.first] as HTMLElement | undefined;

  useLayoutEffect(() => {
    const { current: scroller } = box;
    const { anchor, reveal } = view;
    view.anchor = view.reveal = undefined;
    const element = rowAt(reveal ?? anchor?.[0] ?? -1);
    if (!scroller || !element) return;
    const { scrollTop, clientHeight } = scroller;
    const [top, bottom] = [element.offsetTop, element.offsetTop + Math.min(element.offsetHeight, clientHeight)];
    let wanted = top - (anchor?.[1] ?? 0);
    if (reveal !== undefined && top >= scrollTop && bottom <= scrollTop + clientHeight) return;
    if (reveal !== undefined) wanted = centres ? Math.max(top - clientHeight / 3, bottom - clientHeight) : top < scrollTop ? top : bottom - clientHeight;
    if (Math.abs(wanted - scrollTop) > 1) scroller.scrollTop = wanted;
  });

  function scroll() {
    const { current: scroller } = box;
    if (!scroller || size === count || view.anchor) return;
    const { scrollTop, clientHeight, scrollHeight } = scroller;
    const rows = [...(scroller.firstElementChild?.children ?? [])] as HTMLElement[];
    const inView = rows.findIndex((each) => each.offsetTop + each.offsetHeight > scrollTop);
    let anchor: [number, number];
    if (inView >= 0 && scrollTop >= rows[0].offsetTop) anchor = [first + inView, rows[inView].offsetTop - scrollTop];
    else anchor = [clamp(inView < 0 ? count - Math.ceil((scrollHeight - scrollTop) / unit) : Math.round(scrollTop / unit), count - 1), 0];
    const wanted = clamp(anchor[0] - MARGIN, count - size);
    const isAtEnd = first + size < count && scrollTop + clientHeight >= scrollHeight - 1;
    if (isAtEnd) update({ first: count, reveal: count - 1 });
    else if (Math.abs(wanted - first) > MARGIN / 2 || (wanted !== first && (wanted === 0 || wanted === count - size))) update({ first: wanted, anchor });
  }

  useLayoutEffect(() => {
    const sizes = new ResizeObserver(([{ target: scroller }]) => {
      const rowHeight = parseFloat(getComputedStyle(scroller).lineHeight) || view.rowHeight;
      const [shown] = view.seen ?? [];
      update({ rowHeight, fitting: Math.ceil(scroller.clientHeight / rowHeight), ...(typeof shown === 'number' && { first: shown - MARGIN, reveal: shown }) });
    });
    if (box.current) sizes.observe(box.current);
    return () => { sizes.disconnect(); };
  }, []);

  // The browser's own jump glides, and would be stopped by the first change of rows.
  const press: Attributes['onKeyDown'] = (event) => {
    attributes.onKeyDown?.(event);
    const end = ({ Home: 0, End: count - 1 } as Record<string, number | undefined>)[event.key];
    if (end === undefined || event.defaultPrevented || event.currentTarget.scrollHeight <= event.currentTarget.clientHeight) return;
    event.preventDefault();
    update({ first: end, reveal: end });
  };
  const padding = `${first * unit}px 0 ${(count - first - size) * unit}px`;
  return (
    <div tabIndex={0} {...attributes} ref={box} onScroll={scroll} onKeyDown={press}>
      <ol role={attributes.role === 'group' ? undefined : 'none'} style={{ padding: count ? padding : 0 }}>{Array.from({ length: size }, (_, index) => row(first + index))}</ol>
    </div>
  );
}

interface PickerProps {
  label: string;
  count: number;
  row: (index: number) => { content: ComponentChildren; attributes?: JSX.IntrinsicElements['li'] };
  pick: (index: number) => void;
  /** The row that stands for what is shown now. */
  current?: number;
  /** The list starts again when this changes. */
  subject?: unknown;
  isTree?: boolean;
  /** Returns the row to go to, if it takes the key. */
  takeKey?: (key: string, index: number) => number | undefined;
}

/** One stop for Tab. The arrows move through it, and Enter or a click picks. */
export function Picker({ label, count, row, pick, current, subject, isTree, takeKey }: PickerProps) {
  const id = useId();
  const [moved, setMoved] = useState<{ to: number; current?: number; subject: unknown }>();
  const hasMoved = moved && moved.current === current && moved.subject === subject;
  const active = clamp(hasMoved ? moved.to : (current ?? 0), count - 1);
  const move = (to: number) => { setMoved({ to: clamp(to, count - 1), current, subject }); };
  const press = (event: KeyboardEvent) => {
    const moves: Record<string, number | undefined> = { ArrowDown: active + 1, ArrowUp: active - 1, PageDown: active + 10, PageUp: active - 10, Home: 0, End: count, Enter: active };
    const to = event.ctrlKey || event.metaKey || event.altKey ? undefined : (moves[event.key] ?? takeKey?.(event.key, active));
    if (to === undefined) return;
    event.preventDefault();
    move(to);
    if (event.key === 'Enter') pick(active);
  };
  const draw = (index: number) => {
    const { content, attributes } = row(index);
    return (
      <li key={index} id={`${id}-${index}`} role={isTree ? 'treeitem' : 'option'} aria-selected={index === current} class={index === active ? 'cursor' : undefined}
        {...(!isTree && { 'aria-setsize': count, 'aria-posinset': index + 1 })} {...attributes} onClick={() => { move(index); pick(index); }}>{content}</li>
    );
  };
  const attributes: Attributes = { class: 'picker', role: isTree ? 'tree' : 'listbox', 'aria-label': label, 'aria-activedescendant': `${id}-${active}`, onKeyDown: press };
  return count > 0 ? <Rows count={count} row={draw} target={active} subject={subject} centres={!hasMoved} attributes={attributes} /> : null;
}
