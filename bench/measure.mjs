// Times whole processes on one core unless told otherwise, so that both sides pay for their own start-up.
import { spawnSync } from 'node:child_process';
import { dirname, join, resolve } from 'node:path';

export const gyre = process.env.GYRE ?? resolve(import.meta.dirname, '../build/gyre');
export const node = process.execPath;
export const program = (path) => join(import.meta.dirname, path);

// The median of `runs`, in milliseconds. `verify` gets each run's output, and throws if it is wrong.
export function time([command, ...args], { runs = 5, cores = '0', verify = () => {} } = {}) {
  const times = Array.from({ length: runs }, () => {
    const start = performance.now();
    const result = spawnSync('taskset', ['-c', cores, command, ...args], { maxBuffer: 1 << 30 });
    const elapsed = performance.now() - start;
    if (result.error || result.signal || result.status > 1) throw new Error(`${command} failed: ${result.error ?? result.stderr}`);
    verify(result.stdout.toString());
    return elapsed;
  });
  return times.sort((a, b) => a - b)[runs >> 1];
}

export const built = (name) => join(dirname(gyre), name);
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

// Processor time, which a busy machine disturbs less, and peak memory: { ms, megabytes }.
export function cost(command, { runs = 5, verify = () => {}, status = 0, ...options } = {}) {
  const results = Array.from({ length: runs }, () => {
    const result = spawnSync(built('bench_cost'), command, { maxBuffer: 1 << 30, stdio: ['ignore', 'pipe', 'pipe', 'pipe'], ...options });
    if (result.error || result.status !== status) throw new Error(`${command.join(' ')} failed: ${result.error ?? result.stderr}${result.stdout}`);
    verify(result.stdout.toString());
    return result.output[3].toString().split(' ').map(Number);
  });
  return { ms: median(results.map(([ms]) => ms)), megabytes: median(results.map(([, megabytes]) => megabytes)) };
}

// What each peer takes to load and do next to nothing.
const starts = {
  Node: [node, program('loop/two-lines.js')],
  Bun: ['bun', program('loop/two-lines.js')],
  jsdom: [node, program('pages/peer.mjs'), program('loop/two-lines.js')],
};
const started = {};
export const startUp = (peer) => (starts[peer] ? (started[peer] ??= cost(starts[peer], { runs: 3 }).ms) : 0);
