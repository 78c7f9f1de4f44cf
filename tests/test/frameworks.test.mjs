// What `gyre test` makes of each framework's tests.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { explore, verdicts } from './support.mjs';

const nodeTest = "import { test, describe, it, before, beforeEach, afterEach, after, mock } from 'node:test'; import assert from 'node:assert/strict';\n";

test('each kind of failure is named, on both hosts', () => {
  const source = `
    it('passes', async () => { await new Promise((resolve) => setTimeout(resolve, 10)); });
    it('assertion', () => expect(1).toBe(2));
    it('hand-made', () => { function Old() { Error.captureStackTrace(this); } Old.prototype = Object.create(Error.prototype, { name: { value: 'AssertionError' } }); throw new Old(); });
    it('error', () => { null.x; });
    it('uncaught', (done) => { setTimeout(() => { throw new Error('x'); }); setTimeout(done, 5); });
    it('rejection', () => { Promise.reject(new Error('x')); });
    it('after the end', () => { setTimeout(() => { throw new Error('x'); }, 50); });
    it('hang', () => new Promise(() => {}));
    it('slow', (done) => { setTimeout(done, 6000); });
    it('own timeout', function (done) { this.timeout(20); setTimeout(done, 30); });
    it('polls for ever', (done) => { setInterval(() => {}, 100); });
    it('done twice', (done) => { done(); done(); });
    it('leaves an interval', () => { setInterval(() => {}, 100); });
    it('module mock', () => { jest.mock('./a'); });
    it('snapshot', () => expect(1).toMatchSnapshot());
    it('too few', () => { expect.assertions(1); });
    it('skips itself', function () { this.skip(); });
    it.skip('skipped', () => { throw 1; });
    it.todo('later');`;
  for (const host of ['browser', 'node']) {
    assert.deepEqual(verdicts(host, { 'a.test.js': source }), {
      passes: 'proved', assertion: 'assertion', 'hand-made': 'assertion', error: 'error', uncaught: 'uncaught error', rejection: 'unhandled rejection',
      'after the end': 'uncaught error', hang: 'hang', slow: 'timeout', 'own timeout': 'timeout', 'polls for ever': 'timeout',
      'done twice': 'error', 'leaves an interval': 'sampled', 'module mock': 'refused', snapshot: 'refused', 'too few': 'assertion',
      'skips itself': 'skipped', skipped: 'skipped', later: 'todo',
    });
  }
});

test('a timeout leaves out the delay that a schedule adds', () => {
  const browser = `it('a', async () => {
    setTimeout(() => {}, 900);
    await new Promise((resolve) => { const { port1, port2 } = new MessageChannel(); port1.onmessage = resolve; port2.postMessage(0); });
  }, 50);`;
  const node = `${nodeTest} import { stat } from 'node:fs/promises';
    test('b', { timeout: 50 }, async () => { setTimeout(() => {}, 3000); await stat('.'); });`;
  for (const [host, source] of Object.entries({ browser, node })) {
    const [result] = explore(host, { 'a.test.mjs': source }).tests;
    assert.equal(result.status, 'passed', result.report);
    assert.ok(result.schedules > 1);
  }
});

test('logs may differ, and each test starts from the loaded file', () => {
  const source = `let runs = 0;
    for (const name of ['a', 'b', 'b']) it(name, () => {
      expect(++runs).toBe(1);
      setTimeout(() => console.log('timer'));
      requestAnimationFrame(() => console.log('frame'));
    });`;
  assert.deepEqual(verdicts('browser', { 'a.test.js': source }, '-j1', '--filter', '.'), { a: 'proved', b: 'proved', 'b (2)': 'proved' });
  assert.deepEqual(verdicts('browser', { 'a.test.js': source }), { a: 'proved', b: 'assertion', 'b (2)': 'assertion' });
});

test('a test is only sampled if loading had a race or it saw chance', () => {
  assert.deepEqual(verdicts('browser', {
    'a.test.mjs': "await Promise.race([new Promise((r) => setTimeout(r)), new Promise((r) => requestAnimationFrame(() => r()))]); it('a', () => {});",
    'b.test.js': "const seed = Math.random(); it('b', () => {});",
  }), { a: 'sampled', b: 'sampled' });
});

test('hooks run outside in, and Mocha shares a context', () => {
  const { tests } = explore('node', { 'a.test.cjs': `const assert = require('assert');
    for (const hook of ['before', 'beforeEach', 'afterEach', 'after']) globalThis[hook](() => console.log(hook));
    describe('outer', function () {
      before(function (done) { this.value = 1; setTimeout(done, 5); });
      afterEach(() => console.log('inner'));
      context('inner', () => it('reads', function () { assert.equal(this.value, 1); console.log('test'); }));
    });` });
  assert.deepEqual(tests.map(({ name, log }) => [name, log]), [['outer > inner > reads', 'before\nbeforeEach\ntest\ninner\nafterEach\nafter']]);
});

test('node:test', () => {
  assert.deepEqual(verdicts('node', { 'a.test.mjs': `${nodeTest}
    let ready;
    describe('suite', async () => { await null; beforeEach(() => { ready = true; }); it('hook', () => assert(ready)); });
    test('callback', (t, done) => setImmediate(done));
    test('subtest', (t) => { t.test('inner', async () => { await null; assert.fail('no'); }); });
    test('slow parent', { timeout: 10 }, async (t) => { await t.test(() => {}); await new Promise((resolve) => setTimeout(resolve, 50)); });
    test('slow subtest', (t) => t.test({ timeout: 10 }, (t, done) => setTimeout(done, 50)));
    test('plan', (t) => { t.plan(2); t.assert.ok(1); });
    test('after', (t) => t.after(() => assert.fail('no')));
    test('skip', { skip: true }, () => assert.fail());
    test('mock', (t) => {
      const object = { twice: (n) => 2 * n };
      t.mock.method(object, 'twice');
      object.twice(2);
      assert.equal(object.twice.mock.calls[0].result, 4);
    });
    test('timers', (t) => {
      const spy = mock.fn();
      t.mock.timers.enable({ apis: ['setTimeout'] });
      setTimeout(spy, 1e6);
      t.mock.timers.tick(1e6);
      assert.equal(spy.mock.callCount(), 1);
    });
    test('module', () => mock.module('x'));
    test('exits', () => process.exit(0));` }), {
    'suite > hook': 'proved', callback: 'proved', subtest: 'assertion', 'slow parent': 'timeout', 'slow subtest': 'error', plan: 'error', after: 'assertion', skip: 'skipped', mock: 'proved',
    timers: 'proved', module: 'refused', exits: 'hang',
  });
});

test('Jest and Vitest', () => {
  const body = `
    test.each([[1, 2], [2, 4]])('twice %i is %i', (a, b) => expect(twice(a)).toBe(b));
    test('matchers', async () => {
      expect({ a: [1, 'x'], b: 2 }).toMatchObject({ a: [expect.any(Number), expect.stringMatching(/x/)] });
      expect(() => { throw new TypeError('bad'); }).toThrow(/bad/);
      await expect(Promise.reject(new Error('no'))).rejects.toThrow('no');
    });
    test('resolves', () => expect(Promise.resolve(1)).resolves.not.toEqual(1));
    test('mocks', () => { const spy = tools.fn().mockReturnValueOnce(3); expect(spy(7)).toBe(3); expect(spy).toHaveBeenCalledWith(7); });
    test('fake timers', async () => {
      tools.useFakeTimers({ now: 0 });
      const spy = tools.fn();
      setTimeout(spy, 60000);
      tools.advanceTimersByTime(59999);
      expect(spy).not.toHaveBeenCalled();
      await tools.advanceTimersByTimeAsync(1);
      expect(spy).toHaveBeenCalledTimes(1);
    });`;
  for (const [head, host] of [["import { test, expect, vi as tools } from 'vitest';", 'browser'], ["import { test, expect, jest as tools } from '@jest/globals';", 'node']]) {
    const found = verdicts(host, { 'a.spec.ts': `${head} import { twice } from './twice'; ${body}`, 'twice.ts': 'export const twice = (n: number) => 2 * n;' });
    assert.deepEqual(found, { 'twice 1 is 2': 'proved', 'twice 2 is 4': 'proved', matchers: 'proved', resolves: 'assertion', mocks: 'proved', 'fake timers': 'proved' });
  }
});

// Jest 30 and Vitest 5 pass the tests whose names start with a plus, and fail the others.
const ownRules = {
  '@jest/globals': `
    test('returns a value', () => 1);
    test('takes done and returns', (done) => setTimeout(done));
    test('+ returns a matcher', () => expect(1).not.toBe(2));
    test('no matcher', () => { expect.assertions(1); expect(1); });
    test('+ two matchers', () => { expect.assertions(2); const one = expect(1); one.toBe(1); one.toBe(1); });
    test('+ the last demand', () => { expect.assertions(2); expect.assertions(0); });
    test('+ resolves', async () => { expect.assertions(1); await expect(Promise.resolve(1)).resolves.toBe(1); });
    test('resolves too late', () => { expect.assertions(1); expect(new Promise(() => {})).resolves.toBe(1); });
    describe('+', () => { afterEach(() => (expect(1).toBe(1), 1)); test('after', () => expect.assertions(1)); });
    describe('+ all', () => { beforeAll(() => expect(1).toBe(1)); test('first', () => expect.assertions(1)); test('second', () => expect.assertions(0)); });`,
  vitest: `
    test('+ returns a value', () => 1);
    test('+ no matcher', () => { expect.assertions(1); expect(1); });
    test('resolves', () => { expect(Promise.resolve(1)).resolves.toBe(1); });
    test('poll', () => { expect.poll(() => 1).toBe(1); });
    test('+ poll', () => expect.poll(() => 1).toBe(1));
    test.fails('+ rejects', () => { expect(Promise.reject(1)).rejects.toBe(1); });`,
};
for (const [framework, body] of Object.entries(ownRules)) {
  test(`the rules of ${framework}`, () => {
    const { tests } = explore('node', { 'a.test.mjs': `import { afterEach, beforeAll, describe, expect, test } from '${framework}'; ${body}` });
    assert.equal(tests.length, body.match(/\btest[.(]/g).length);
    for (const { name, status } of tests) assert.equal(status, name.startsWith('+') ? 'passed' : 'failed', name);
  });
}

test('only', () => {
  assert.deepEqual(verdicts('browser', { 'a.test.js': "it('a', () => {}); describe.only('b', () => it('c', () => {}));" }), { a: 'skipped', 'b > c': 'proved' });
});

test('what gyre lacks fails the file by name', () => {
  const { tests, status } = explore('browser', { 'a.test.js': "vi.mock('./x'); it('a', () => {});", 'b.test.tsx': '', 'c.test.js': "it('c', () => <p/>);" });
  assert.equal(status, 1);
  assert.deepEqual(tests.map(({ kind, message }) => [kind, message.match(/(\S+) is not provided/)[1]]), [['refused', 'vi.mock'], ['refused', 'JSX'], ['refused', 'JSX']]);
});

test('the host is the one that is given, whatever the file uses', () => {
  const body = "it('a', () => console.log(typeof document));";
  const files = { 'a.test.js': `${body} () => document.title;`, 'b.test.js': `${body} () => process.env.HOME;` };
  assert.deepEqual(explore('browser', files).tests.map(({ log }) => log), ['object', 'object']);
  assert.deepEqual(explore('node', files).tests.map(({ log }) => log), ['undefined', 'undefined']);
});

test('a set-up file runs first, and may add hooks', () => {
  const files = { 'setup.js': "import { beforeEach } from 'vitest'; beforeEach(() => { globalThis.ready = 1; });", 'a.test.js': "it('a', () => expect(ready).toBe(1));" };
  for (const host of ['browser', 'node']) assert.deepEqual(verdicts(host, files, '--setup', 'setup.js'), { a: 'proved' });
});

test("a race is named by the test's own lines, not a package's", () => {
  const [{ race }] = explore('node', {
    'package.json': '{}',
    'node_modules/sleep/index.js': 'module.exports = (ms, value) => new Promise((resolve) => setTimeout(resolve, ms, value));',
    'a.test.js': "const sleep = require('sleep'); it('a', async () => expect(await Promise.race([\nsleep(50, 1),\nsleep(10, 2)])).toBe(2));",
  }).tests;
  assert.match(race, /50 ms timer set at a\.test\.js:2 .*10 ms timer set at a\.test\.js:3/);
});

test('a throw after done() fails the test, and a generator is refused', () => {
  const source = `
    it('at once', (done) => { done(); expect(1).toBe(2); });
    it('later', async (done) => { done(); await null; expect(1).toBe(2); });
    it('generator', function* () { yield; });
    it('passes', (done) => { done(); });`;
  assert.deepEqual(verdicts('browser', { 'a.test.js': source }), { 'at once': 'assertion', later: 'assertion', generator: 'refused', passes: 'proved' });
});

test('a matcher in expectFailure is refused, not ignored', () => {
  const source = `${nodeTest}
    test('matcher', { expectFailure: /abc/ }, () => { throw new Error('other'); });
    test('reason', { expectFailure: 'known' }, () => { throw new Error('other'); });`;
  assert.deepEqual(verdicts('node', { 'a.test.mjs': source }), { matcher: 'refused', reason: 'proved' });
});

test('the work of a file that declares no test is still run', () => {
  const { tests } = explore('node', {
    'helper.test.js': 'const unused = 1;',
    'helper.test.mjs': nodeTest,
    'late.test.mjs': `${nodeTest} setTimeout(() => test('a', () => assert.equal(1, 2)), 5);`,
    'plain.test.mjs': `${nodeTest} setTimeout(() => assert.equal(1, 2), 5);`,
    'sound.test.mjs': `${nodeTest} setTimeout(() => assert.equal(1, 1), 5);`,
  });
  assert.deepEqual(tests.map(({ file, name, status }) => `${file} ${name} ${status}`), [
    'late.test.mjs a failed', 'plain.test.mjs (the file) failed', 'sound.test.mjs (the file) passed',
  ]);
});

test('the signal option is refused, and a handler does not hide an uncaught error', () => {
  assert.deepEqual(verdicts('node', {
    'b.test.mjs': `${nodeTest}
      test('signal', { signal: AbortSignal.abort() }, () => {});
      test('handler', (t, done) => { process.on('uncaughtException', () => {}); setTimeout(() => assert.fail(), 1); setTimeout(done, 5); });`,
  }), { signal: 'refused', handler: 'assertion' });
});

test('a test that an earlier one spoils fails, and says why', () => {
  const files = { 'a.test.cjs': `const { test } = require('node:test'), assert = require('node:assert');
    let count = 0;
    test('leaks', () => { setTimeout(() => count++, 5); });
    test('spoilt', async () => { await new Promise((done) => setTimeout(done, 20)); assert.equal(count, 0); });
    test('sound', () => {});` };
  const noted = explore('node', files).tests.filter((each) => JSON.stringify(each).includes('passes alone'));
  assert.deepEqual(noted.map(({ name, status }) => [name, status]), [['spoilt', 'failed']]);
});
