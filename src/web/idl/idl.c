#include "web/idl/idl.h"

#include "base/map.h"
#include "js/inspect/inspect.h"

#include <math.h>

static gyre_name adopt_atom(JSContext *ctx, JSAtom atom) {
    gyre_name name = {atom, JS_AtomToString(ctx, atom)};
    JS_FreeAtom(ctx, atom);
    return name;
}

gyre_name gyre_web_name(JSContext *ctx, const char *text) {
    return adopt_atom(ctx, JS_NewAtom(ctx, text));
}

bool gyre_web_to_name(JSContext *ctx, JSValueConst value, gyre_name *out) {
    JSValue string = JS_ToString(ctx, value);
    if (JS_IsException(string)) return false;
    *out = adopt_atom(ctx, JS_ValueToAtom(ctx, string));
    JS_FreeValue(ctx, string);
    return true;
}

bool gyre_web_name_is(JSContext *ctx, gyre_name name, const char *text) {
    JSAtom atom = JS_NewAtom(ctx, text);
    JS_FreeAtom(ctx, atom);
    return atom == name.atom;
}

bool gyre_web_to_finite(JSContext *ctx, const char *who, JSValueConst value, double *out) {
    if (JS_ToFloat64(ctx, out, value) < 0) return false;
    if (!isfinite(*out)) JS_ThrowTypeError(ctx, "%s: the number is not finite", who);
    return isfinite(*out);
}

/* #abstract-opdef-converttoint */
JSValue gyre_web_to_integer(JSContext *ctx, JSValueConst value, int64_t least, int64_t most) {
    uint32_t bits;
    if (JS_ToUint32(ctx, &bits, value) < 0) return JS_EXCEPTION;
    return JS_NewInt64(ctx, (bits - least) % (most - least + 1) + least);
}

JSValue gyre_web_to_long_long(JSContext *ctx, JSValueConst value) {
    int64_t bits;
    return JS_ToInt64(ctx, &bits, value) ? JS_EXCEPTION
                                         : JS_NewFloat64(ctx, (double)(uint64_t)bits);
}

JSValue gyre_web_to_real(JSContext *ctx, JSValueConst value, bool is_float) {
    double number;
    if (JS_ToFloat64(ctx, &number, value) < 0) return JS_EXCEPTION;
    if (is_float) number = (float)number;
    return isfinite(number) ? JS_NewFloat64(ctx, number)
                            : JS_ThrowTypeError(ctx, "The number is not finite.");
}

JSValue gyre_web_to_instance(JSContext *ctx, JSValueConst value, const gyre_js_interface *type) {
    return gyre_js_require_instance(ctx, "Event", value, type) ? JS_DupValue(ctx, value)
                                                               : JS_EXCEPTION;
}

JSValue gyre_promise_resolved(JSContext *ctx, JSValueConst value) {
    if (gyre_js_class(value) == GYRE_CLASS_PROMISE) return JS_DupValue(ctx, value);
    JSValue settlers[2], promise = JS_NewPromiseCapability(ctx, settlers);
    if (JS_IsException(promise)) return promise;
    JS_FreeValue(ctx, JS_Call(ctx, settlers[0], JS_UNDEFINED, 1, &value));
    for (int i = 0; i < 2; i++) JS_FreeValue(ctx, settlers[i]);
    return promise;
}

JSValue gyre_promise_rejected(JSContext *ctx) {
    JSValue reason = JS_GetException(ctx), settlers[2];
    JSValue promise = JS_NewPromiseCapability(ctx, settlers);
    if (!JS_IsException(promise)) {
        JS_FreeValue(ctx, JS_Call(ctx, settlers[1], JS_UNDEFINED, 1, &reason));
        for (int i = 0; i < 2; i++) JS_FreeValue(ctx, settlers[i]);
    }
    JS_FreeValue(ctx, reason);
    return promise;
}

int gyre_web_find_enum(JSContext *ctx, JSValueConst value, const char *names) {
    size_t length;
    const char *text = JS_ToCStringLen(ctx, &length, value);
    int found = -1;
    for (int index = 0; text && found < 0; index++) {
        size_t size = strcspn(names, " ");
        if (size == length && memcmp(names, text, size) == 0) found = index;
        if (!names[size]) break;
        names += size + 1;
    }
    JS_FreeCString(ctx, text);
    return found;
}

JSValue gyre_web_enum_name(JSContext *ctx, const char *names, int index) {
    while (index--) names += strcspn(names, " ") + 1;
    return JS_NewStringLen(ctx, names, strcspn(names, " "));
}

bool gyre_web_enum_argument(JSContext *ctx, JSValueConst value, const char *what, const char *names,
                            int *out) {
    if (JS_IsUndefined(value) || JS_IsException(value)) return JS_IsUndefined(value);
    *out = gyre_web_find_enum(ctx, value, names);
    if (*out < 0 && !JS_HasException(ctx))
        JS_ThrowTypeError(ctx, "'%s' must be one of: %s", what, names);
    return *out >= 0;
}

bool gyre_web_enum_member(JSContext *ctx, JSValueConst dictionary, const char *member,
                          const char *names, int *out) {
    JSValue value = gyre_js_member(ctx, dictionary, member);
    bool ok = gyre_web_enum_argument(ctx, value, member, names, out);
    JS_FreeValue(ctx, value);
    return ok;
}

bool gyre_web_string_member(JSContext *ctx, JSValueConst dictionary, const char *member,
                            gyre_text *out) {
    JSValue value = gyre_js_member(ctx, dictionary, member);
    if (JS_IsUndefined(value) || JS_IsException(value)) return JS_IsUndefined(value);
    gyre_text_truncate(out, 0);
    bool ok = gyre_js_add_string(ctx, out, value);
    JS_FreeValue(ctx, value);
    return ok;
}

JSValue gyre_web_to_sequence_of(JSContext *ctx, JSValueConst iterable,
                                const gyre_js_interface *interface, uint32_t *length) {
    JSValue array = gyre_js_to_sequence(ctx, iterable, length);
    if (JS_IsException(array)) return array;
    for (uint32_t i = 0; i < *length; i++) {
        JSValue item = JS_GetPropertyUint32(ctx, array, i);
        bool fits = gyre_js_as(ctx, item, interface) != NULL;
        JS_FreeValue(ctx, item);
        if (fits) continue;
        JS_FreeValue(ctx, array);
        return JS_ThrowTypeError(ctx, "item %u is not of type '%s'", i, interface->name);
    }
    return array;
}

JSValue gyre_web_freeze(JSContext *ctx, JSValue array) {
    JSPropertyEnum *keys;
    uint32_t count;
    if (JS_GetOwnPropertyNames(ctx, &keys, &count, array, JS_GPN_STRING_MASK) < 0) return array;
    for (uint32_t i = 0; i < count; i++)
        JS_DefineProperty(ctx, array, keys[i].atom, JS_UNDEFINED, JS_UNDEFINED, JS_UNDEFINED,
                          JS_PROP_HAS_WRITABLE | JS_PROP_HAS_CONFIGURABLE);
    JS_FreePropertyEnum(ctx, keys, count);
    JS_PreventExtensions(ctx, array);
    return array;
}

JSValue gyre_web_replace(JSContext *ctx, const char *name, JSValueConst value) {
    int status = JS_DefinePropertyValueStr(ctx, gyre_js_global(ctx), name, JS_DupValue(ctx, value),
                                           JS_PROP_C_W_E | JS_PROP_THROW);
    return status < 0 ? JS_EXCEPTION : JS_UNDEFINED;
}

JSValue gyre_web_to_usv_string(JSContext *ctx, JSValueConst value) {
    gyre_text text = {gyre_js_allocator(ctx)};
    if (!gyre_js_add_string(ctx, &text, value)) return JS_EXCEPTION;
    gyre_js_replace_surrogates(&text, 0);
    JSValue string = JS_NewStringLen(ctx, gyre_text_string(&text), text.length);
    gyre_text_free(&text);
    return string;
}

static void free_singletons(JSContext *ctx, void *state) {
    gyre_map *objects = state;
    for (size_t i = 0; i < objects->capacity; i++) gyre_web_release(objects->slots[i].value);
    gyre_map_free(gyre_js_allocator(ctx), objects);
}

JSValue gyre_singleton(JSContext *ctx, const gyre_js_interface *interface) {
    static const gyre_js_state_type type = {sizeof(gyre_map), NULL, free_singletons};
    gyre_map *objects = gyre_js_state(ctx, &type);
    if (!gyre_map_get(objects, (uintptr_t)interface))
        gyre_map_set(gyre_js_allocator(ctx), objects, (uintptr_t)interface,
                     gyre_js_create(ctx, interface));
    return gyre_web_wrap(gyre_map_get(objects, (uintptr_t)interface));
}
