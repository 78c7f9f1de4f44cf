// Reads the tables that C files give to GYRE_INTERFACE, GYRE_MEMBERS and GYRE_MIXIN.
import { readFileSync } from 'node:fs';

/**
 * @typedef {{ name: string, extras: string[] }} Call A function, and the C expressions that it gets last.
 * @typedef {{ name: string, isStatic: boolean, isExact?: boolean, calls: Call[] }} Row An attribute has two calls.
 * @typedef {{ kind: string, id: string, name: string, file: string, place: string, options: string[], rows: Row[],
 *   inert: string[], standsIn: boolean }} Table
 */

const TOKEN = /"(?:\\.|[^"\\])*"|\/\*.*?\*\/|[^]/gs;

/** @type {(text: string) => string[]} The items between commas, from after a bracket up to its twin. */
function itemsOf(text) {
  const items = [''];
  let depth = 0;
  for (const [token] of text.slice(1).matchAll(TOKEN)) {
    depth += Number('({['.includes(token)) - Number(')}]'.includes(token));
    if (depth < 0) break;
    if (token === ',' && !depth) items.push('');
    else if (!token.startsWith('/*')) items[items.length - 1] += token === '\n' ? ' ' : token;
  }
  return items.map((item) => item.trim()).filter(Boolean);
}

/** @type {(text: string, place: string) => Row} */
function rowOf(text, place) {
  const match = text.match(/^(static )?(\w+)(?: *= *(.+))?$/);
  if (!match) throw new Error(`${place}: "${text}" is neither an option nor a member`);
  const [, isStatic, name, value = '{}'] = match;
  const calls = (value.startsWith('{') ? itemsOf(value) : [value]).map((call) => {
    const [callee] = call.match(/^\w*/);
    return { name: callee, extras: itemsOf(call.slice(callee.length)) };
  });
  return { name, isStatic: Boolean(isStatic), calls };
}

/** @type {(file: string) => Table[]} */
export function tablesIn(file) {
  const source = readFileSync(file, 'utf8');
  return [...source.matchAll(/^GYRE_(INTERFACE|MEMBERS|MIXIN)(?=\()/gm)].map(({ 0: macro, 1: kind, index }) => {
    const place = `${file}:${source.slice(0, index).split('\n').length}`;
    const items = itemsOf(source.slice(index + macro.length));
    const [id, name = id] = items.splice(0, kind === 'MEMBERS' ? 2 : 1);
    const kindOf = (/** @type {string} */ item) =>
      item.match(/^(exact|inert)\(|^stands_for_heirs$/)?.[0] ?? (/^(\.|GYRE_)/.test(item) ? 'options' : 'rows');
    const { options = [], ...groups } = Object.groupBy(items, kindOf);
    const within = (/** @type {string} */ item) => itemsOf(item.slice(item.indexOf('(')));
    const rows = items.flatMap((item) => {
      if (kindOf(item) === 'rows') return [rowOf(item, place)];
      return kindOf(item) === 'exact(' ? within(item).map((row) => ({ ...rowOf(row, place), isExact: true })) : [];
    });
    const inert = (groups['inert('] ?? []).flatMap(within);
    return { kind, id, name, file, place, options, rows, inert, standsIn: 'stands_for_heirs' in groups };
  });
}
