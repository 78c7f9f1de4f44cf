/* Web IDL, #es-legacy-platform-objects: indexed and named properties. */
#include "js/agent.h"
#include "js/bindings/binding.h"
#include "js/engine/slots.h"

#include <string.h>

/* A property's key, as an index or a name if the object has properties of that kind. */
typedef struct {
    gyre_js_object *object;
    const gyre_js_properties *properties;
    int64_t index;
    const char *name;
    size_t length;
} property_key;

/* #dfn-named-property-visibility */
static bool is_inherited(JSContext *ctx, JSValueConst self, JSAtom atom) {
    JSValue prototype = JS_GetPrototype(ctx, self);
    bool inherited = JS_IsObject(prototype) && JS_HasProperty(ctx, prototype, atom) > 0;
    JS_FreeValue(ctx, prototype);
    return inherited;
}

static property_key key_of(JSContext *ctx, JSValueConst self, JSAtom atom, bool if_visible) {
    gyre_js_object *object = gyre_js_as(ctx, self, NULL);
    property_key key = {object, object->interface->properties, -1};
    if (key.properties->item) key.index = gyre_js_key_index(ctx, atom);
    if (key.index >= 0 || !key.properties->named || (if_visible && is_inherited(ctx, self, atom)))
        return key;
    JSValue name = JS_AtomToValue(ctx, atom);
    if (!JS_IsSymbol(name)) key.name = gyre_js_to_c_string(ctx, &key.length, name);
    JS_FreeValue(ctx, name);
    return key;
}

static int get_own(JSContext *ctx, JSPropertyDescriptor *out, JSValueConst self, JSAtom atom) {
    property_key key = key_of(ctx, self, atom, true);
    JSValue value = JS_UNDEFINED;
    int flags = JS_PROP_CONFIGURABLE | JS_PROP_ENUMERABLE;
    gyre_js_use_listener *listener = gyre_js_of(ctx)->use_listener;
    if (listener && key.index >= 0) listener(key.object, key.object->interface, "item");
    if (key.index >= 0) {
        value = key.properties->item(key.object, (uint32_t)key.index);
        if (key.properties->set_item) flags |= JS_PROP_WRITABLE;
    } else if (key.name) {
        value = key.properties->named(key.object, key.name, key.length);
        flags = key.properties->set_named ? JS_PROP_C_W_E : JS_PROP_CONFIGURABLE;
    }
    JS_FreeCString(ctx, key.name);
    if (JS_IsException(value)) return -1;
    if (JS_IsUndefined(value)) return false;
    if (out)
        *out = (JSPropertyDescriptor){flags, value, JS_UNDEFINED, JS_UNDEFINED};
    else
        JS_FreeValue(ctx, value);
    return true;
}

static int list_own(JSContext *ctx, JSPropertyEnum **out, uint32_t *total, JSValueConst self) {
    gyre_js_object *object = gyre_js_as(ctx, self, NULL);
    const gyre_js_properties *properties = object->interface->properties;
    gyre_text names = {gyre_js_allocator(ctx)};
    if (properties->list_names) properties->list_names(object, &names);
    uint32_t count = properties->count ? properties->count(object) : 0;
    JSPropertyEnum *keys = js_mallocz(ctx, (count + names.length + 1) * sizeof *keys);
    for (uint32_t i = 0; i < count; i++) keys[i].atom = JS_NewAtomUInt32(ctx, i);
    for (size_t at = 0; at < names.length; at += strlen(names.bytes + at) + 1)
        keys[count++].atom = JS_NewAtom(ctx, names.bytes + at);
    gyre_text_free(&names);
    *out = keys;
    *total = count;
    return 0;
}

static int define_own(JSContext *ctx, JSValueConst self, JSAtom atom, JSValueConst value,
                      JSValueConst getter, JSValueConst setter, int flags) {
    property_key key = key_of(ctx, self, atom, false);
    int done = key.name && key.properties->set_named && flags & JS_PROP_HAS_VALUE
                   ? key.properties->set_named(key.object, key.name, key.length, value)
                   : 0;
    JS_FreeCString(ctx, key.name);
    if (key.index >= 0 && key.properties->set_item && flags & JS_PROP_HAS_VALUE)
        return key.properties->set_item(key.object, (uint32_t)key.index, value);
    if (done || key.index >= 0) return done;
    return JS_DefineProperty(ctx, self, atom, value, getter, setter, flags | JS_PROP_NO_EXOTIC);
}

static int delete_own(JSContext *ctx, JSValueConst self, JSAtom atom) {
    property_key key = key_of(ctx, self, atom, false);
    bool deletes = key.name && key.properties->delete_named;
    if (deletes) key.properties->delete_named(key.object, key.name, key.length);
    JS_FreeCString(ctx, key.name);
    int found = deletes ? false : get_own(ctx, NULL, self, atom);
    return found < 0 ? found : !found;
}

JSClassExoticMethods gyre_js_exotic_methods = {get_own, list_own, delete_own, define_own};

void gyre_js_make_array_like(JSContext *ctx, JSValueConst prototype, bool only_iterable) {
    static const char *const methods[] = {"entries", "keys", "values", "forEach"};
    JSValue array = JS_NewArray(ctx);
    JSAtom iterator = gyre_js_well_known_symbol(ctx, GYRE_SYMBOL_ITERATOR);
    JS_DefinePropertyValue(ctx, prototype, iterator, JS_GetProperty(ctx, array, iterator),
                           JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE);
    for (size_t i = 0; !only_iterable && i < GYRE_COUNT(methods); i++)
        JS_DefinePropertyValueStr(ctx, prototype, methods[i],
                                  JS_GetPropertyStr(ctx, array, methods[i]), JS_PROP_C_W_E);
    JS_FreeValue(ctx, array);
}
