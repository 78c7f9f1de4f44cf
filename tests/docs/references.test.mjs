// What the manual refers to is there: pages, headings, commands and options.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { gyre, project } from '../support/gyre.mjs';
import { codeIn, pages, read, rowsUnder } from './support.mjs';

const commands = gyre(['--help']).stdout.match(/(?<=^ {2}gyre )\w+/gm);
const options = Object.fromEntries(commands.map((name) => [name, gyre([name, '--help']).stdout.match(/(?<=^ {2})--[\w-]+/gm)]));
const optionsIn = (text) => text.match(/(?<![\w-])--[a-z][\w-]+/g) ?? [];
const anchorsOf = (page) => read(page).match(/(?<=^#+ ).*/gm).map((title) => title.toLowerCase().replace(/[^\w -]/g, '').replaceAll(' ', '-'));

test('each link leads somewhere, and the README leads to each page', () => {
  for (const page of pages) {
    for (const [link, file, anchor] of read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)) {
      const target = file ? join(dirname(page), file) : page;
      assert.ok(existsSync(join(project, target)) && (!anchor || anchorsOf(target).includes(anchor)), `${page}: ${link}`);
    }
    assert.ok(page === 'README.md' || read('README.md').includes(`](${page})`), page);
  }
});

test('a command in running text has the options that it is given', () => {
  for (const page of pages) {
    for (const text of codeIn(read(page).replace(/^```[^]*?^```/gm, ''))) {
      const command = /^gyre ([a-z]+)/.exec(text)?.[1];
      if (command) assert.deepEqual(optionsIn(text).filter((name) => !options[command].includes(name)), [], `${page}: ${text}`);
    }
  }
});

test('the reference has each command and option, and says which take which', () => {
  assert.deepEqual(read('docs/commands.md').match(/(?<=^\| `gyre )\w+/gm).sort(), commands.toSorted());
  const listed = ['--help', ...rowsUnder('commands.md', 'Limits').flatMap((row) => optionsIn(row[1]))];
  for (const [names, takers] of rowsUnder('commands.md', 'Options')) {
    for (const name of optionsIn(names)) {
      const said = takers.replace('programs', 'run, view, check, compare, test').split(', ');
      assert.deepEqual(said.sort(), commands.filter((command) => options[command].includes(name)).sort(), name);
      listed.push(name);
    }
  }
  assert.deepEqual(Object.values(options).flat().filter((name) => !listed.includes(name)), []);
});
