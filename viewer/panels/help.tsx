import { Dialog } from './dialog';

const keys = [
  ['→  ←', 'One step forward or back'],
  ['Shift + →  ←', 'The next or the previous task'],
  ['O  U', 'Step over a call, or out of one'],
  ['Space', 'Play or pause'],
  ['Home  End', 'The first or the last step'],
  ['C', 'The next choice'],
  ['L', 'Jump to a line’s next run (or click its number)'],
  ['F  T  /', 'Files, tasks, or search in code and output'],
  ['I', 'Save this step as an image'],
  ['1  2  3', 'Kitchen, developer or spec voice'],
  ['Ctrl + Enter', 'Run, in the playground'],
  ['Escape', 'Leave the editor or a field, so that these keys work'],
  ['?', 'This list'],
];

export function Help({ closed }: { closed: () => void }) {
  return (
    <Dialog title="Keys" closed={closed}>
      <dl>{keys.map(([key, meaning]) => <><dt><kbd>{key}</kbd></dt><dd>{meaning}</dd></>)}</dl>
    </Dialog>
  );
}
