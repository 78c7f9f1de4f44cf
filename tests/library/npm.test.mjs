// Uses the npm packages as a stranger would: those in $GYRE_TARBALLS, or else this build, packed.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, chownSync, cpSync, globSync, mkdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { after, before, describe, test } from 'node:test';
import { binary, folder, project } from '../support/gyre.mjs';

const given = process.env.GYRE_TARBALLS, tarballs = given ?? join(dirname(binary), 'package/npm');
const platform = `linux-${process.arch}`;
const read = (...path) => readFileSync(join(...path), 'utf8');
const versionOf = (name) => JSON.parse(read(project, 'node_modules', name, 'package.json')).version;
const tarball = (name) => globSync(join(tarballs, `gyre-loop-${name}-*.tgz`))[0];
const inside = (name, path) => execFileSync('tar', ['-xOf', tarball(name), '--wildcards', `package/${path}`], { encoding: 'utf8' });

// Root gives its rights up, unless Node itself lies where others may not look.
const isOpen = (path) => path === '/' || (statSync(path).mode & 1 && isOpen(dirname(path)));
const user = process.getuid() === 0 && isOpen(process.execPath) ? { uid: 65534, gid: 65534 } : {};

// Node, the package managers, and what pnpm's wrappers call.
const home = folder({});
const env = { HOME: home, PATH: join(home, 'bin'), npm_config_update_notifier: 'false', npm_config_audit: 'false' };
for (const [name, value] of Object.entries(process.env)) if (/^(NODE_EXTRA_CA_CERTS|(https?|no)_proxy|npm_config_registry)$/i.test(name)) env[name] = value;

function own(root) {
  for (const path of user.uid ? [root, ...globSync(join(root, '**'))] : []) if (!path.startsWith(`${env.PATH}/`)) chownSync(path, user.uid, user.gid);
}

function start(cwd, command, more) {
  const child = spawn('/bin/sh', ['-c', `exec ${command}`], { cwd, env: { ...env, ...more }, ...user, detached: true, timeout: 240_000 });
  return Object.assign(child, { ended: once(child, 'exit') });
}

async function shell(...command) {
  const child = start(...command);
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), child.ended]);
  return { stdout, stderr, status, all: stdout + stderr };
}

async function addressOf(server) {
  let printed = '';
  for await (const chunk of server.stdout.iterator({ destroyOnReturn: false })) if (/http:\S+\s/.test((printed += chunk))) break;
  return /http:\S+/.exec(printed)[0];
}

// The manual's own commands.
const manual = read(project, 'docs/installing.md').replaceAll('linux-x64', platform);
const installs = { npm: /^npm install .*/m.exec(manual)[0], pnpm: /^pnpm add .*/m.exec(manual)[0] };

describe('the npm packages', { skip: Boolean(process.env.GYRE_SANITIZED) }, () => {
  // It stands for a registry on which someone has published the platform's package.
  let downloads = 0;
  const registry = createServer(({ url, headers }, response) => {
    if (url === '/package.tgz') return downloads++, response.end(readFileSync(tarball(platform)));
    if (!url.endsWith(platform)) return response.writeHead(404).end();
    const manifest = { ...JSON.parse(inside(platform, 'package.json')), dist: { tarball: `http://${headers.host}/package.tgz` } };
    response.end(JSON.stringify({ name: manifest.name, 'dist-tags': { latest: manifest.version }, versions: { [manifest.version]: manifest } }));
  });
  after(() => registry.close());
  before(async () => {
    // Other tests build in that folder too.
    if (!given) execFileSync('flock', [dirname(binary), 'cmake', '--build', dirname(binary), '--target', 'npm']);
    mkdirSync(env.PATH);
    for (const name of ['node', 'npm', 'npx']) symlinkSync(join(dirname(process.execPath), name), join(env.PATH, name));
    execFileSync('sh', ['-c', 'for tool in sh sed dirname uname; do ln -s "$(command -v $tool)" "$0"; done', env.PATH]);
    cpSync(join(project, 'node_modules/pnpm'), join(home, 'pnpm'), { recursive: true });
    chmodSync(join(home, 'pnpm/bin/pnpm.cjs'), 0o755);
    symlinkSync(join(home, 'pnpm/bin/pnpm.cjs'), join(env.PATH, 'pnpm'));
    await once(registry.listen(0, '127.0.0.1'), 'listening');
    writeFileSync(join(home, '.npmrc'), `@gyre-loop:registry=http://127.0.0.1:${registry.address().port}/\n`);
    own(home);
  });

  async function install(manager, devDependencies, packages = ['cli', platform]) {
    const app = folder({ 'package.json': JSON.stringify({ type: 'module', scripts: { test: 'vitest' }, devDependencies }) });
    for (const name of packages) cpSync(tarball(name), join(app, 'vendor/gyre', tarball(name).slice(tarballs.length)));
    for (const name of ['search.js', 'search.test.js']) cpSync(join(project, 'examples/search-box', name), join(app, name));
    cpSync(join(project, 'examples/timer-vs-message.js'), join(app, 'app.js'));
    if (manager === 'pnpm') writeFileSync(join(app, 'pnpm-workspace.yaml'), /^overrides:\n.*/m.exec(manual)[0]);
    own(app);
    const { status, all } = await shell(app, installs[manager]);
    assert.equal(status, 0, all);
    return app;
  }

  for (const [manager, gyre] of [['npm', 'npx gyre'], ['pnpm', 'pnpm exec gyre']]) {
    test(`with ${manager}: check, view, serve and a live test on Vitest`, async (context) => {
      const app = await install(manager, { vitest: versionOf('vitest') });
      assert.equal(downloads, 0);

      const checked = await shell(app, 'npx gyre check app.js --json');
      assert.deepEqual([checked.status, JSON.parse(checked.stdout).verdict], [1, 'racy']);
      assert.equal((await shell(app, `${gyre} view app.js -o out.html`)).status, 0);
      assert.match(read(app, 'out.html'), /<title>gyre<\/title>/);

      const server = start(app, `${gyre} serve --port 0`);
      context.after(() => process.kill(-server.pid));
      const body = JSON.stringify({ want: 'check', files: [{ name: 'a.js', text: 'console.log(6 * 7)' }], options: [] });
      const answer = await (await fetch(new URL('/run', await addressOf(server)), { method: 'POST', body })).json();
      assert.deepEqual(answer.check.outcomes[0].output, ['42']);

      const tested = await shell(app, `${gyre} test --json`);
      assert.equal(tested.status, 1, tested.all);
      assert.deepEqual(JSON.parse(tested.stdout).tests.filter(({ flaky }) => flaky).map(({ name }) => name), ['shows the results for the last query']);
      assert.match(tested.stdout, /live1-/);
    });
  }

  describe('the launcher', () => {
    let app;
    before(async () => (app = await install('npm', {}, ['cli'])));
    const launch = (pretence, args) => `node --import 'data:text/javascript,${pretence}' node_modules/.bin/gyre ${args}`;
    const pretending = (name, value) => `Object.defineProperty(process, "${name}", { value: ${JSON.stringify(value)} })`;

    test("brings the platform's package as an optional dependency", () => assert.equal(downloads, 1));

    for (const [node, pretence] of [['this Node', ''], ['a Node with no execve', 'delete process.execve']]) {
      test(`passes on arguments, input, exit codes and signals, on ${node}`, async () => {
        const reader = start(app, launch(pretence, 'run - --host node'));
        reader.stdin.end('console.log("a b")');
        assert.deepEqual([await text(reader.stdout), await reader.ended], ['a b\n', [0, null]]);
        const refused = await shell(app, launch(pretence, `run 'no such$file.js'`));
        assert.deepEqual([refused.status, refused.stderr.includes('no such$file.js')], [2, true]);

        // `serve` ends well on the first two, and dies of the third.
        for (const [signal, ending] of [['SIGINT', [0, null]], ['SIGTERM', [0, null]], ['SIGUSR2', [null, 'SIGUSR2']]]) {
          const server = start(app, launch(pretence, 'serve --port 0')), address = await addressOf(server);
          server.kill(signal);
          assert.deepEqual(await server.ended, ending);
          await assert.rejects(fetch(address));
        }

        const unread = start(app, launch(pretence, 'view app.js -o -'));
        unread.stdout.destroy();
        assert.deepEqual(await unread.ended, [null, 'SIGPIPE']);
      });
    }

    test('on another platform, says what is supported and how to use a container', async () => {
      for (const [name, value] of [['platform', 'darwin'], ['platform', 'win32'], ['arch', 'riscv64']]) {
        const { status, stderr } = await shell(app, launch(pretending(name, value), '--version'));
        assert.equal(status, 2);
        assert.match(stderr, new RegExp(`this is .*${value}.*only on Linux.*x64 or arm64.*docker run`, 's'));
      }
    });

    test('names a package that is of another version, or missing', async () => {
      const installed = join(app, 'node_modules/@gyre-loop', platform);
      writeFileSync(join(installed, 'package.json'), '{ "version": "0.0.1" }');
      assert.match((await shell(app, 'node_modules/.bin/gyre --version')).stderr, /is 0\.0\.1\. Install the same version/);
      rmSync(installed, { recursive: true });
      assert.match((await shell(app, 'node_modules/.bin/gyre --version')).stderr, new RegExp(`@gyre-loop/${platform}, .* is not installed`));
    });
  });

  test('the platform package is under 15 MB, has its licences, and neither has a script', () => {
    assert.ok(statSync(tarball(platform)).size < 15e6);
    for (const name of ['cli', platform]) assert.equal(JSON.parse(inside(name, 'package.json')).scripts, undefined);
    assert.ok(`@gyre-loop/${platform}` in JSON.parse(inside('cli', 'package.json')).optionalDependencies);
    for (const [path, words] of [['quickjs/*', /Bellard/], ['libuv/*', /libuv/], ['libmicrohttpd/*', /LESSER/], ['nodejs/*', /Node\.js/], ['npm.txt', /== parse5 .*\n\nCopyright/]])
      assert.match(inside(platform, `licences/${path}`), words);
  });

  test('the build of `make npm` needs only glibc 2.28', { skip: !given && 'make test-install runs it' }, () => {
    const root = folder({});
    execFileSync('tar', ['-C', root, '-xf', tarball(platform)]);
    const command = join(root, 'package/bin/gyre');
    assert.doesNotMatch(execFileSync('readelf', ['--dynamic', command], { encoding: 'utf8' }), /libuv|\[\/|:\//);
    // The bytes of the command include the live host's library.
    for (const path of [command, ...globSync(join(root, 'package/lib/gyre/*'))])
      assert.doesNotMatch(readFileSync(path, 'latin1').match(/GLIBC_2\.\d+/g).join(), /2\.(29|[3-9]\d)/, path);
  });
});
