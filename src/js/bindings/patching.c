#include "js/bindings/patching.h"

JSValue gyre_repair_builtin(JSContext *ctx, const char *name) {
    return JS_GetPropertyStr(ctx, gyre_js_global(ctx), name);
}

void gyre_repair_method(JSContext *ctx, const char *constructor, const char *name,
                        JSCFunction *body) {
    JSValue value = gyre_repair_builtin(ctx, constructor);
    gyre_js_assign(ctx, &value, JS_GetPropertyStr(ctx, value, "prototype"));
    gyre_js_assign(ctx, &value, JS_GetPropertyStr(ctx, value, name));
    gyre_engine_redirect(value, (JSCFunctionType){.generic = body});
    JS_FreeValue(ctx, value);
}

void gyre_repair_define(JSContext *ctx, JSValueConst object, JSAtom name, JSValue value) {
    int flags = GYRE_UNLISTED | JS_PROP_HAS_VALUE | JS_PROP_HAS_CONFIGURABLE |
                JS_PROP_HAS_WRITABLE | JS_PROP_HAS_ENUMERABLE;
    JS_DefineProperty(ctx, object, name, value, JS_UNDEFINED, JS_UNDEFINED, flags);
    JS_FreeValue(ctx, value);
}
