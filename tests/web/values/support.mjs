// Runs many small programs in one process, and splits what they print.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { run } from '../../support/gyre.mjs';

const divider = '-- next row --';

// `thrown(f)` names what f throws. `stacked(error)` gives it a stack that is alike in any engine.
const prelude = `
  const log = console.log;
  const thrown = (f) => { try { f(); return 'nothing'; } catch (error) { return error.name; } };
  const stacked = (error, frames = 'f') => {
    const lines = [...frames].map((name) => '\\n    at ' + name + ' (a.js:1:1)');
    const value = Error.prototype.toString.call(error) + lines.join('');
    return Object.defineProperty(error, 'stack', { value, configurable: true, writable: true });
  };`;

const program = (rows) =>
  prelude + rows.map((row) => `try { ${row}\n } catch (e) { log('THREW', String(e)); } log('${divider}');`).join('\n');

function split({ status, stdout, stderr }, rows) {
  assert.equal(status, 0, stderr);
  const parts = stdout.split(divider + '\n').slice(0, -1);
  assert.equal(parts.length, rows.length);
  return parts.map((part) => part.replace(/\n$/, ''));
}

export const inGyre = (rows) => split(run(program(rows)), rows);

export function inNode(rows) {
  const env = { ...process.env, FORCE_COLOR: '0' };
  return split(spawnSync(process.execPath, ['-'], { input: program(rows), encoding: 'utf8', env, maxBuffer: 1 << 28 }), rows);
}

// `rows` maps a name to statements, which must print in gyre what they print in Node.
export function likeNode(rows) {
  const sources = Object.values(rows);
  const [actual, expected] = [inGyre(sources), inNode(sources)];
  Object.keys(rows).forEach((name, i) =>
    test(name, () => {
      assert.doesNotMatch(expected[i], /^$|THREW/);
      assert.equal(actual[i], expected[i]);
    }),
  );
}

// `rows` maps a name to [statements, what they print].
export function printing(rows) {
  const actual = inGyre(Object.values(rows).map(([source]) => source));
  Object.entries(rows).forEach(([name, [, expected]], i) => test(name, () => assert.equal(actual[i], expected)));
}
