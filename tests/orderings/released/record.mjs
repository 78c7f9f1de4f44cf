// Stores what a released gyre prints under its own schedule IDs.
//   record.mjs GYRE > ids-VERSION.json
import { spawnSync } from 'node:child_process';
import { readFileSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';

const MOST_IDS = 4;
const binary = resolve(process.argv[2]);
const cwd = join(import.meta.dirname, '..');
const gyre = (...args) => JSON.parse(spawnSync(binary, [...args, '--json'], { cwd, encoding: 'utf8' }).stdout);
const readJson = (path) => JSON.parse(readFileSync(join(cwd, path), 'utf8'));

const orderings = ['browser', 'node'].flatMap((host) =>
  readdirSync(join(cwd, host))
    .filter((file) => /\.(html|[cm]?js)$/.test(file))
    .map((file) => {
      const { clicks = [] } = readJson(join(host, file.replace(/\.\w+$/, '.json')));
      return [join(host, file), '--host', host, ...clicks.flatMap((selector) => ['--click', selector])];
    }),
);
const races = readJson('races/index.json').map(({ buggy, host }) => [join('races', buggy), '--host', host]);

const rows = [...orderings, ...races].flatMap((args) => {
  const { outcomes } = gyre('check', ...args);
  if (outcomes.length < 2) return [];
  const kept = [outcomes[0], ...outcomes.slice(1).slice(1 - MOST_IDS)];
  const printed = Object.fromEntries(kept.map(({ schedule, output }) => [schedule, output]));
  return [JSON.stringify({ args, printed, seed7: gyre('run', ...args, '--seed', '7').output })];
});
console.log(`[\n${rows.join(',\n')}\n]`);
