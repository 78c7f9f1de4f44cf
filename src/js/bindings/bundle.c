#include "js/bindings/bundle.h"

#include "base/vector.h"
#include "js/refusals.h"

#include <string.h>

typedef struct {
    const gyre_bundle *bundle;
    JSValue exports; /* Undefined until it has run to its end. */
} known_bundle;

typedef struct {
    GYRE_VECTOR(known_bundle) known;
    JSContext *library_realm;
} bundles;

static void free_bundles(JSContext *ctx, void *state) {
    bundles *self = state;
    GYRE_EACH (known_bundle, known, &self->known) JS_FreeValue(ctx, known->exports);
    GYRE_VECTOR_FREE(gyre_js_allocator(ctx), &self->known);
}

static bundles *bundles_of(JSContext *ctx) {
    static const gyre_js_state_type type = {sizeof(bundles), NULL, free_bundles};
    return gyre_js_state(ctx, &type);
}

JSContext *gyre_js_library_realm(JSContext *ctx) {
    bundles *self = bundles_of(ctx);
    if (!self->library_realm) self->library_realm = gyre_js_new_realm(gyre_js_of(ctx));
    return self->library_realm;
}

static JSValue require(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv,
                       int caller) {
    const char *name = JS_ToCString(ctx, argv[0]);
    if (!name) return JS_EXCEPTION;
    const gyre_bundle *const *need = bundles_of(ctx)->known.items[caller].bundle->needs;
    size_t length = strcspn(name, "/"); /* Packages write "buffer/" to avoid Node's own. */
    while (need && *need && (strncmp((*need)->name, name, length) != 0 || (*need)->name[length]))
        need++;
    JSValue exports = need && *need ? JS_DupValue(ctx, gyre_js_bundle(ctx, *need))
                                    : JS_ThrowReferenceError(ctx, "%s is not bundled", name);
    JS_FreeCString(ctx, name);
    return exports;
}

static JSValue run(JSContext *ctx, const gyre_bundle *bundle, int index) {
    if (bundle->make) return bundle->make(ctx);
    JSValue script = JS_ReadObject(ctx, bundle->bytecode, *bundle->size, JS_READ_OBJ_BYTECODE);
    JSValue function = JS_IsException(script) ? script : JS_EvalFunction(ctx, script);
    if (JS_IsException(function)) return function;
    JSValue arguments[] = {
        JS_NewObjectProto(ctx, JS_NULL),
        JS_NewCFunctionMagic(ctx, require, "require", 1, JS_CFUNC_generic_magic, index)};
    JSValue result = JS_Call(ctx, function, JS_UNDEFINED, 2, arguments);
    JSValue exports =
        JS_IsException(result) ? result : JS_GetPropertyStr(ctx, arguments[0], "exports");
    JS_FreeValue(ctx, result);
    JS_FreeValue(ctx, arguments[0]);
    JS_FreeValue(ctx, arguments[1]);
    JS_FreeValue(ctx, function);
    return exports;
}

JSValueConst gyre_js_bundle(JSContext *ctx, const gyre_bundle *bundle) {
    bundles *self = bundles_of(ctx);
    size_t index = 0;
    while (index < self->known.count && self->known.items[index].bundle != bundle) index++;
    if (index == self->known.count)
        GYRE_PUSH(gyre_js_allocator(ctx), &self->known, (known_bundle){bundle, JS_UNDEFINED});
    if (JS_IsUndefined(self->known.items[index].exports)) {
        gyre_js_ignore_absences(ctx, 1);
        JSValue exports = run(ctx, bundle, (int)index);
        gyre_js_ignore_absences(ctx, -1);
        if (JS_IsException(exports)) return exports;
        self->known.items[index].exports = exports;
    }
    return self->known.items[index].exports;
}
