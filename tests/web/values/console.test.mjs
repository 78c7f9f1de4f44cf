import assert from 'node:assert/strict';
import { test } from 'node:test';
import { check, lines, output, run } from '../../support/gyre.mjs';
import { likeNode } from './support.mjs';

likeNode({
  groups: `console.group('a', 1); log('x\\ny'); console.groupCollapsed(); log(''); log({ long: 'z'.repeat(80) });
    console.groupEnd(); console.groupEnd(); console.groupEnd(); log('out');`,
  counts: `console.count(); console.count('a'); console.count(undefined); console.countReset('a'); console.count('a');
    console.count('__proto__'); console.count(1);`,
  'unbound methods': `const { info, count, dirxml } = console; info(1); count('b'); dirxml([2]);`,
  'logging while logging': `log('a %s c', { toString() { log('inner'); return 'b'; } })`,
  'tables of objects': `console.table([{ a: 1, b: '語' }, { c: { d: [1] }, 2: { a: 1, b: 2, c: 3 } }, 3]);
    console.table({ x: [1, 2], y: [[1, 2, 3, 4]] }); console.table([]); console.table('plain');`,
  'tables of chosen columns': `console.table([{ a: 1, b: 2 }, { b: 3 }], ['b', 'missing'])`,
  'tables of collections': `const map = new Map([['a', 1]]);
    for (const data of [map, map.entries(), map.keys(), new Set([{}]), new Map()]) console.table(data);`,
});

test('each method has its stream', () => {
  const { stdout, stderr } = run(`
    for (const name of ['log', 'info', 'debug', 'warn', 'error']) console[name](name);
    console.assert(true, 'unseen'); console.assert(0); console.assert(0, 'a%s', 1); console.assert(0, [1]);
    console.timeEnd('t'); console.countReset('c');`);
  assert.deepEqual(lines(stdout), ['log', 'info', 'debug']);
  assert.deepEqual(lines(stderr), [
    'warn',
    'error',
    'Assertion failed',
    'Assertion failed: a1',
    'Assertion failed [ 1 ]',
    "Timer 't' does not exist",
    "Count for 'c' does not exist",
  ]);
});

test('trace shows its caller first', () => {
  assert.match(run(`function here() { console.trace('%d', 1); }\nhere();`).stderr, /^Trace: 1\n {4}at here /);
});

test('clear closes the groups', () => {
  assert.deepEqual(output(`console.group(); console.clear(); console.log('a');`), ['a']);
});

test('timers read the clock', () => {
  const source = `console.time(); setTimeout(console.timeLog, 20, undefined, [1]); setTimeout(console.timeEnd, 1500);`;
  assert.match(output(source).join(), /^default: 2\d(\.\d+)?ms \[ 1 \],default: 1\.5\d\ds$/);
  assert.notEqual(check(`console.time(); console.timeEnd();`).verdict, 'guaranteed');
});
