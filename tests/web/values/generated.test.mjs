// Seeded values, printed and cloned by both gyre and Node.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { seeded } from '../../support/random.mjs';
import { inGyre, inNode } from './support.mjs';

const seeds = Array.from({ length: Number(process.env.GYRE_SEEDS ?? 400) }, (_, seed) => seed);

function generate({ below, pick }) {
  const many = (bound, make) => Array.from({ length: below(bound) }, make).join(', ');
  const text = () => JSON.stringify(many(pick([2, 4, 30]), () => pick(['a', 'word', "'", '"', '\n', 'é', '語', '😀'])));
  const number = () => String(pick([below(10), below(1e6), -below(100), below(1000) / 8]));
  const key = () => pick(['a', 'key', 'aLongerName', '"x-y"', below(9), 'é', `k${below(99)}`]);
  const leaf = () =>
    pick([number, number, text, () => pick(['null', 'undefined', 'true', '7n', '/a/g', 'new Date(5)', 'Object(1)', 'shared'])])();
  const value = (depth) => {
    const inner = () => (depth > 0 && below(3) ? value(depth - 1) : leaf());
    return pick([
      () => `[${many(5, inner)}]`,
      () => `[${many(9, () => (below(3) ? inner() : ''))}]`,
      () => `[${many(pick([12, 130]), pick([number, leaf]))}]`,
      () => `{ ${many(6, () => `${key()}: ${inner()}`)} }`,
      () => `Object.assign(new Point(), { ${many(3, () => `${key()}: ${inner()}`)} })`,
      () => `new Map([${many(4, () => `[${inner()}, ${inner()}]`)}])`,
      () => `new Set([${many(5, inner)}])`,
      () => `new Int32Array([${many(40, number)}])`,
      () => `stacked(new RangeError('m', { cause: ${inner()} }))`,
    ])();
  };
  return `class Point {} const shared = {}; const value = shared.root = ${value(below(4))};`;
}

function compare(use) {
  const rows = seeds.map((seed) => {
    const random = seeded(seed);
    return generate(random) + use(random);
  });
  const [actual, expected] = [inGyre(rows), inNode(rows)];
  for (const seed of seeds) assert.equal(actual[seed], expected[seed], `seed ${seed}: ${rows[seed]}`);
}

test('console.log', () => compare(() => 'log(value)'));

test('console.dir with options', () =>
  compare(
    ({ pick }) => `console.dir(value, { depth: ${pick([0, 3, null])}, compact: ${pick([1, 3, true, false])},
      breakLength: ${pick([40, 80, 128, Infinity])}, maxArrayLength: ${pick([0, 7, 100])} })`,
  ));

test('structuredClone', () => compare(() => 'console.dir(structuredClone(value), { depth: null })'));
