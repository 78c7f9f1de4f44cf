const icons = {
  previous: 'M6 5h2v14H6zM19 5v14L9 12z',
  back: 'M15.500 4.500 17 6l-6 6 6 6-1.500 1.500L8 12z',
  play: 'M8 5v14l11-7z',
  pause: 'M7 5h4v14H7zM13 5h4v14h-4z',
  forward: 'M8.500 4.500 7 6l6 6-6 6 1.500 1.500L16 12z',
  next: 'M16 5h2v14h-2zM5 5v14l10-7z',
  over: 'M3 13a9.300 9.300 0 0 1 16-4l2-2v7h-7l3.500-3.500A7.200 7.200 0 0 0 5 13.600zM12 15a2.300 2.300 0 1 0 .010 0z',
  out: 'M12 2l5.500 6H13v6h-2V8H6.500zM12 16.500a2.300 2.300 0 1 0 .010 0z',
  image: 'M3 4h18v16H3zM5 6v12h14V6zM6.500 16.500l3.500-5 2.500 3.200 2-2.200 3 4zM15.500 7.500a1.500 1.500 0 1 0 .010 0z',
  enlarge: 'M13 4h7v7l-2.800-2.800-9 9L11 20H4v-7l2.800 2.800 9-9z',
  close: 'M6 4.500l6 6 6-6L19.500 6l-6 6 6 6-1.500 1.500-6-6-6 6L4.500 18l6-6-6-6z',
  add: 'M11 5h2v6h6v2h-6v6h-2v-6H5v-2h6z',
  more: 'M5 10a2 2 0 1 0 .010 0zM12 10a2 2 0 1 0 .010 0zM19 10a2 2 0 1 0 .010 0z',
};

interface Props {
  icon: keyof typeof icons;
  label: string;
  act: () => void;
  kind?: 'primary' | 'quiet';
  pressed?: boolean;
}

export function IconButton({ icon, label, act, kind, pressed }: Props) {
  return (
    <button type="button" class={`icon ${kind ?? ''}`} data-icon={icon} aria-label={label} title={label} aria-pressed={pressed} onClick={act}>
      <svg viewBox="0 0 24 24" aria-hidden="true"><path d={icons[icon]} /></svg>
    </button>
  );
}
