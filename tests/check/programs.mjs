// Generates small programs that race and write all over their heap, to hold one way of searching against another.
import { seeded } from '../support/random.mjs';

export function generateProgram(seed) {
  const { below, pick } = seeded(seed);
  let labels = 0;
  let tasksLeft = 4 + below(3);
  const log = () => `log(${++labels});`;
  const body = () => [log(), ...Array.from({ length: below(3) }, statement)].join(' ');
  const timeout = () => pick([0, 0, 1, 4, 10, 30, 1500]);
  const tasks = [
    () => `timers.push(setTimeout(() => { ${body()} }, ${timeout()}));`,
    () => `timers.push(setTimeout(() => { ${body()} }, ${timeout()}));`,
    () => `{ let n = 0; const id = setInterval(() => { ${log()} if (++n === 2) clearInterval(id); }, ${timeout()}); }`,
    () => `{ const c = new MessageChannel(); c.port1.onmessage = () => { ${body()} }; c.port2.postMessage({}); }`,
    () => `posted.push(() => { ${body()} }); postMessage(0, '*');`,
    () => `requestAnimationFrame(() => { ${body()} });`,
    () => `requestIdleCallback(() => { ${body()} });`,
    () => `scheduler.postTask(() => { ${body()} }, { priority: '${pick(['background', 'user-visible', 'user-blocking'])}', delay: ${pick([0, 0, 5])} });`,
    () => `AbortSignal.timeout(${timeout()}).onabort = () => { ${body()} };`,
    () => `(async () => { await scheduler.yield(); ${body()} })();`,
  ];
  const others = [
    log,
    () => `queueMicrotask(() => { ${body()} });`,
    () => `Promise.resolve().then(() => { ${log()} });`,
    () => 'clearTimeout(timers.pop());',
    () => `heap[${below(2000)}].count += ${labels}; console.log(heap.reduce((sum, cell) => sum * 3 % 1009 + cell.count, 0));`,
    () => `heap.push({ count: ${labels}, text: 'x'.repeat(${below(20000)}) });`,
    () => pick([log(), log(), 'console.log(performance.now() > 500);', `if (state % 3 === 0) throw new Error('e${labels}');`]),
  ];
  function statement() {
    return (below(3) && tasksLeft-- > 0 ? pick(tasks) : pick(others))();
  }
  return `const timers = [], posted = [], heap = Array.from({ length: 2000 }, () => ({ count: 0 }));
let state = 1;
function log(label) { console.log(label, (state = (state * 31 + label) % 1000)); }
onmessage = () => posted.shift()();
${Array.from({ length: 4 }, statement).join('\n')}`;
}
