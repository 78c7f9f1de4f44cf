import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gyre } from '../support/gyre.mjs';

const compare = (source, ...options) => gyre(['compare', '-', ...options], { input: source });
const log = (text) => `() => console.log('${text}')`;

const cases = [
  ['microtasks before a timer', `setTimeout(${log('t')}); queueMicrotask(${log('m')})`, 'portable'],
  ['a module, which CommonJS need not run', `await 0; console.log('x')`, 'portable'],
  ['timeouts of 1 and 0', `setTimeout(${log('one')}, 1); setTimeout(${log('zero')})`, 'not portable', /below 1 ms/],
  ['a tick and a promise', `process.nextTick(${log('t')}); Promise.resolve().then(${log('p')})`, 'not portable', /Ticks run before/],
  ['two channels', `const [a, b] = [new MessageChannel(), new MessageChannel()];
    for (const { port1 } of [a, b]) port1.onmessage = ({ data }) => (console.log(data), port1.close());
    b.port2.postMessage('b'); a.port2.postMessage('a');`, 'not portable', /order they were made/],
  ['an uncaught error', `setTimeout(() => { throw new Error('x'); }); setTimeout(${log('after')})`, 'not portable', /ends at an uncaught error/],
];

for (const [name, source, verdict, rule] of cases) {
  test(`${name}: ${verdict}`, () => {
    const { stdout, status } = compare(source, '--json');
    const report = JSON.parse(stdout);
    assert.deepEqual([report.verdict, status], [verdict, verdict === 'portable' ? 0 : 1]);
    assert.match(report.difference?.rule ?? '', rule ?? /^$/);
  });
}

test('the report has a column for each host, and says why one cannot run the file', () => {
  const { stdout } = compare(`requestAnimationFrame(${log('frame')})`);
  assert.match(stdout, /^not portable/);
  assert.match(stdout, /Browser +Node \(CommonJS\) +Node \(ES module\)\nguaranteed +cannot run it +cannot run it/);
  assert.match(stdout, /Node \(CommonJS\) cannot run it: .*requestAnimationFrame is not defined/);
});
