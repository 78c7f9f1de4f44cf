// The generator of interfaces, and the checks that it puts in front of each C function.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { folder, output, project } from '../support/gyre.mjs';

for (const [table, complaint] of [
  ['Nonesuch', 'Nonesuch: no IDL defines this name'],
  ['Blob, sise = get', 'Blob: the IDL has no member sise'],
  ['URL, static toJSON = to_json', 'URL: the IDL has no static member toJSON'],
  ['Blob, size', 'Blob: the IDL does not say what size does, so name its getter'],
  ['Blob, size = {get, set}', 'Blob: size is read-only, so it takes no setter'],
  ['URL, hash = get', 'URL: hash can be set, so name its setter'],
  ['MessageEvent, ports', 'MessageEvent: ports is of type sequence<MessagePort>, so write ports = field(CONVERTER)'],
]) {
  test(`a table that the IDL contradicts fails the build: ${table}`, () => {
    const cwd = folder({ 'src/web/api.c': `\nGYRE_INTERFACE(${table});\n` });
    const { status, stderr } = spawnSync(process.execPath, [join(project, 'cmake/idl/generate.mjs'), 'src', 'out', 'web'], { cwd, encoding: 'utf8' });
    assert.deepEqual([status, stderr], [1, `src/web/api.c:2: error: ${complaint}\n`]);
    assert.ok(!existsSync(join(cwd, 'out/web/interfaces.h')));
  });
}

// C functions trust those checks, so one that a newer IDL took away would be a crash here.
test('no method or setter takes the wrong object on trust', () => {
  const [survived, accepted] = output(`(${() => {
    const make = (name) => document.createElement(name);
    const samples = () => [
      ...['div', 'input', 'select', 'form', 'table'].map(make), make('p').attributes, new Text('a'), new Range(), new Headers(),
      document.implementation, document.implementation.createHTMLDocument(), document.createTreeWalker(document),
      new MutationObserver(() => {}), new ResizeObserver(() => {}), new MouseEvent('x'), new URLSearchParams('a'), scheduler,
    ];
    const works = (action) => {
      try {
        const result = action();
        result?.catch?.(() => {});
        return !(result instanceof Promise);
      } catch {
        return false;
      }
    };
    const [stranger, taken] = [new AbortController(), []];
    let members = 0;
    for (const sample of samples())
      for (let holder = sample; (holder = Object.getPrototypeOf(holder)) !== Object.prototype;)
        for (const [name, { value, set }] of Object.entries(Object.getOwnPropertyDescriptors(holder))) {
          const member = set ?? value;
          if (typeof member !== 'function' || name === 'constructor' || member === Array.prototype[name]) continue;
          for (const junk of [null, 1, stranger]) works(() => member.call(sample, junk, junk, junk));
          members++;
          if (works(() => member.call(stranger, 'a', 'a', 'a'))) taken.push(name);
        }
    console.log(`${members}\n[${taken}]`);
  }})()`);
  assert.ok(Number(survived) > 1000, survived);
  assert.equal(accepted, '[]');
});
