// When fetch and XMLHttpRequest tell script what.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { check, folder, orders, output } from '../../support/gyre.mjs';

const root = ['--root', folder({ 'a.json': '[1]' })];

test('a body that nobody reads adds no schedules', () => {
  assert.equal(check("fetch('a.json').then((r) => console.log(r.ok)); setTimeout(() => console.log('t'))", ...root).schedules, 2);
});

test('an abort stops the response, or the body, or comes too late', () => {
  const source = `const control = new AbortController();
    fetch('a.json', control).then((r) => (console.log('head'), r.text())).then(console.log, (e) => console.log(e));
    setTimeout(() => control.abort('stop'), 5)`;
  assert.deepEqual(orders(check(source, ...root)), ['head [1]', 'head stop', 'stop']);
});

const traced = (steps) => `const x = new XMLHttpRequest();
  for (const type of ['readystatechange', 'loadstart', 'progress', 'load', 'error', 'abort', 'timeout', 'loadend'])
    x.addEventListener(type, () => console.log(type === 'readystatechange' ? x.readyState : type));
  ${steps}`;

for (const [name, steps, expected] of [
  ['a load', "x.open('GET', 'a.json'); x.responseType = 'json'; x.onload = () => console.log(x.status, x.response[0]); x.send()",
    ['1 loadstart 2 3 progress 4 load 200 1 loadend']],
  ['a 404 is a load', "x.open('GET', 'none', false); x.send(); console.log(x.status, x.getResponseHeader('Content-Type'))", ['1 4 load loadend 404 text/plain']],
  ['a network error', "x.open('GET', '//none.test'); x.send()", ['1 loadstart 4 error loadend']],
  ['a synchronous one throws', "x.open('GET', '//none.test', false); try { x.send() } catch (e) { console.log(e.name) }", ['1 NetworkError']],
  ['an abort', "x.open('GET', 'a.json'); x.send(); x.abort(); console.log(x.readyState)", ['1 loadstart 4 abort loadend 0']],
  ['an abort from a listener', "x.open('GET', 'a.json'); x.onprogress = () => x.abort(); x.send()", ['1 loadstart 2 3 progress 4 abort loadend']],
  ['opening again forgets the request', "x.open('GET', 'a.json'); x.send(); x.open('GET', 'a.json')", ['1 loadstart']],
  ['an upload', "x.open('POST', 'a.json'); x.upload.onload = (e) => console.log('sent', e.loaded); x.send('abc')",
    ['1 loadstart sent 3 2 3 progress 4 load loadend']],
  ['a timeout races the response', "x.open('GET', 'a.json'); x.timeout = 100; x.send()",
    ['1 loadstart 2 3 progress 4 load loadend', '1 loadstart 2 4 timeout loadend', '1 loadstart 4 timeout loadend']],
]) {
  test(`XMLHttpRequest: ${name}`, () => assert.deepEqual(orders(check(traced(steps), ...root)), expected));
}

test('XMLHttpRequest refuses calls out of turn', () => {
  const calls = ['x.send()', "x.setRequestHeader('a', 'b')", "x.open('TRACE', '/')", "x.open('GET', 'http://')", "x.open('GET', '/', false); x.timeout = 1"];
  assert.deepEqual(output(calls.map((call) => `try { const x = new XMLHttpRequest(); ${call} } catch (e) { console.log(e.name) }`).join('\n')),
    ['InvalidStateError', 'InvalidStateError', 'SecurityError', 'SyntaxError', 'InvalidAccessError']);
});
