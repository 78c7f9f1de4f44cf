/* Node's built-in modules: those that glue/node provides, and the names of the rest. */
#include "js/bindings/bundle.h"
#include "node/parts.h"

/* Each has a file in glue/node, and a line in cmake/bundles.cmake. */
/* clang-format off */
#define GLUE(X) \
    X(assert) X(async_hooks) X(buffer) X(crypto) X(events) X(fs) X(fs_streams) X(lexer) X(path) \
    X(process) X(small_modules) X(stream) X(string_decoder) X(timers) X(url) X(util) \
    X(worker_threads)
/* clang-format on */

static JSValue make_native(JSContext *ctx) {
    JSValue native = JS_NewObject(ctx);
    gyre_node_add_process_natives(ctx, native);
    gyre_node_add_value_natives(ctx, native);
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

typedef struct {
    const char *name;
    const gyre_bundle *bundle;
    const char *member; /* Of the bundle's exports; NULL for the whole. */
} builtin;

static const builtin provided[] = {
    {"assert", &node_assert_bundle},
    {"assert/strict", &node_assert_bundle, "strict"},
    {"async_hooks", &node_async_hooks_bundle},
    {"buffer", &node_buffer_bundle},
    {"console", &node_small_modules_bundle, "console"},
    {"crypto", &node_crypto_bundle},
    {"events", &node_events_bundle},
    {"fs", &node_fs_bundle},
    {"fs/promises", &node_fs_bundle, "promises"},
    {"module", &node_small_modules_bundle, "module"},
    {"os", &node_small_modules_bundle, "os"},
    {"path", &node_path_bundle},
    {"path/posix", &node_path_bundle},
    {"perf_hooks", &node_small_modules_bundle, "perfHooks"},
    {"process", &node_process_bundle, "process"},
    {"stream", &node_stream_bundle},
    {"stream/consumers", &node_stream_bundle, "consumers"},
    {"stream/promises", &node_stream_bundle, "promises"},
    {"string_decoder", &node_string_decoder_bundle},
    {"timers", &node_timers_bundle},
    {"timers/promises", &node_timers_bundle, "promises"},
    {"url", &node_url_bundle},
    {"util", &node_util_bundle},
    {"util/types", &node_util_bundle, "types"},
    {"worker_threads", &node_worker_threads_bundle},
};

/* Those that may be named without "node:". */
static const char refused[] =
    " child_process cluster constants dgram diagnostics_channel dns "
    "dns/promises "
    "domain http http2 https inspector net path/win32 punycode querystring readline "
    "readline/promises "
    "repl stream/web sys tls trace_events tty v8 vm wasi zlib ";

static const builtin *find(const char *name) {
    for (size_t i = 0; i < GYRE_COUNT(provided); i++)
        if (strcmp(provided[i].name, name) == 0) return &provided[i];
    return NULL;
}

bool gyre_node_provides(const char *name) {
    return find(name);
}

const char *gyre_node_builtin_name(const char *specifier) {
    if (strncmp(specifier, "node:", strlen("node:")) == 0) return specifier + strlen("node:");
    for (const char *at = refused; *specifier && (at = strstr(at + 1, specifier));)
        if (at[-1] == ' ' && at[strlen(specifier)] == ' ') return specifier;
    return find(specifier) ? specifier : NULL;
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
    const builtin *known = find(name);
    if (!known)
        return call_export(ctx, &node_small_modules_bundle, "refusedModule",
                           JS_NewString(ctx, name));
    JSValueConst exports = gyre_js_bundle(ctx, known->bundle);
    return known->member && !JS_IsException(exports)
               ? JS_GetPropertyStr(ctx, exports, known->member)
               : JS_DupValue(ctx, exports);
}

JSValueConst gyre_node_process_glue(JSContext *ctx) {
    return gyre_js_bundle(ctx, &node_process_bundle);
}

JSValue gyre_node_environment(JSContext *ctx) {
    return JS_GetPropertyStr(ctx, gyre_node_process_glue(ctx), "env");
}

JSValue gyre_node_lex_exports(JSContext *ctx, const char *text, size_t length) {
    return call_export(ctx, &node_lexer_bundle, "parse", JS_NewStringLen(ctx, text, length));
}
