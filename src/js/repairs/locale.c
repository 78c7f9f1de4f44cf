/* The engine's locale-sensitive methods ignore the locale. glue/locale.js gives those of en-US. */
#include "js/bindings/bundle.h"
#include "js/repairs/repairs.h"

GYRE_BUNDLE(locale, NULL);

static const struct {
    const char *constructor, *name, *glue;
    int operands; /* The locale and the options come after these. */
} methods[] = {
    {"Number", "toLocaleString", "number"},    {"BigInt", "toLocaleString", "number"},
    {"Date", "toLocaleString", "dateAndTime"}, {"Date", "toLocaleDateString", "date"},
    {"Date", "toLocaleTimeString", "time"},    {"String", "localeCompare", "compare", 1},
};

static bool is_default_locale(JSContext *ctx, JSValueConst locale) {
    if (!JS_IsString(locale)) return JS_IsUndefined(locale);
    const char *name = JS_ToCString(ctx, locale);
    bool is_default = !strcmp(name, "en") || !strcmp(name, "en-US");
    JS_FreeCString(ctx, name);
    return is_default;
}

static JSValue call_glue(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv,
                         int which) {
    int first = methods[which].operands;
    if (gyre_js_is_nullish(self)) return JS_ThrowTypeError(ctx, "Illegal invocation");
    gyre_js_sample(ctx, "the locale");
    if (!is_default_locale(ctx, gyre_js_argument(argc, argv, first)) ||
        !JS_IsUndefined(gyre_js_argument(argc, argv, first + 1)))
        gyre_js_note_once(ctx, "%s with a locale or options is not provided by gyre: %s",
                          methods[which].name, "it acts as for en-US with no options");
    JSValueConst glue = gyre_js_bundle(ctx, &locale_bundle);
    if (JS_IsException(glue)) return JS_EXCEPTION;
    JSValue function = JS_GetPropertyStr(ctx, glue, methods[which].glue);
    JSValue result = JS_Call(ctx, function, JS_UNDEFINED, 2,
                             (JSValueConst[]){self, gyre_js_argument(argc, argv, 0)});
    JS_FreeValue(ctx, function);
    return result;
}

void gyre_repair_locale(JSContext *ctx) {
    for (int i = 0; i < (int)GYRE_COUNT(methods); i++) {
        JSValue owner = gyre_repair_builtin(ctx, methods[i].constructor);
        gyre_js_assign(ctx, &owner, JS_GetPropertyStr(ctx, owner, "prototype"));
        JSValue method = JS_NewCFunctionMagic(ctx, call_glue, methods[i].name, methods[i].operands,
                                              JS_CFUNC_generic_magic, i);
        JS_DefinePropertyValueStr(ctx, owner, methods[i].name, method, GYRE_UNLISTED);
        JS_FreeValue(ctx, owner);
    }
}
