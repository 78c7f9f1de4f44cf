// The program's text with the current statement marked, where it cannot be edited.
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import type { Mark } from '../editor';
import type { SourceFile } from '../formats';
import { type Token, tokenize } from '../highlight';

const MOST_LINES = 400;
const LONGEST_LINE = 2000;

function Text({ text, tokens = [], range }: { text: string; tokens?: Token[]; range?: [number, number] }) {
  const edges = [0, text.length, ...(range ?? []), ...tokens.flatMap(({ from, to }) => [from, to])];
  const cuts = [...new Set(edges.map((edge) => Math.min(edge, LONGEST_LINE)))].sort((a, b) => a - b);
  const pieces = cuts.slice(0, -1).map((from, index) => {
    const style = tokens.find((token) => token.from <= from && from < token.to)?.style ?? '';
    const marked = range && range[0] <= from && from < range[1];
    return <span class={marked ? `${style} statement` : style}>{text.slice(from, cuts[index + 1])}</span>;
  });
  return <span class="text">{pieces}{text.length > LONGEST_LINE && '…'}</span>;
}

export function Code({ file, mark, pickLine }: { file: SourceFile; mark?: Mark; pickLine?: (line: number) => void }) {
  const lines = useMemo(() => file.text.replace(/\n$/, '').split('\n'), [file.text]);
  const tokens = useMemo(() => tokenize(file.name, file.text), [file.name, file.text]);
  const box = useRef<HTMLDivElement>(null);
  const focus = useRef(1);
  if (mark) focus.current = mark.line;
  // A long file is shown a few hundred lines at a time, around the current one.
  const page = Math.floor(focus.current / (MOST_LINES / 2)) - 0.5;
  const first = Math.max(0, Math.min(page * (MOST_LINES / 2), lines.length - MOST_LINES));
  const hidden = lines.length - first - MOST_LINES;

  useLayoutEffect(() => {
    const line = box.current?.querySelector<HTMLElement>('.current');
    if (!box.current || !line) return;
    const { scrollTop, clientHeight } = box.current;
    if (line.offsetTop < scrollTop || line.offsetTop + line.offsetHeight > scrollTop + clientHeight)
      box.current.scrollTop = line.offsetTop - clientHeight / 3;
  }, [mark?.line, file]);

  const rows = useMemo(
    () =>
      lines.slice(first, first + MOST_LINES).map((text, index) => (
        <div class="line" key={first + index}>
          <span class="line-number" data-line={first + index + 1} />
          <Text text={text} tokens={tokens[first + index]} />
        </div>
      )),
    [lines, tokens, first],
  );
  const current = mark && mark.line <= lines.length && (
    <div class="line current" aria-current="step" key={mark.line - 1}>
      <span class="line-number" data-line={mark.line} />
      <Text text={lines[mark.line - 1]} tokens={tokens[mark.line - 1]} range={mark.range} />
    </div>
  );
  const click = ({ target }: MouseEvent) => {
    if (target instanceof HTMLElement && target.dataset.line) pickLine?.(Number(target.dataset.line));
  };
  return (
    <div class="listing" ref={box} tabIndex={0} role="group" aria-label={`Code of ${file.name}`} onClick={click}>
      {first > 0 && <p class="more">{first} earlier lines</p>}
      {current ? rows.with(mark.line - 1 - first, current) : rows}
      {hidden > 0 && <p class="more">{hidden} more lines</p>}
    </div>
  );
}
