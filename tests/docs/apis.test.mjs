// docs/apis.md lists exactly what the binary provides and refuses.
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
const [provided, refused] = ['Provided', 'Refused'].map((heading) => rowsUnder('apis.md', heading));
const listed = (rows) => [...new Set(rows.flatMap((row) => codeIn(row[1])))].sort();
const candidates = [...new Set([...words, ...[...words].flatMap(endings), ...listed([...provided, ...refused]).map((name) => name.replace('…', ''))])];

const language = new Set(runInNewContext('[globalThis, Object.prototype].flatMap(Object.getOwnPropertyNames)'));
const needsRow = (name) => name === 'console' || !(language.has(name) || /^on|^HTML\w+Element$/.test(name));

// A run makes only so many notes, so it is repeated without the names that had one.
function probe(args, missing = []) {
  const names = JSON.stringify(candidates.filter((name) => !missing.includes(name)));
  const cwd = folder({
    'probe.js': `console.log(${names}.filter((name) => name in globalThis && [globalThis[name]]).join('\\n'))`,
    'worker.js': 'new Worker("probe.js")',
  });
  const { stdout, stderr } = gyre(['run', ...args], { cwd });
  const noted = stderr.match(/(?<=^gyre: note: )\w+(?= is not provided)/gm);
  return noted ? probe(args, [...missing, ...noted]) : { found: lines(stdout).filter(needsRow), missing };
}

function assertSame(actual, documented) {
  const [found, named] = [new Set(actual), new Set(documented)];
  assert.deepEqual({ add: [...found.difference(named)], remove: [...named.difference(found)] }, { add: [], remove: [] });
}

const hosts = { page: probe(['probe.js']), worker: probe(['worker.js']), Node: probe(['probe.js', '--host', 'node']) };

for (const [host, { found }] of Object.entries(hosts))
  test(`the globals of ${host}`, () => assertSame(found, listed(provided.filter((row) => row[2] === 'all' || row[2].includes(host)))));

test('the globals that are refused', () => {
  const family = (name) => listed(refused).find((each) => each.endsWith('…') && name.startsWith(each.slice(0, -1)));
  assertSame(Object.values(hosts).flatMap((host) => host.missing.map((name) => family(name) ?? name)), listed(refused));
});

test("Node's modules", () => {
  const names = builtinModules.filter((name) => !name.startsWith('_')).map((name) => name.replace('node:', ''));
  // The stand-in for a module that is refused has every member.
  const found = output(`for (const name of ${JSON.stringify(names)})
    try { if (!require('node:' + name).noSuchMember) console.log(name) } catch {}`, '--host', 'node');
  assertSame(found, listed(rowsUnder('apis.md', "Node's modules")));
});
