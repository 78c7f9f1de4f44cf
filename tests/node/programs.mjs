// Generates programs that mix ticks, promises, timers, immediates and file reads.
import { seeded } from '../support/random.mjs';

export function generateNodeProgram(seed) {
  const { below, pick } = seeded(seed);
  let labels = 0;
  let tasksLeft = 3 + below(4);
  let microtasksLeft = 6;
  const log = () => `console.log('${++labels}');`;
  const body = () => [log(), ...Array.from({ length: below(3) }, statement)].join(' ');
  const ms = () => pick([0, 1, 1, 2, 3, 5]);
  const tasks = [
    () => `timers.push(setTimeout(() => { ${body()} }, ${ms()}));`,
    () => `timers.push(setTimeout(() => { ${body()} }, ${ms()}));`,
    () => `setTimeout(() => { ${log()} }, ${ms()}).unref();`,
    () => `{ let n = 0; const id = setInterval(() => { ${log()} if (++n === 2) clearInterval(id); }, ${ms()}); }`,
    () => `setImmediate(() => { ${body()} });`,
    () => `immediates.push(setImmediate(() => { ${body()} }));`,
    () => `fs.readFile(file, () => { ${body()} });`,
    () => `fs.promises.readFile(file).then(() => { ${body()} });`,
    () => `fs.stat(file, () => { ${body()} });`,
    () => `sleep(${ms()}).then(() => { ${body()} });`,
    () => `{ const { port1, port2 } = new MessageChannel(); port1.once('message', () => { port1.close(); ${body()} }); port2.postMessage(0); }`,
    () => `{ const { port1 } = new MessageChannel(); port1.on('close', () => { ${body()} }); port1.close(); }`,
  ];
  const microtasks = [
    () => `process.nextTick(() => { ${body()} });`,
    () => `queueMicrotask(() => { ${body()} });`,
    () => `Promise.resolve().then(() => { ${body()} });`,
    () => `(async () => { await null; ${log()} await null; ${body()} })();`,
  ];
  const others = [log, log, () => 'clearTimeout(timers.pop());', () => 'clearImmediate(immediates.pop());', () => 'timers.shift()?.refresh();', () => `busy(${2 + below(4)});`];
  function statement() {
    const kind = below(6);
    return pick(kind < 3 && tasksLeft-- > 0 ? tasks : kind < 5 && microtasksLeft-- > 0 ? microtasks : others)();
  }
  const isModule = below(3) === 0;
  const head = isModule
    ? `import fs from 'node:fs'; import { setTimeout as sleep } from 'node:timers/promises'; const file = import.meta.filename;`
    : `const fs = require('node:fs'); const { setTimeout: sleep } = require('node:timers/promises'); const file = __filename;`;
  const source = `${head}
const timers = [], immediates = [];
function busy(ms) { for (const end = Date.now() + ms; Date.now() < end; ); }
${Array.from({ length: 4 }, statement).join('\n')}\n`;
  return { name: `p${seed}.${isModule ? 'mjs' : 'cjs'}`, source };
}
