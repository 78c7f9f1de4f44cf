/* In every browser's engine, an array that is already being joined gives the empty string.
 * And `toLocaleString` hands its locale and options on to the items. */
#include "js/bindings/binding.h"
#include "js/repairs/repairs.h"

typedef struct joining {
    const struct joining *outer;
    JSValueConst array;
} joining;

/* It points into the stack, and so is NULL between turns. */
static const joining **innermost(JSContext *ctx) {
    static const gyre_js_state_type type = {sizeof(const joining *)};
    return gyre_js_agent_state(ctx, &type);
}

static JSValue item_for_locale(JSContext *ctx, JSValueConst array, uint32_t at,
                               JSValueConst *settings) {
    JSValue item = JS_GetPropertyUint32(ctx, array, at);
    if (JS_IsException(item) || gyre_js_is_nullish(item)) return item;
    JSAtom name = JS_NewAtom(ctx, "toLocaleString");
    gyre_js_assign(ctx, &item, JS_Invoke(ctx, item, name, 2, settings));
    JS_FreeAtom(ctx, name);
    if (!JS_IsException(item)) gyre_js_assign(ctx, &item, JS_ToString(ctx, item));
    return item;
}

/* ECMA-402, #sup-array.prototype.tolocalestring. It takes over `length`. */
static JSValue join_for_locale(JSContext *ctx, JSValueConst self, JSValue length, int argc,
                               JSValueConst *argv) {
    JSValueConst settings[] = {gyre_js_argument(argc, argv, 0), gyre_js_argument(argc, argv, 1)};
    double count = 0;
    JSValue texts = JS_IsException(length) || JS_ToFloat64(ctx, &count, length) ? JS_EXCEPTION
                                                                                : JS_NewArray(ctx);
    for (uint32_t at = 0; at + 1.0 <= count && at < UINT32_MAX && !JS_IsException(texts); at++) {
        JSValue text = item_for_locale(ctx, self, at, settings);
        if (JS_IsException(text) ||
            JS_DefinePropertyValueUint32(ctx, texts, at, text, JS_PROP_C_W_E) < 0)
            gyre_js_assign(ctx, &texts, JS_EXCEPTION);
    }
    if (!JS_IsException(texts))
        gyre_js_assign(ctx, &texts, js_array_join(ctx, texts, 0, NULL, false));
    JS_FreeValue(ctx, length);
    return texts;
}

/* The data is the built-in getter of `length`, which checks the type. */
static JSValue typed_for_locale(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv,
                                int unused, JSValue *data) {
    return join_for_locale(ctx, self, JS_Call(ctx, data[0], self, 0, NULL), argc, argv);
}

static JSValue join(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv,
                    int for_locale) {
    const joining **top = innermost(ctx), own = {*top, self};
    for (const joining *each = own.outer; each && JS_IsObject(self); each = each->outer)
        if (JS_StrictEq(ctx, each->array, self)) return JS_NewString(ctx, "");
    *top = &own;
    JSValue text =
        for_locale ? join_for_locale(ctx, self, JS_GetPropertyStr(ctx, self, "length"), argc, argv)
                   : js_array_join(ctx, self, argc, argv, false);
    *top = own.outer;
    return text;
}

void gyre_repair_join(JSContext *ctx) {
    gyre_repair_methods(ctx, "Array", (const char *[]){"join", "toLocaleString", NULL}, join);
    JSValue typed = gyre_repair_builtin(ctx, "Uint8Array");
    gyre_js_assign(ctx, &typed, JS_GetPrototype(ctx, typed));
    gyre_js_assign(ctx, &typed, JS_GetPropertyStr(ctx, typed, "prototype"));
    JSPropertyDescriptor length;
    JSAtom name = JS_NewAtom(ctx, "length");
    JS_GetOwnProperty(ctx, &length, typed, name);
    JSValue method = JS_NewCFunctionData(ctx, typed_for_locale, 0, 0, 1, &length.getter);
    JS_DefinePropertyValueStr(ctx, method, "name", JS_NewString(ctx, "toLocaleString"),
                              JS_PROP_CONFIGURABLE);
    JS_DefinePropertyValueStr(ctx, typed, "toLocaleString", method, GYRE_UNLISTED);
    JS_FreeValue(ctx, length.getter);
    JS_FreeAtom(ctx, name);
    JS_FreeValue(ctx, typed);
}
