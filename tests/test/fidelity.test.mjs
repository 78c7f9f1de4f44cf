// The built-in runner passes no test that the real one fails.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { folder, gyre } from '../support/gyre.mjs';
import { explore } from './support.mjs';

const using = (framework, more) => ({ 'package.json': JSON.stringify({ devDependencies: { [framework]: '*' }, ...more }) });
const failures = (...given) => explore('node', ...given).tests.filter(({ status }) => status === 'failed');
const failing = (...given) => failures(...given).map(({ name }) => name);

test('a setting that could change a result is refused by name', () => {
  const sound = { 'test/a.js': 'it("a", () => {})', 'setup.js': '' };
  for (const [files, setting, ...remedy] of [
    [using('jest', { jest: { coverageThreshold: { global: {} }, resetMocks: true } }), 'resetMocks in package.json'],
    [using('jest', { scripts: { test: 'jest --clear-mocks' } }), 'clearMocks in package.json'],
    [{ ...using('jest'), 'jest.config.js': 'module.exports = { setupFiles: ["./setup.js"] }' }, 'setupFiles in jest.config.js', '--setup', 'setup.js'],
    [{ ...using('vitest'), 'vite.config.ts': 'export default { test: { testTimeout: 10 } }' }, 'testTimeout in vite.config.ts', '--timeout', '10'],
    [{ ...using('mocha'), '.mocharc.yml': 'check-leaks: true' }, 'checkLeaks in .mocharc.yml'],
    [using('mocha', { scripts: { test: 'mocha --timeout 10' } }), 'timeout in package.json', '--timeout', '10'],
  ]) {
    const [{ kind, message }] = failures({ ...files, ...sound });
    assert.equal(kind, 'refused');
    assert.ok(message.includes(setting) && message.includes('--host live'), message);
    if (remedy.length) assert.equal(explore('node', { ...files, ...sound }, ...remedy).status, 0);
  }
  for (const files of [
    using('jest', { jest: { resetMocks: false }, other: { automock: true }, scripts: { ci: 'jest --randomize' } }),
    { ...using('jest'), 'jest.config.js': 'module.exports = {\n  // clearMocks: true,\n}' },
    { ...using('vitest'), 'vite.config.js': 'export default defineConfig({ server: { timeout: 60000 } })' },
    { ...using('mocha'), '.mocharc.js': 'require("path"); module.exports = { reporter: "dot" }' },
  ]) assert.equal(explore('node', { ...files, ...sound }).status, 0);
});

test("one of Mocha's files may not hold a hook for the others", () => {
  const cwd = folder({ ...using('mocha'), 'test/a.js': 'describe("a", () => {\n  before(() => {});\n  it("b", () => {});\n});', 'test/tidy.js': 'afterEach(() => {});' });
  const run = (...args) => gyre(['test', '--host', 'node', ...args], { cwd });
  assert.equal(run().status, 2);
  assert.match(run().stderr, /tidy.js has a hook outside any suite/);
  assert.equal(run('--setup', 'test/tidy.js').status, 0);
});

test('a hook that fails once all its tests have run is reported', () => {
  const body = `let count = 0; afterAll(() => expect(count).toBeLessThan(2));
    test('reads', () => void count++); test('writes', () => void count++);`;
  assert.ok(failing({ ...using('jest'), 'spec.js': body }).includes('writes'));
  assert.ok(failing({ ...using('jest'), 'spec.js': `describe('pool', () => { ${body} }); test('other', () => {});` }).includes('pool > writes'));
});

test("Jest's toThrow compares an error's class and cause", () => {
  assert.deepEqual(failing({ ...using('jest'), 'a.test.js': `
    const throwing = (error) => expect(() => { throw error; });
    test('class', () => throwing(new TypeError('a')).toThrow(new RangeError('a')));
    test('cause', () => throwing(new Error('a', { cause: 1 })).toThrow(new Error('a', { cause: 2 })));
    test('rejection', () => expect(Promise.reject(new TypeError('a'))).rejects.toThrow(new RangeError('a')));
    test('any class', () => throwing(new TypeError('a')).toThrow(new Error('a')));
    test('same cause', () => throwing(new Error('a', { cause: new Error('b') })).toThrow(new Error('a', { cause: new Error('b') })));
    test('no throw', () => expect(() => {}).not.toThrow(new Error('a')));` }), ['class', 'cause', 'rejection']);
});

test("Vitest's comparisons, waits and clean-ups", () => {
  const found = failures({ ...using('vitest'), 'a.test.mjs': `
    import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
    let isOpen;
    beforeEach(() => ((isOpen = true), () => (isOpen = false)));
    const after = (ms) => new Promise((resolve) => setTimeout(resolve, ms, true));
    test('detail', () => expect(new CustomEvent('a', { detail: [1] })).toEqual(new CustomEvent('a', { detail: [2] })));
    test('type', () => expect([new Event('a')]).toEqual([new Event('b')]));
    test('same event', () => expect(new CustomEvent('a', { detail: [1] })).toEqual(new CustomEvent('a', { detail: [1] })));
    test('slow', () => vi.waitFor(() => after(200), { timeout: 100 }));
    test('late try', () => { let tries = 0; return vi.waitFor(() => expect(++tries).toBe(3), { timeout: 100, interval: 80 }); });
    test('in time', () => vi.waitFor(() => after(50), { timeout: 100 }));
    test('still open', () => onTestFinished(() => expect(isOpen).toBe(true)));
    test('closed', () => onTestFinished(() => expect(isOpen).toBe(false)));
    test('mock', () => { const save = vi.fn(); save('final'); expect(save).toHaveBeenCalledWith('draft'); });` });
  assert.deepEqual(found.map(({ name }) => name), ['detail', 'type', 'slow', 'late try', 'still open', 'mock']);
  assert.doesNotMatch(JSON.stringify(found), /(x1b|u001b)\[/);
});
