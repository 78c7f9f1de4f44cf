/* The engine has no Intl, and its locale-sensitive methods ignore the locale. glue/intl.js and
 * glue/locale.js give both. */
#include "js/bindings/binding.h"
#include "js/bindings/bundle.h"
#include "js/repairs/repairs.h"

#include <stdlib.h>

/* cmake/locale_data.mjs writes it. */
__asm__(".pushsection .rodata\n"
        "gyre_locale_data: .incbin \"" GYRE_LOCALE_DATA "\"\n"
        ".popsection");
extern const char gyre_locale_data[] __attribute__((visibility("hidden")));

static JSValue read_data(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    const char *name = JS_ToCString(ctx, argv[0]);
    if (!name) return JS_EXCEPTION;
    const char *text = strstr(gyre_locale_data, "\n\n") + 2, *line = gyre_locale_data;
    for (; *line != '\n'; line = strchr(line, '\n') + 1) {
        if (gyre_starts_with(line, name) && line[strlen(name)] == '\t') break;
        text += strtoul(strchr(line, '\t'), NULL, 10);
    }
    JS_FreeCString(ctx, name);
    if (*line == '\n') return JS_UNDEFINED;
    return *text == '(' ? JS_Eval(ctx, text, strlen(text), "gyre:intl", JS_EVAL_TYPE_GLOBAL)
                        : JS_ParseJSON(ctx, text, strlen(text), "gyre:intl");
}

static JSValue sample_locale(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    gyre_js_sample(ctx, "the locale");
    return JS_UNDEFINED;
}

static JSValue make_host(JSContext *ctx) {
    static const JSCFunctionListEntry functions[] = {
        GYRE_JS_METHOD("data", 1, read_data), GYRE_JS_METHOD("sample", 0, sample_locale),
        GYRE_JS_METHOD("refuse", 2, gyre_js_refuse_for_glue)};
    JSValue host = JS_NewObjectProto(ctx, JS_NULL);
    JS_SetPropertyFunctionList(ctx, host, functions, GYRE_COUNT(functions));
    const char *zone = getenv("TZ");
    JS_SetPropertyStr(ctx, host, "zone",
                      JS_NewString(ctx, zone && strcmp(zone, "UTC0") != 0 ? zone : "UTC"));
    return host;
}

static const gyre_bundle host_bundle = {"gyre:locale_host", .make = make_host};
static const gyre_bundle *const intl_needs[] = {&host_bundle, NULL};
GYRE_BUNDLE(intl, intl_needs);
GYRE_BUNDLE(locale, NULL);

JSValue gyre_js_intl(JSContext *ctx) {
    JSValueConst glue = gyre_js_bundle(ctx, &intl_bundle);
    return JS_IsException(glue) ? JS_EXCEPTION : JS_GetPropertyStr(ctx, glue, "intl");
}

static const struct {
    const char *constructor, *name, *glue;
    int operands; /* The locale and the options come after these. */
} methods[] = {
    {"Number", "toLocaleString", "number"},    {"BigInt", "toLocaleString", "number"},
    {"Date", "toLocaleString", "dateAndTime"}, {"Date", "toLocaleDateString", "date"},
    {"Date", "toLocaleTimeString", "time"},    {"String", "localeCompare", "compare", 1},
    {"String", "toLocaleLowerCase", "lower"},  {"String", "toLocaleUpperCase", "upper"},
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
    bool is_plain = is_default_locale(ctx, gyre_js_argument(argc, argv, first)) &&
                    JS_IsUndefined(gyre_js_argument(argc, argv, first + 1));
    JSValueConst glue = gyre_js_bundle(ctx, is_plain ? &locale_bundle : &intl_bundle);
    if (JS_IsException(glue)) return JS_EXCEPTION;
    JSValue function = JS_GetPropertyStr(ctx, glue, methods[which].glue);
    JSValueConst arguments[4] = {self};
    for (int i = 1; i < 4; i++) arguments[i] = gyre_js_argument(argc, argv, i - 1);
    JSValue result = JS_Call(ctx, function, JS_UNDEFINED, first + (is_plain ? 1 : 3), arguments);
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
