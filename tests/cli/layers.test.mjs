// Includes follow the arrows in docs/architecture.md.
import assert from 'node:assert/strict';
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { project } from '../support/gyre.mjs';

const read = (path) => readFileSync(join(project, path), 'utf8');

test('each part is in the table', () => {
  const folders = globSync('src/*/', { cwd: project });
  assert.ok(folders.includes('src/cli'));
  assert.deepEqual(folders.filter((name) => !read('docs/architecture.md').includes(`\`${name}/`)), []);
});

test('no part includes one above or beside it', () => {
  const layers = read('docs/architecture.md').match(/^cli > .*/m)[0].split(' > ');
  const depth = (part) => layers.findIndex((layer) => layer.split(' | ').includes(part));
  for (const file of globSync('src/*/**/*.[ch]', { cwd: project })) {
    const part = file.split('/')[1];
    assert.notEqual(depth(part), -1, `src/${part} is not in the architecture`);
    for (const [, included] of read(file).matchAll(/^#include "(\w+)\//gm))
      assert.ok(included === part || depth(included) > depth(part), `${file} includes ${included}`);
  }
});
