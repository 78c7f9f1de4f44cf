// Each program runs unchanged in both, after a line that sets its size.
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { cost, gyre, node } from '../measure.mjs';

const ECHO = {
  gyre: `const spawn = () => new Worker('data:,onmessage = (e) => postMessage(e.data)');
    const reply = (worker) => new Promise((resolve) => { worker.onmessage = resolve; });`,
  node: `import { Worker } from 'node:worker_threads';
    const spawn = () => new Worker("const port = require('worker_threads').parentPort; port.on('message', (m) => port.postMessage(m))", { eval: true });
    const reply = (worker) => new Promise((resolve) => worker.once('message', resolve));`,
};
const works = [
  ['fetches of 2 KB of JSON from a data: URL', [200, 2000], `const url = 'data:,' + encodeURIComponent(JSON.stringify(Array(100).fill({ id: 1, name: 'a' })));
    for (let i = 0; i < n; i++) await (await fetch(url + '#' + i)).json();`],
  ['round trips to a worker', [5000, 50000], 'const w = spawn(); for (let i = 0; i < n; i++) { w.postMessage({ i }); await reply(w); } w.terminate();'],
  ['workers, one after another', [8, 80], 'for (let i = 0; i < n; i++) { const w = spawn(); w.postMessage(i); await reply(w); w.terminate(); }'],
];

export default function* () {
  const folder = mkdtempSync(join(tmpdir(), 'gyre-')), path = join(folder, 'work.mjs');
  for (const [work, sizes, source] of works) {
    const measure = (n, host, ...command) => {
      writeFileSync(path, `${ECHO[host]}\nconst n = ${n};\n${source}\nconsole.log('done');`);
      return cost([...command, path], { runs: 3, verify: (output) => assert.equal(output, 'done\n') }).ms;
    };
    const start = measure(1, 'node', node);
    for (const n of sizes) {
      yield { work: `\`run\`: ${n.toLocaleString('en')} ${work}`, ours: measure(n, 'gyre', gyre, 'run'), peer: 'Node', theirs: measure(n, 'node', node), start };
    }
  }
  rmSync(folder, { recursive: true });
}
