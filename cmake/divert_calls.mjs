// Usage: node divert_calls.mjs ARCHIVE CALLER:CALLEE:NAME...
// Makes the engine's one call from CALLER to CALLEE go to NAME, a symbol that objcopy has added and
// that becomes undefined here. Each of the engine's functions has its own section of relocations.
// With * as CALLER, it does so for every use of a private CALLEE by other functions and by tables.
import { readFileSync, writeFileSync } from 'node:fs';

const [path, ...diversions] = process.argv.slice(2);
const archive = readFileSync(path);
const [MEMBER_HEADER, SECTION_HEADER, ENTRY, SYMBOL_TABLE] = [60, 64, 24, 2];
// R_AARCH64_LD64_GOT_LO12_NC: on Arm, a call through the table of addresses takes two relocations.
const ARM_SECOND_HALF = 312;

/** @param {Buffer} table @param {number} size */
const rowsOf = (table, size) => Array.from({ length: table.length / size }, (_, i) => table.subarray(i * size));
/** @param {Buffer} row A section's or a symbol's. @param {Buffer} names */
const nameOf = (row, names) => names.toString('latin1', row.readUInt32LE(), names.indexOf(0, row.readUInt32LE()));

/** @param {Buffer} object In ELF64. @param {string} diversion @returns {number} How many calls it changed. */
function divert(object, diversion) {
  const [caller, callee, name] = diversion.split(':');
  const headers = object.subarray(object.readUInt32LE(40)).subarray(0, object.readUInt16LE(60) * SECTION_HEADER);
  const sections = rowsOf(headers, SECTION_HEADER);
  const contents = sections.map((row) => object.subarray(row.readUInt32LE(24)).subarray(0, row.readUInt32LE(32)));
  const table = sections.findIndex((row) => row.readUInt32LE(4) === SYMBOL_TABLE);
  const symbols = rowsOf(contents[table], ENTRY);
  const names = symbols.map((row) => nameOf(row, contents[sections[table].readUInt32LE(40)]));
  symbols[names.indexOf(name)].writeUInt16LE(0, 6);

  const titles = sections.map((row) => nameOf(row, contents[object.readUInt16LE(62)]));
  /** @param {string} title */
  const mayCall = (title) =>
    caller === '*'
      ? /^\.rela\.(text|data)/.test(title) && !title.split('.').includes(callee)
      : title === `.rela.text.${caller}`;
  // A private function is referred to by its section, at the start of which it lies.
  /** @param {number} symbol */
  const isCallee = (symbol) =>
    names[symbol] === callee || (caller === '*' && titles[symbols[symbol].readUInt16LE(6)] === `.text.${callee}`);
  const calls = contents
    .filter((_, i) => mayCall(titles[i]))
    .flatMap((rows) => rowsOf(rows, ENTRY))
    .filter((row) => isCallee(row.readUInt32LE(12)));
  for (const call of calls) call.writeUInt32LE(names.indexOf(name), 12);
  return calls.filter((call) => call.readUInt32LE(8) !== ARM_SECOND_HALF).length;
}

/** @type {Buffer[]} */
const objects = [];
for (let at = '!<arch>\n'.length; at < archive.length; at += at % 2) {
  const size = Number(archive.toString('latin1', at + 48, at + 58));
  const member = archive.subarray(at + MEMBER_HEADER, (at += MEMBER_HEADER + size));
  if (member.toString('latin1', 0, 4) === '\x7fELF') objects.push(member);
}
for (const diversion of diversions) {
  const count = objects.reduce((sum, object) => sum + divert(object, diversion), 0);
  if (count === 1 || (count && diversion.startsWith('*'))) continue;
  const [caller, callee] = diversion.split(':');
  console.error(`${caller} calls ${callee} in ${count} places, not one. Use the build named in environment.yml.`);
  process.exit(1);
}
writeFileSync(path, archive);
