// The names that the standards and V8 have, for gyre to notice when script looks for one that it lacks.
import { execFileSync } from 'node:child_process';
import { runInNewContext } from 'node:vm';
import { definitions, extendedAttribute, lineOf, membersOf } from './standards.mjs';

/** @import { Part } from './standards.mjs' */

/** @type {(names: string[]) => string} The initializer of a gyre_js_names; see src/js/bindings/names.h. */
export function nameSet(names) {
  const sorted = [...new Set(names)].sort();
  const slots = new Uint16Array(2 ** Math.ceil(Math.log2(sorted.length * 3 + 1)));
  let offset = 1;
  for (const name of sorted) {
    let hash = [...name].reduce((sum, letter) => (Math.imul(sum, 33) + letter.charCodeAt(0)) >>> 0, 0);
    while (slots[hash % slots.length]) hash++;
    slots[hash % slots.length] = offset;
    offset += name.length + 1;
  }
  if (offset > 0xffff) throw new Error('too many names for one set');
  return `{${sorted.map((name) => `"\\0" "${name}"`).join(' ')}, (const uint16_t[]){${slots}}, ${slots.length - 1}}`;
}

/** @type {(part: Part, name: string) => string[]} */
const valuesOf = (part, name) =>
  part.extAttrs
    .filter((each) => each.name === name)
    .flatMap(({ rhs }) => (rhs.type === '*' ? '*' : [rhs.value].flat().map((each) => each.value ?? each)));

/** @type {(part: Part, scopes: string[]) => boolean} */
export const isExposedIn = (part, scopes) =>
  valuesOf(part, 'Exposed').some((scope) => scope === '*' || scopes.includes(scope));

/** @type {(global: string) => Part[]} */
const membersOfGlobal = (global) =>
  lineOf(global)
    .slice(0, -1)
    .flatMap(membersOf)
    .filter((member) => member.name);

// Runs in both engines, so it refers to nothing outside itself.
function listBuiltIns() {
  const ownNames = (path, object) => (object ? Object.getOwnPropertyNames(object).map((key) => `${path}.${key}`) : []);
  return Object.getOwnPropertyNames(globalThis).flatMap((name) => {
    const value = /^[A-Z]/.test(name) && Object(globalThis[name]) === globalThis[name] ? globalThis[name] : undefined;
    return [name, ...ownNames(name, value), ...ownNames(`${name}.prototype`, value?.prototype)];
  });
}

const inEngine = new Set(
  execFileSync(process.env.QJS ?? 'qjs', ['-e', `print((${listBuiltIns})().join(' '))`], { encoding: 'utf8' }).split(
    /\s/,
  ),
);
/** @type {string[]} */
const inV8 = runInNewContext(`(${listBuiltIns})()`);
// Chromium's V8 is newer than Node's.
const newer = [
  'Iterator.zip',
  'Iterator.zipKeyed',
  'Iterator.prototype.join',
  'Iterator.prototype.includes',
  'Temporal',
  'Date.prototype.toTemporalInstant',
];
const onlyInV8 = [...new Set([...inV8, ...newer])].filter((path) => !inEngine.has(path));

/** The members of the engine's built-in objects that only V8 has, as rows for src/web/values/language.c. */
export const lackingBuiltIns = onlyInV8
  .map((path) => path.split('.'))
  .filter((parts) => parts.length > 1 && inEngine.has(parts[0]))
  .map((parts) => `{"${parts[0]}", "${parts.at(-1)}", ${parts.length > 2}}`);

/** @type {(global: string) => string[]} Every name that a global of that interface has. */
export function globalsOf(global) {
  const scopes = valuesOf(
    definitions.find((part) => part.name === global),
    'Global',
  );
  return [
    ...definitions
      .filter((part) => isExposedIn(part, scopes))
      .filter((part) => !['LegacyNoInterfaceObject', 'LegacyNamespace'].some((mark) => extendedAttribute(part, mark)))
      .flatMap((part) => [
        part.name,
        ...(global === 'Window'
          ? ['LegacyWindowAlias', 'LegacyFactoryFunction'].flatMap((mark) => valuesOf(part, mark))
          : []),
      ]),
    ...membersOfGlobal(global).map((member) => member.name),
    ...onlyInV8.filter((path) => !path.includes('.')),
  ];
}

/** Those of a global's names that script cannot simply replace by assigning to them. */
export const globalAttributes = ['Window', 'DedicatedWorkerGlobalScope']
  .flatMap(membersOfGlobal)
  .filter((member) => member.type === 'attribute' && !extendedAttribute(member, 'Replaceable'))
  .map((member) => member.name);
