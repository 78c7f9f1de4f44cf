// What holds at every step of every trace.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { folder, gyre, lines } from '../support/gyre.mjs';
import { generateForNode, generatePage } from './programs.mjs';
import { pictureOf, stepsOf } from './support.mjs';

const PROGRAMS = Number(process.env.GYRE_TEST_PROGRAMS ?? 24);
const LEAVING = ['return', 'throw', 'abort', 'await', 'yield'];

// In the usual order and in random ones.
const runs = Array.from({ length: PROGRAMS }, (_, seed) => {
  const files = (seed % 3 ? generatePage : generateForNode)(seed);
  const options = { cwd: folder(files) };
  const args = [Object.keys(files)[0], ...(seed % 2 ? ['--seed', String(seed)] : [])];
  const steps = stepsOf(pictureOf([...args, '--budget', '1ms'], options).run);
  return { seed, files, steps, run: (...more) => gyre(['run', ...args, ...more], options) };
});

// `check` calls `holds` for each case that it meets, of which there must be some.
function property(name, check) {
  test(name, (t) => {
    let cases = 0;
    for (const run of runs)
      check(run, (condition, step) => {
        cases++;
        assert.ok(condition, `seed ${run.seed}, step ${step?.index}: ${step?.kind} at ${step?.place}`);
      });
    t.diagnostic(`${cases} cases`);
    assert.ok(cases >= PROGRAMS / 2);
  });
}

// Calls `visit` for each step with its lane's stack, of frames that know the name they printed.
function walk(steps, visit) {
  const stacks = [];
  for (const step of steps) {
    const stack = (stacks[step.lane] ??= []);
    if (step.kind === 'call' || step.kind === 'resume') stack.push({ callee: step.callee });
    const [word, name] = step.kind === 'print' ? step.text.split(' ') : [];
    if (word === 'begin') stack.at(-2).callee.printed = name;
    if (word === 'done') stack.at(-1).isDone = true;
    visit(step, stack);
    if (LEAVING.includes(step.kind)) stack.pop();
  }
}

property('the marked line is the one that the sentence names', ({ steps, run, seed }, holds) => {
  const sentences = lines(run('--explain', '--voice', ['developer', 'kitchen', 'spec'][seed % 3]).stdout).filter((line) => /^ *[\d.]+ ms /.test(line));
  assert.equal(sentences.length, steps.length);
  for (const step of steps)
    for (const [, line] of sentences[step.index].replace(/`.*`/, '').matchAll(/line (\d+)/gi)) holds(step.line === Number(line), step);
});

property('what runs next is marked, not what ran before', ({ steps }, holds) => {
  for (const step of steps)
    if (/^start/.test(step.kind) && step.item.callee && !step.item.callee.isScript) holds(step.place === step.item.callee.place, step);
});

property('a call is on its caller’s stack', ({ steps }, holds) => {
  walk(steps, (step, stack) => {
    const [word, , caller] = step.kind === 'print' ? step.text.split(' ') : [];
    if (word === 'begin') holds(caller === (stack.at(-3)?.callee.printed ?? 'loop'), step);
    if (LEAVING.includes(step.kind)) holds(stack.at(-1).callee === step.callee, step);
    if (step.kind === 'start') holds(stack.length === 0, step);
    if (/^(postMessage|Worker|setTimeout)$/.test(step.via)) holds(stack.at(-1).callee.file === step.file, step);
  });
});

property('every task was drawn as scheduled before it runs', ({ steps, files }, holds) => {
  const states = new Map();
  const after = { wait: [undefined], queue: [undefined], 'queue-microtask': [undefined], ready: ['wait'], start: ['ready', 'queue'], 'start-microtask': ['queue-microtask'], cancel: ['wait', 'ready', 'queue'], end: ['start'] };
  for (const step of steps) {
    if (!after[step.kind]) continue;
    holds(after[step.kind].includes(states.get(step.item)), step);
    if (!states.has(step.item) && step.item.type === 'port message posted') holds(files[step.file].split('\n')[step.line - 1].includes('postMessage('), step);
    states.set(step.item, step.kind);
  }
});

property('a frame has its callbacks and then one paint', ({ steps }, holds) => {
  const asked = new Set();
  let frame;
  for (const step of steps.filter(({ lane }) => lane === 0)) {
    if (step.item?.queue === 'rendering') {
      if (step.kind === 'wait') asked.add(step.item);
      if (step.kind === 'start') asked.delete(step.item);
      if (step.kind === 'end') holds(frame.paints === 1, step);
      if (step.kind === 'start' || step.kind === 'end') frame = step.kind === 'start' ? { paints: 0 } : undefined;
    }
    if (step.kind === 'call' && frame) holds(frame.paints === 0, step);
    if (step.kind === 'paint' && frame) frame.paints++;
    if (step.kind === 'paint' && !frame) holds(asked.size === 0 && !step.text.includes('>before'), step);
  }
});

property('what throws is shown throwing', ({ steps }, holds) => {
  walk(steps, (step, stack) => {
    if ((step.kind === 'return' || step.kind === 'throw') && step.callee.printed) holds((step.kind === 'return') === Boolean(stack.at(-1).isDone), step);
  });
});

property('the console equals that of run, and each error is where run puts it', ({ steps, run }, holds) => {
  const { output, errors = [], error_report: report = '' } = JSON.parse(run('--json').stdout);
  const ofKind = (kind) => steps.filter((step) => step.kind === kind);
  assert.deepEqual(ofKind('print').map(({ text }) => text), output);
  assert.deepEqual(ofKind('fail').map(({ text }) => text), errors);
  assert.deepEqual(ofKind('fail').flatMap(({ place }) => place ?? []), [...report.matchAll(/^(\S+:\d+):\d+$/gm)].map(([, place]) => place));
  holds(output.length > 0);
});
