import assert from 'node:assert/strict';
import { cost, gyre, node, program } from '../measure.mjs';

const verify = (output) => assert.equal(output, 'done\n');
const peers = { Node: [node], Bun: ['bun'], qjs: ['qjs'], 'fake-timers': [node, program('loop/fake-timers.mjs')] };
// Work that takes much memory has more runs: the first may pay for a virtual machine to get it from its host.
const works = [
  ['a two-line script', 'two-lines.js', ['Bun', 'Node'], { runs: 11 }],
  ['1,000,000 timers, each with a closure', 'timers.js', ['Node', 'Bun'], { real: true, memory: true, runs: 9 }],
  ['300,000 port messages', 'messages.js', ['Node', 'Bun'], { real: true }],
  ['200,000 timers over a virtual minute, each with a closure', 'minute.js', ['fake-timers'], { runs: 9 }],
  ['2,000,000 awaits', 'awaits.js', ['qjs', 'Node']],
  ['`fib(35)`', 'fibonacci.js', ['qjs', 'Node']],
];

export default function* () {
  for (const [words, file, names, { runs = 3, real, memory } = {}] of works) {
    const path = program(`loop/${file}`), options = real ? ['--clock', 'real'] : [];
    const work = `\`${['run', ...options].join(' ')}\`: ${words}`;
    const ours = cost([gyre, 'run', path, ...options], { runs, verify });
    for (const peer of names) {
      const theirs = cost([...peers[peer], path], { runs, verify });
      yield { work, ours: ours.ms, peer, theirs: theirs.ms };
      if (memory) yield { work: `${work}: memory`, ours: ours.megabytes, peer, theirs: theirs.megabytes, unit: 'MB' };
    }
  }
  const idle = cost([gyre, 'run', program('loop/idle.js'), '--clock', 'real'], { runs: 1, verify });
  yield { work: '`run --clock real`: start, and wait 2 s for a timer', ours: idle.ms, peer: 'Bun', theirs: cost(['bun', program('loop/idle.js')], { runs: 1, verify }).ms };
}
