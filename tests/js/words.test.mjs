// A message of the engine is V8's, or else looking at it is sampled.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { check, output } from '../support/gyre.mjs';
import { nodeOutput } from './node.mjs';

const HEAD = 'let nothing, none = null, one = 1, list = [1], o = { a: 1, m() {} };';
const printing = (statements) => `${HEAD} (async () => {${statements.map((each) => `\ntry {\n${each}\n} catch (error) { console.log(error.message) }`).join('')}})()`;

test("the common messages are V8's, and guaranteed", () => {
  const source = printing([
    'for (const x of nothing);', 'for (const x of o.a);', 'for (const x of list[0]);', 'for (const x of o.m(1));', '[...none]', '[1, ...o.b]', '[...o, 1]',
    'await Promise.all(nothing)', 'await Promise.race(o)', 'await Promise.any(o.m)', 'new Set(one)', 'new Map(true)', 'Array.from(none)',
    'new Promise()', 'Promise()', 'list.map(nothing)', 'new o.b()', 'o.b[0]', 'Object.keys(none)', 'one.toFixed(101)', '"".replaceAll(/a/, "")',
  ]);
  const report = check(source);
  assert.deepEqual([report.verdict, report.outcomes[0].output], ['guaranteed', nodeOutput(source)]);
});

test('any other is sampled when it is read', () => {
  for (const statement of [
    'const { a } = nothing', 'for (const [a] of list);', 'for (const x of list) { const [a] = x }', 'o.m(...nothing)', 'o["b"]()', 'nothing[one]',
    'new Date(0).b()', '1n + 1', 'eval("a b")', 'new Event()',
  ]) assert.match(check(printing([statement])).sampled.join(), /the words of an error/, statement);
  for (const look of ['error', 'error.stack', '`${error}`', 'structuredClone(error).message', 'Object.freeze(error).message'])
    assert.equal(check(`try { 1n + 1 } catch (error) { console.log(${look}) }`).verdict, 'stable', look);
});

test('a program that does not look at the words is guaranteed', () => {
  const source = `try { const { a } = null } catch (error) { console.log(error.name, Object.keys(error)); error.message = 'own'; console.log(error.message) }
    try { new Function('a b') } catch (error) { console.log(error instanceof SyntaxError) }
    await import('./none.js').catch(() => console.log('not found'));`;
  for (const host of ['browser', 'node']) {
    const report = check(source, '--host', host);
    assert.deepEqual([report.verdict, report.outcomes[0].output], ['guaranteed', ['TypeError []', 'own', 'true', 'not found']], host);
  }
});

test('once read, the message is a plain property, which a clone keeps', () => {
  assert.deepEqual(output(`try { 1n + 1 } catch (error) {
    console.log(structuredClone(error).message === error.message, Object.keys(Object.getOwnPropertyDescriptor(error, 'message')).join()) }`),
  ['true value,writable,enumerable,configurable']);
});
