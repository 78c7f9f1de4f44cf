import type { Ref } from 'preact';

const keys = [
  ['→  ←', 'One step forward or back'],
  ['Shift + →  ←', 'The next or the previous task'],
  ['Space', 'Play or pause'],
  ['Home  End', 'The first or the last step'],
  ['C', 'The next choice'],
  ['L', 'Jump to a line’s next run (or click its number)'],
  ['1  2  3', 'Kitchen, developer or spec voice'],
  ['Ctrl + Enter', 'Run, in the playground'],
  ['?', 'This list'],
];

export function Help({ dialog }: { dialog: Ref<HTMLDialogElement> }) {
  return (
    <dialog ref={dialog} aria-labelledby="keys">
      <h2 id="keys">Keys</h2>
      <dl>{keys.map(([key, meaning]) => <><dt><kbd>{key}</kbd></dt><dd>{meaning}</dd></>)}</dl>
      <form method="dialog"><button>Close</button></form>
    </dialog>
  );
}
