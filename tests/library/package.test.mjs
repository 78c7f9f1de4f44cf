// Installs gyre, moves the result, and builds and runs the examples against it.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { before, describe, test } from 'node:test';
import { binary, folder, lines, project } from '../support/gyre.mjs';

const build = dirname(binary), deps = join(project, '.deps'), examples = join(project, 'examples/library');
const scratch = folder({ 'main.js': 'setTimeout(() => console.log(new URL("http://a/b/../c").href))' });
const prefix = join(scratch, 'moved');
const env = { ...process.env, PATH: `${deps}/bin:${process.env.PATH}`, PKG_CONFIG_PATH: join(prefix, 'lib/pkgconfig') };
const call = (command, ...args) => execFileSync(command, args, { encoding: 'utf8', env, timeout: 240_000 });
const printed = {
  frames: ['click', 'response', ...[1, 2, 3].flatMap((n) => [`frame ${n}`, '  its microtask']), 'idle'],
  nested: ['a result from another thread', '10 ms later'],
  script: ['counting', '1229 primes'],
};

describe('the installed package', { skip: Boolean(process.env.GYRE_SANITIZED) }, () => {
  before(() => {
    call('cmake', '--build', build, '--target', 'libraries', 'threads_tsan');
    call('cmake', '--install', build, '--prefix', join(scratch, 'installed'));
    renameSync(join(scratch, 'installed'), prefix);
  });

    test('the manual page and the completions are there', () => {
    assert.match(readFileSync(join(prefix, 'share/man/man1/gyre.1'), 'utf8'), /^\.TH GYRE 1/);
    assert.match(readFileSync(join(prefix, 'share/zsh/site-functions/_gyre'), 'utf8'), /^#compdef gyre/);
  });

  for (const form of ['', '_static']) {
    test(`CMake builds the examples on gyre::loop${form} and gyre::script${form}`, () => {
      const out = join(scratch, `out${form}`);
      call('cmake', '-S', examples, '-B', out, '-G', 'Ninja', `-DCMAKE_PREFIX_PATH=${prefix};${deps}`, `-DFORM=${form}`);
      call('cmake', '--build', out);
      for (const [name, expected] of Object.entries(printed)) assert.deepEqual(lines(call(join(out, name))), expected);
      assert.equal(call('ldd', join(out, 'script')).includes('libgyre'), !form);
    });
  }

  for (const [name, library] of [['frames', 'gyre'], ['script', 'gyre-script']]) {
    test(`pkg-config builds ${name}.c on ${library}`, () => {
      const flags = call('pkg-config', '--cflags', '--libs', library).trim().split(/\s+/), out = join(scratch, name);
      call('cc', '-std=c17', '-pedantic-errors', join(examples, `${name}.c`), '-o', out, ...flags);
      assert.deepEqual(lines(call(out)), printed[name]);
    });
  }

  test('only the API is exported, and the loop holds no engine', () => {
    const headers = ['loop', 'node_loop', 'driver', 'explore', 'script'].map((name) => readFileSync(join(prefix, `include/gyre/${name}.h`), 'utf8')).join('');
    for (const library of ['libgyre.a', 'libgyre-script.a']) {
      const names = lines(call('nm', '--extern-only', '--defined-only', '-j', join(prefix, 'lib', library)));
      assert.ok(names.length > 10);
      assert.deepEqual(names.filter((name) => !headers.includes(`${name}(`)), []);
    }
    assert.doesNotMatch(call('nm', join(prefix, 'lib/libgyre.so')), /JS_/);
  });

  test('the binary runs and serves with nothing from the checkout', async () => {
    const gyre = join(prefix, 'bin/gyre');
    assert.equal(call(gyre, 'run', join(scratch, 'main.js')), 'http://a/c\n');
    assert.equal(readFileSync(join(prefix, 'share/man/man1/gyre.1'), 'utf8'), call(gyre, '--man'));
    const server = spawn(gyre, ['serve', '--port', '0']);
    try {
      await Promise.race([once(server.stdout, 'data'), once(server, 'exit')]);
      const mapped = readFileSync(`/proc/${server.pid}/maps`, 'utf8');
      for (const name of ['libuv', 'libmicrohttpd']) assert.ok(mapped.includes(join(prefix, 'lib/gyre', name)), name);
      assert.ok(!mapped.includes(project), mapped);
    } finally {
      server.kill();
    }
    const needed = call('ldd', join(prefix, 'lib/gyre/libcurl.so.4'));
    assert.ok(!needed.includes(project) && !needed.includes('not found'), needed);
  });

  test('posting from threads is clean under ThreadSanitizer', () => {
    // ThreadSanitizer cannot start under the widest address randomisation.
    assert.equal(call('setarch', '-R', join(build, 'threads_tsan')), '100000 ran, 0 out of order\n');
  });
});
