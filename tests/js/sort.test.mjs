import assert from 'node:assert/strict';
import { test } from 'node:test';
import { output } from '../support/gyre.mjs';
import { nodeOutput } from './node.mjs';

// Prints a hash of every comparison that is made, and of the results.
const source = `
  let seed = 1, hash = 0;
  const below = (n) => (seed = seed * 48271 % 2147483647) % n, mix = (n) => (hash = hash * 31 + n | 0);
  const fills = [() => below(9), (_, i) => (i / 50 | 0) * 7919 % 97 * 50 + i % 50, (_, i) => i + below(9) * below(2) * 30];
  for (const List of [Array, Int32Array]) {
    for (const compare of [() => below(3) - 1, (a, b) => a > b ? 1 : -1, (a, b) => below(10) ? a - b : b - a]) {
      for (const length of [0, 1, 3, 7, 8, 15, 16, 63, 64, 65, 128, 300, 2000])
        for (const fill of fills) List.from({ length }, fill).sort((a, b) => (mix(a), mix(b), compare(a, b))).forEach(mix);
      console.log(String(hash));
    }
  }`;

test("sort makes Node's comparisons", () => assert.deepEqual(output(source, '--host', 'node'), nodeOutput(source)));

// Recorded in Chromium 156. Earlier versions sort as Node does.
test("sort makes Chromium's comparisons", () => assert.deepEqual(output(source), ['932764180', '1126719947', '1907106983', '47556802', '768896581', '2141218725']));
