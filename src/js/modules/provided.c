#include "js/modules/provided.h"

#include <string.h>

static void free_modules(JSContext *ctx, void *state) {
    JS_FreeValue(ctx, *(JSValue *)state);
}

static JSValue *modules_of(JSContext *ctx) {
    static const gyre_js_state_type type = {sizeof(JSValue), NULL, free_modules};
    return gyre_js_state(ctx, &type);
}

void gyre_js_provide_modules(JSContext *ctx, JSValue modules) {
    *modules_of(ctx) = modules;
}

bool gyre_js_provides_modules(JSContext *ctx) {
    return JS_IsObject(*modules_of(ctx));
}

JSValue gyre_js_provided_exports(JSContext *ctx, const char *specifier) {
    return gyre_js_provides_modules(ctx) ? JS_GetPropertyStr(ctx, *modules_of(ctx), specifier)
                                         : JS_UNDEFINED;
}

static int list_exports(JSContext *ctx, JSModuleDef *module, bool with_values) {
    JSValue exports = JS_GetModulePrivateValue(ctx, module);
    JSPropertyEnum *keys;
    uint32_t count;
    JS_GetOwnPropertyNames(ctx, &keys, &count, exports, JS_GPN_STRING_MASK | JS_GPN_ENUM_ONLY);
    int status = 0;
    for (uint32_t i = 0; i < count && !status; i++) {
        const char *name = JS_AtomToCString(ctx, keys[i].atom);
        JSValue value = with_values ? JS_GetProperty(ctx, exports, keys[i].atom) : JS_UNDEFINED;
        status = JS_IsException(value) ? -1
                 : with_values         ? JS_SetModuleExport(ctx, module, name, value)
                                       : JS_AddModuleExport(ctx, module, name);
        JS_FreeCString(ctx, name);
    }
    JS_FreePropertyEnum(ctx, keys, count);
    JS_FreeValue(ctx, exports);
    return status;
}

static int evaluate(JSContext *ctx, JSModuleDef *module) {
    JS_SetModuleExport(ctx, module, "default", JS_GetModulePrivateValue(ctx, module));
    return list_exports(ctx, module, true);
}

JSModuleDef *gyre_js_provided_module(JSContext *ctx, const char *name) {
    if (strncmp(name, GYRE_PROVIDED_PREFIX, strlen(GYRE_PROVIDED_PREFIX)) != 0) return NULL;
    JSValue exports = gyre_js_provided_exports(ctx, name + strlen(GYRE_PROVIDED_PREFIX));
    if (!JS_IsObject(exports)) return NULL;
    JSModuleDef *module = JS_NewCModule(ctx, name, evaluate);
    JS_SetModulePrivateValue(ctx, module, exports);
    JS_AddModuleExport(ctx, module, "default");
    list_exports(ctx, module, false);
    return module;
}
