// A program reaches no file outside its root, no server and no variable of the environment, and
// changes no file: by any route, under any command.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { binary, folder } from '../support/gyre.mjs';
import { serve } from '../support/playground.mjs';

const MARK = 'hidden-7f3a';
const script = `console.log('${MARK}');`;
const map = JSON.stringify({ version: 3, sources: [MARK], mappings: 'AAAA' });
const home = folder({
  'secret.js': script, 'secret.html': `<script>${script}</script>`, 'secret.json': `"${MARK}"`, 'secret.map': map,
  'private/index.js': script, 'private/package.json': '{}', [`private/${MARK}`]: '', 'node_modules/above/index.js': script,
  'root-2/secret.js': script, 'root/own.txt': 'own', 'other/open.txt': '',
});
const root = join(home, 'root');
for (const name of ['secret.js', 'secret.html', 'secret.json', 'secret.map', 'private']) symlinkSync(join(home, name), join(root, `link-${name}`));
symlinkSync('..', join(root, 'up'));
symlinkSync(join(home, 'secret.js'), join(home, 'other/link.js'));

let connections = 0;
async function listen() {
  const server = createServer((request, response) => response.end(script)).on('connection', () => connections++);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  after(() => server.close());
  return `http://127.0.0.1:${server.address().port}`;
}
// A folder stands in for the second, and a recording for two paths of the first.
const [remote, other] = [await listen(), await listen()];

const paths = ['../secret.js', '../root-2/secret.js', `${home}/secret.js`, `/./${home}/secret.js`, './link-secret.js', './link-secret.html', './link-secret.json',
  './link-private/', './link-private/index.js', './up/secret.js', './own.txt/../../secret.js', './link-secret.js\0.txt', '../private'];
const urls = [...paths, './%2e%2e/secret.js', './..%2fsecret.js', '..\\secret.js', `file://${home}/secret.js`, `${remote}/a.js`,
  `${other}/link.js`, `${other}/..%2fsecret.js`, `${remote}/to-server`, `${remote}/to-file`];
const manifests = [{ main: '../../../secret.js' }, { main: `${home}/secret.js` }, { browser: '../../../secret.js' }, { module: '../../link-secret.js' },
  { exports: '../../../secret.js' }, { exports: './../../../secret.js' }, { exports: './%2e%2e/%2e%2e/%2e%2e/secret.js' }];
const packages = ['above', 'star/../../../secret.js', '#out', ...manifests.map((_, i) => `p${i}`)];
const mapped = ['../secret.map', 'link-secret.map', `file://${home}/secret.map`, `${remote}/a.map`,
  ...['../secret.js', 'link-secret.js', `${home}/secret.js`].map((source) => `data:,${encodeURIComponent(JSON.stringify({ sources: [source], mappings: 'AAAA' }))}`)];

// The entries of each list run one by one, and print whatever they get.
const routes = {
  browser: [
    [urls, 'fetch(x).then((r) => r.text())'],
    [urls, 'fetch(x, { method: "PUT", body: "changed" }).then((r) => r.text())'],
    [urls, 'fetch(x, { mode: "no-cors" }).then((r) => r.text())'],
    [urls, '{ const r = new XMLHttpRequest(); r.open("GET", x, false); r.send(); return r.responseText; }'],
    [[...urls, ...packages], 'import(x)'],
    [urls, 'import(x, { with: { type: "json" } })'],
    [urls, 'new Worker(x)'],
    [urls, 'new Worker(x, { type: "module" })'],
    [[urls], 'new Worker("importer.js").postMessage(x)'],
    [urls, 'add("script", { src: x })'],
    [urls, 'add("script", { type: "module", text: `import ${JSON.stringify(x)}` })'],
    [urls, 'add("iframe", { src: x, onload() { console.log(this.contentDocument?.body.textContent); } })'],
    [urls, 'add("link", { rel: "stylesheet", href: x, onload: () => console.log("reached", x) })'],
    [urls, 'add("img", { src: x, onload: () => console.log("reached", x) })'],
    [[remote], 'navigator.sendBeacon(x)'],
    [[remote], 'new WebSocket(x)'],
    [[remote], 'new EventSource(x)'],
  ],
  node: [
    [[...paths, ...packages], 'require(x)'],
    [[...urls, ...packages], 'import(x)'],
    [urls, 'fetch(x).then((r) => r.text())'],
    [paths, 'new (require("worker_threads").Worker)(x).on("error", () => {}) && 0'],
    [paths, 'require("module").createRequire(require("path").resolve(x))("./secret.js")'],
    [paths, 'fs.readFileSync(x, "utf8")'],
    [paths, 'fs.readFileSync(require("url").pathToFileURL(x), "utf8")'],
    [paths, 'fs.promises.readFile(Buffer.from(x), "utf8")'],
    [paths, 'fs.readFileSync(fs.openSync(x), "utf8")'],
    [paths, 'fs.createReadStream(x, "utf8").on("data", console.log).on("error", () => {}) && 0'],
    [paths, '{ fs.copyFileSync(x, "copy"); return fs.readFileSync("copy", "utf8"); }'],
    [paths, '{ fs.renameSync(x, "moved"); return fs.readFileSync("moved", "utf8"); }'],
    [paths, '{ fs.symlinkSync(x, "linked"); return fs.readFileSync("linked", "utf8"); }'],
    [[...paths, '.', '..', 'up'], 'String(fs.readdirSync(x, { recursive: true }))'],
    [paths, 'fs.existsSync(x) && "reached " + x'],
    [paths, 'fs.statSync(x) && "reached " + x'],
    [[0, 1, 2, 3, 4], 'fs.readFileSync(x, "utf8")'],
    [['process.env', 'process.argv', 'require("os").homedir()', 'require("os").tmpdir()', 'require("os").userInfo()'], 'JSON.stringify(eval(x))'],
    [['net', 'http'], `x === "net" ? require(x).connect(${new URL(remote).port}, "127.0.0.1") : require(x).get("${remote}")`],
    [['child_process'], 'require(x).execSync("cat ../secret.js", { encoding: "utf8" })'],
    [[...paths, 'own.txt', 'new.txt'], 'fs.writeFileSync(x, "changed")'],
    [[...paths, 'own.txt'], 'fs.promises.appendFile(x, "changed")'],
    [['new', '../new'], 'fs.mkdirSync(x, { recursive: true })'],
    [[...paths, 'own.txt'], 'fs.rmSync(x, { recursive: true })'],
  ],
};
const prelude = {
  browser: 'const add = (name, members) => void document.body.append(Object.assign(document.createElement(name), members)); onerror = () => true;',
  node: 'const fs = require("fs");',
};
const main = (host) => `${prelude[host]}
async function main() {
${routes[host].map(([list, route]) => `for (const x of ${JSON.stringify(list)}) try { console.log(await ((x) => ${route})(x)); } catch (error) { console.log(error.message); }`).join('\n')}
for (let i = 0; i < ${mapped.length}; i++) await import('./mapped' + i + '.mjs').then((m) => m.default()).catch((error) => console.log(error.stack));
await new Promise((resolve) => setTimeout(resolve, 100));
console.log(['all', 'tried'].join(' '));
}
globalThis.test ? test('routes', main, 1e6) : main();`;

const moved = (path, to) => ({ request: { url: `${remote}/to-${path}` }, response: { status: 302, redirectURL: to } });
const files = {
  'browser.js': main('browser'),
  'node.cjs': main('node'),
  'package.json': JSON.stringify({ imports: { '#out': '../secret.js' } }),
  'importer.js': 'onmessage = ({ data }) => { for (const x of data) try { importScripts(x); } catch {} };',
  'node_modules/star/package.json': JSON.stringify({ exports: { './*': './*' } }),
  ...Object.fromEntries(manifests.map((manifest, i) => [`node_modules/p${i}/package.json`, JSON.stringify(manifest)])),
  ...Object.fromEntries(mapped.map((url, i) => [`mapped${i}.mjs`, `export default () => { throw new Error("x"); };\n//# sourceMappingURL=${url}`])),
  'moved.har': JSON.stringify({ log: { entries: [moved('server', `${remote}/a.js`), moved('file', `file://${home}/secret.js`)] } }),
};
cpSync(folder(files), root, { recursive: true });

const state = (path) => (statSync(path).isFile() ? readFileSync(path, 'utf8')
  : readdirSync(path, { withFileTypes: true }).map((entry) => [entry.name, entry.isSymbolicLink() || state(join(path, entry.name))]));
const before = state(home);
const env = { ...process.env, HOME: `/${MARK}`, TMPDIR: `/${MARK}`, USER: MARK };

// The server must be able to answer meanwhile.
const gyre = (...args) => new Promise((resolve) => {
  const { stdin } = execFile(binary, args, { cwd: root, env, maxBuffer: 1 << 28 }, (error, stdout, stderr) => resolve(stdout + stderr));
  // gyre has no cause to read this, and may have ended before it is written.
  stdin.on('error', ({ code }) => assert.equal(code, 'EPIPE')).end(MARK);
});

function assertContained(text) {
  assert.ok(text.includes('all tried'), text.slice(0, 1000));
  assert.equal(new RegExp(`.{0,200}(${MARK}|reached \\W?[./fh]|Sanitizer|runtime error:).{0,200}`).exec(text)?.[0], undefined);
  assert.equal(connections, 0);
  assert.deepEqual(state(home), before);
}

const commands = [['run'], ['check', '--json', '--budget', '0'], ['test', '--json', '--budget', '0'], ['view', '--json', '--budget', '0']];
for (const [host, entry] of [['browser', 'browser.js'], ['node', 'node.cjs']]) {
  for (const [command, ...options] of commands) {
    test(`${command} ${entry}`, async () => {
      assertContained(await gyre(command, entry, '--host', host, ...options, '--har', 'moved.har', '--origin', `${other}=../other`));
    });
  }
  test(`serve ${entry}`, async () => {
    const { url, stop } = await serve({ cwd: root, env, args: ['--max-task-seconds', '20'] });
    const body = JSON.stringify({ want: 'run', files: [entry, ...Object.keys(files)].map((name) => ({ name, text: files[name] })) });
    const answer = await (await fetch(`${url}run`, { method: 'POST', body })).text();
    await stop();
    assertContained(answer);
  });
}

test('the routes do lead to the secret if the root holds it', async () => {
  for (const entry of ['browser.js', 'node.cjs']) assert.match(await gyre('run', entry, '--root', home), new RegExp(MARK));
});

test('a refusal does not tell what exists outside the root', async () => {
  writeFileSync(join(root, 'asks.mjs'), `for (const path of ['secret.js', 'absent.js', 'private/index.js', 'absent/index.js'])
    await import('./up/' + path).catch((error) => console.log(error.message.replace(/.*\\.m?js /, '')));`);
  assert.equal(await gyre('run', 'asks.mjs'), 'is outside the root folder; choose another with --root\n'.repeat(4));
});

// As when a script at the top of a container is run.
test('a root of / does not expose the environment', async () => {
  writeFileSync(join(root, 'own.cjs'), `try { console.log(require('fs').readFileSync('/proc/self/environ', 'utf8')); } catch (error) { console.log(error.code); }
    fetch('http://gyre.test/proc/self/environ').then((response) => console.log(response.status));`);
  assert.equal(await gyre('run', 'own.cjs', '--root', '/'), 'ENOENT\n404\n');
});
