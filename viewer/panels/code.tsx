// The program's text with the current statement marked, where it cannot be edited.
import type { VNode } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { Mark } from '../editor';
import type { SourceFile } from '../formats';
import { type Token, tokenize } from '../highlight';
import { Rows } from '../rows';
import { foldIfLong } from './long';

const LONGEST_COLOURED = 2000;
/** A longer file is coloured once it has been in view for a moment, so that passing through it costs nothing. */
const [COLOURED_AT_ONCE, COLOUR_DELAY_MS] = [1500, 60];
const colours = new WeakMap<SourceFile, Token[][]>();

function useTokens(file: SourceFile): Token[][] | undefined {
  const [, setColoured] = useState<SourceFile>();
  const colour = () => colours.set(file, tokenize(file.name, file.text));
  if (!colours.has(file) && file.text.length <= COLOURED_AT_ONCE) colour();
  useEffect(() => {
    if (colours.has(file)) return undefined;
    const timer = setTimeout(() => { colour(); setColoured(file); }, COLOUR_DELAY_MS);
    return () => { clearTimeout(timer); };
  }, [file]);
  return colours.get(file);
}

/** Of a very long line, as in minified code, the part around the statement is shown. */
function Text({ text, tokens = [], range }: { text: string; tokens?: Token[]; range?: [number, number] }) {
  if (text.length > LONGEST_COLOURED && !range) return <span class="text">{foldIfLong(text)}</span>;
  const start = text.length > LONGEST_COLOURED && range ? Math.max(0, range[0] - 40) : 0;
  const end = Math.min(text.length, start + LONGEST_COLOURED);
  const near = tokens.filter(({ from, to }) => to > start && from < end);
  const edges = [start, end, ...(range ?? []), ...near.flatMap(({ from, to }) => [from, to])];
  const cuts = [...new Set(edges.map((edge) => Math.max(start, Math.min(edge, end))))].sort((a, b) => a - b);
  const pieces = cuts.slice(0, -1).map((from, index) => {
    const style = near.find((token) => token.from <= from && from < token.to)?.style ?? '';
    const marked = range && range[0] <= from && from < range[1];
    return <span class={marked ? `${style} statement` : style}>{text.slice(from, cuts[index + 1])}</span>;
  });
  return <span class="text">{start > 0 && '…'}{pieces}{end < text.length && '…'}</span>;
}

interface Props {
  file: SourceFile;
  mark?: Mark;
  /** A line that was asked for, and is not the running one. */
  found?: number;
  pickLine?: (line: number) => void;
}

export function Code({ file, mark, found, pickLine }: Props) {
  const lines = useMemo(() => file.text.replace(/\n$/, '').split('\n'), [file]);
  const tokens = useTokens(file);
  const drawn = useMemo<(VNode | undefined)[]>(() => [], [lines, tokens]);
  const draw = (index: number, style = '', range?: [number, number]) => (
    <li class={`line ${style}`} aria-current={range && 'step'} key={index}>
      <span class="line-number" data-line={index + 1} />
      <Text text={lines[index]} tokens={tokens?.[index]} range={range} />
    </li>
  );
  const row = (index: number) => {
    if (index + 1 === mark?.line) return draw(index, 'current', mark.range);
    return index + 1 === found ? draw(index, 'found') : (drawn[index] ??= draw(index));
  };
  const click = ({ target }: MouseEvent) => {
    if (target instanceof HTMLElement && target.dataset.line) pickLine?.(Number(target.dataset.line));
  };
  const target = found ?? mark?.line;
  return <Rows count={lines.length} row={row} target={target && target - 1} subject={target ? file : undefined} centres
    attributes={{ class: 'listing', role: 'group', 'aria-label': `Code of ${file.name}`, onClick: click }} />;
}
