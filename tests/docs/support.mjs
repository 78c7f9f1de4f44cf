// Reads the manual.
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { project } from '../support/gyre.mjs';

export const pages = ['README.md', ...globSync('docs/*.md', { cwd: project })];
export const read = (path) => readFileSync(join(project, path), 'utf8');
export const codeIn = (text) => [...text.matchAll(/`([^`]+)`/g)].map((match) => match[1]);

// The cells of each row, in all the tables of a section.
export function rowsUnder(page, heading) {
  const section = read(`docs/${page}`).split('\n## ').find((text) => text.startsWith(`${heading}\n`));
  return section.replace(/^\|.*\n\|[-|]+$/gm, '').match(/^\|.*/gm).map((row) => row.slice(2, -2).split(' | '));
}
