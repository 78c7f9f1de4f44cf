// Each program must print the same under gyre as under real Node.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { check, folder, gyre, orders, run } from '../support/gyre.mjs';

const packages = {
  'package.json': '{ "name": "own", "exports": { "./part": "./lib/part.cjs" }, "imports": { "#lib/*": "./lib/*.cjs", "#dep": "plain" } }',
  'lib/part.cjs': 'exports.part = 1; Object.defineProperty(exports, "defined", { value: 2, enumerable: true });',
  'lib/index.js': 'module.exports = require("./part.cjs");',
  'lib/esm.mjs': 'console.log("esm runs"); export default 1; export const named = 2;',
  'lib/slow.mjs': 'await 0;',
  'lib/a.js': 'exports.early = 1; exports.seen = require("./b").seen;',
  'lib/b.js': 'exports.seen = Object.keys(require("./a"));',
  'data.json': '\ufeff{ "n": [1] }',
  'text.txt': 'héllo\nworld\n',
  'node_modules/plain/package.json': '{ "main": "start" }',
  'node_modules/plain/start.js': 'module.exports = "plain";',
  'node_modules/@scope/dual/package.json': JSON.stringify({
    exports: { '.': { browser: './b.mjs', import: './m.mjs', require: './c.cjs' }, './x/*': './files/*.cjs', './x/private/*': null },
  }),
  'node_modules/@scope/dual/b.mjs': 'export default "browser";',
  'node_modules/@scope/dual/m.mjs': 'export default "import";',
  'node_modules/@scope/dual/c.cjs': 'module.exports = "require";',
  'node_modules/@scope/dual/files/y.cjs': 'module.exports = "pattern";',
};
const attempt = 'const attempt = (f) => { try { return f(); } catch (e) { return e.code; } };';
const scratch = `const fs = require('fs'), path = require('path'), dir = fs.mkdtempSync(path.join(require('os').tmpdir(), 'gyre-')), at = (name) => path.join(dir, name);
  process.on('exit', () => fs.rmSync(dir, { recursive: true })); ${attempt}`;

const ruler = 'let n = 0, ruler = Promise.resolve(); for (let i = 0; i < 30; i++) ruler = ruler.then(() => n++);';

const programs = {
  'not-found.cjs': `const tell = ({ message, code, requireStack, url }) => console.log(message, code, requireStack, url);
    require('./lib/b');
    for (const name of ['gone', './gone', 'plain/gone', '@no/pack/part']) {
      try { require.cache[require.resolve('./lib/a')].require(name); } catch (error) { tell(error); }
    }
    (async () => { for (const name of ['gone/part', './gone.js', 'plain/gone.js', '@no/pack/part']) await import(name).catch(tell); })();`,
  'equality.cjs': `${attempt} const assert = require('assert'), loop = () => { const a = {}; a.a = a; return a; };
    const values = () => [NaN, 0, -0, '0', null, [NaN], [1, 2, 3], [1, 3], [, 1], [undefined, 1], {}, { a: 1 }, { a: '1' }, { a: 1, b: 2 }, { [Symbol.iterator]: 1 }, Object.create(null),
      new Error('a'), new Error('a', { cause: 1 }), new Error('a', { cause: 2 }), new URL('http://a/'), new URL('http://b/'), new WeakMap(), Promise.resolve(), new Date(1), new Date(2), /a/, /a/g,
      new Set([{ a: 1 }, 2]), new Set([2]), new Map([[{}, 1]]), new Map([[{}, 2]]), Uint8Array.of(1), Uint8Array.of(2), new ArrayBuffer(1), Object(1), Object(2), loop()];
    for (const name of ['equal', 'deepEqual', 'deepStrictEqual']) for (const [i, a] of values().entries())
      console.log(name, i, values().flatMap((b, j) => (attempt(() => assert[name](a, b, 'no')) ? [] : j)).join());
    for (const pair of [[{ a: 1, b: [1, 2, 3] }, { b: [1, 3] }], [[1, 2], [2, 1]], [new Set([1, 2]), new Set([2])], [{}, { a: undefined }]]) console.log(attempt(() => assert.partialDeepStrictEqual(...pair)));
    console.log(attempt(() => assert.throws(() => null.x, RangeError)), attempt(() => assert.throws(() => null.x, TypeError)), attempt(() => assert.throws(() => {}, TypeError)));`,
  'library-ticks.cjs': `${ruler} const assert = require('assert'), stop = new AbortController();
    assert.rejects(async () => null.x, TypeError).then(() => console.log('rejects', n));
    assert.rejects(async () => {}).catch((error) => console.log(error.message, n));
    assert.doesNotReject(async () => {}).then(() => console.log('does not', n));
    require('timers/promises').setTimeout(9, 0, stop).catch(() => console.log('aborted', n)); stop.abort();
    process.nextTick(() => require('stream').Readable.from([1, 2, 3]).on('data', (value) => console.log(value, n)));
    console.log(new (require('stream').Writable)().writableHighWaterMark);`,
  'promisified.cjs': `${scratch} const { promisify } = require('util');
    (async () => {
      await fs.promises.writeFile(at('f'), ['a', Buffer.from('b')]);
      console.log(await promisify(fs.exists)(at('f')), await promisify(fs.read)(fs.openSync(at('f')), Buffer.alloc(2), 0, 2, 0), typeof fs.ReadStream);
    })();`,
  'leak-warning.cjs': `process.removeAllListeners('warning').on('warning', (warning) => console.log(warning.name, warning.message));
    const emitter = new (require('events'))(); for (let i = 0; i < 12; i++) emitter.on('x', () => {}); console.log(emitter.getMaxListeners());`,
  'locale.cjs': `for (const value of [0, -0, 100, 1000, -1234567.891, 0.0005, 0.00004, 999.9996, 1.005, 1e21, NaN, -Infinity, 12345n, [1000, 2]]) console.log(value.toLocaleString('en-US'));
    for (const date of [new Date(2020, 0, 5, 0, 7), new Date(2020, 10, 15, 12), new Date(NaN)]) console.log(date.toLocaleString('en-US'), date.toLocaleDateString('en-US'), date.toLocaleTimeString('en-US'));
    console.log(['b', 'a', 'C', 'B', 'é', 'e', 'f', 'a b', 'a_b', 'a1', 'ab', '_', '10', '2'].sort((a, b) => a.localeCompare(b, 'en-US')).join());`,
  'require.cjs': `${attempt} for (const id of ['plain', '@scope/dual', '@scope/dual/x/y', '@scope/dual/x/private/z', '@scope/dual/c.cjs', 'own/part', '#lib/part', '#dep', '#no', './data', './lib', './lib/a', 'gone', './lib/slow.mjs'])
      console.log(id, attempt(() => require(id)));
    console.log(require('./lib/esm.mjs').named, require.main === module, this === exports, require.resolve('./lib').slice(__dirname.length));`,
  'import.mjs': `import dual from '@scope/dual'; import { part, defined } from './lib/index.js'; import data from './data.json' with { type: 'json' };
    import fs, { readFileSync } from 'fs'; import { createServer } from 'node:http'; import { createRequire } from 'node:module';
    console.log(dual, part, defined, data, fs.readFileSync === readFileSync, typeof createServer, import.meta.dirname === process.cwd(), createRequire(import.meta.url)('plain'));
    for (const id of ['./lib', './lib/part', 'gone']) await import(id).catch((error) => console.log(error.code));`,
  'detected.js': `import path from 'node:path'; console.log(typeof require, path.basename(import.meta.url));`,
  'import-ticks.cjs': `let n = 0, ruler = Promise.resolve(); for (let i = 0; i < 30; i++) ruler = ruler.then(() => n++); import('./lib/esm.mjs').then(() => console.log(n));`,
  'files.cjs': `${scratch}
    fs.mkdirSync(at('a/b'), { recursive: true }); fs.writeFileSync(at('a/f'), 'one'); fs.appendFileSync(at('a/f'), Buffer.from('é'));
    fs.renameSync(at('a'), at('c')); fs.copyFileSync('text.txt', at('c/b/t'));
    console.log(fs.readFileSync(at('c/f'), 'utf8'), fs.readFileSync(at('c/f')), fs.statSync(at('c/f')).size, fs.readdirSync(dir, { recursive: true }).sort());
    console.log([() => fs.readFileSync(at('a/f')), () => fs.mkdirSync(at('c')), () => fs.rmdirSync(at('c')), () => fs.readFileSync(at('c')), () => fs.statSync(at('c/f/x')),
      () => fs.openSync(at('c/f'), 'wx'), () => fs.closeSync(99), () => fs.rmSync(at('c')), () => fs.readFileSync({})].map(attempt));
    const fd = fs.openSync(at('c/f'), 'r+'), buffer = Buffer.alloc(4); fs.writeSync(fd, 'XY', 1); console.log(fs.readSync(fd, buffer, 1, 3, 0), buffer); fs.closeSync(fd);
    fs.readFile('gone', (error) => console.log(error.message, { ...error }));`,
  'file-promises.cjs': `${scratch} (async () => { const handle = await fs.promises.open(at('f'), 'w+'); await handle.write('abc'); console.log((await handle.read(Buffer.alloc(2), 0, 2, 1)).buffer, (await handle.stat()).isFile());
    await handle.close(); await fs.promises.readFile(at('f'), { signal: AbortSignal.abort() }).catch((error) => console.log(error.name)); })();`,
  'streams.cjs': `${scratch} const { Transform, Readable } = require('stream'), { pipeline } = require('stream/promises');
    (async () => { const upper = new Transform({ transform: (chunk, _, done) => done(null, chunk.toString().toUpperCase()) });
      await pipeline(fs.createReadStream('text.txt', { encoding: 'utf8', highWaterMark: 2 }), upper, fs.createWriteStream(at('out')));
      console.log(fs.readFileSync(at('out'), 'utf8')); for await (const item of Readable.from([1, 2, 3]).map((n) => n * 2)) console.log(item);
      const source = fs.createReadStream('text.txt'); for (const type of ['open', 'ready', 'data', 'end', 'close']) source.on(type, () => console.log(type)); })();`,
  'events.cjs': `const { EventEmitter, on, once, errorMonitor } = require('events'); class Source extends EventEmitter {}
    const source = new Source({ captureRejections: true }); source.on(errorMonitor, () => console.log('monitor')).on('error', (error) => console.log(error));
    source.on('bad', async () => { throw 'captured'; }).emit('bad');
    setImmediate(async () => { setImmediate(() => [1, 2, 3].forEach((n) => source.emit('n', n))); for await (const [n] of on(source, 'n')) if (console.log(n), n === 2) break;
      await once(source, 'never', { signal: AbortSignal.abort() }).catch((error) => console.log(error.code, source.listenerCount('n'))); });`,
  'util.cjs': `const util = require('util'), assert = require('assert/strict'), url = require('url'); ${attempt}
    console.log(util.format('%s %d', 'a', 1, [2]), util.inspect({ a: { b: {} } }, { depth: 0 }), util.isDeepStrictEqual([1], ['1']), util.types.isDate(new Date(0)));
    console.log(attempt(() => assert.equal(1, '1')), attempt(() => assert.deepEqual({ a: new Set([1]) }, { a: new Set([1]) })), attempt(() => assert.throws(() => {})));
    console.log(Buffer.from('ÿþ').toString('base64url'), url.fileURLToPath(url.pathToFileURL('/a b#')), url.parse('http://a/b?c').query, require('path').relative('/a/b', '/a/c'));
    util.promisify(setTimeout)(1, 'slept').then(console.log); process.stdout.write('a'); console.log('b');`,
  'timers.cjs': `const timer = setTimeout(() => console.log('no'), 1); clearTimeout(+timer); const { setInterval } = require('timers/promises');
    (async () => { let n = 0; for await (const value of setInterval(2, 'beat')) if (console.log(value), ++n === 2) break; })(); AbortSignal.timeout(9000).onabort = () => console.log('no');`,
  'tick-throws.cjs': `process.on('uncaughtException', (error, origin) => console.log(error.message, origin));
    setImmediate(() => { process.nextTick(() => { throw new Error('tick'); }); process.nextTick(() => console.log('second tick')); queueMicrotask(() => { throw new Error('microtask'); }); });
    setImmediate(() => { console.log('next immediate'); Promise.reject(new Error('rejection')); });`,
  'exit.cjs': `process.on('exit', (code) => console.log('exit', code)); setTimeout(() => console.log('no'), 5);
    (async () => { try { new Promise(() => process.exit(0)); } finally { console.log('no'); } })(); console.log('no');`,
  'crash.cjs': `process.on('exit', (code) => console.log('exit', code)); setImmediate(() => { queueMicrotask(() => console.log('no')); throw new Error('x'); }); setImmediate(() => console.log('no'));`,
  'ports.cjs': `const a = new MessageChannel(), b = new MessageChannel(); for (const [name, { port1, port2 }] of Object.entries({ a, b })) { port1.on('message', (v) => console.log(name, v)).on('close', () => console.log(name, 'closed')); port2.on('close', () => console.log(name, 'peer closed')); }
    b.port2.postMessage(1); a.port2.postMessage(2); b.port2.postMessage(3); setImmediate(() => { a.port2.close(); b.port2.close(); });`,
  'close-in-handler.cjs': `const { port1, port2 } = new MessageChannel(); port1.on('message', (v) => { console.log(v); port1.close(); }); port2.postMessage(1); port2.postMessage(2);`,
  'broadcast.cjs': `const [a, b] = [new BroadcastChannel('x'), new BroadcastChannel('x')]; b.onmessage = ({ data }) => { console.log(data); a.close(); b.close(); }; a.postMessage([1]);`,
  'workers.cjs': `const { Worker, isMainThread, parentPort, workerData } = require('worker_threads'), { once } = require('events');
    if (!isMainThread) parentPort.on('message', (port) => { port.postMessage(workerData); if (workerData === 'throws') throw Object.assign(new RangeError('x'), { code: 'X' }); });
    else (async () => { for (const workerData of ['stays', 'throws']) { const worker = new Worker(__filename, { workerData }), { port1, port2 } = new MessageChannel();
      const exited = new Promise((resolve) => worker.on('exit', resolve).on('error', (error) => console.log(error.name, error.code)));
      worker.postMessage(port2, [port2]); const [reply] = await once(port1, 'message'); if (workerData === 'stays') await worker.terminate(); console.log(reply, await exited); } })();`,
};

for (const [name, source] of Object.entries(programs)) {
  test(`as in Node: ${name}`, () => {
    const cwd = folder({ ...packages, [name]: source });
    const real = spawnSync(process.execPath, [name], { cwd, encoding: 'utf8' });
    const ours = gyre(['run', name, '--host', 'node'], { cwd });
    assert.notEqual(real.stdout, '', real.stderr);
    assert.deepEqual([ours.stdout, ours.status], [real.stdout, real.status], ours.stderr);
  });
}

test('the browser host resolves packages too, under its own conditions', () => {
  const cwd = folder({ ...packages, 'a.js': `import dual from '@scope/dual'; console.log(dual);` });
  assert.equal(gyre(['run', 'a.js'], { cwd }).stdout, 'browser\n');
});

test('writes never reach the disk, and reads never leave the root', () => {
  const cwd = folder({
    'secret.txt': 'secret',
    'app/kept.txt': 'kept',
    'app/a.cjs': `const fs = require('fs'); ${attempt} fs.writeFileSync(__dirname + '/kept.txt', 'changed'); fs.writeFileSync(__dirname + '/new.txt', '');
      console.log(['kept.txt', '../secret.txt', 'link.txt', '../../../etc/passwd'].map((name) => attempt(() => fs.readFileSync(__dirname + '/' + name, 'utf8'))).join(), process.env);`,
  });
  symlinkSync(join(cwd, 'secret.txt'), join(cwd, 'app/link.txt'));
  assert.equal(gyre(['run', 'app/a.cjs'], { cwd }).stdout, 'changed,EACCES,ENOENT,EACCES {}\n');
  assert.deepEqual([readFileSync(join(cwd, 'app/kept.txt'), 'utf8'), existsSync(join(cwd, 'app/new.txt'))], ['kept', false]);
});

test('each schedule has its own files', () => {
  const report = check(`const fs = require('fs'); for (const text of 'ab') fs.appendFile('/tmp/log', text, () => {});
    process.on('exit', () => console.log(fs.readFileSync('/tmp/log', 'utf8')));`, '--host', 'node');
  assert.deepEqual(orders(report), ['ab', 'ba']);
});

test('what the host lacks is refused by name, when it is used', () => {
  const { stdout, stderr } = run(`const { createServer } = require('http'); console.log('loaded');\ncreateServer();`, '--host', 'node');
  assert.equal(stdout, 'loaded\n');
  assert.match(stderr, /^stdin:2:1\n[^]*node:http.createServer is not provided by gyre/);
});

test('an error on the first line of a CommonJS file has its own column', () => {
  assert.match(run('null.x', '--host', 'node').stderr, /^stdin:1:6\nnull.x\n/);
});

test('an open port is a hang, and an exit code is a failure', () => {
  assert.match(run('new MessageChannel().port1.on("message", () => {})', '--host', 'node').stderr, /never exit/);
  assert.match(run('process.exitCode = 3', '--host', 'node').stderr, /Exited with code 3/);
});

test("Node's code on the browser host points to --host node", () => {
  for (const source of ['process.nextTick(() => {})', 'require("fs")', 'setImmediate(() => {})', 'import "node:fs"', 'import "fs"'])
    assert.match(run(source).stderr, /--host node/, source);
});

test('many timers of one duration are not many schedules', () => {
  const report = check('for (let i = 0; i < 40; i++) setTimeout(() => console.log(i), 5)', '--host', 'node');
  assert.deepEqual([report.verdict, report.schedules], ['guaranteed', 1]);
});

test("pruning loses none of a worker program's outcomes", () => {
  const source = `const { Worker } = require('worker_threads');
    new Worker("const { parentPort } = require('worker_threads'); parentPort.postMessage('a'); setImmediate(() => parentPort.postMessage('b'))", { eval: true }).on('message', console.log);
    setImmediate(() => console.log('i')); setTimeout(() => console.log('t'), 2);`;
  const [pruned, full] = [[], ['--no-pruning']].map((options) => check(source, '--host', 'node', '--budget', '100', ...options));
  assert.deepEqual(orders(pruned), orders(full));
  assert.ok(pruned.schedules < full.schedules && full.complete);
});

test('a file request may take effect while the program, or another request, uses the file', () => {
  const outcomes = (source) => orders(check(`const fs = require('fs'), file = '/tmp/f'; fs.writeFileSync(file, 'old'); ${source}`, '--host', 'node'));
  assert.deepEqual(outcomes('fs.unlink(file, () => {}); console.log(fs.existsSync(file));'), ['false', 'true']);
  assert.deepEqual(outcomes('fs.writeFile(file, "old", () => {}); fs.readFile(file, (error, bytes) => console.log(bytes.length));'), ['0', '3']);
  assert.deepEqual(outcomes('for (const text of ["a", "long"]) fs.writeFile(file, text, () => {}); process.on("exit", () => console.log(fs.readFileSync(file, "utf8")));'), ['a', 'aong', 'long']);
  assert.equal(check('const fs = require("fs"); fs.writeFile("/tmp/a", "", () => {}); console.log(fs.existsSync("/tmp/b"));', '--host', 'node').verdict, 'guaranteed');
});

test('what rests on the locale is not guaranteed', () => {
  assert.equal(check('(1).toLocaleString()', '--host', 'node').verdict, 'stable');
  assert.match(run('(1).toLocaleString("tlh")').stderr, /The locale tlh is not provided/);
});
