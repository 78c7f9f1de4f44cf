// generate.mjs SOURCE OUT PART...
// Joins the tables in each part's C files with the standards' IDL, and writes OUT/PART/interfaces.h,
// which holds what each table expands to. docs/contributing.md describes the tables. Each part
// may use its own interfaces and those of the first.
import { existsSync, globSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { defineFields, ownFields } from './events.mjs';
import { contentName, defineAttribute, defineOperation } from './members.mjs';
import { globalAttributes, globalsOf, isExposedIn, lackingBuiltIns, nameSet } from './names.mjs';
import { definitionOf, definitions, extendedAttribute, lineOf, membersOf } from './standards.mjs';
import { tablesIn } from './tables.mjs';

/** @import { Part } from './standards.mjs' */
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

// A table of some members, such as the event handlers, counts for each interface that has those members.
const sharedTables = [...tablesOf('MEMBERS').values()].filter((table) => definitionOf(table.name));
const sharedBy = Map.groupBy(
  sharedTables.flatMap((table) => membersOf(table.name).map((member) => ({ table, member }))),
  ({ member }) => member,
);

/** @type {(table: Table, members: Part[]) => string[]} The options that say what a table leaves out. */
function gapsOf(table, members) {
  const own = [table, ...table.rows.flatMap((row) => mixins.get(row.name) ?? [])];
  const tablesFor = (member) => [...own, ...(sharedBy.get(member) ?? []).map((each) => each.table)];
  const rowFor = (member) =>
    tablesFor(member)
      .flatMap(rowsOf)
      .find((row) => row.name === member.name);
  const isInert = (member) =>
    tablesFor(member)
      .flatMap((each) => each.inert)
      .some((name) => (name.endsWith('*') ? member.name.startsWith(name.slice(0, -1)) : name === member.name));
  const heirs = definitions.filter(
    (part) =>
      table.standsIn && part.inheritance && lineOf(part.name).includes(table.name) && !interfaces.has(part.name),
  );
  const named = members.filter((member) => member.name && member.name !== 'constructor' && member.type !== 'const');
  const lacking = [...named, ...heirs.flatMap((heir) => membersOf(heir.name))].filter(
    (member) => member.name && member.name !== 'constructor' && !rowFor(member),
  );
  const isMarkup = (member) =>
    member.name.startsWith('on') || (lineOf(table.name).includes('Element') && !table.standsIn);
  const unmodelled = named.filter(
    (member) =>
      member.type === 'attribute' &&
      isMarkup(member) &&
      (!member.readonly || extendedAttribute(member, 'PutForwards')) &&
      !isInert(member) &&
      !rowFor(member)?.isExact,
  );
  const isGlobal = lineOf(table.name).some((name) => name === 'Window' || name === 'WorkerGlobalScope');
  return Object.entries({
    lacking: lacking.filter((member) => !isGlobal && member.special !== 'static').map((member) => member.name),
    lacking_statics: lacking.filter((member) => member.special === 'static').map((member) => member.name),
    unmodelled: unmodelled.map(contentName),
  }).flatMap(([option, names]) => (names.length ? `.${option} = ${nameSet(names)}` : []));
}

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
    ...(fields.length || (isWhole && membersOf(name).some((member) => member.isHtmlConstructor))
      ? [{ name: 'constructor', isStatic: false, isExact: true, calls: [] }]
      : []),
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
  if (definitionOf(name).type === 'interface') options.push(...gapsOf(table, members));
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
const isInWindows = ({ kind, name }) =>
  kind === 'INTERFACE' && !!definitionOf(name) && isExposedIn(definitionOf(name), ['Window']);

/** @type {(global: string) => string} Without what its prototypes have. */
function namesOf(global) {
  const inherited = lineOf(global).flatMap((name) => (interfaces.has(name) ? rowsOf(interfaces.get(name)) : []));
  const onPrototype = sharedTables.filter((table) => table.name === 'WorkerGlobalScope' && global !== 'Window');
  const rows = [...inherited, ...onPrototype.flatMap(rowsOf)];
  return nameSet(globalsOf(global).filter((name) => !rows.some((row) => row.name === name)));
}

const globalNames = [
  `#define GYRE_WINDOW_NAMES ${namesOf('Window')}`,
  `#define GYRE_WORKER_NAMES ${namesOf('DedicatedWorkerGlobalScope')}`,
  `#define GYRE_GLOBAL_ATTRIBUTES ${nameSet(globalAttributes)}`,
  `#define GYRE_LACKING_BUILT_INS ${lackingBuiltIns.join(', ')}`,
];

for (const [part, tables] of byPart) {
  const guard = `GYRE_${part.toUpperCase()}_INTERFACES_H`;
  const exposed = tables.filter(isInWindows).map((table) => `&gyre_idl_${table.name}`);
  const text = [
    `/* Generated from the tables in src/${part}. */\n#ifndef ${guard}\n#define ${guard}\n#include "js/bindings/binding.h"`,
    ...tables.filter((table) => table.kind !== 'MIXIN').flatMap(expand),
    ...(part === parts[0] ? globalNames : []),
    `#define GYRE_${part.toUpperCase()}_WINDOW_INTERFACES ${exposed.join(', ')}\n#endif\n`,
  ].join('\n');
  // Most edits change no table, and then nothing else is compiled again.
  const path = `${out}/${part}/interfaces.h`;
  mkdirSync(`${out}/${part}`, { recursive: true });
  if (!process.exitCode && !(existsSync(path) && readFileSync(path, 'utf8') === text)) writeFileSync(path, text);
}
