// The source is laid out as docs/architecture.md says.
import assert from 'node:assert/strict';
import { globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { project } from '../support/gyre.mjs';

const read = (path) => readFileSync(join(project, path), 'utf8');
const manual = read('docs/architecture.md');
const files = globSync('**/*.[ch]', { cwd: join(project, 'src') });
const byFolder = Object.groupBy(files, dirname);

const layers = manual.match(/^cli > .*/m)[0].split(' > ').map((layer) => layer.split(' | '));
const partOf = (path) => path.split('/')[0];
const depth = (path) => layers.findIndex((layer) => layer.includes(partOf(path)));

// A part that has folders is only a heading in the tree.
const tree = manual.match(/^cli\/\s[^`]*/m)[0].split(/\n(?=\w)/).flatMap((entry) => {
  const [part, ...folders] = entry.match(/^ *[\w.]+(?=\/)/gm).map((name) => name.trim());
  return folders.length ? folders.map((folder) => join(part, folder)) : [part];
});

test('the tree has each folder, and the line each part', () => {
  assert.deepEqual(tree.toSorted(), Object.keys(byFolder).sort());
  assert.deepEqual(layers.flat().sort(), [...new Set(tree.map(partOf))].sort());
});

test('no folder includes one above it, or a part beside it', () => {
  const mayInclude = (from, to) => (partOf(from) === partOf(to) ? tree.indexOf(to) >= tree.indexOf(from) : depth(to) > depth(from));
  const includes = files.flatMap((file) => [...read(`src/${file}`).matchAll(/^#include "(.+)"/gm)]
    .map(([, header]) => [file, header]).filter(([, header]) => files.includes(header)));
  assert.ok(includes.length > files.length);
  assert.deepEqual(includes.filter(([file, header]) => !mayInclude(dirname(file), dirname(header))), []);
});

test('a folder can be taken in at a glance', () => {
  assert.deepEqual(Object.keys(byFolder).filter((folder) => byFolder[folder].length > 26), []);
});
