// Writes the function that the engine calls for a member. It checks `this` and the
// arguments, and goes on to the C function that the table names, or does what the IDL implies.
import { definitionOf, extendedAttribute, lengthOf, typeName } from './standards.mjs';

/** @import { Part } from './standards.mjs' */
/** @import { Call, Row } from './tables.mjs' */
/** @import { Field } from './events.mjs' */
/**
 * @typedef {object} Owner
 * @property {string} id Starts the names of generated functions.
 * @property {string} name
 * @property {boolean} hasObjects Whether `this` must implement it. If not, a function gets `this` as it is.
 * @property {(name: string) => boolean} knows Whether its part may use that interface.
 * @property {Field[]} fields An event's, with those that it inherits.
 */

/** @type {(call: Call, ...first: string[]) => string} */
const invoke = (call, ...first) => `${call.name}(${['ctx', ...first, ...call.extras].join(', ')})`;

/** @type {(member: Part) => string} The name in markup that an attribute stands for, if it stands for any. */
export const contentName = (member) =>
  ['Reflect', 'ReflectURL']
    .map((mark) => extendedAttribute(member, mark)?.rhs?.value)
    .find(Boolean)
    ?.slice(1, -1) ?? member.name.toLowerCase();

/** @type {(member: Part, steps: string) => string} HTML, #cereactions */
const returning = (member, steps) =>
  ['CEReactions', 'PutForwards'].some((mark) => extendedAttribute(member, mark))
    ? `gyre_reaction_scope scope = gyre_begin_reactions(ctx); return gyre_end_reactions(ctx, scope, ${steps});`
    : `return ${steps};`;

/** @type {(member: Part, call: Call) => string} HTML, #using-reflect-via-idl-extended-attributes */
function reflectionOf(member, call) {
  const valueOf = (name) => extendedAttribute(member, name)?.rhs?.value;
  const type = typeName(member.idlType);
  const isCount = extendedAttribute(member, 'ReflectNonNegative');
  const kinds = { 'DOMString?': 'NULLABLE', long: isCount ? 'COUNT' : 'SIGNED', 'unsigned long': 'UNSIGNED' };
  const kind =
    call.name === 'ReflectURL'
      ? 'URL'
      : type.includes('boolean')
        ? 'BOOLEAN'
        : (kinds[type] ??
          (extendedAttribute(member.idlType, 'LegacyNullToEmptyString') ? 'STRING_OR_EMPTY' : 'STRING'));
  if (call.name === 'ReflectOneOf') {
    const [keywords, missing = '""', invalid = missing] = call.extras;
    return `&(const gyre_reflection){"${member.name.toLowerCase()}", GYRE_REFLECTS_${type.endsWith('?') ? 'NULLABLE' : 'STRING'}, .keywords = ${keywords}, .if_missing = ${missing}, .if_invalid = ${invalid}}`;
  }
  const attribute = call.extras[0] ?? valueOf(call.name) ?? `"${member.name.toLowerCase()}"`;
  const range = valueOf('ReflectRange')?.map((end) => end.value);
  const fallback = call.extras[1] ?? valueOf('ReflectDefault') ?? (isCount ? -1 : 0);
  return `&(const gyre_reflection){${attribute}, GYRE_REFLECTS_${kind}, ${fallback}${range ? `, true, ${range}` : ''}}`;
}

/** @type {(owner: Owner, member: Part) => Call | undefined} What a row that is only a name stands for. */
function implied(owner, member) {
  const name = ['Reflect', 'ReflectURL', 'ReflectNonNegative'].find((each) => extendedAttribute(member, each));
  if (name) return { name, extras: [] };
  if (/EventHandler$/.test(member.idlType.idlType)) return { name: 'EventHandler', extras: [] };
  if (owner.fields.some((field) => field.name === member.name)) return { name: 'field', extras: [] };
}

/** @type {(owner: Owner, member: Part, call: Call) => string[] | undefined} The getter and setter of a keyword. */
function builtIn(owner, member, call) {
  const type = `&gyre_idl_${owner.hasObjects ? owner.name : 'EventTarget'}, "${member.name.slice('on'.length)}"`;
  const index = owner.fields.findLast((field) => field.name === member.name)?.index;
  if (call.name === 'field') return [`gyre_event_get(ctx, object, ${index})`];
  if (call.name === 'EventHandler')
    return [`gyre_handler_get(ctx, self, ${type})`, `gyre_handler_set(ctx, self, ${type}, value)`];
  if (!call.name.startsWith('Reflect')) return undefined;
  const how = reflectionOf(member, call);
  return [`gyre_reflected_get(ctx, object, ${how})`, `gyre_reflected_set(ctx, object, value, ${how})`];
}

/** @type {(owner: Owner, name: string, failure: string) => string} */
const findObject = (owner, name, failure) =>
  `void *object = gyre_js_use(ctx, self, &gyre_idl_${owner.name}, "${name}"); if (!object) return ${failure};`;

/** @type {(owner: Owner, row: Row) => string} The burden of proof is on the table. */
const unlessExact = (owner, { name, isExact }) =>
  isExact ? '' : `gyre_js_sample(ctx, "${owner.name}.${name}, which gyre only approximates");`;

/** @type {(owner: Owner, given: Part, value: string, who: string) => string[]} Tests a callback or an instance. */
function typeTests(owner, { idlType, optional, variadic }, value, who) {
  const type = variadic ? '' : typeName(idlType).replace(/\?$/, '');
  const excuse = idlType.nullable ? `gyre_js_is_nullish(${value}) || ` : optional ? `JS_IsUndefined(${value}) || ` : '';
  if (owner.knows(type) && definitionOf(type).type === 'interface')
    return [`(${excuse}gyre_js_require_instance(ctx, "${who}", ${value}, &gyre_idl_${type}))`];
  const isCallback =
    definitionOf(type)?.type === 'callback' && !extendedAttribute(definitionOf(type), 'LegacyTreatNonObjectAsNull');
  return isCallback ? [`(${excuse}gyre_js_require_function(ctx, "${who}", ${value}))`] : [];
}

/** @type {(tests: string[], failure: string) => string} */
const unless = (tests, failure) => tests.map((test) => `if (!${test}) return ${failure};`).join(' ');

/** @type {(owner: Owner, member: Part, row: Row) => { code: string[], entry: string }} */
export function defineAttribute(owner, member, row) {
  const {
    name,
    isStatic,
    calls: [get = implied(owner, member), set],
  } = row;
  if (!get) throw new Error(`the IDL does not say what ${name} does, so name its getter`);
  const receiver = owner.hasObjects && !isStatic ? 'object' : 'self';
  const check = (receiver === 'object' ? findObject(owner, name, 'JS_EXCEPTION') : '') + unlessExact(owner, row);
  let [getter, setter] = builtIn(owner, member, get) ?? [invoke(get, receiver)];
  const isWritable = !member.readonly || extendedAttribute(member, 'PutForwards');
  if (set) setter = builtIn(owner, member, set)?.[1] ?? invoke(set, receiver, 'value');
  if (set && !isWritable) throw new Error(`${name} is read-only, so it takes no setter`);
  if (member.readonly && !set) setter = undefined;
  if (extendedAttribute(member, 'Replaceable')) setter = `gyre_web_replace(ctx, "${name}", value)`;
  if (isWritable && !setter) throw new Error(`${name} can be set, so name its setter`);
  const id = `${owner.id}_${name}`;
  const tests = member.readonly ? [] : typeTests(owner, member, 'value', name);
  const code = [
    `static JSValue ${id}_get(JSContext *ctx, JSValueConst self, int magic) { ${check} return ${getter}; }`,
  ];
  if (setter)
    code.push(
      `static JSValue ${id}_set(JSContext *ctx, JSValueConst self, JSValueConst value, int magic) { ${check} ${unless(tests, 'JS_EXCEPTION')} ${returning(member, setter)} }`,
    );
  return { code, entry: `GYRE_JS_ATTRIBUTE("${name}", ${id}_get, ${setter ? `${id}_set` : 'NULL'})` };
}

/** @type {(owner: Owner, member: Part) => Call | undefined} A constructor, or a method like initUIEvent. */
function impliedOperation(owner, { name, arguments: given, isHtmlConstructor }) {
  if (isHtmlConstructor) return { name: 'gyre_construct_html_element', extras: [`&gyre_idl_${owner.name}`] };
  if (!owner.fields.length) return undefined;
  if (name === 'constructor') return { name: 'gyre_event_construct', extras: [`&gyre_idl_${owner.name}`] };
  if (name !== `init${owner.name}`) return undefined;
  const order = given
    .slice(3)
    .map((each) => owner.fields.find((field) => field.name === each.name.replace(/Arg$/, '')).index);
  return { name: 'gyre_event_legacy_init', extras: [`(const size_t[]){${order}}`, `${order.length}`] };
}

/** @type {(owner: Owner, overloads: Part[], row: Row) => { code: string[], entry: string }} And constructors. */
export function defineOperation(owner, overloads, row) {
  const {
    name,
    isStatic,
    calls: [call = impliedOperation(owner, overloads[0])],
  } = row;
  if (!call) throw new Error(`the IDL does not say what ${name} does, so name its function`);
  const [id, length] = [`${owner.id}_${isStatic ? 'static_' : ''}${name}`, lengthOf(overloads)];
  const isConstructor = name === 'constructor';
  const hasObject = owner.hasObjects && !isStatic && !isConstructor;
  const failure = overloads[0].idlType?.generic === 'Promise' ? 'gyre_promise_rejected(ctx)' : 'JS_EXCEPTION';
  const who = isConstructor ? owner.name : name;
  const tests = [
    ...(length ? [`gyre_js_require_arguments(ctx, "${who}", argc, ${length})`] : []),
    ...(overloads.length > 1 ? [] : overloads[0].arguments).flatMap((each, at) =>
      typeTests(owner, each, `gyre_js_argument(argc, argv, ${at})`, who),
    ),
  ];
  const result = invoke(call, hasObject ? 'object' : 'self', 'argc', 'argv');
  const steps =
    call.name === 'refused'
      ? `return gyre_js_refuse(ctx, "${who}()", ${call.extras});`
      : `${hasObject ? findObject(owner, name, failure) : ''} ${unlessExact(owner, row)} ${unless(tests, failure)} ${returning(overloads[0], result)}`;
  return {
    code: [`static JSValue ${id}(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) { ${steps} }`],
    entry: isConstructor
      ? `.construct = ${id}, .construct_length = ${length}`
      : `GYRE_JS_METHOD("${name}", ${length}, ${id})`,
  };
}
