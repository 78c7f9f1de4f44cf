/* The Web IDL conversions that many members share. */
#include "js/bindings/binding.h"

#include <math.h>
#include <string.h>

static const char *const symbol_names[GYRE_SYMBOL_COUNT] = {
    [GYRE_SYMBOL_ITERATOR] = "iterator",
    [GYRE_SYMBOL_TO_PRIMITIVE] = "toPrimitive",
    [GYRE_SYMBOL_TO_STRING_TAG] = "toStringTag",
    [GYRE_SYMBOL_UNSCOPABLES] = "unscopables",
};

/* The first interface that is installed asks for these, before script could replace Symbol. */
static void find_symbols(JSContext *ctx, void *state) {
    JSValue constructor = JS_GetPropertyStr(ctx, gyre_js_global(ctx), "Symbol");
    for (int i = 0; i < GYRE_SYMBOL_COUNT; i++) {
        JSValue symbol = JS_GetPropertyStr(ctx, constructor, symbol_names[i]);
        ((JSAtom *)state)[i] = JS_ValueToAtom(ctx, symbol); /* Built-in atoms are never freed. */
        JS_FreeValue(ctx, symbol);
    }
    JS_FreeValue(ctx, constructor);
}

JSAtom gyre_js_well_known_symbol(JSContext *ctx, gyre_js_symbol_name symbol) {
    static const gyre_js_state_type type = {sizeof(JSAtom) * GYRE_SYMBOL_COUNT, find_symbols};
    return ((JSAtom *)gyre_js_state(ctx, &type))[symbol];
}

bool gyre_js_require_arguments(JSContext *ctx, const char *who, int argc, int required) {
    if (argc >= required) return true;
    JS_ThrowTypeError(ctx, "%s: %d argument%s required, but only %d present", who, required,
                      required == 1 ? "" : "s", argc);
    return false;
}

bool gyre_js_require_instance(JSContext *ctx, const char *who, JSValueConst value,
                              const gyre_js_interface *interface) {
    if (gyre_js_as(ctx, value, interface)) return true;
    JS_ThrowTypeError(ctx, "%s: the value is not of type '%s'", who, interface->name);
    return false;
}

bool gyre_js_require_function(JSContext *ctx, const char *who, JSValueConst value) {
    if (JS_IsFunction(ctx, value)) return true;
    JS_ThrowTypeError(ctx, "%s: the callback is not a function", who);
    return false;
}

bool gyre_js_to_enforced_integer(JSContext *ctx, const char *who, JSValueConst value,
                                 int64_t *out) {
    double number;
    if (JS_ToFloat64(ctx, &number, value)) return false;
    number = trunc(number);
    if (!(number >= 0 && number < 0x1p53)) {
        JS_ThrowTypeError(ctx, "%s: the value is outside the range 0 to 2^53 - 1", who);
        return false;
    }
    *out = (int64_t)number;
    return true;
}

const char *gyre_js_to_c_string(JSContext *ctx, size_t *length, JSValueConst value) {
    size_t size;
    const char *text = JS_ToCStringLen(ctx, &size, value);
    if (length) *length = size;
    if (text && memchr(text, '\0', size)) {
        gyre_js_sample(ctx, "text with a NUL character");
        gyre_js_note_once(ctx, "a name or an attribute may end at its first NUL character in gyre");
    }
    return text;
}

JSValue gyre_js_member(JSContext *ctx, JSValueConst dictionary, const char *name) {
    if (gyre_js_is_nullish(dictionary)) return JS_UNDEFINED;
    if (!JS_IsObject(dictionary)) return JS_ThrowTypeError(ctx, "the options are not an object");
    return JS_GetPropertyStr(ctx, dictionary, name);
}

int gyre_js_boolean_member(JSContext *ctx, JSValueConst dictionary, const char *name) {
    JSValue member = gyre_js_member(ctx, dictionary, name);
    int truth = JS_ToBool(ctx, member);
    JS_FreeValue(ctx, member);
    return truth;
}

/* 1 with an item, 0 at the end, or -1 with an exception pending. */
static int step_iterator(JSContext *ctx, JSValueConst iterator, JSValueConst next, JSValue *item) {
    JSValue result = JS_Call(ctx, next, iterator, 0, NULL);
    if (JS_IsException(result)) return -1;
    int done = -1;
    if (JS_IsObject(result))
        done = gyre_js_boolean_member(ctx, result, "done");
    else
        JS_ThrowTypeError(ctx, "the iterator's result is not an object");
    if (done == 0) *item = JS_GetPropertyStr(ctx, result, "value");
    JS_FreeValue(ctx, result);
    return done < 0 || (!done && JS_IsException(*item)) ? -1 : !done;
}

/* Web IDL, #create-sequence-from-iterable */
int gyre_js_is_iterable(JSContext *ctx, JSValueConst object) {
    JSAtom key = gyre_js_well_known_symbol(ctx, GYRE_SYMBOL_ITERATOR);
    JSValue method = JS_GetProperty(ctx, object, key);
    int result = JS_IsException(method) ? -1 : !gyre_js_is_nullish(method);
    JS_FreeValue(ctx, method);
    return result;
}

JSValue gyre_js_to_sequence(JSContext *ctx, JSValueConst iterable, uint32_t *length) {
    return gyre_js_to_sequence_by(ctx, iterable, NULL, length);
}

JSValue gyre_js_to_sequence_by(JSContext *ctx, JSValueConst iterable,
                               JSValue (*convert)(JSContext *ctx, JSValueConst item),
                               uint32_t *length) {
    JSAtom key = gyre_js_well_known_symbol(ctx, GYRE_SYMBOL_ITERATOR);
    JSValue method = JS_IsObject(iterable) ? JS_GetProperty(ctx, iterable, key) : JS_UNDEFINED;
    if (JS_IsException(method)) return method;
    JSValue iterator = JS_IsFunction(ctx, method)
                           ? JS_Call(ctx, method, iterable, 0, NULL)
                           : JS_ThrowTypeError(ctx, "the value cannot be converted to a sequence");
    JS_FreeValue(ctx, method);
    if (JS_IsException(iterator)) return iterator;

    JSValue next = JS_GetPropertyStr(ctx, iterator, "next"), array = JS_NewArray(ctx);
    JSValue item = JS_UNDEFINED;
    int status = -1;
    *length = 0;
    while (!JS_IsException(next) && (status = step_iterator(ctx, iterator, next, &item)) > 0) {
        if (convert) gyre_js_assign(ctx, &item, convert(ctx, item));
        if (JS_IsException(item)) break;
        JS_DefinePropertyValueUint32(ctx, array, (*length)++, item, JS_PROP_C_W_E);
    }
    JS_FreeValue(ctx, next);
    JS_FreeValue(ctx, iterator);
    if (status) gyre_js_assign(ctx, &array, JS_EXCEPTION);
    return array;
}
