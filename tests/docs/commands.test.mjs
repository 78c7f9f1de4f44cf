// Runs the commands that the manual shows, each page in one shell, in a folder like a checkout.
//
//   ```sh           Each line must succeed, or exit 1 as a search that found something does.
//   ```console      The same for each line that starts with "$ ". What follows it is its whole
//                   output, in which "…" stands for anything.
//   ```js NAME      Is saved as that file.
import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import { chmodSync, cpSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { before, describe, test } from 'node:test';
import { promisify } from 'node:util';
import { binary, folder, lines, project } from '../support/gyre.mjs';
import { pages, read } from './support.mjs';

// The files that stand for the reader's own.
const readers = {
  'app.js': 'setTimeout(() => console.log("done"))',
  'page.html': '<button id="buy" onclick="console.log(1)">Buy</button>',
  'search.html': '<input id="query"><ul><li>one</li></ul>',
  'api/users.json': '[]',
  'test/a.test.js': 'test("a", () => {})',
};

// `serve` is ended once it listens. Other targets of `make` are run by CI, or take too long.
const tools = folder({
  gyre: `#!/bin/bash
    name=$0; [[ $0 = /* ]] && name=gyre
    [ "$1" = serve ] || exec -a "$name" "$GYRE" "$@"
    coproc { exec "$GYRE" "$@" --port 0; }; read -r <&"\${COPROC[0]}" && kill $!`,
  make: `#!/bin/bash
    [ "$1" = install ] && PATH=\${PATH#*:} exec flock "$BUILD" make -C "$PROJECT" "$@"
    grep -q "^\${1:-all}:" "$PROJECT/Makefile" || exit 2`,
});
const env = { ...process.env, GYRE: binary, BUILD: dirname(binary), PROJECT: project, HOME: folder({}), BROWSER: 'true', PATH: `${tools}:${process.env.PATH}` };

function parse(page) {
  const files = {}, steps = [];
  for (const [, language, name, text] of read(page).matchAll(/^```(\w*) ?(.*)\n([^]*?)^```/gm)) {
    if (name) files[name] = text;
    else if (language === 'sh') steps.push(...lines(text.replaceAll('\\\n', '')).filter(Boolean).map((command) => ({ command })));
    else if (text.startsWith('$ '))
      for (const [, command, shown] of text.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm)) steps.push({ command, shown });
  }
  return { files, steps };
}

const patternOf = (shown) => new RegExp(`^${shown.split(/^ *…\n/m).map((part) => part.split('…').map(RegExp.escape).join('.*')).join('(?:.*\n)*?')}$`);

async function tryPage({ files, steps }) {
  const cwd = folder({ ...readers, ...files, 'build/.keep': '' });
  cpSync(join(project, 'examples'), join(cwd, 'examples'), { recursive: true });
  symlinkSync(join(project, 'node_modules'), join(cwd, 'node_modules')); // For the example that uses Vitest.
  symlinkSync(join(tools, 'gyre'), join(cwd, 'build/gyre'));
  const script = steps.map(({ command }) => `${command}\nprintf '\\0%s\\0' $?`).join('\n');
  const running = promisify(execFile)('bash', ['-c', `exec 2>&1 </dev/null\n${script}`], { cwd, env, timeout: 240_000 });
  const results = (await running).stdout.split('\0');
  for (const { command, shown } of steps) {
    const [printed, status] = results.splice(0, 2);
    const found = status === '1' && /^(racy|not portable| *FLAKY)/m.test(printed);
    assert.ok(status === '0' || found, `${command}\nexited ${status}:\n${printed}`);
    if (shown !== undefined) assert.match(printed, patternOf(shown), `${command}\nprinted:\n${printed}`);
  }
}

describe('the commands in the manual', { skip: Boolean(process.env.GYRE_SANITIZED) }, () => {
  before(() => {
    for (const name of ['gyre', 'make']) chmodSync(join(tools, name), 0o755);
    execFileSync('bash', ['-c', 'make install PREFIX=$HOME/.local'], { env }); // The library's page needs it.
  });
  for (const page of pages) {
    const parsed = parse(page);
    if (parsed.steps.length) test(page, () => tryPage(parsed));
  }
});
