import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { folder, gyre, lines, project } from '../support/gyre.mjs';
import { pictureOf, story } from '../trace/support.mjs';

const read = (path) => JSON.parse(readFileSync(join(project, 'content', path), 'utf8'));
const glossary = read('glossary.json');
const voices = ['kitchen', 'developer', 'spec'];

for (const entry of glossary)
  test(`the example of "${entry.title}" does what its entry claims`, () => {
    const { files, options, output, verdict, also, finds = [], hosts = [] } = entry.example;
    const root = join(project, 'content/examples', entry.id);
    const args = [join(root, files[0]), '--root', root, ...options];
    assert.deepEqual(lines(gyre(['run', ...args]).stdout), output);
    for (const host of hosts) assert.deepEqual(lines(gyre(['run', ...args, '--host', host]).stdout), output);
    const { run, check } = pictureOf([...args, '--budget', '30']);
    assert.deepEqual(story(run, /^print$/), output.map((line) => `print ${line}`.trim()));
    assert.equal(check.verdict, verdict);
    if (also) assert.ok(check.outcomes.some((outcome) => outcome.output.join('\n') === also.join('\n')));
    for (const kind of finds) assert.ok(run.findings.some((finding) => finding.kind === kind), kind);
    for (const voice of voices) assert.ok(gyre(['explain', entry.id, '--voice', voice]).stdout.replace(/\s+/g, ' ').includes(entry[voice]));
  });

test('each of the 26 rules has an entry', () => {
  assert.deepEqual(glossary.flatMap(({ rule }) => rule ?? []), Array.from({ length: 26 }, (_, index) => index + 1));
});

test('no name leads to two entries', () => {
  const simple = (name) => name.toLowerCase().replace(/[^a-z0-9]/g, '');
  const names = glossary.flatMap((entry) => [...new Set(entry.names.map(simple))]);
  assert.deepEqual(names.filter((name, index) => names.indexOf(name) !== index), []);
});

test('the voices have the same phrases, and one for every kind of step', () => {
  const keys = voices.map((voice) => Object.entries(read(`voices/${voice}.json`)).flatMap(([section, table]) => Object.keys(table).map((key) => `${section} ${key}`)));
  assert.deepEqual(keys[0], keys[1]);
  assert.deepEqual(keys[0], keys[2]);
  for (const kind of pictureOf(['-'], { input: '' }).run.kinds) assert.ok(keys[0].includes(`steps ${kind}`), kind);
});

test('explain takes everyday names, and suggests one for a typo', () => {
  const title = (...term) => lines(gyre(['explain', ...term]).stdout)[0];
  assert.deepEqual([title('macrotask'), title('await'), title('setTimeout'), title('Event', 'Loop')], ['Task queue', 'async and await', 'setTimeout(fn, 0)', 'Event loop']);
  const typo = gyre(['explain', 'microtsak']);
  assert.equal(typo.status, 2);
  assert.match(typo.stderr, /did you mean 'microtask'/);
  assert.match(gyre(['explain', 'zzzzzzzz']).stderr, /lists its terms/);
  assert.equal(lines(gyre(['explain']).stdout).filter((line) => line.startsWith('  ')).length, glossary.length);
});

test('site keeps a page that is not its own', () => {
  const root = folder({ 'index.html': 'mine' });
  assert.equal(gyre(['site', root]).status, 2);
  assert.equal(readFileSync(join(root, 'index.html'), 'utf8'), 'mine');
});

test('each voice says that a frame of the same site can hold up its parent', () => {
  for (const [voice, words] of [['kitchen', /same street.*holds up yours/], ['developer', /same site.*can block its parent/], ['spec', /same-site windows.*share it/]])
    assert.match(gyre(['explain', 'iframe', '--voice', voice]).stdout.replace(/\s+/g, ' '), words);
});
