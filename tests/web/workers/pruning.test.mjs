// Orders of different loops are pruned. That must lose no outcome.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { check, orders, output } from '../../support/gyre.mjs';
import { seeded } from '../../support/random.mjs';
import { withSpawn } from './support.mjs';

// Each agent has `port`, joined to another agent, and counts what it has seen in `n`.
function generate({ below, pick }) {
  let budget = 5 + below(3), label = 0;
  // Actions that all loops can see stop most pruning, so half of the programs have none.
  const sharing = below(2), shared = (...actions) => (sharing ? actions : []);
  const action = (own) => {
    if (budget-- <= 0) return 'n++;';
    return pick([
      () => `console.log('${label++}:' + n);`,
      () => `setTimeout(() => { ${action(own)} }, ${pick([0, 0, 20, 600])});`,
      () => `setTimeout(() => { n++; ${action(own)} });`,
      () => `fetch('data:,').then(() => { ${action(own)} });`,
      () => 'port?.postMessage(n);',
      ...shared(() => 'port?.close();', () => 'radio.postMessage(n);'),
      ...own,
    ])();
  };
  const listen = (name) => `let n = 0, port; const radio = new BroadcastChannel('r');
    const hear = (e) => { n++; ${below(3) ? `console.log('${name}' + e.data);` : ''} }; radio.onmessage = hear;`;
  const inWorker = [() => 'postMessage(n);', () => 'postMessage(n);', () => 'close();', ...shared(() => 'reportError(n);')];
  const worker = (name) => `spawn(() => { ${listen(name)}
    onmessage = (e) => { if (e.ports[0]) (port = e.ports[0]).onmessage = hear; else hear(e); ${below(2) ? action(inWorker) : ''} }; ${action(inWorker)} ${action(inWorker)} })`;
  const count = 1 + below(2), any = () => `w[${below(count)}]`;
  const inPage = [() => `${any()}.postMessage(n);`, () => `requestIdleCallback(() => console.log('idle' + n));`,
    ...shared(() => `${any()}.terminate();`, () => `try { ${any()}.postMessage(n, [port]); } catch {}`)];
  return withSpawn(`${listen('page')} const w = [${['a', 'b'].slice(0, count).map(worker)}];
    for (const each of w) { each.onmessage = hear; each.onerror = (e) => (console.log(e.message), false); }
    const ends = new MessageChannel(); (port = ends.port1).onmessage = hear; w[0].postMessage(0, [ends.port2]);
    ${action(inPage)} setTimeout(() => { ${action(inPage)} }, 20);`);
}

test('pruning keeps every outcome, and random runs find no other', () => {
  let compared = 0;
  const seeds = Number(process.env.SEEDS ?? 20);
  for (let seed = 0; seed < seeds; seed++) {
    const source = generate(seeded(seed)), bounds = seed % 2 ? ['--strict'] : [];
    const full = check(source, '--no-pruning', '--budget', '1', ...bounds), pruned = check(source, ...bounds);
    if (!pruned.complete) continue;
    const found = orders(pruned);
    assert.deepEqual(orders(full).filter((order) => !found.includes(order)), [], `seed ${seed}: ${source}`);
    if (full.complete) assert.deepEqual(found, orders(full), `seed ${seed}: ${source}`);
    compared += full.complete;
    for (const random of ['1', '2']) assert.ok(found.includes(output(source, '--seed', random, ...bounds).join(' ')), `seed ${seed}: ${source}`);
    const last = pruned.outcomes.at(-1);
    assert.deepEqual(output(source, '--schedule', last.schedule), last.output, `seed ${seed}: ${source}`);
  }
  assert.ok(compared >= seeds / 4, `only ${compared} programs were small enough`);
});

test('lateness that is spread over a chain of tasks is found', () => {
  const source = withSpawn(`const w = spawn(() => setTimeout(() => { console.log('a'); setTimeout(() => console.log('b'), 600); }, 600));
    setTimeout(() => setTimeout(() => w.terminate()), 20)`);
  assert.deepEqual(orders(check(source)), ['', 'a', 'a b']);
});

test('so it is where each task is only a little late', () => {
  const source = withSpawn(`const w = spawn(() => { let n = 0; const id = setInterval(() => { if (++n === 5) { console.log('late'); clearInterval(id); } }, 400); });
    setTimeout(() => setTimeout(() => setTimeout(() => w.terminate())), 20)`);
  assert.deepEqual(orders(check(source)), ['', 'late']);
});

test('busy, silent workers do not multiply schedules', () => {
  const page = "setTimeout(() => console.log('a'), 1); setTimeout(() => console.log('b'));";
  const busy = 'spawn(() => { let left = 100; (function again() { if (left--) setTimeout(again); })(); });';
  for (const workers of [2, 5]) {
    const report = check(withSpawn(busy.repeat(workers) + page));
    assert.ok(report.complete);
    assert.equal(report.schedules, check(page).schedules);
  }
});
