// Syntax colours, as class names, for the code panel and the editor alike.
import { highlightTree, tagHighlighter, tags } from '@lezer/highlight';
import { parser } from '@lezer/javascript';

export const highlighter = tagHighlighter([
  { tag: [tags.keyword, tags.tagName], class: 'keyword' },
  { tag: [tags.string, tags.regexp], class: 'string' },
  { tag: [tags.number, tags.bool, tags.null], class: 'number' },
  { tag: tags.comment, class: 'comment' },
]);

export interface Token {
  from: number;
  to: number;
  style: string;
}

const LARGEST = 200_000;

/** The coloured parts of each line. Of a page, only its scripts are coloured. */
export function tokenize(name: string, text: string): Token[][] {
  const lines: Token[][] = [[]];
  if (text.length > LARGEST) return lines;
  const scripts = /\.html?$/i.test(name) ? [...text.matchAll(/(<script[^>]*>)(.*?)<\/script/gis)] : undefined;
  const parts = scripts?.map((match) => [match.index + match[1].length, match[2]] as const) ?? [[0, text] as const];
  let lineStart = 0;
  let lineEnd = -1;
  lines.pop();
  const add = (from: number, to: number, style: string) => {
    while (from < to) {
      while (from > lineEnd) {
        lineStart = lineEnd + 1;
        lineEnd = text.includes('\n', lineStart) ? text.indexOf('\n', lineStart) : text.length;
        lines.push([]);
      }
      lines[lines.length - 1].push({ from: from - lineStart, to: Math.min(to, lineEnd) - lineStart, style });
      from = lineEnd + 1;
    }
  };
  for (const [offset, script] of parts)
    highlightTree(parser.parse(script), highlighter, (from, to, style) => {
      add(offset + from, offset + to, style);
    });
  return lines;
}
