// What engines printed, kept in a file of JSON lines for each host. A seed's program is stored with its
// first run, so recordings stay valid when the generator changes.
import { appendFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { open } from './engines.mjs';
import { generate } from './programs.mjs';

// Returns a program for each seed, with its `runs`: [{ engine, loaded, printed }].
export function readRecordings(folder, host, seeds) {
  mkdirSync(folder, { recursive: true });
  const file = join(folder, `${host}.jsonl`);
  const stored = new Map();
  for (const line of existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : []) {
    const { seed, entry, files, ...run } = JSON.parse(line);
    if (!stored.has(seed)) stored.set(seed, { host, seed, entry, files, runs: [] });
    stored.get(seed).runs.push(run);
  }
  return seeds.map((seed) => ({ file, ...(stored.get(seed) ?? { ...generate(host, seed), runs: [] }) }));
}

function keep({ file, seed, entry, files, runs }, run) {
  appendFileSync(file, `${JSON.stringify({ seed, ...(runs.length ? {} : { entry, files }), ...run })}\n`);
  runs.push(run);
}

export const runsOf = (program, engine, loaded) => program.runs.filter((run) => run.engine === engine && run.loaded === loaded);

// Has `count` workers share the items.
export async function inParallel(items, count, worker) {
  const shared = items.values();
  await Promise.all(Array.from({ length: Math.min(count, items.length) }, () => worker(shared)));
}

// Runs each program until it has `count` such runs or `isEnough`. Its runs lie far apart, so that one slow
// moment does not mark them all. The load is that of more engines than there are cores.
export async function record(programs, { engine, loaded, count, isEnough = () => false }) {
  const lacks = (program, wanted) => runsOf(program, engine, loaded).length < wanted && !isEnough(program);
  const rounds = Array.from({ length: count }, (_, round) => programs.map((program) => [program, round + 1])).flat();
  await inParallel(rounds.filter((each) => lacks(...each)), loaded ? availableParallelism() + 1 : 1, async (shared) => {
    const { run, close } = await open(engine);
    try {
      for (const [program, wanted] of shared) if (lacks(program, wanted)) keep(program, { engine, loaded, printed: await run(program) });
    } finally {
      await close();
    }
  });
}
