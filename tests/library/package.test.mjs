// Uses an installed gyre: the one at $GYRE_PREFIX, or else the archive of `make dist`, unpacked.
import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { globSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { before, describe, test } from 'node:test';
import { promisify } from 'node:util';
import { binary, folder, lines, project } from '../support/gyre.mjs';
import { Project, racyTest, UNTIL_FOUND } from '../support/live.mjs';
import { serve } from '../support/playground.mjs';

const build = dirname(binary), deps = join(project, '.deps'), given = process.env.GYRE_PREFIX;
const scratch = folder({ 'main.js': 'setTimeout(() => console.log(new URL("http://a/b/../c").href))' });
const prefix = given ?? folder({}), installed = join(prefix, 'bin/gyre'), examples = join(prefix, 'share/doc/gyre/examples');
const env = { ...process.env, PATH: `${deps}/bin:${process.env.PATH}`, PKG_CONFIG_PATH: join(prefix, 'lib/pkgconfig') };
const call = (command, ...args) => execFileSync(command, args, { encoding: 'utf8', env, timeout: 240_000 });
const read = (...path) => readFileSync(join(...path), 'utf8');
const printed = {
  frames: ['click', 'response', ...[1, 2, 3].flatMap((n) => [`frame ${n}`, '  its microtask']), 'idle'],
  nested: ['a result from another thread', '10 ms later'],
  script: ['counting', '1229 primes'],
};

// No PATH and no HOME. The loader notes each library that it starts.
const bare = { cwd: scratch, env: { LD_DEBUG: 'files', LD_DEBUG_OUTPUT: join(scratch, 'loaded') } };
const use = async (...args) => (await promisify(execFile)(installed, args, bare).catch((failure) => failure)).stdout;

describe('the installed package', { skip: Boolean(process.env.GYRE_SANITIZED) }, () => {
  before(() => {
    if (given) return;
    // Other tests build in that folder too.
    const archive = lines(call('flock', build, 'make', '--silent', '-C', project, 'dist', `BUILD=${build}`)).at(-1);
    call('tar', '-C', prefix, '--strip-components=1', '-xf', archive);
  });

  test('each command works, with no library from outside the package but the C library', async (context) => {
    assert.equal(await use('run', 'main.js'), 'http://a/c\n');
    assert.equal(JSON.parse(await use('check', join(examples, 'timer-vs-message.js'), '--json')).verdict, 'racy');
    assert.match(await use('test', join(examples, 'flaky-test'), '--host', 'node'), /FLAKY +shows the results/);
    assert.match(await use('explain', 'macrotask'), /task queue/i);
    assert.match(await use('view', 'main.js', '-o', '-'), /<title>gyre<\/title>.*http:\/\/a\/c/s);
    assert.match(read(scratch, (await use('site', 'public')).trim()), /"mode":"site"/);

    const playground = await serve(bare, installed);
    context.after(playground.stop);
    assert.match(await (await fetch(playground.url)).text(), /<title>gyre<\/title>/);
    const body = JSON.stringify({ want: 'check', files: [{ name: 'a.js', text: 'console.log(6 * 7)' }], options: [] });
    const answer = await (await fetch(new URL('/run', playground.url), { method: 'POST', body })).json();
    assert.deepEqual(answer.check.outcomes[0].output, ['42']);

    const server = createServer((request, response) => response.setHeader('access-control-allow-origin', '*').end('answered'));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    context.after(() => server.close());
    const host = `127.0.0.1:${server.address().port}`;
    const program = folder({ 'a.mjs': `console.log(await (await fetch('http://${host}/')).text())` });
    assert.equal(await use('run', join(program, 'a.mjs'), '--allow-net', host), 'answered\n');

    const loaded = globSync(join(scratch, 'loaded.*')).flatMap((file) => read(file).match(/(?<=calling init: ).*/g));
    for (const name of ['libuv', 'libmicrohttpd', 'libcurl']) assert.ok(loaded.some((path) => path.includes(name)), name);
    const ofTheSystem = /\/(ld-linux.*|lib(c|m|dl|rt|pthread|resolv))\.so\.\d$/;
    assert.deepEqual(loaded.filter((path) => !path.startsWith(prefix) && !ofTheSystem.test(path)), []);
  });

  test('the live host is inside', async () => {
    const app = Project.of('node:test', { a: racyTest('racy') });
    const { stdout } = await app.start(installed, ['test', '--host', 'live', ...UNTIL_FOUND]).ended;
    assert.match(stdout, /^FLAKY +test\/a.test.js: racy/m);
  });

  test('the libraries that go along have their licences', { skip: Boolean(given) }, () => {
    assert.match(read(globSync(join(prefix, 'share/doc/gyre/licences/libmicrohttpd/*'))[0]), /LESSER GENERAL PUBLIC LICENSE/);
  });

  test('the manual page and the completions are there', () => {
    assert.equal(read(prefix, 'share/man/man1/gyre.1'), call(installed, '--man'));
    assert.match(read(prefix, 'share/zsh/site-functions/_gyre'), /^#compdef gyre/);
  });

  for (const form of ['', '_static']) {
    test(`CMake builds the examples on gyre::loop${form} and gyre::script${form}`, () => {
      const out = join(scratch, `out${form}`);
      call('cmake', '-S', join(examples, 'library'), '-B', out, '-G', 'Ninja', `-DCMAKE_PREFIX_PATH=${prefix};${deps}`, `-DFORM=${form}`);
      call('cmake', '--build', out);
      for (const [name, expected] of Object.entries(printed)) assert.deepEqual(lines(call(join(out, name))), expected);
      assert.equal(call('ldd', join(out, 'script')).includes('libgyre'), !form);
    });
  }

  for (const [name, library] of [['frames', 'gyre'], ['script', 'gyre-script']]) {
    test(`pkg-config builds ${name}.c on ${library}`, () => {
      const flags = call('pkg-config', '--cflags', '--libs', library).trim().split(/\s+/), out = join(scratch, name);
      call('cc', '-std=c17', '-pedantic-errors', join(examples, `library/${name}.c`), '-o', out, ...flags);
      assert.deepEqual(lines(call(out)), printed[name]);
    });
  }

  test('only the API and what the two libraries share is exported, and the loop holds no engine', () => {
    const headers = globSync(join(prefix, 'include/gyre/*.h')).map((path) => read(path)).join('') + ['looks', 'habits', 'node/pending'].map((name) => read(project, `src/loop/${name}.h`)).join('');
    for (const library of ['libgyre.a', 'libgyre-script.a']) {
      const names = lines(call('nm', '--extern-only', '--defined-only', '-j', join(prefix, 'lib', library)));
      assert.ok(names.length > 10);
      assert.deepEqual(names.filter((name) => !headers.includes(`${name}(`)), []);
    }
    assert.doesNotMatch(call('nm', join(prefix, 'lib/libgyre.so')), /JS_/);
  });

  test('no library is looked for in the current folder', () => {
    const cwd = folder({ 'libm.so.6': 'not a library' });
    for (const command of given ? [installed] : [installed, binary])
      assert.match(execFileSync(command, ['--version'], { cwd, encoding: 'utf8' }), /^gyre \d/);
  });

  test('posting from threads is clean under ThreadSanitizer', { skip: Boolean(given) }, () => {
    call('flock', build, 'cmake', '--build', build, '--target', 'threads_tsan');
    // ThreadSanitizer cannot start under the widest address randomisation.
    assert.equal(call('setarch', '-R', join(build, 'threads_tsan')), '100000 ran, 0 out of order\n');
  });
});
