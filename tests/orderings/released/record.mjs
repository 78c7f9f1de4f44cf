// Stores what a released gyre prints under its own schedule IDs.
//   record.mjs GYRE > ids-VERSION.json
import { spawnSync } from 'node:child_process';
import { readFileSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { generate } from '../../differential/programs.mjs';
import { folder } from '../../support/gyre.mjs';

const MOST_IDS = 4;
const GENERATED = 16; // For each host.
const binary = resolve(process.argv[2]);
const cwd = join(import.meta.dirname, '..');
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

const generated = ['browser', 'node']
  .flatMap((host) => Array.from({ length: GENERATED }, (_, seed) => generate(host, seed)))
  .map(({ host, entry, files }) => ({ args: [entry, '--host', host], files }));

const rows = [...[...orderings, ...races].map((args) => ({ args })), ...generated].flatMap(({ args, files }) => {
  const options = { cwd: files ? folder(files) : cwd, encoding: 'utf8', maxBuffer: 1 << 28 };
  const gyre = (...words) => JSON.parse(spawnSync(binary, [...words, '--json'], options).stdout);
  const { outcomes } = gyre('check', ...args, '--budget', '200ms');
  if (outcomes.length < 2) return [];
  const kept = [outcomes[0], ...outcomes.slice(1).slice(1 - MOST_IDS)];
  const printed = Object.fromEntries(kept.map(({ schedule, output }) => [schedule, output]));
  return [JSON.stringify({ args, files, printed, seed7: gyre('run', ...args, '--seed', '7').output })];
});
console.log(`[\n${rows.join(',\n')}\n]`);
