// The loop through its C API. The work is described in work.h.
import { execFileSync } from 'node:child_process';
import { built, median } from '../measure.mjs';

const works = [
  ['fire', 'start and fire %s timers', [1e4, 1e6], ['libev', 'libuv']],
  ['restart', 'restart %s timers', [1e4, 1e6], ['libev']],
  ['restart-kept', 'restart %s timers, on a clock that is read as seldom as libev\'s', [1e4, 1e6], ['libev']],
  ['cancel', 'cancel %s timers', [1e4, 1e6], ['libev']],
  ['distinct', 'start and cancel %s timers, no two timeouts alike', [1e5], ['libev']],
  ['post', 'post and run %s tasks', [1e6], ['libuv', 'libevent']],
  ['post-timer', 'post and run %s tasks while a timer waits', [1e6], ['libuv']],
  ['threads', 'post %s tasks from another thread', [1e6], ['libuv', 'libevent']],
];

// The two take turns, since the machine's pace drifts by more than some rows differ.
function measure(libraries, work, count) {
  const once = (library) => execFileSync(built(`bench_${library}`), [work, count], { encoding: 'utf8' }).split(' ').map(Number);
  const rounds = Array.from({ length: libraries.includes('libev') ? 15 : 5 }, () => libraries.map(once));
  return libraries.map((_, i) => ({ ns: median(rounds.map((round) => round[i][0])), bytes: median(rounds.map((round) => round[i][1])) }));
}

export default function* () {
  for (const [name, words, counts, peers] of works) {
    for (const count of counts) {
      const work = `C: ${words.replace('%s', count.toLocaleString('en'))}`;
      for (const peer of peers) {
        const [ours, theirs] = measure(['gyre', peer], name, count);
        yield { work, ours: ours.ns, peer, theirs: theirs.ns, unit: 'ns each' };
        if (ours.bytes && count > 1e4 && peer === 'libev') yield { work: `${work}: memory`, ours: ours.bytes, peer, theirs: theirs.bytes, unit: 'bytes each' };
      }
    }
  }
}
