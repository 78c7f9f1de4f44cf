/* The way to Node's built-in modules: its own, as compiled, and the glue that they stand on. */
#include "js/bindings/bundle.h"
#include "node/library.h"
#include "node/parts.h"

/* Each has a file in glue/node, and a line in cmake/bundles.cmake. */
/* clang-format off */
#define GLUE(X) \
    X(async_hooks) X(bindings_buffer) X(bindings_fs) X(bodies) X(builtins) X(crypto) X(lexer) \
    X(library) X(process) X(worker_threads)
/* clang-format on */

static void spend_on_loading(JSContext *ctx, const char *name) {
    static const struct {
        const char *name;
        gyre_feature feature;
    } slow[] = {{"fs", GYRE_FEATURE_FILES},
                {"fs/promises", GYRE_FEATURE_FILE_PROMISES},
                {"internal/fs/promises", GYRE_FEATURE_FILE_PROMISES},
                {"internal/fs/streams", GYRE_FEATURE_FILE_STREAMS},
                {"stream", GYRE_FEATURE_STREAMS},
                {"stream/promises", GYRE_FEATURE_STREAMS},
                {"timers/promises", GYRE_FEATURE_TIMER_PROMISES},
                {"worker_threads", GYRE_FEATURE_THREADS}};
    for (size_t i = 0; i < GYRE_COUNT(slow); i++)
        if (!strcmp(name, slow[i].name)) gyre_loop_use(gyre_js_loop(ctx), slow[i].feature);
}

/* compiled(id): the function that makes that module of the library, or undefined. */
static JSValue get_compiled(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    const char *id = JS_ToCString(ctx, argv[0]);
    if (!id) return JS_EXCEPTION;
    const gyre_node_compiled *module = gyre_node_library;
    while (module->id && strcmp(module->id, id) != 0) module++;
    spend_on_loading(ctx, id);
    JS_FreeCString(ctx, id);
    if (!module->id) return JS_UNDEFINED;
    JSValue script = JS_ReadObject(ctx, module->bytecode, module->size, JS_READ_OBJ_BYTECODE);
    return JS_IsException(script) ? script : JS_EvalFunction(ctx, script);
}

static JSValue make_native(JSContext *ctx) {
    JSValue native = JS_NewObject(ctx);
    JS_SetPropertyStr(ctx, native, "compiled", JS_NewCFunction(ctx, get_compiled, "compiled", 1));
    gyre_node_add_process_natives(ctx, native);
    gyre_node_add_value_natives(ctx, native);
    gyre_node_add_byte_natives(ctx, native);
    gyre_node_add_name_natives(ctx, native);
    gyre_node_add_file_natives(ctx, native);
    gyre_node_add_module_natives(ctx, native);
    gyre_node_add_port_natives(ctx, native);
    gyre_node_add_worker_natives(ctx, native);
    return native;
}

#define COUNT_ONE(name) +1
enum { GLUE_COUNT = 0 GLUE(COUNT_ONE) };
static const gyre_bundle *const all_bundles[GLUE_COUNT + 2];
#define DEFINE(name) GYRE_BUNDLE(node_##name, all_bundles);
GLUE(DEFINE)
static const gyre_bundle native_bundle = {"gyre:native", .make = make_native};
#define LIST(name) &node_##name##_bundle,
static const gyre_bundle *const all_bundles[GLUE_COUNT + 2] = {GLUE(LIST) & native_bundle, NULL};

static const char *without_scheme(const char *specifier) {
    return strncmp(specifier, "node:", strlen("node:")) ? specifier : specifier + strlen("node:");
}

const char *gyre_node_builtin_name(const char *specifier) {
    const char *name = without_scheme(specifier);
    for (const char *const *known = gyre_node_builtin_modules; *known; known++)
        if (strcmp(*known, name) == 0 || strcmp(*known, specifier) == 0) return name;
    return NULL;
}

static JSValue call_export(JSContext *ctx, const gyre_bundle *bundle, const char *name,
                           JSValue argument) {
    JSValueConst exports = gyre_js_bundle(ctx, bundle);
    JSValue function = JS_IsException(exports) ? exports : JS_GetPropertyStr(ctx, exports, name);
    JSValue result =
        JS_IsException(function) ? function : JS_Call(ctx, function, JS_UNDEFINED, 1, &argument);
    JS_FreeValue(ctx, function);
    JS_FreeValue(ctx, argument);
    return result;
}

JSValue gyre_node_builtin(JSContext *ctx, const char *name) {
    spend_on_loading(ctx, name);
    return call_export(ctx, &node_builtins_bundle, "builtin", JS_NewString(ctx, name));
}

JSValue gyre_node_builtin_exports(JSContext *ctx, const char *name) {
    return call_export(ctx, &node_builtins_bundle, "exportsOf", JS_NewString(ctx, name));
}

JSValueConst gyre_node_process_glue(JSContext *ctx) {
    return gyre_js_bundle(ctx, &node_process_bundle);
}

JSValue gyre_node_body_glue(JSContext *ctx) {
    return JS_DupValue(ctx, gyre_js_bundle(ctx, &node_bodies_bundle));
}

JSValue gyre_node_environment(JSContext *ctx) {
    return JS_GetPropertyStr(ctx, gyre_node_process_glue(ctx), "env");
}

JSValue gyre_node_lex_exports(JSContext *ctx, const char *text, size_t length) {
    return call_export(ctx, &node_lexer_bundle, "parse", JS_NewStringLen(ctx, text, length));
}
