import assert from 'node:assert/strict';
import { gyre, node, program, time } from '../measure.mjs';

const verify = (output) => assert.equal(output, 'done\n');
const works = [
  ['a two-line script', 'two-lines.js', 'Node', node],
  ['1,000,000 timers', 'timers.js', 'Node', node],
  ['300,000 port messages', 'messages.js', 'Node', node],
  ['2,000,000 awaits', 'awaits.js', 'qjs', 'qjs'],
  ['2,000,000 awaits', 'awaits.js', 'Node', node],
];

export default function* () {
  for (const [work, file, peer, command] of works) {
    const path = program(`loop/${file}`);
    yield {
      work: `\`run --clock real\`: ${work}`,
      ours: time([gyre, 'run', path, '--clock', 'real'], { verify }),
      peer,
      theirs: time([command, path], { verify }),
    };
  }
}
