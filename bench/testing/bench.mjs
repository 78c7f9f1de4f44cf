import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gyre, node, time } from '../measure.mjs';

// Each test starts three requests, which may complete in any order.
const source = (count) => `
  import assert from 'node:assert/strict';
  import { stat } from 'node:fs/promises';
  import { test } from 'node:test';
  for (let i = 0; i < ${count}; i++) test('test ' + i, async () => {
    let done: number = 0;
    await Promise.all([1, 2, 3].map(() => stat(import.meta.filename).then(() => done++)));
    assert.equal(done, 3);
  });`;

export default function* () {
  let start;
  for (const [files, count] of [[1, 1], [20, 25]]) {
    const folder = mkdtempSync(join(tmpdir(), 'gyre-'));
    for (let i = 0; i < files; i++) writeFileSync(join(folder, `${i}.test.mts`), source(count));
    const verify = (output) => assert.equal(output.match(/^ok /gm).length, files * count);
    const row = {
      work: `\`test\`: every order of ${files} × ${count} TypeScript tests`,
      ours: time([gyre, 'test', folder, '--host', 'node', '--reporter', 'tap'], { runs: 3, verify }),
      peer: '`node --test`, one order',
      theirs: time([node, '--test', '--test-reporter=tap', join(folder, '*.mts')], { runs: 3, verify }),
    };
    start ??= row.theirs;
    yield { ...row, start: files * start };
    rmSync(folder, { recursive: true });
  }
}
