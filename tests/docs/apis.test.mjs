// docs/apis.md lists exactly what the binary provides.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { builtinModules } from 'node:module';
import { test } from 'node:test';
import { runInNewContext } from 'node:vm';
import { binary, folder, gyre, lines, output } from '../support/gyre.mjs';
import { codeIn, rowsUnder } from './support.mjs';

// Each name is somewhere in the binary, perhaps as the end of a longer one.
const words = new Set(readFileSync(binary, 'latin1').match(/(?<=[\0 ])[A-Za-z]{3,40}(?=[\0 ])/g));
const endings = (word) => [...word].flatMap((letter, at) => (/[A-Z]/.test(letter) ? word.slice(at) : []));
const provided = rowsUnder('apis.md', 'Provided');
const listed = (rows) => [...new Set(rows.flatMap((row) => codeIn(row[1])))].sort();
const candidates = [...new Set([...words, ...[...words].flatMap(endings), ...listed(provided)])];

const language = new Set(runInNewContext('[globalThis, Object.prototype].flatMap(Object.getOwnPropertyNames)'));
const needsRow = (name) => name === 'console' || !(language.has(name) || /^(TEMPORARY|PERSISTENT)$/.test(name) || /^on|^HTML\w+Element$/.test(name));

function probe(args) {
  const cwd = folder({
    'probe.js': `console.log(${JSON.stringify(candidates)}.filter((name) => name in globalThis && (globalThis[name] !== undefined || name === 'event')).join('\\n'))`,
    'worker.js': 'new Worker("probe.js")',
  });
  return lines(gyre(['run', ...args], { cwd }).stdout).filter(needsRow);
}

function assertSame(actual, documented) {
  const [found, named] = [new Set(actual), new Set(documented)];
  assert.deepEqual({ add: [...found.difference(named)], remove: [...named.difference(found)] }, { add: [], remove: [] });
}

const hosts = { page: probe(['probe.js']), worker: probe(['worker.js']), Node: probe(['probe.js', '--host', 'node']) };

for (const [host, found] of Object.entries(hosts))
  test(`the globals of ${host}`, () => assertSame(found, listed(provided.filter((row) => row[2] === 'all' || row[2].includes(host)))));

test("Node's modules", () => {
  const names = builtinModules.filter((name) => !name.startsWith('_')).map((name) => name.replace('node:', ''));
  // Each member of a module that is refused is a proxy.
  const found = output(`const { isProxy } = require('util').types, valuesOf = (exports) => Object.keys(exports).map((key) => exports[key]);
    for (const name of ${JSON.stringify(names)}) if (!valuesOf(require('node:' + name)).every(isProxy)) console.log(name)`, '--host', 'node');
  assertSame(found, listed(rowsUnder('apis.md', "Node's modules")));
});
