import assert from 'node:assert/strict';
import { test } from 'node:test';
import { check, output, run } from '../support/gyre.mjs';
import { prints } from './cases.mjs';
/* global log, attempt */

prints([
  ['the global is a Window', () => {
    log([self, top, parent, frames, globalThis].every((value) => value === window));
    log(window instanceof Window, window instanceof EventTarget, window, attempt(() => new Window()));
    log(location.href.startsWith(origin), attempt(() => location.reload()));
  }, 'true true:true:[object Window]:TypeError true:TypeError'],
]);

test('a program may use the names of replaceable attributes', () => {
  const source = `var event = 1, performance = 2, self = 3, name = 4; const scheduler = 5; let parent = 6;
    console.log(event, performance, self, typeof name, scheduler, parent)`;
  assert.deepEqual(output(source), ['1 2 3 string 5 6']);
});

test('asking for a missing API is noted once, and spoils a guarantee', () => {
  const source = 'console.log(typeof WebTransport, "WebTransport" in window, window.WebTransport)';
  const { stdout, stderr } = run(source);
  assert.equal(stdout, 'undefined false undefined\n');
  assert.equal(stderr.match(/WebTransport is not provided by gyre/g).length, 1);
  assert.equal(check(source).verdict, 'stable');
  assert.match(run('new Intl.Segmenter()').stderr, /Intl.Segmenter is not provided by gyre/);
});

test('a program may bring its own stand-in, and test for Node', () => {
  for (const source of ['globalThis.WebTransport = () => {}; WebTransport()', 'function WebTransport() {} WebTransport()', 'typeof process; typeof other']) {
    assert.equal(run(source).stderr, '', source);
    assert.equal(check(source).verdict, 'guaranteed', source);
  }
});

test("using one of Node's globals brings advice", () => {
  assert.match(run('setImmediate(() => {})').stderr, /setImmediate is not defined in a browser/);
  assert.match(run('(async () => process.exit())()').stderr, /process is not defined in a browser/);
});

test('waiting for an event that is never fired is noted', () => {
  for (const source of ['addEventListener("pagereveal", () => {})', 'onpagereveal = () => {}']) {
    assert.match(run(source).stderr, /pagereveal( event)? is not provided by gyre/, source);
    assert.equal(check(source).verdict, 'stable', source);
  }
  assert.equal(check('addEventListener("mine", () => {}); onmessage = () => {}').verdict, 'guaranteed');
});
