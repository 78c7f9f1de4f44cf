/* A string becomes an atom when it is first used as a key, and its number then tells of the order
 * of such uses. So the strings that the base's objects hold get their numbers beforehand. */
#include "js/engine/reading.h"

enum { LONGEST_KEY = 128, MOST_VALUES = 1 << 14 };

/* The atom is never freed, which an arena does not mind. */
static void intern(JSContext *ctx, JSValueConst value) {
    if (JS_VALUE_GET_TAG(value) != JS_TAG_STRING) return;
    const engine_string *string = JS_VALUE_GET_PTR(value);
    if (!string->atom_type && string->length <= LONGEST_KEY) JS_ValueToAtom(ctx, value);
}

/* Returns how many values it has looked at. */
static size_t intern_values(JSContext *ctx, const engine_object *object) {
    const engine_shape *shape = object->shape;
    bool has_items = object->header.class_id == GYRE_CLASS_ARRAY && object->header.flags & IS_DENSE;
    size_t items = has_items ? GYRE_MIN(object->dense.count, MOST_VALUES) : 0;
    size_t keys = (size_t)GYRE_MIN(shape->count, MOST_VALUES);
    for (size_t i = 0; i < items; i++) intern(ctx, ((const JSValue *)object->dense.items)[i]);
    for (size_t i = 0; i < keys; i++)
        if (shape->keys[i].atom && (shape->keys[i].flags & JS_PROP_TMASK) == JS_PROP_NORMAL)
            intern(ctx, ((const JSValue *)object->properties)[i]);
    return items + keys;
}

/* The newest objects come first, since they are the program's own. */
void gyre_contents_intern_strings(JSContext *ctx) {
    gyre_engine_link *list = collected_list(JS_GetRuntime(ctx));
    size_t seen = 0;
    for (gyre_engine_link *at = list->previous; at != list && seen < MOST_VALUES;
         at = at->previous) {
        const engine_object *object = collected_object(at);
        if (object) seen += intern_values(ctx, object);
    }
}
