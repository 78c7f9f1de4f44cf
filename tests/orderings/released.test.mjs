// A schedule ID from a released gyre replays the order that it named there.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { folder, gyre } from '../support/gyre.mjs';
import programs from './released/ids-1.json' with { type: 'json' };

function replay({ args, files }, ...order) {
  const { status, stdout, stderr } = gyre(['run', ...args, ...order, '--json'], { cwd: files ? folder(files) : import.meta.dirname });
  assert.notEqual(status, 2, `${args[0]} ${order.join(' ')}: ${stderr}`);
  return JSON.parse(stdout).output;
}

test('IDs and seeds of version 1 give the orders that they gave', () => {
  for (const program of programs) {
    const { args, printed, seed7 } = program;
    for (const [id, output] of Object.entries(printed)) assert.deepEqual(replay(program, '--schedule', id), output, `${args[0]} ${id}`);
    assert.deepEqual(replay(program, '--schedule', 's1', '--seed', '7'), seed7, args[0]);
  }
});

test('the options in the picture of such a run are of version 1 too', () => {
  const { args, printed } = programs.find(({ args }) => args[0].endsWith('.js'));
  const { stdout } = gyre(['run', ...args, '--explain', '--schedule', Object.keys(printed)[1]], { cwd: import.meta.dirname });
  assert.match(stdout, /--schedule s1\b/);
  assert.doesNotMatch(stdout, /--schedule s2\b/);
});
