import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { cost, gyre, node, program } from '../measure.mjs';

function compare(work, path, printed, peer = 'jsdom') {
  const verify = (output) => assert.equal(output, printed);
  const theirs = peer === 'Node' ? [node, path] : [node, program('pages/peer.mjs'), path];
  return { work, ours: cost([gyre, 'run', path], { verify }).ms, peer, theirs: cost(theirs, { runs: 3, verify }).ms };
}

export default function* () {
  yield compare('`run`: a small page with one click', program('pages/small.html'), '1\n');
  yield compare('`run`: a small page of custom elements', program('pages/components.html'), '20 20\n');
  yield compare('`run`: build, query and empty a list of 20,000 rows', program('pages/list.js'), '1146670\n');

  // Each prints its SIZE when it has done that much.
  const scratch = mkdtempSync(join(tmpdir(), 'gyre-bench-'));
  for (const [file, usual, what, peer] of [
    ['elements.js', 200, 'custom elements with shadow trees, made and changed', 'jsdom'],
    ['database.js', 500, 'records stored, indexed and walked in IndexedDB', 'jsdom with fake-indexeddb'],
    ['files.js', 100, 'blobs read by FileReader', 'jsdom'],
    ['locks.js', 100, 'turns at a Web Lock', 'Node'],
    ['marks.js', 200, 'measures seen by a PerformanceObserver', 'Node'],
    ['prices.js', 50, 'prices and dates formatted by Intl', 'Node'],
  ]) {
    let start;
    for (const size of [1, usual, usual * 10]) {
      writeFileSync(join(scratch, file), readFileSync(program(`pages/${file}`), 'utf8').replace(/SIZE = \d+/, `SIZE = ${size}`));
      const row = compare(`\`run\`: ${size.toLocaleString('en-US')} ${what}`, join(scratch, file), `${size}\n`, peer);
      if (size === 1) start = row.theirs;
      else yield { ...row, start };
    }
  }
  rmSync(scratch, { recursive: true });

  // jsdom has no fetch and no streams, so the peer is Node alone, with the same server module behind its own `fetch`.
  const verify = (output) => assert.equal(output, '50 words\n');
  const [client, server] = ['client.mjs', 'server.mjs'].map((name) => program(`pages/chat/${name}`));
  yield {
    work: '`run`: a small client that streams a reply from its server',
    ours: cost([gyre, 'run', client, '--server', server], { verify }).ms,
    peer: 'Node',
    theirs: cost([node, program('pages/chat/peer.mjs')], { verify }).ms,
    start: cost([node, '-e', 'new Response("").text()']).ms,
  };
}
