// The build holds what gyre assumes of the engine's insides to the engine's own archive.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { copyFileSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { binary, folder, project } from '../support/gyre.mjs';

const build = dirname(binary);
const read = (...path) => readFileSync(join(...path), 'utf8');
const { command } = JSON.parse(read(build, 'compile_commands.json')).find(({ file }) => file.endsWith('js/engine/checks.c'));

// The build's own command, with one header changed.
function compile(header, text) {
  const line = `${command.replace(/ -o \S+/, '')} -fsyntax-only -iquote "$0"`;
  return spawnSync('sh', ['-c', line, folder({ [header]: text })], { cwd: build, encoding: 'utf8' });
}

for (const header of ['js/engine/mirrors.h', 'js/engine/engine.h']) {
  const text = read(project, 'src', header);
  test(`${header} compiles as it is`, () => assert.equal(compile(header, text).status, 0));

  // gyre_engine_place is gyre's own.
  const structures = [...text.matchAll(/^(?:typedef )?struct (?:(\w+) )?\{\n(?=[^]*?^\} ?(\w*);)/gm)]
    .map((match) => ({ name: match[1] ?? match[2], at: match.index + match[0].length }))
    .filter(({ name }) => name !== 'gyre_engine_place');
  assert.ok(structures.length > 3);
  for (const { name, at } of structures) {
    test(`a wrong offset in ${name} fails the build`, () => {
      const { status, stderr } = compile(header, `${text.slice(0, at)}long stray;\n${text.slice(at)}`);
      assert.notEqual(status, 0);
      assert.match(stderr, new RegExp(`${name}\\.\\S+ does not match the engine`));
    });
  }
}

const script = (name, ...args) => spawnSync(process.execPath, [join(project, 'cmake', name), ...args], { encoding: 'utf8' });
const stripped = join(folder({}), 'engine.a');
copyFileSync(join(build, 'libquickjs-hosted.a'), stripped);

test('an engine without debug information is refused', () => {
  const { status, stderr } = script('engine_facts.mjs', 'readelf', stripped, `${stripped}.h`);
  assert.equal(status, 1);
  assert.match(stderr, /has no debug information/);
});

test('a call that the engine does not make cannot be diverted', () => {
  spawnSync('objcopy', ['--add-symbol=elsewhere=0,global', stripped]);
  const { status, stderr } = script('divert_calls.mjs', stripped, 'JS_CallInternal:JS_NewRuntime:elsewhere');
  assert.equal(status, 1);
  assert.match(stderr, /JS_CallInternal calls JS_NewRuntime in 0 places/);
});
