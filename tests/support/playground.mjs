// Starts `gyre serve` on a free port, and a browser to look at it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { binary, project } from './gyre.mjs';

export async function serve({ args = [], ...options } = {}, command = binary) {
  const server = spawn(command, ['serve', '--port', '0', ...args], { stdio: ['ignore', 'pipe', 'inherit'], ...options });
  const [line] = await once(server.stdout, 'data');
  const stop = async () => {
    server.kill();
    return (await once(server, 'exit'))[0];
  };
  return { url: /http:\S+/.exec(line)[0], stop };
}

export async function launch() {
  const { chromium } = await import('playwright-core');
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, 'chromium'));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  if (!executablePath) throw new Error('The browser tests need chromium on PATH, or its path in CHROMIUM.');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}

// The stock Firefox, through WebDriver BiDi. It takes a user's preferences only as it starts.
export async function launchFirefox({ reducedMotion, colorScheme }) {
  const { firefox } = await import('playwright-core');
  const executablePath = process.env.FIREFOX ?? join(project, '.deps/tests/bin/firefox');
  if (!existsSync(executablePath)) throw new Error('The viewer’s tests need Firefox: run make .deps/tests/installed, or give its path in FIREFOX.');
  const firefoxUserPrefs = {
    'ui.prefersReducedMotion': Number(reducedMotion === 'reduce'),
    'layout.css.prefers-color-scheme.content-override': Number(colorScheme !== 'dark'),
  };
  return firefox.launch({ channel: 'moz-firefox', executablePath, firefoxUserPrefs });
}
