#include "js/engine/lookups.h"

#include "js/engine/mirrors.h"

static const engine_runtime *runtime_of(JSContext *ctx) {
    return ((const engine_context *)ctx)->runtime;
}

void gyre_engine_make_exotic(JSContext *ctx, JSValueConst object,
                             const JSClassExoticMethods *methods) {
    uint8_t *bytes = JS_VALUE_GET_PTR(object);
    char *class = AT(char *, runtime_of(ctx), JSRuntime__class_array) +
                  (size_t)JS_GetClassID(object) * ENGINE_SIZE_JSClass;
    AT(const JSClassExoticMethods *, class, JSClass__exotic) = methods;
    bytes[ENGINE_BIT_JSObject__is_exotic / 8] |= MASK(JSObject__is_exotic);
}

const char *gyre_engine_key_text(JSContext *ctx, JSAtom key) {
    if (key >> 31) return NULL;
    const void *string = runtime_of(ctx)->atoms[key];
    bool is_text = BITS_AT(string, JSString__atom_type, 2) == ENGINE_JS_ATOM_TYPE_STRING &&
                   !BITS_AT(string, JSString__is_wide_char, 1);
    return is_text ? &AT(const char, string, JSString__u__str8) : NULL;
}

JSAtom gyre_engine_next_global_var(JSValueConst compiled, int *at) {
    if (JS_VALUE_GET_TAG(compiled) != JS_TAG_FUNCTION_BYTECODE) return JS_ATOM_NULL;
    const void *code = JS_VALUE_GET_PTR(compiled);
    while (*at < AT(const int, code, JSFunctionBytecode__closure_var_count)) {
        const char *variable = AT(const char *, code, JSFunctionBytecode__closure_var) +
                               (size_t)(*at)++ * ENGINE_SIZE_JSClosureVar;
        if (BITS_AT(variable, JSClosureVar__closure_type, 3) == ENGINE_JS_CLOSURE_GLOBAL_DECL &&
            !BITS_AT(variable, JSClosureVar__is_lexical, 1) &&
            BITS_AT(variable, JSClosureVar__var_kind, 4) == ENGINE_JS_VAR_NORMAL)
            return AT(const JSAtom, variable, JSClosureVar__var_name);
    }
    return JS_ATOM_NULL;
}
