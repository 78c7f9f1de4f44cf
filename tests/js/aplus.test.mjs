import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { buildSync } from 'esbuild';
import { output, project } from '../support/gyre.mjs';

test('the Promises/A+ suite passes', () => {
  const suite = join(project, 'node_modules/promises-aplus-tests/lib/tests');
  const files = readdirSync(suite).filter((name) => name.endsWith('.js'));
  const entry = `const { runAll } = require('assert'); ${files.map((name) => `require('./${name}');`).join('')} runAll();`;
  const { outputFiles } = buildSync({
    stdin: { contents: entry, resolveDir: suite },
    bundle: true,
    write: false,
    logLevel: 'error',
    define: { global: 'globalThis' },
    alias: { assert: join(import.meta.dirname, 'aplus-harness.cjs'), sinon: join(import.meta.dirname, 'aplus-sinon.cjs') },
    absWorkingDir: project,
  });
  // Sinon's own bundle works only as a plain script.
  const sinon = readFileSync(join(project, 'node_modules/sinon/pkg/sinon.js'), 'utf8');
  assert.deepEqual(output(sinon + outputFiles[0].text), ['872 of 872']);
});
