// Where the engine's C interface is narrower than JavaScript: NULs, surrogates, messages and stacks.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { check, output } from '../support/gyre.mjs';
import { nodeOutput } from './node.mjs';

const assertAsNode = (source) => assert.deepEqual(output(source, '--host', 'node'), nodeOutput(source));

test('a NUL does not end a path or a URL', () => assertAsNode(String.raw`
  try { require('fs').mkdtempSync('a\0b') } catch (error) { console.log(error.code) }
  console.log(new Request('\0 http://a.test/a\0\0b\0').url);`));

test('a NUL in the DOM weakens the verdict', () => {
  assert.equal(check(String.raw`console.log(document.getElementById('a\0b'))`).verdict, 'stable');
});

test('forms and files have no lone surrogates', () => assertAsNode(String.raw`
  const form = new FormData();
  form.append('\ud800', '\udc00');
  console.log(JSON.stringify([...form, form.has('\udc01'), new File([], '\ud800').name]));`));

test('errors do not come from a replaced global', () => assertAsNode(`
  const Real = TypeError;
  globalThis.TypeError = null;
  try { setImmediate() } catch (error) { console.log(error instanceof Real, error.code) }`));

test('an array that holds itself can be joined', () => assertAsNode(`
  const inner = [2], outer = [1, inner, inner];
  inner.push(outer);
  console.log(outer.join('-'), String(inner))`));

test("Node's streams are not cloned as plain objects", () => assertAsNode(`
  try { structuredClone({ body: new ReadableStream() }) } catch (error) { console.log(error.name) }`));

test("a header's own failure to convert is not hidden", () => assert.deepEqual(output(`
  const request = new XMLHttpRequest();
  request.open('GET', 'data:,');
  try { request.setRequestHeader({ toString() { throw 'own' } }, '') } catch (error) { console.log(error) }`), ['own']));

test('a long path leaves room for the cause', () => {
  assert.match(output(`import('./${'folder/'.repeat(50)}a.js').catch(({ message }) => console.log(message))`)[0], /a\.js \w+/);
});

test('an agent that is made deep in a script has no more stack than the rest', () => {
  const body = 'try { (function f() { f(); f() })() } catch ({ name }) { console.log(name) }';
  const deep = (action) => `(function dive(n) { if (n) dive(n - 1); else { ${action} } n++ })(5000)`;
  assert.deepEqual(output(deep(`new (require('worker_threads').Worker)('${body}', { eval: true })`), '--host', 'node'), ['RangeError']);
  assert.deepEqual(output(deep(`document.body.innerHTML = '<iframe sandbox=allow-scripts srcdoc="<script>${body}</script>">'`)), ['RangeError']);
});
