// Usage: node engine_facts.mjs READELF ARCHIVE HEADER
// Writes what the engine's debug information says of its structures and enumerations, as C.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';

/** @typedef {{ tag: string, attributes: Record<string, string>, children: Entry[] }} Entry */

const [readelf, archive, header] = process.argv.slice(2);
const dump = execFileSync(readelf, ['--debug-dump=info', archive], { encoding: 'latin1', maxBuffer: Infinity });
const unit = dump.split(/^File: /m).find((text) => /^.*\(quickjs\.o\)/.test(text) && text.includes('DW_TAG_member'));
if (!unit) {
  console.error(`${archive} has no debug information to check gyre against. Use the build named in environment.yml.`);
  process.exit(1);
}

/** @type {Map<string, Entry>} */
const entries = new Map();
/** @type {Entry[]} */
const ancestors = [];
for (const [, depth, id, tag, body] of unit.matchAll(/^ <(\d+)><(\w+)>.*\(DW_TAG_(\w+)\)\n((?: {4}.*\n)*)/gm)) {
  const pairs = [...body.matchAll(/DW_AT_(\w+) *:.* <?(-?\w+)>?$/gm)].map((match) => match.slice(1));
  const entry = (ancestors[Number(depth)] = { tag, attributes: Object.fromEntries(pairs), children: [] });
  ancestors[Number(depth) - 1]?.children.push(entry);
  entries.set(`0x${id}`, entry);
}

/** Looks through typedefs, qualifiers and arrays. @param {Entry} entry @returns {Entry} */
function typeOf(entry) {
  const type = entries.get(entry.attributes.type);
  return !type ? entry : type.attributes.byte_size ? type : typeOf(type);
}

/** @type {Map<string, number>} */
const facts = new Map();

/** A member of a member is named with two underscores. @param {string} path @param {Entry} type @param {number} base */
function addMembers(path, type, base) {
  for (const member of type.children.filter(({ tag }) => tag === 'member')) {
    const { name, data_member_location: offset = 0, data_bit_offset: bit } = member.attributes;
    const inner = name ? `${path}__${name}` : path;
    if (bit) facts.set(`BIT_${inner}`, base * 8 + Number(bit));
    else if (name) facts.set(`AT_${inner}`, base + Number(offset));
    if (name) facts.set(`SIZE_${inner}`, Number(typeOf(member).attributes.byte_size ?? 0));
    addMembers(inner, typeOf(member), base + Number(offset));
  }
}

for (const entry of entries.values()) {
  const { name, const_value: value } = entry.attributes;
  const type = entry.tag === 'typedef' ? typeOf(entry) : entry;
  if (entry.tag === 'enumerator') facts.set(name, Number(value));
  if (!name || type.tag !== 'structure_type' || !type.children.length) continue;
  facts.set(`SIZE_${name}`, Number(type.attributes.byte_size));
  addMembers(name, type, 0);
}
writeFileSync(header, [...facts].map(([name, value]) => `#define ENGINE_${name} ${value}\n`).join(''));
