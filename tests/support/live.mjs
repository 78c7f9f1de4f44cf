// Small projects with real test runners, and gyre run in them.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, readlinkSync, realpathSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { binary, folder, project as gyreRoot } from './gyre.mjs';

// A search stops at its finding, so the first costs nothing. The second is spent in full.
export const UNTIL_FOUND = ['--budget', '60'];
export const BRIEFLY = ['--budget', '0.2'];

// How each runner is started, and what a file needs in order to have `test`, `assert` and `sleep`.
const COMMON = `const assert = require('node:assert/strict');
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));\n`;
const REQUIRE = `import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);`;
export const RUNNERS = {
  'node:test': { script: 'node --test', extension: 'js', head: `const { test } = require('node:test'); ${COMMON}` },
  Mocha: { script: 'mocha', extension: 'js', head: `const test = it; ${COMMON}` },
  Jest: { script: 'jest', extension: 'js', head: COMMON },
  Vitest: { script: 'vitest', extension: 'mjs', head: `import { test, vi } from 'vitest'; ${REQUIRE} ${COMMON}` },
  AVA: {
    script: 'ava',
    extension: 'mjs',
    head: `import ava from 'ava'; const test = ava.serial; ${REQUIRE} ${COMMON}`,
  },
};

export const verdictOf = (test) => (test.flaky ? 'flaky' : test.status);

export async function until(holds) {
  for (let tries = 0; !holds(); tries++) {
    assert.ok(tries < 6000, `it never came true that ${holds}`);
    await sleep(10);
  }
}

export class Project {
  #outer;

  constructor(files) {
    const text = (content) => (typeof content === 'string' ? content : JSON.stringify(content));
    const entries = Object.entries(files).map(([path, content]) => [`app/${path}`, text(content)]);
    this.#outer = realpathSync(folder(Object.fromEntries(entries)));
    this.root = join(this.#outer, 'app');
    this.temporary = join(this.#outer, 'tmp');
    mkdirSync(this.temporary);
    symlinkSync(join(gyreRoot, 'node_modules'), join(this.#outer, 'node_modules'));
  }

  // `tests` maps a name to the body of test/NAME.test.js.
  static of(runner, tests, others = {}) {
    const { script, extension, head } = RUNNERS[runner];
    const files = Object.entries(tests).map(([name, body]) => [`test/${name}.test.${extension}`, head + body]);
    const manifest = { scripts: { test: script }, ava: { failWithoutAssertions: false, timeout: '4m' } };
    return new Project({ 'package.json': manifest, ...Object.fromEntries(files), ...others });
  }

  read(path) {
    return readFileSync(join(this.root, path), 'utf8');
  }

  processes() {
    return readdirSync('/proc').filter((id) => {
      try {
        return /^\d+$/.test(id) && readlinkSync(`/proc/${id}/cwd`).startsWith(this.root);
      } catch {
        return false;
      }
    });
  }

  leftovers() {
    return [...this.processes(), ...readdirSync(this.temporary).filter((name) => name.startsWith('gyre-'))];
  }

  // Returns the child, what it has printed so far, and a promise of { status, signal, stdout, stderr }.
  start(program, args, { env, cwd = '.' } = {}) {
    const PATH = [dirname(process.execPath), process.env.PATH].join(delimiter);
    const child = spawn(program, args, {
      cwd: join(this.root, cwd),
      env: { ...process.env, PATH, TMPDIR: this.temporary, NODE_TEST_CONTEXT: undefined, ...env },
      stdio: ['ignore', 'pipe', 'pipe'],
      timeout: 300_000,
      killSignal: 'SIGKILL',
    });
    const printed = { stdout: '', stderr: '' };
    for (const name in printed) child[name].setEncoding('utf8').on('data', (text) => (printed[name] += text));
    const ended = once(child, 'close').then(([status, signal]) => ({ status, signal, ...printed }));
    return { child, printed, ended };
  }

  // A crash, a sanitizer's finding, or a process or folder that is left behind fails the test.
  async #complete(...command) {
    const result = await this.start(...command).ended;
    assert.equal(result.signal, null, result.stderr);
    assert.doesNotMatch(result.stderr, /\wSanitizer|runtime error:/);
    assert.deepEqual(this.leftovers(), []);
    return result;
  }

  gyre(args, options) {
    return this.#complete(binary, args, options);
  }

  shell(command, options) {
    return this.#complete('/bin/sh', ['-c', command], options);
  }

  // Adds `tests`, the report's entries by name, and `verdicts`.
  async test(args = BRIEFLY, options = {}) {
    const result = await this.gyre(['test', '--json', ...args], options);
    assert.notEqual(result.status, 2, result.stderr);
    const { tests } = JSON.parse(result.stdout);
    const byName = (value) => Object.fromEntries(tests.map((test) => [test.name, value(test)]));
    return { ...result, tests: byName((test) => test), verdicts: byName(verdictOf) };
  }
}

// A test whose first timer, if it is late, is overtaken by the second.
export const racyTest = (name) => `test('${name}', async () => {
  let isReady = false;
  sleep(1).then(() => sleep(1)).then(() => (isReady = true));
  await sleep(15);
  assert.equal(isReady, true);
});\n`;
