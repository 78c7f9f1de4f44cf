import assert from 'node:assert/strict';
import { gyre } from '../support/gyre.mjs';

export const FUNCTION_STEPS = /^(call|return|throw|abort|await|yield|resume)$/;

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
    if (FUNCTION_STEPS.test(kind)) return trace.strings[functions[subject][0]] ?? 'anonymous';
    return trace.strings[/^(print|fail|paint)/.test(kind) ? subject : queues[items[subject][1]][0]];
  };
  return rows(trace.steps, 6)
    .filter(([kind]) => !only || only.test(trace.kinds[kind]))
    .map(([kind, , subject, site]) => `${trace.kinds[kind]} ${describe(trace.kinds[kind], subject, site)}`.trim());
}

// The steps, with their references followed.
export function stepsOf(trace) {
  const text = (index) => trace.strings[index];
  const placed = (file, line) => (file >= 0 ? { file: text(trace.files[2 * file]), line, place: `${text(trace.files[2 * file])}:${line}` } : {});
  const sites = rows(trace.sites, 5).map(([file, line]) => placed(file, line));
  const functions = rows(trace.functions, 3).map(([name, file, line]) => ({ name: text(name), isScript: name === trace.files[2 * file], ...placed(file, line) }));
  const items = rows(trace.items, 10).map(([lane, queue, type, callee, site]) => ({ lane, queue: text(trace.queues[3 * queue]), type: text(type), callee: functions[callee], ...sites[site] }));
  return rows(trace.steps, 6).map(([number, lane, subject, site, via], index) => {
    const kind = trace.kinds[number];
    const about = FUNCTION_STEPS.test(kind) ? { callee: functions[subject] } : /^(print|fail|paint)/.test(kind) ? { text: text(subject) } : { item: items[subject] };
    return { index, kind, lane, via: text(via), ...sites[site], ...about };
  });
}
