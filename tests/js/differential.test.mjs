// For a longer run: GYRE_TEST_PROGRAMS=20000 GYRE_FIRST_SEED=0 node --test tests/js/differential.test.mjs
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { output } from '../support/gyre.mjs';
import { nodeOutput } from './node.mjs';
import { batch, program } from './programs.mjs';

const first = Number(process.env.GYRE_FIRST_SEED ?? 0);
const count = Number(process.env.GYRE_TEST_PROGRAMS ?? 600);
const batchSize = 200;

test(`${count} generated programs match Node to the microtask`, () => {
  for (let done = 0; done < count; done += batchSize) {
    const programs = Array.from({ length: Math.min(batchSize, count - done) }, (_, i) => program(first + done + i));
    const script = batch(programs);
    const [actual, expected] = [output(script), nodeOutput(script)];
    assert.equal(expected.length, programs.length);
    programs.forEach((text, i) =>
      assert.equal(actual[i], expected[i], `Seed ${first + done + i}\n${text}\ngyre: ${actual[i]}\nNode: ${expected[i]}`),
    );
  }
});
