import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { test } from 'node:test';
import { createSearch } from './search.mjs';

async function lookUp(query) {
  const words = await readFile(`${import.meta.dirname}/words.txt`, 'utf8');
  return words.split('\n').filter((word) => word.startsWith(query));
}

test('finds words by their start', async () => {
  const box = createSearch(lookUp);
  await box.type('ca');
  assert.deepEqual(box.results, ['cart', 'cat']);
});

test('shows the results for the last query', async () => {
  const box = createSearch(lookUp);
  await Promise.all([box.type('ca'), box.type('cat')]);
  assert.equal(box.results.join(), 'cat');
});
