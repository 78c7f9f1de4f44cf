#!/usr/bin/env node
// Starts the binary that the package for this platform holds.
'use strict';
const { existsSync, readFileSync } = require('node:fs');

/** glibc's loader, which a musl system lacks. @type {Record<string, string>} */
const LOADERS = { 'linux-x64': '/lib64/ld-linux-x86-64.so.2', 'linux-arm64': '/lib/ld-linux-aarch64.so.1' };
/** @type {NodeJS.Signals[]} */
const PASSED_ON = ['SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGHUP', 'SIGUSR1', 'SIGUSR2'];
const IN_A_CONTAINER = `To run it in a Linux container, with a node_modules of its own, use this in your project's folder:

  docker run --rm -it -v "\${PWD}:/app" -v /app/node_modules -w /app node:24 \\
    sh -c "npm ci && npx --no-install gyre test"`;

/** @param {string} message @returns {never} */
function refuse(message) {
  console.error(`gyre: ${message}`);
  process.exit(2);
}

function findBinary() {
  const platform = `${process.platform}-${process.arch}`;
  if (!existsSync(LOADERS[platform] ?? '')) {
    const found = platform in LOADERS ? `${platform} without glibc, such as Alpine` : platform;
    refuse(`this is ${found}, and gyre runs only on Linux with glibc 2.28 or later, on x64 or arm64.
${IN_A_CONTAINER}`);
  }
  const name = `@gyre-loop/${platform}`;
  let manifest;
  try {
    manifest = require.resolve(`${name}/package.json`);
  } catch {
    refuse(`the package ${name}, which holds the binary, is not installed. Install its tarball beside
that of @gyre-loop/cli. It is also left out by --omit=optional, and by a node_modules made on another platform.`);
  }
  const [own, its] = [require(`${__dirname}/package.json`).version, require(manifest).version];
  if (own !== its) refuse(`@gyre-loop/cli is version ${own}, but ${name} is ${its}. Install the same version of both.`);
  return manifest.replace(/package\.json$/, 'bin/gyre');
}

/** A terminal sends the signals of its keys to the whole group that is in front. */
function isInFront() {
  const [, , group, , , groupInFront] = readFileSync('/proc/self/stat', 'utf8').split(') ').pop().split(' ');
  return group === groupInFront;
}

/** For a Node before 22.15, which cannot hand its process over. @param {string} binary @param {string[]} args */
function runAsChild(binary, args) {
  for (const signal of PASSED_ON) {
    const hasKey = signal === 'SIGINT' || signal === 'SIGQUIT';
    // A second SIGINT would end a search without its report.
    process.on(signal, () => (hasKey && isInFront()) || child.kill(signal));
  }
  const child = require('node:child_process').spawn(binary, args, { stdio: 'inherit', argv0: 'gyre' });
  child.on('error', (error) => refuse(`${binary} could not be started: ${error.message}`));
  child.on('exit', (status, signal) => {
    if (!signal) process.exit(status);
    process.exitCode = 128 + require('node:os').constants.signals[signal];
    for (const passed of [...PASSED_ON, 'SIGPIPE']) process.removeAllListeners(passed);
    process.kill(process.pid, signal);
  });
}

const binary = findBinary();
// Node ignores SIGPIPE, and gyre would inherit that. A signal with a handler goes back to its default.
process.on('SIGPIPE', () => {});
if (process.execve) process.execve(binary, ['gyre', ...process.argv.slice(2)], process.env);
else runAsChild(binary, process.argv.slice(2));
