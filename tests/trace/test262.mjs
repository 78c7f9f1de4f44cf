// Compares traced and plain runs of test262, and prints the counts.
// Usage: node tests/trace/test262.mjs SUITE [FOLDER...], where SUITE holds test/ and harness/.
import { execFile } from 'node:child_process';
import { globSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { binary } from '../support/gyre.mjs';

const [suite, ...named] = process.argv.slice(2);
if (!suite) throw new Error('Give the folder of test262.');
const folders = named.length ? named : ['test/language', 'test/built-ins/Promise'];
const harness = Object.fromEntries(globSync('*.js', { cwd: join(suite, 'harness') }).map((name) => [name, readFileSync(join(suite, 'harness', name), 'utf8')]));
const listed = (meta, key) => new RegExp(`^${key}:(.*(?:\\n +-.*)*)`, 'm').exec(meta)?.[1].match(/[\w.]+/g) ?? [];

// Each test runs once: as a module, in strict mode if it asks for that, and otherwise as it stands.
function sourceOf(path) {
  const text = readFileSync(path, 'utf8');
  const meta = /\/\*---([^]*?)---\*\//.exec(text)?.[1] ?? '';
  const flags = listed(meta, 'flags');
  if (flags.includes('raw')) return text;
  const includes = ['sta.js', 'assert.js', ...(flags.includes('async') ? ['doneprintHandle.js'] : []), ...listed(meta, 'includes')];
  const prelude = `${flags.includes('onlyStrict') ? '"use strict";' : ''}${flags.includes('module') ? 'export {};' : ''}var print = console.log;`;
  return [prelude, ...includes.map((name) => harness[name]), text].join('\n');
}

function run(path, source, ...args) {
  return new Promise((resolve) => {
    const child = execFile(binary, ['run', '-', '--root', dirname(path), ...args], (error, stdout, stderr) => {
      const untraced = /tracer cannot read/.test(stderr);
      resolve({ untraced, clean: !error, result: JSON.stringify([error?.signal ?? error?.code, stdout, stderr.replace(/^(!|Note:|gyre: note:) .*\n/gm, '')]) });
    });
    child.stdin.end(source);
  });
}

for (const folder of folders) {
  const paths = globSync(join(suite, folder, '**/*.js')).filter((path) => !basename(path).includes('_FIXTURE'));
  const counts = { tests: paths.length, agree: 0, clean: 0, untraced: 0 };
  const work = async () => {
    for (let path; (path = paths.pop()); ) {
      const source = sourceOf(path);
      const [plain, traced] = [await run(path, source), await run(path, source, '--trace', '/dev/null')];
      counts.clean += plain.clean;
      counts.untraced += traced.untraced;
      if (plain.result === traced.result) counts.agree++;
      else console.log(`differs: ${path}\n  plain:  ${plain.result}\n  traced: ${traced.result}`);
    }
  };
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  console.log(`${folder}: ${counts.agree} of ${counts.tests} agree; ${counts.clean} end without an error; ${counts.untraced} ran untraced, with a note`);
  if (counts.agree !== counts.tests) process.exitCode = 1;
}
