import { expect, test, vi } from 'vitest';
import { createSearch } from './search.js';

const words = ['cart', 'cat', 'dog'];
const lookUp = vi.fn(async (query) => words.filter((word) => word.startsWith(query)));

test('finds words by their start', async () => {
  const box = createSearch(lookUp);
  await box.type('d');
  expect(box.results).toEqual(['dog']);
});

test('shows the results for the last query', async () => {
  const box = createSearch(lookUp);
  await Promise.all([box.type('ca'), box.type('cat')]);
  expect(box.results).toEqual(['cat']);
});
