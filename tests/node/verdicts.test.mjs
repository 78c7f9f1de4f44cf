// What may be called guaranteed on the Node host, and what is sampled or refused by name.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { nodeOutput } from '../js/node.mjs';
import { check, folder, gyre, lines, orders, run } from '../support/gyre.mjs';

const onNode = (source) => check(source, '--host', 'node');

test('what is made up or lacking is sampled', () => {
  for (const expression of [
    'process.env.PATH', '"CI" in process.env', 'Object.keys(process.env)', 'process.platform', 'process.pid', 'process.cwd()', 'process.versions.v8',
    'process.features.typescript', 'process.release.sourceUrl', 'process.config', 'process.stdout.isTTY', 'typeof WebSocket', 'typeof navigator',
    'require("os").platform()', 'require("os").cpus()', 'require("os").tmpdir()', 'require("fs").statSync("/tmp").mtime', 'require("tty").isatty(1)',
    'require("crypto").constants', 'require("worker_threads").SHARE_ENV', 'setTimeout(() => {})._destroyed', 'require.extensions', 'module.isPreloading',
  ]) assert.equal(onNode(`console.log(${expression})`).verdict, 'stable', expression);
});

test("Node's own library, and what the program has settled, are guaranteed", () => {
  for (const source of [
    'process.env.MODE = 1; delete process.env.CI; console.log(process.env.MODE, process.env.CI, process.versions.node, process.browser)',
    'require("stream").Readable.from(["a\\n"]).pipe(new (require("stream").PassThrough)()).pipe(process.stdout)',
    'ReadableStream.from([1]).pipeTo(new WritableStream({ write: console.log }))',
    'try { require("assert").deepStrictEqual({ a: Buffer.of(1) }, {}) } catch (error) { console.log(error.message) }',
    'console.log(require("fs").statSync("/tmp").isDirectory(), require("path").resolve("/a"), require("util").inspect(new Error("a").message))',
    'import process, { nextTick } from "node:process"; import * as fs from "node:fs"; import os from "os"; nextTick(() => console.log(os.EOL))',
  ]) assert.equal(onNode(source).verdict, 'guaranteed', source);
});

test('what gyre cannot do is refused by name', () => {
  for (const [source, name] of [
    ['process.memoryUsage()', 'process.memoryUsage'],
    ['require("fs").symlinkSync("/tmp/a", "/tmp/b")', 'fs.symlink'],
    ['require("fs").writeFileSync("/tmp/a", "", { mode: 0o444 })', 'The file mode 0o444'],
    ['require("fs").watch("/tmp")', 'Watching files'],
    ['new (require("crypto").Hash)()', 'crypto.Hash'],
    ['require("diagnostics_channel").subscribe("console.log", () => {})', "Node's own channel console.log"],
    ['new WebSocket("ws://a.test")', 'WebSocket'],
    ['require("assert").throws(() => require("zlib").gzipSync(""))', 'node:zlib.gzipSync'],
  ]) {
    const { status, stderr } = run(source, '--host', 'node');
    assert.deepEqual([status, stderr.includes(`${name} is not provided by gyre`)], [2, true], stderr);
  }
  assert.match(run('import { nothing } from "node:http"', '--host', 'node').stderr, /SyntaxError.*nothing/);
});

test('the microtasks of a deep import() are sampled only if others are waiting', () => {
  const verdictOf = (main) => JSON.parse(gyre(['check', 'main.mjs', '--host', 'node', '--json'], {
    cwd: folder({ 'main.mjs': main, 'a.mjs': 'import "./b.mjs";', 'b.mjs': '' }),
  }).stdout).verdict;
  assert.equal(verdictOf('await import("./a.mjs");'), 'guaranteed');
  assert.equal(verdictOf('import("./a.mjs"); for (let i = 0; i < 20; i++) await 0;'), 'stable');
});

test('a second import() of a module that is loading settles when it does in Node', () => {
  const cwd = folder({ 'lib.mjs': '', 'main.mjs': `let ticks = 0;
    (async () => { while (++ticks < 30) await 0; })();
    for (let round = 0; round < 8; round++) {
      for (const name of ['./lib.mjs', 'node:path', './lib.mjs']) import(name).then(() => console.log(round, name, ticks));
      await 0;
    }` });
  assert.equal(gyre(['run', 'main.mjs', '--host', 'node'], { cwd }).stdout, execFileSync(process.execPath, ['main.mjs'], { cwd, encoding: 'utf8', env: {} }));
});

test('Atomics.wait takes its time, in which timers fall due', () => {
  const wait = 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 30)';
  const report = onNode(`setTimeout(() => console.log("timer"), 10); setImmediate(() => console.log("immediate")); console.log(${wait})`);
  assert.deepEqual([report.verdict, orders(report)], ['guaranteed', ['timed-out timer immediate']]);
});

test('an ID of version 1 replays with the requests of its own model', () => {
  const source = `const fs = require('fs'); fs.mkdirSync('/tmp/d/e', { recursive: true }); fs.writeFileSync('/tmp/f', 'a');
    fs.rm('/tmp/d', { recursive: true }, () => console.log('rm')); fs.readFile(fs.openSync('/tmp/f'), () => console.log('read')); fs.stat('/tmp/f', () => console.log('stat'));`;
  assert.deepEqual(lines(run(source, '--host', 'node', '--schedule', 's1').stdout), ['rm', 'read', 'stat']);
  assert.deepEqual(lines(run(source, '--host', 'node').stdout), ['stat', 'read', 'rm']);
});

test('a large file is read in chunks, so a later small one usually comes first', () => {
  const cwd = folder({
    'large.bin': Buffer.alloc(2 << 20),
    'main.cjs': `const fs = require('fs'); let first;
      for (const name of ['large.bin', 'large.bin', 'large.bin', 'large.bin', 'main.cjs']) fs.readFile(name, () => (first ??= name));
      process.on('exit', () => console.log(first));`,
  });
  assert.deepEqual(lines(gyre(['run', 'main.cjs'], { cwd }).stdout), ['main.cjs']);
  assert.deepEqual(lines(gyre(['run', 'main.cjs', '--schedule', 's1'], { cwd }).stdout), ['large.bin']);
});

test('an object of the web is printed as Node prints it, or with a note', () => {
  const values = [`new URL('http://a.test/?b=1')`, `new URLSearchParams('a=1')`, 'new AbortController()', `new Blob(['a'])`, `new File([], 'a', { lastModified: 1 })`,
    'new EventTarget()', 'new TextDecoder()', 'new WritableStream()', 'new TransformStream()'];
  const source = values.map((value) => `console.log(${value});`).join('\n'), { stdout, stderr } = run(source, '--host', 'node');
  assert.deepEqual([lines(stdout), stderr], [nodeOutput(source), '']);
  assert.match(run('console.log(new Headers())', '--host', 'node').stderr, /note: Node prints Headers objects in another form/);
  assert.equal(run('console.log(new Headers())').stderr, '');
});
