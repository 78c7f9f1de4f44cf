import { folder, gyre } from '../support/gyre.mjs';

// Runs the built-in runner on that host, in a new folder of these files.
export function explore(host, files, ...args) {
  const cwd = folder(files);
  const { status, stdout } = gyre(['test', '--host', host, '--json', '--budget', '20', ...args], { cwd });
  return { ...JSON.parse(stdout), status, cwd };
}

// Each test's coverage, kind of failure or status, by name.
export const verdicts = (...given) => Object.fromEntries(explore(...given).tests.map(({ name, coverage, kind, status }) => [name, coverage ?? kind ?? status]));
