import assert from 'node:assert/strict';
import { gyre } from '../support/gyre.mjs';

export const rows = (table, width) => Array.from({ length: table.length / width }, (_, row) => table.slice(row * width, (row + 1) * width));

export function pictureOf(args, options) {
  const { status, stdout, stderr } = gyre(['view', '--json', ...args], options);
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout).picture;
}

export const picture = (source, ...args) => pictureOf(['-', ...args], { input: source });

// Each step as text, such as "call f", "statement 3" or "start timer".
export function story(trace, only) {
  const [sites, functions, items, queues] = [rows(trace.sites, 5), rows(trace.functions, 3), rows(trace.items, 10), rows(trace.queues, 3)];
  const describe = (kind, subject, site) => {
    if (kind === 'statement') return sites[site][1];
    if (subject === -1) return '';
    if (/^(call|return|await|yield|resume)$/.test(kind)) return trace.strings[functions[subject][0]] ?? 'anonymous';
    return trace.strings[/^(print|fail|paint)/.test(kind) ? subject : queues[items[subject][1]][0]];
  };
  return rows(trace.steps, 6)
    .filter(([kind]) => !only || only.test(trace.kinds[kind]))
    .map(([kind, , subject, site]) => `${trace.kinds[kind]} ${describe(trace.kinds[kind], subject, site)}`.trim());
}
