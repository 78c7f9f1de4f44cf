/* HTML, #the-domstringlist-interface */
#include "web/database/database.h"

typedef struct {
    gyre_js_object object;
    JSValue names;
    uint32_t count;
} string_list;

JSValue gyre_db_list_names(JSContext *ctx, const gyre_db_part *owner) {
    string_list *list = gyre_js_create(ctx, &gyre_idl_DOMStringList);
    list->names = JS_NewArray(ctx);
    for (; list->count < owner->parts.count; list->count++)
        JS_DefinePropertyValueUint32(
            ctx, list->names, list->count,
            gyre_key_to_value(ctx, owner->parts.items[list->count]->name.bytes), JS_PROP_C_W_E);
    return list->object.self;
}

static uint32_t count_of(void *object) {
    return ((const string_list *)object)->count;
}

static JSValue name_at(void *object, uint32_t index) {
    const string_list *list = object;
    return index < list->count ? JS_GetPropertyUint32(list->object.ctx, list->names, index)
                               : JS_UNDEFINED;
}

static JSValue get_length(JSContext *ctx, const string_list *list) {
    return JS_NewUint32(ctx, list->count);
}

static JSValue item(JSContext *ctx, string_list *list, int argc, JSValueConst *argv) {
    uint32_t index;
    if (JS_ToUint32(ctx, &index, argv[0])) return JS_EXCEPTION;
    return index < list->count ? name_at(list, index) : JS_NULL;
}

static JSValue contains(JSContext *ctx, string_list *list, int argc, JSValueConst *argv) {
    GYRE_VALUE(wanted, JS_ToString(ctx, argv[0]));
    if (JS_IsException(wanted.value)) return JS_EXCEPTION;
    for (uint32_t i = 0; i < list->count; i++) {
        GYRE_VALUE(name, name_at(list, i));
        if (JS_StrictEq(ctx, name.value, wanted.value)) return JS_TRUE;
    }
    return JS_FALSE;
}

/* Indices make it iterable, and no more: libraries tell it from an array by `forEach`. */
static JSValue no_names(void *object, const char *name, size_t length) {
    return JS_UNDEFINED;
}

static void list_no_names(void *object, gyre_text *names) {}

static void visit(void *object, gyre_js_visitor *visitor) {
    gyre_js_visit(visitor, ((const string_list *)object)->names);
}

static const gyre_js_properties properties = {count_of, name_at, no_names, list_no_names};

GYRE_INTERFACE(DOMStringList,
    .size = sizeof(string_list), .visit = visit, .properties = &properties,
    exact(
        length = get_length,
        item = item,
        contains = contains));
