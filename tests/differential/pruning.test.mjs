// What a search leaves out as making no difference must make none, whatever the API.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { folder, gyre } from '../support/gyre.mjs';
import { generate } from './programs.mjs';

const PROGRAMS = Number(process.env.GYRE_TEST_PROGRAMS ?? 150);

test(`${PROGRAMS} generated pages have no outcome that only --no-pruning finds`, { skip: Boolean(process.env.GYRE_SANITIZED) }, () => {
  let compared = 0;
  for (let seed = 0; seed < PROGRAMS; seed++) {
    const { entry, files } = generate('browser', seed), cwd = folder(files);
    const search = (...options) => JSON.parse(gyre(['check', entry, '--json', '-j', '1', '--budget', '40ms', ...options], { cwd }).stdout);
    const printed = ({ outcomes }) => new Set(outcomes.map(({ output }) => output.join(' ')));
    const pruned = search();
    if (!pruned.complete) continue;
    compared++;
    assert.deepEqual([...printed(search('--no-pruning')).difference(printed(pruned))], [], `seed ${seed}`);
  }
  assert.ok(compared > PROGRAMS / 5, `only ${compared} searches were complete`);
});
