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

const onPath = (name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name));
export const chromiumPath = process.env.CHROMIUM ?? ['chromium', 'chromium-browser', 'google-chrome'].flatMap(onPath).find(existsSync);
// A test's options. The set-up cannot get Chromium, which conda-forge lacks; CI installs it, and sets CHROMIUM.
export const withChromium = { skip: chromiumPath === undefined && 'needs chromium on the PATH, or its path in CHROMIUM' };

// Gives nothing on a machine without Chromium, where the tests that would use it are skipped.
export async function launch(options = []) {
  if (withChromium.skip) return undefined;
  const { chromium } = await import('playwright-core');
  return chromium.launch({ executablePath: chromiumPath, args: ['--disable-gpu', '--disable-quic', ...options] });
}

// Firefox takes GTK from the tests' own environment.
export const firefoxEnvironment = process.env.FIREFOX ? process.env : { ...process.env, LD_LIBRARY_PATH: join(project, '.deps/tests/lib') };

// The stock Firefox, through WebDriver BiDi. It takes a user's preferences only as it starts.
export async function launchFirefox({ reducedMotion, colorScheme }) {
  const { firefox } = await import('playwright-core');
  const executablePath = process.env.FIREFOX ?? join(project, '.deps/tests/bin/firefox');
  if (!existsSync(executablePath)) throw new Error('The viewer’s tests need Firefox: run make .deps/tests/installed, or give its path in FIREFOX.');
  const firefoxUserPrefs = {
    'ui.prefersReducedMotion': Number(reducedMotion === 'reduce'),
    'layout.css.prefers-color-scheme.content-override': Number(colorScheme !== 'dark'),
  };
  return firefox.launch({ channel: 'moz-firefox', executablePath, firefoxUserPrefs, env: firefoxEnvironment });
}
