// generate.mjs SOURCE OUT PART...
// Joins the tables in each part's C files with the standards' IDL, and writes OUT/PART/interfaces.h,
// which holds what each table expands to. docs/contributing.md describes the tables. Each part
// may use its own interfaces and those of the first.
import { existsSync, globSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { defineFields, ownFields } from './events.mjs';
import { defineAttribute, defineOperation } from './members.mjs';
import { definitionOf, extendedAttribute, lineOf, membersOf } from './standards.mjs';
import { tablesIn } from './tables.mjs';

/** @import { Row, Table } from './tables.mjs' */

const [source, out, ...parts] = process.argv.slice(2);
const byPart = new Map(parts.map((part) => [part, globSync(`${source}/${part}/**/*.[ch]`).sort().flatMap(tablesIn)]));
const tablesOf = (kind) =>
  new Map(
    [...byPart.values()]
      .flat()
      .filter((table) => table.kind === kind)
      .map((table) => [table.id, table]),
  );
const [interfaces, mixins] = [tablesOf('INTERFACE'), tablesOf('MIXIN')];

/** @type {(table: Table) => Row[]} */
const rowsOf = (table) => table.rows.flatMap((row) => (mixins.has(row.name) ? rowsOf(mixins.get(row.name)) : [row]));
/** @type {(name: string) => string | undefined} The nearest ancestor that gyre has. */
const parentOf = (name) => lineOf(name).find((each) => each !== name && interfaces.has(each));
const partOf = (path) => parts.find((part) => path?.startsWith(`${source}/${part}/`));
const fieldsOf = (name) => (interfaces.has(name) ? ownFields(name, rowsOf(interfaces.get(name))) : []);

/** @type {(table: Table) => string[]} The C that a table stands for. */
function define(table) {
  const { id, name } = table;
  const [isWhole, parent, line] = [table.kind === 'INTERFACE', parentOf(name), lineOf(name)];
  const hasObjects =
    isWhole || (definitionOf(name).type === 'interface' && !extendedAttribute(definitionOf(name), 'Global'));
  const knows = (type) =>
    [table.file, `${source}/${parts[0]}/`].some((path) => partOf(path) === partOf(interfaces.get(type)?.file));
  const owner = { id, name, hasObjects, knows, fields: line.toReversed().flatMap(fieldsOf) };
  // An interface takes over the members of the ancestors that gyre leaves out.
  const members = line.slice(0, parent && line.indexOf(parent)).flatMap(membersOf);
  const fields = isWhole ? fieldsOf(name) : [];
  const { code, options } = fields.length ? defineFields(name, fields) : { code: [], options: [] };
  const lists = { members: [], statics: [] };

  for (const row of [
    ...rowsOf(table),
    ...(fields.length ? [{ name: 'constructor', isStatic: false, calls: [] }] : []),
  ]) {
    const found = members.filter(
      (member) => member.name === row.name && (member.special === 'static') === row.isStatic,
    );
    if (!found.length) throw new Error(`the IDL has no ${row.isStatic ? 'static ' : ''}member ${row.name}`);
    const made =
      found[0].type === 'attribute' ? defineAttribute(owner, found[0], row) : defineOperation(owner, found, row);
    code.push(...made.code);
    (row.name === 'constructor' ? options : row.isStatic ? lists.statics : lists.members).push(made.entry);
  }
  if (!isWhole) return [...code, `static const JSCFunctionListEntry ${id}[] = {${lists.members.join(', ')}}`];

  if (members.some((member) => member.type === 'iterable' && member.idlType.length === 2))
    lists.members.push('JS_ALIAS_DEF("[Symbol.iterator]", "entries")');
  for (const { name: constant, value } of members.filter((member) => member.type === 'const'))
    for (const list of definitionOf(name).type === 'interface' ? Object.values(lists) : [lists.statics])
      list.push(`JS_PROP_INT64_DEF("${constant}", ${value.value}, JS_PROP_ENUMERABLE)`);
  for (const [list, entries] of Object.entries(lists).filter(([, entries]) => entries.length)) {
    code.push(`static const JSCFunctionListEntry ${id}_${list}[] = {${entries.join(', ')}};`);
    options.push(`.${list} = ${id}_${list}, .${list.slice(0, -1)}_count = ${entries.length}`);
  }
  if (parent) options.push(`.parent = &gyre_idl_${parent}`);
  if (!table.options.some((option) => option.startsWith('.name '))) options.push(`.name = "${name}"`);
  return [...code, `const gyre_js_interface gyre_idl_${name} = {${[...options, ...table.options].join(', ')}}`];
}

/** @type {(table: Table) => string[]} */
function declare({ kind, name }) {
  if (kind !== 'INTERFACE') return [];
  const [first, ...rest] = fieldsOf(name).map((field) => field.index);
  const start = lineOf(name).slice(1).flatMap(fieldsOf).length;
  const indexes = first ? [`enum { ${[`${first} = ${start}`, ...rest].join(', ')}, GYRE_${name}_FIELDS };`] : [];
  return [`extern const gyre_js_interface gyre_idl_${name};`, ...indexes];
}

/** @type {(table: Table) => string[]} Reports a table's fault as a compiler would, and goes on to the next. */
function expand(table) {
  try {
    if (!definitionOf(table.name)) throw new Error('no IDL defines this name');
    return [...declare(table), [`#define GYRE_TABLE_${table.id}`, ...define(table)].join(' \\\n    ')];
  } catch (error) {
    console.error(`${table.place}: error: ${table.name}: ${error.message}`);
    process.exitCode = 1;
    return [];
  }
}

/** @type {(table: Table) => boolean} */
function isInWindows({ kind, name }) {
  const exposed = kind === 'INTERFACE' && definitionOf(name) && extendedAttribute(definitionOf(name), 'Exposed')?.rhs;
  return exposed?.type === '*' || [exposed?.value].flat().some((each) => (each?.value ?? each) === 'Window');
}

for (const [part, tables] of byPart) {
  const guard = `GYRE_${part.toUpperCase()}_INTERFACES_H`;
  const exposed = tables.filter(isInWindows).map((table) => `&gyre_idl_${table.name}`);
  const text = [
    `/* Generated from the tables in src/${part}. */\n#ifndef ${guard}\n#define ${guard}\n#include "js/bindings/binding.h"`,
    ...tables.filter((table) => table.kind !== 'MIXIN').flatMap(expand),
    `#define GYRE_${part.toUpperCase()}_WINDOW_INTERFACES ${exposed.join(', ')}\n#endif\n`,
  ].join('\n');
  // Most edits change no table, and then nothing else is compiled again.
  const path = `${out}/${part}/interfaces.h`;
  mkdirSync(`${out}/${part}`, { recursive: true });
  if (!process.exitCode && !(existsSync(path) && readFileSync(path, 'utf8') === text)) writeFileSync(path, text);
}
