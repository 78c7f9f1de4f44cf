// Runs programs in real engines. `open(name)` gives { run(program), close() }, and `run` the lines printed.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { extname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { project } from '../support/gyre.mjs';
import { chromiumPath, firefoxEnvironment, launch } from '../support/playground.mjs';
import { HOOK } from './programs.mjs';

// The last line of a run that did not come to its end. What it printed is then only a beginning.
export const UNFINISHED = '(unfinished)';
// The last line of a run with an uncaught exception.
export const FAILED = '(error)';
const PATIENCE_MS = 2000;
const STUCK_MS = 30_000;
const TYPES = { '.html': 'text/html', '.js': 'text/javascript', '.svg': 'image/svg+xml', '.txt': 'text/plain' };

export const scratch = () => mkdtempSync(join(tmpdir(), 'gyre-differential-'));
export const remove = (folder) => rmSync(folder, { recursive: true, force: true, maxRetries: 5 });

export function writeProgram(folder, { files }) {
  mkdirSync(folder, { recursive: true });
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
}

// Runs first in the page, and adds no task before the program's end but one distant timer. It needs no
// debugger, which would change the timing: the page itself reports, and goes on to the next program.
const RECORDER = `const printed = [];
console.log = (line) => printed.push(line);
let failed;
addEventListener('error', ({ error }) => (failed ||= Boolean(error)));
const giveUp = setTimeout(() => { printed.push('${UNFINISHED}'); finished(); }, ${PATIENCE_MS});
var finished = () => {
  finished = () => {};
  clearTimeout(giveUp);
  if (failed) printed.push('${FAILED}');
  fetch('report', { method: 'POST', body: JSON.stringify(printed) }).then((response) => response.text()).then((next) => {
    if (usesStorage) { localStorage.clear(); sessionStorage.clear(); }
    location.replace(next);
  });
};`;

const FIREFOX_PREFERENCES = {
  'network.dns.disabled': true,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'browser.shell.checkDefaultBrowser': false,
  'browser.aboutwelcome.enabled': false,
  'browser.preonboarding.enabled': false,
  'termsofuse.bypassNotification': true,
  'datareporting.policy.dataSubmissionEnabled': false,
  'browser.sessionhistory.max_total_viewers': 0,
  'dom.navigation.navigationRateLimit.count': 0,
  'places.history.enabled': false,
};

const NO_OTHER_HOSTS = '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1';

const commands = {
  chromium: (profile) => [
    chromiumPath,
    ...['--headless', '--disable-gpu', '--disable-quic', '--no-first-run', '--disable-background-networking', '--disable-component-update', '--disable-sync'],
    ...['--disable-ipc-flooding-protection', '--disable-back-forward-cache', '--window-size=800,600', '--remote-debugging-pipe'],
    NO_OTHER_HOSTS,
    `--user-data-dir=${profile}`,
    ...(process.getuid() === 0 ? ['--no-sandbox'] : []),
  ],
  firefox(profile) {
    const lines = Object.entries(FIREFOX_PREFERENCES).map(([name, value]) => `user_pref("${name}", ${value});\n`);
    writeFileSync(join(profile, 'user.js'), lines.join(''));
    return [process.env.FIREFOX ?? join(project, '.deps/tests/bin/firefox'), '--headless', '--no-remote', '--profile', profile];
  },
};

// Each of these two opens the page, and returns what closes the browser.
function startPlainly(name, url) {
  const profile = scratch();
  const [command, ...options] = commands[name](profile);
  if (!command || !existsSync(command)) throw new Error(`There is no ${name}: give its path in ${name.toUpperCase()}.`);
  // The last two are Chromium's pipe, at whose end it quits.
  const browser = spawn(command, [...options, url], { stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'], detached: true, env: name === 'firefox' ? firefoxEnvironment : process.env });
  return async () => {
    if (browser.exitCode === null && browser.signalCode === null) {
      process.kill(-browser.pid, 'SIGKILL');
      await once(browser, 'exit');
    }
    remove(profile);
  };
}

async function startUnderPlaywright(url) {
  const browser = await launch([NO_OTHER_HOSTS]);
  if (!browser) throw new Error('There is no chromium: give its path in CHROMIUM.');
  await (await browser.newPage()).goto(url, { waitUntil: 'commit' });
  return () => browser.close();
}

async function openBrowser(name) {
  let current, closeBrowser;
  let runs = 0;
  let waiter; // The last page's request, which is answered with the next one's address.

  function serve(file) {
    const { entry, files } = current.program;
    const content = files[file] ?? (file === 'index.html' ? `<!doctype html><body><script src="${entry}"></script>` : undefined);
    return content?.replace(HOOK, `const usesStorage = ${Object.values(files).join().includes('Storage')}; ${RECORDER}`);
  }

  const server = createServer(async (request, response) => {
    const [, run, file] = new URL(request.url, 'http://127.0.0.1').pathname.split('/');
    const isCurrent = Number(run) === runs;
    if (isCurrent && file === 'report') {
      waiter = response;
      return current.resolve(JSON.parse(await text(request)));
    }
    const content = isCurrent ? serve(file) : undefined;
    if (content === undefined) return response.writeHead(404, { 'cache-control': 'max-age=86400' }).end();
    response.writeHead(200, { 'content-type': `${TYPES[extname(file)]}; charset=utf-8`, 'cache-control': 'no-store' }).end(content);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  async function stop() {
    await closeBrowser?.();
    closeBrowser = waiter = undefined;
  }

  async function run(program, triesLeft = 2) {
    const isFirst = !waiter;
    current = { program, ...Promise.withResolvers() };
    const url = `http://127.0.0.1:${server.address().port}/${++runs}/index.html`;
    if (isFirst) closeBrowser = await (name === 'playwright' ? startUnderPlaywright(url) : startPlainly(name, url));
    else waiter.end(url);
    const timer = setTimeout(current.resolve, STUCK_MS);
    const printed = await current.promise;
    clearTimeout(timer);
    if (printed) return isFirst ? run(program, triesLeft - 1) : printed; // A browser that is starting is not its usual self.
    await stop();
    if (triesLeft <= 0) throw new Error(`${name} does not report on seed ${program.seed}.`);
    return run(program, triesLeft - 1);
  }

  // It has a process group of its own, so it would outlive a recorder that is interrupted.
  const interrupt = () => stop().then(() => process.exit(1));
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, interrupt);

  return { run, close: () => stop().then(() => server.close().closeAllConnections()) };
}

function openNode() {
  const folder = scratch();
  async function run(program) {
    writeProgram(folder, program);
    const { stdout } = await promisify(execFile)(process.execPath, [program.entry], { cwd: folder, env: {}, timeout: STUCK_MS });
    return stdout.split('\n').slice(0, -1);
  }
  return { run, close: () => remove(folder) };
}

export const open = (name) => (name === 'node' ? openNode() : openBrowser(name));
