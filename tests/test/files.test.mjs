// Tests that are not alone in their file, and what a project says about its tests.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gyre } from '../support/gyre.mjs';
import { explore, verdicts } from './support.mjs';

const nodeTest = "import { test, describe, after } from 'node:test'; import assert from 'node:assert/strict'; import fs from 'node:fs/promises';\n";
const uses = (framework) => JSON.stringify({ devDependencies: { [framework]: '*' } });

test('a node:test test that is declared late is listed and explored', () => {
  assert.deepEqual(verdicts('node', {
    'a.test.mjs': `${nodeTest} test.skip('skipped');
      fs.readdir('.').then(() => { test('good', () => {}); describe('suite', async () => { await null; test('bad', () => assert.fail()); }); });`,
    'b.test.mjs': `${nodeTest} let isOpen = true;
      await test('awaited', async () => { await fs.stat('.'); assert(isOpen); });
      await new Promise((resolve) => setTimeout(resolve, 5));
      await test('next', () => assert(isOpen));
      isOpen = false;`,
    'c.test.mjs': `${nodeTest} let server; await test('starts', () => { server = {}; }); server.port = 1; test('uses', () => assert(server.port));`,
  }), { skipped: 'skipped', good: 'proved', 'suite > bad': 'assertion', awaited: 'proved', next: 'proved', starts: 'proved', uses: 'sampled' });
});

test('a test that needs the others of its file runs with them, and replays so', () => {
  const { tests, cwd } = explore('node', { 'a.test.mjs': `${nodeTest} let count = 0;
    test('first', () => { count++; });
    test('wrong', () => assert.equal(count, 7));
    test('second', () => assert.equal(count, 1));
    test('racy', async () => { assert.equal(count, 1); assert.equal(await Promise.race([fs.stat('.').then(() => 1), fs.stat('.').then(() => 2)]), 1); });
    describe('all', () => { let ran = 0; test('a', () => { ran++; }); test('b', () => { ran++; }); after(() => assert.equal(ran, 2)); });` });
  assert.deepEqual(tests.map(({ coverage, flaky }) => coverage ?? flaky), ['proved', false, 'sampled', true, 'sampled', 'sampled']);
  const replay = (...more) => gyre(['run', 'a.test.mjs', '--host', 'node', '--test', 'racy (with its file)', ...more], { cwd });
  assert.match(tests[3].replay, /--test 'racy \(with its file\)'/);
  assert.equal(replay().status, 0);
  assert.match(replay('--schedule', tests[3].schedule).stderr, /2 !== 1/);
});

test('concurrent tests race with each other', () => {
  const pair = (concurrency) => `${nodeTest} describe('${concurrency}', { concurrency: ${concurrency} }, () => {
    let owner;
    test('a', async () => { owner = 'a'; await fs.stat('.'); assert.equal(owner, 'a'); });
    test('b', async () => { await fs.stat('.'); owner = 'b'; });
  });`;
  const vitest = `import { test } from 'vitest'; let busy = 0;
    for (const name of 'xy') test.concurrent(name, async ({ expect }) => { expect.assertions(1); busy++; await null; expect(busy).toBe(2); });`;
  const { tests } = explore('node', { 'a.test.mjs': pair(true), 'b.test.mjs': pair(1), 'c.test.js': vitest });
  assert.deepEqual(tests.map(({ coverage, flaky }) => coverage ?? flaky), [true, 'proved', 'proved', 'proved', 'proved', 'proved']);
});

test("a project's framework decides the timeout and the rules", () => {
  const source = `
    it('timer', () => { setTimeout(() => {}).unref(); });
    it('slow', (done) => { setTimeout(done, 3000); });
    it('both', async (done) => { await null; done(); });
    it('both, at once', async (done) => { done(); });`;
  const under = (files) => Object.values(verdicts('node', { 'a.test.js': source, ...files }));
  assert.deepEqual(under({ 'package.json': uses('mocha') }), ['proved', 'timeout', 'error', 'proved']);
  assert.deepEqual(under({ 'package.json': uses('jest') }), ['proved', 'proved', 'error', 'error']);
});

test("--timeout takes the place of the framework's limit, but not of a test's own, and replays", () => {
  const files = { 'package.json': uses('mocha'), 'a.test.js': `
    it('1 s', (done) => { setTimeout(done, 1000); });
    it('3 s', (done) => { setTimeout(done, 3000); });
    it('own', function (done) { this.timeout(700); setTimeout(done, 600); });` };
  assert.deepEqual(verdicts('node', files, '--timeout', '4s'), { '1 s': 'proved', '3 s': 'proved', own: 'proved' });
  const { tests, cwd } = explore('node', files, '--timeout', '500');
  assert.deepEqual(tests.map(({ coverage, kind }) => coverage ?? kind), ['timeout', 'timeout', 'proved']);
  assert.match(tests[0].replay, /--timeout 500/);
  const replay = (...more) => gyre(['run', 'a.test.js', '--host', 'node', '--test', '1 s', ...more], { cwd }).status;
  assert.deepEqual([replay('--timeout', '500'), replay()], [1, 0]);
});

test('--timeout also limits node:test, which has no limit of its own', () => {
  const files = { 'a.test.mjs': `${nodeTest} test('slow', (t, done) => { setTimeout(done, 6000); });` };
  assert.deepEqual([verdicts('node', files), verdicts('node', files, '--timeout', '500')], [{ slow: 'proved' }, { slow: 'timeout' }]);
});

test('where Jest and Vitest differ, each has its own way', () => {
  const source = `
    test('reset', () => { const spy = jest.fn(() => 1); spy.mockReset(); expect(spy()).toBe(undefined); });
    test('new', () => { const Thing = jest.fn(() => ({ a: 1 })); expect(new Thing().a).toBe(1); });
    test('errors', () => expect(new TypeError('a')).toEqual(new Error('a')));
    test('environment', () => expect(process.env.NODE_ENV).toBe('test'));`;
  assert.deepEqual(Object.values(verdicts('node', { 'a.test.js': source, 'package.json': uses('jest') })), ['proved', 'proved', 'proved', 'proved']);
  assert.deepEqual(Object.values(verdicts('node', { 'a.test.js': source.replaceAll('jest', 'vi'), 'package.json': uses('vitest') })), ['assertion', 'error', 'assertion', 'proved']);
});

test("Vitest's soft assertions, polling and context", () => {
  assert.deepEqual(verdicts('node', { 'a.test.js': `import { test, expect, vi, beforeEach } from 'vitest';
    beforeEach((context) => { context.shared = 1; });
    test('context', ({ shared }) => expect(shared).toBe(1));
    test('caught', () => { try { expect.soft(1).toBe(2); } catch {} });
    test('soft promise', async () => { await expect.soft(Promise.resolve(1)).resolves.toBe(2); });
    test('poll', async () => { let n = 0; await expect.poll(() => ++n).not.toBeLessThan(3); });
    test('poll in vain', () => expect.poll(() => 0).toBe(1));
    test('until', async () => { vi.useFakeTimers({ now: 0 }); let n = 0; setTimeout(() => n++, 120); expect(await vi.waitUntil(() => n)).toBe(1); });` }), {
    context: 'proved', caught: 'assertion', 'soft promise': 'assertion', poll: 'proved', 'poll in vain': 'assertion', until: 'proved',
  });
});

test("node:test's mock timers, hooks and plans are Node's", () => {
  const found = verdicts('node', { 'a.test.mjs': `${nodeTest} import timers from 'node:timers/promises';
    test('jumps', (t) => {
      t.mock.timers.enable({ now: 1000 });
      const seen = [];
      setTimeout(() => { seen.push(Date.now()); setTimeout(() => seen.push('inner'), 10); }, 10);
      t.mock.timers.tick(100);
      assert.deepEqual(seen, [1100]);
    });
    test('promises', { timeout: 50 }, async (t) => { t.mock.timers.enable(); const later = timers.setTimeout(1e6); t.mock.timers.runAll(); await later; });
    test('plan', (t) => { t.plan(1, { wait: true }); setTimeout(() => t.assert.ok(1), 10); });
    test('hooks', async (t) => { const seen = []; t.beforeEach(({ name }) => seen.push(name)); await t.test('a', (a) => a.test('b')); assert.deepEqual(seen, ['a', 'b']); });` });
  assert.deepEqual(Object.values(found), ['proved', 'proved', 'proved', 'proved']);
});

test('a Jest test in the browser has `global`, and imports JSON', () => {
  assert.deepEqual(verdicts('browser', {
    'package.json': uses('jest'),
    'a.test.js': "import settings from './package.json'; test('page', () => { global.title = document.title; });",
  }), { page: 'proved' });
});
