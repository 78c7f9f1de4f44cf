// What the standards' Web IDL says of a name, with its partials and mixins merged.
import { readFileSync } from 'node:fs';
import { parseAll } from '@webref/idl';
import { parse } from 'webidl2';
import { chromiumIdl } from './chromium.mjs';

/**
 * @typedef {import('webidl2').IDLTypeDescription} Type
 * @typedef {Record<string, any>} Part A definition or a member, as webidl2 parses it.
 */

const extras = readFileSync(new URL('extras.idl', import.meta.url), 'utf8');
/** @type {Part[]} */
const all = [Object.values(await parseAll()), parse(extras + chromiumIdl)].flat(2);
const byName = Map.groupBy(all, (part) => (part.type === 'includes' ? part.target : part.name));

export const definitions = all.filter((part) => !part.partial && part.type !== 'includes');

/** @param {string} name */
export const definitionOf = (name) => byName.get(name)?.find((part) => !part.partial && part.type !== 'includes');

/** @type {(name: string) => string[]} The name, and then those that it inherits from. */
export const lineOf = (name) => (name ? [name, ...lineOf(definitionOf(name).inheritance)] : []);

/** @type {(name: string) => Part[]} Its own, and not those that it inherits. */
export const membersOf = (name) =>
  byName
    .get(name)
    .flatMap((part) => (part.type === 'includes' ? membersOf(part.includes) : part.members.flatMap(named)));

/** @type {(member: Part) => Part[]} Gives names to what script reaches by a name that the IDL only implies. */
function named(member) {
  const operation = (name, ...required) => ({ type: 'operation', name, arguments: required, extAttrs: [] });
  if (member.type === 'constructor')
    return [
      {
        ...operation('constructor', ...member.arguments),
        isHtmlConstructor: !!extendedAttribute(member, 'HTMLConstructor'),
      },
    ];
  if (member.type === 'iterable')
    return [
      member,
      operation('entries'),
      operation('keys'),
      operation('values'),
      operation('forEach', { idlType: { idlType: 'Function' } }),
    ];
  return member.special === 'stringifier' ? [member, operation('toString')] : [member];
}

/** @type {(part: Part, name: string) => Part | undefined} */
export const extendedAttribute = (part, name) => part.extAttrs.find((each) => each.name === name);

/** @type {(type: Type) => string} Such as "unsigned long?" or "sequence<Node>", with no typedef left in it. */
export function typeName(type) {
  const inner = type.idlType;
  const alias = typeof inner === 'string' && definitionOf(inner);
  const names =
    typeof inner === 'string' ? [alias?.type === 'typedef' ? typeName(alias.idlType) : inner] : inner.map(typeName);
  return (type.generic ? `${type.generic}<${names}>` : names.join(' or ')) + (type.nullable ? '?' : '');
}

/** @type {(overloads: Part[]) => number} Web IDL, #dfn-create-operation-function */
export const lengthOf = (overloads) =>
  Math.min(...overloads.map((each) => each.arguments.findLastIndex((one) => !one.optional && !one.variadic) + 1));
