// A subclass of Event keeps the members of its init dictionary in fields. See src/web/events/event.h.
import { definitionOf, lineOf, membersOf, typeName } from './standards.mjs';

/** @import { Part } from './standards.mjs' */
/** @import { Row } from './tables.mjs' */
/** @typedef {{ name: string, index: string, member: Part, rank: number, type: string, converter?: string }} Field */

const CONVERSIONS = {
  any: 'JS_DupValue(ctx, value)',
  boolean: 'JS_NewBool(ctx, JS_ToBool(ctx, value))',
  short: 'gyre_web_to_integer(ctx, value, INT16_MIN, INT16_MAX)',
  'unsigned short': 'gyre_web_to_integer(ctx, value, 0, UINT16_MAX)',
  long: 'gyre_web_to_integer(ctx, value, INT32_MIN, INT32_MAX)',
  'unsigned long': 'gyre_web_to_integer(ctx, value, 0, UINT32_MAX)',
  'unsigned long long': 'gyre_web_to_long_long(ctx, value)',
  double: 'gyre_web_to_real(ctx, value, false)',
  float: 'gyre_web_to_real(ctx, value, true)',
  DOMString: 'JS_ToString(ctx, value)',
  CSSOMString: 'JS_ToString(ctx, value)',
  USVString: 'gyre_web_to_usv_string(ctx, value)',
};

/** @type {(field: Field) => string} The body of its `convert`. */
function conversionOf({ name, type, member: { idlType, default: given, required } }) {
  const isInterface = definitionOf(type)?.type === 'interface';
  let steps = isInterface ? `gyre_web_to_instance(ctx, value, &gyre_idl_${type})` : CONVERSIONS[type];
  if (!steps) throw new Error(`${name} is of type ${type}, so write ${name} = field(CONVERTER)`);
  if (idlType.nullable) steps = `JS_IsNull(value) ? JS_NULL : ${steps}`;
  const defaults = {
    null: 'JS_NULL',
    boolean: `JS_NewBool(ctx, ${given?.value})`,
    number: `JS_NewFloat64(ctx, ${given?.value})`,
    string: `JS_NewString(ctx, "${given?.value}")`,
  };
  const absent = required
    ? `JS_ThrowTypeError(ctx, "'${name}' is required")`
    : (defaults[given?.type] ?? 'JS_UNDEFINED');
  return `return JS_IsUndefined(value) ? ${absent} : ${steps};`;
}

/** @type {(name: string, rows: Row[]) => Field[]} The fields that an interface adds to its parent's. */
export function ownFields(name, rows) {
  if (!lineOf(name).slice(1).includes('Event')) return [];
  const init = membersOf(name).find((member) => member.name === 'constructor').arguments[1].idlType.idlType;
  const inOrder = lineOf(init)
    .flatMap((each) => membersOf(each).sort((a, b) => (a.name < b.name ? 1 : -1)))
    .reverse();
  return rows.flatMap(({ name: field, calls: [call] }) => {
    const rank = inOrder.findIndex((member) => member.name === field);
    if (rank < 0 || (call && call.name !== 'field')) return [];
    const [member, [given] = []] = [inOrder[rank], call?.extras];
    const [type, converter] = given in CONVERSIONS ? [given] : [typeName(member.idlType).replace(/\?$/, ''), given];
    return [{ name: field, index: `GYRE_${name}_${field}`, member, rank, type, converter }];
  });
}

/** @type {(name: string, fields: Field[]) => { code: string[], options: string[] }} */
export function defineFields(name, fields) {
  const converterOf = (field) => field.converter ?? `${name}_to_${field.name}`;
  const rows = fields
    .toSorted((a, b) => a.rank - b.rank)
    .map((field) => `{"${field.name}", ${field.index}, ${converterOf(field)}}`);
  const converters = fields.filter((field) => !field.converter);
  return {
    code: [
      ...converters.map(
        (field) =>
          `static JSValue ${converterOf(field)}(JSContext *ctx, JSValueConst value) { ${conversionOf(field)} }`,
      ),
      `static const gyre_js_field ${name}_fields[] = {${rows.join(', ')}};`,
    ],
    options: [
      `.size = sizeof(gyre_event) + GYRE_${name}_FIELDS * sizeof(JSValue)`,
      `.fields = ${name}_fields, .field_count = ${fields.length}`,
    ],
  };
}
