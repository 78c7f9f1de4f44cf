import assert from 'node:assert/strict';
import { cost, gyre, node, program } from '../measure.mjs';

export default function* () {
  for (const [work, file, printed] of [
    ['`run`: a small page with one click', 'small.html', '1\n'],
    ['`run`: a small page of custom elements', 'components.html', '20 20\n'],
    ['`run`: build, query and empty a list of 20,000 rows', 'list.js', '1146670\n'],
  ]) {
    const verify = (output) => assert.equal(output, printed);
    const path = program(`pages/${file}`);
    yield { work, ours: cost([gyre, 'run', path], { verify }).ms, peer: 'jsdom', theirs: cost([node, program('pages/peer.mjs'), path], { runs: 3, verify }).ms };
  }
}
