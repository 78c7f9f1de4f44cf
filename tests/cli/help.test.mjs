import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { binary, gyre } from '../support/gyre.mjs';

const commands = [...gyre(['--help']).stdout.matchAll(/^ {2}gyre (\w+)/gm)].map((match) => match[1]);

test('each command has an example, and the manual page has all of its options', () => {
  const sections = gyre(['--man']).stdout.replaceAll('\\-', '-').split('.SS gyre ');
  assert.ok(commands.includes('check'));
  for (const command of commands) {
    const help = gyre([command, '--help']).stdout;
    assert.equal(gyre(['help', command]).stdout, help);
    assert.match(help, new RegExp(`^ {2}gyre ${command}\\b`, 'm'));
    const section = sections.find((text) => text.startsWith(`${command} `));
    for (const [, option] of help.matchAll(/^ {2}(--[\w-]+)/gm)) assert.ok(section.includes(`\\fB${option}\\fR`), option);
  }
});

test('a mistyped name gets a suggestion, and a far one none', () => {
  assert.match(gyre(['chekc']).stderr, /did you mean check\?/);
  assert.match(gyre(['--verison']).stderr, /did you mean --version\?/);
  assert.match(gyre(['app.js']).stderr, /`gyre run app.js`/);
  assert.match(gyre(['check', '--budgte=1']).stderr, /no option --budgte; did you mean --budget\?/);
  assert.match(gyre(['run', '-json']).stderr, /did you mean --json\?/);
  assert.match(gyre(['run', '--xylophone']).stderr, /no option --xylophone; see --help/);
});

test('bash completes commands and their options', () => {
  const complete = (...words) => execFileSync('bash', ['-c', `source <("$0" --completions bash)
    COMP_WORDS=(gyre "$@") COMP_CWORD=$#; _gyre; echo "\${COMPREPLY[*]}"`, binary, ...words], { encoding: 'utf8' }).trim();
  assert.equal(complete('c'), 'check compare');
  assert.equal(complete('check', '--sh'), '--shard');
  assert.equal(complete('run', '--sh'), '');
});

test('a closed pipe ends a run quietly, even if the shell ignores the signal', () => {
  const script = `echo 'for (;;) console.log(1)' | "$0" run - 2>&3 | head -1`;
  assert.equal(execFileSync('bash', ['-c', `trap '' PIPE; { ${script}; } 3>&1`, binary], { encoding: 'utf8' }), '1\n');
});
