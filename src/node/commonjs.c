/* `require`, and the running of a main file of either format. */
#include "js/modules/modules.h"
#include "js/modules/provided.h"
#include "node/file_tree.h"
#include "node/library.h"
#include "node/parts.h"
#include "node/resolve.h"

typedef struct {
    JSValue cache, main, module_prototype;
    bool main_is_waiting;
} registry;

static void init_registry(JSContext *ctx, void *state) {
    *(registry *)state =
        (registry){JS_NewObjectProto(ctx, JS_NULL), JS_UNDEFINED, JS_NewObject(ctx)};
    gyre_node_complete(ctx, ((registry *)state)->module_prototype, "module.",
                       gyre_node_module_members);
}

static void free_registry(JSContext *ctx, void *state) {
    JS_FreeValue(ctx, ((registry *)state)->cache);
    JS_FreeValue(ctx, ((registry *)state)->main);
    JS_FreeValue(ctx, ((registry *)state)->module_prototype);
}

static registry *registry_of(JSContext *ctx) {
    static const gyre_js_state_type type = {sizeof(registry), init_registry, free_registry};
    return gyre_js_state(ctx, &type);
}

const char *gyre_node_name_of(JSContext *ctx, const char *path) {
    const char *root = gyre_node_config_of(ctx)->disk->root;
    return strncmp(path, root, strlen(root)) == 0 ? path + strlen(root) : path;
}

static bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

const char *gyre_node_read_source(JSContext *ctx, const char *path, size_t *length) {
    gyre_tree *tree = gyre_tree_of(ctx, gyre_node_config_of(ctx)->disk);
    gyre_entry *file;
    const char *problem = "does not exist", *text = NULL;
    if (has_extension(path, ".node")) {
        gyre_js_refuse(ctx, "A native addon", "use a package that is written in JavaScript");
        return NULL;
    }
    if (gyre_tree_find(tree, path, &file, NULL) == 0)
        text = gyre_tree_read(tree, file, true, length, &problem);
    if (!text) gyre_node_throw(ctx, "ERR_MODULE_NOT_FOUND", "%s %s", path, problem);
    return text;
}

static gyre_module_format declared_format(JSContext *ctx, const char *path) {
    if (has_extension(path, ".mjs") || has_extension(path, ".mts")) return GYRE_FORMAT_MODULE;
    if (has_extension(path, ".cjs") || has_extension(path, ".cts") || has_extension(path, ".json"))
        return GYRE_FORMAT_COMMONJS;
    return gyre_node_package_format(ctx, gyre_node_config_of(ctx)->disk, path);
}

/* The line of `text` that the pending syntax error is in, or NULL if there is no such line. */
static const char *line_of_failure(JSContext *ctx, const char *text) {
    JSValue error = JS_GetException(ctx);
    for (int number = gyre_js_error_site(ctx, error).line; text && number > 1; number--)
        if ((text = strchr(text, '\n'))) text++;
    JS_Throw(ctx, error);
    return text;
}

static JSValue compile(JSContext *ctx, const char *path, const char *text, size_t length) {
    gyre_text wrapped = {gyre_js_allocator(ctx)};
    gyre_text_add_string(&wrapped, GYRE_COMMONJS_PREFIX);
    gyre_text_add(&wrapped, text, length);
    gyre_text_add_string(&wrapped, GYRE_COMMONJS_SUFFIX);
    if (strncmp(text, "#!", 2) == 0) memset(wrapped.bytes + strlen(GYRE_COMMONJS_PREFIX), '/', 2);
    gyre_text name = {wrapped.allocator};
    gyre_js_add_name_of_file(&name, gyre_node_name_of(ctx, path));
    JSValue compiled =
        JS_Eval(ctx, wrapped.bytes, wrapped.length, name.bytes, JS_EVAL_FLAG_COMPILE_ONLY);
    if (JS_IsException(compiled) && !line_of_failure(ctx, text)) {
        /* The suffix is not the author's. Without it, the error is at the end of the file. */
        JS_FreeValue(ctx, JS_GetException(ctx));
        gyre_text_truncate(&wrapped, wrapped.length - strlen(GYRE_COMMONJS_SUFFIX));
        compiled =
            JS_Eval(ctx, wrapped.bytes, wrapped.length, name.bytes, JS_EVAL_FLAG_COMPILE_ONLY);
    }
    gyre_text_free(&name);
    gyre_text_free(&wrapped);
    return compiled;
}

/* As in Node, a file of no declared format is a module if only that makes sense of its syntax. */
static bool failed_for_module_syntax(JSContext *ctx, const char *path, const char *text) {
    const char *line = line_of_failure(ctx, text);
    size_t length = line ? strcspn(line, "\n") : 0;
    static const char *const words[] = {"import",    "export",     "await", "require",
                                        "__dirname", "__filename", "module"};
    for (size_t i = 0; i < GYRE_COUNT(words) && line; i++)
        if (memmem(line, length, words[i], strlen(words[i]))) return true;
    return false;
}

/* Returns undefined if it is an ES module. */
static JSValue compile_unless_module(JSContext *ctx, const char *path, const char *text,
                                     size_t length, gyre_module_format format) {
    if (format == GYRE_FORMAT_DETECT) format = declared_format(ctx, path);
    JSValue compiled =
        format == GYRE_FORMAT_MODULE ? JS_UNDEFINED : compile(ctx, path, text, length);
    if (!JS_IsException(compiled) || format != GYRE_FORMAT_DETECT ||
        !failed_for_module_syntax(ctx, path, text))
        return compiled;
    JS_FreeValue(ctx, JS_GetException(ctx));
    return JS_UNDEFINED;
}

bool gyre_node_is_module(JSContext *ctx, const char *path, const char *text, size_t length) {
    gyre_module_format format = declared_format(ctx, path);
    if (format != GYRE_FORMAT_DETECT) return format == GYRE_FORMAT_MODULE;
    JSValue compiled = compile_unless_module(ctx, path, text, length, format);
    JS_FreeValue(ctx, JS_IsException(compiled) ? JS_GetException(ctx) : compiled);
    return JS_IsUndefined(compiled);
}

enum { LOAD, RESOLVE };

/* Its data are the path of the file that it belongs to, and that file's module. */
static JSValue require(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int action,
                       JSValue *data) {
    if (!JS_IsString(argv[0]) || !JS_ToBool(ctx, argv[0]))
        return gyre_node_call_hook(ctx, "rejectModuleId", 1, argv);
    if (action == RESOLVE && argc > 1 && JS_IsObject(argv[1]))
        return gyre_node_call_hook(ctx, "resolveAmong", 3,
                                   (JSValueConst[]){argv[0], argv[1], data[0]});
    const char *specifier = gyre_js_to_c_string(ctx, NULL, argv[0]),
               *referrer = JS_ToCString(ctx, data[0]);
    gyre_text path = {gyre_js_allocator(ctx)};
    JSValue result = action == LOAD ? gyre_js_provided_exports(ctx, specifier) : JS_UNDEFINED;
    if (!JS_IsObject(result)) result = JS_EXCEPTION;
    if (JS_IsException(result) &&
        gyre_node_resolve(ctx, gyre_node_config_of(ctx)->disk, GYRE_RESOLVE_REQUIRE, referrer,
                          specifier, &path)) {
        if (action == RESOLVE)
            result = JS_NewString(ctx, path.bytes[0] == '/' ? path.bytes : specifier);
        else if (path.bytes[0] == '/')
            result = gyre_node_require_path(ctx, path.bytes, data[1]);
        else
            result = gyre_node_builtin(ctx, gyre_node_builtin_name(path.bytes));
    }
    gyre_text_free(&path);
    JS_FreeCString(ctx, specifier);
    JS_FreeCString(ctx, referrer);
    return result;
}

static JSValue new_require(JSContext *ctx, JSValueConst path, JSValueConst module) {
    JSValueConst data[] = {path, module};
    JSValue function = JS_NewCFunctionData(ctx, require, 1, LOAD, 2, data);
    JSValue resolve = JS_NewCFunctionData(ctx, require, 1, RESOLVE, 2, data);
    gyre_node_complete(ctx, resolve, "require.resolve.", gyre_node_resolve_members);
    JS_SetPropertyStr(ctx, function, "resolve", resolve);
    JS_SetPropertyStr(ctx, function, "cache", JS_DupValue(ctx, registry_of(ctx)->cache));
    JS_SetPropertyStr(ctx, function, "main", JS_DupValue(ctx, registry_of(ctx)->main));
    gyre_node_complete(ctx, function, "require.", gyre_node_require_members);
    return function;
}

static void append(JSContext *ctx, JSValueConst array, JSValue item) {
    JSValue length = JS_GetPropertyStr(ctx, array, "length");
    JS_SetPropertyUint32(ctx, array, JS_VALUE_GET_INT(length), item);
}

static JSValue search_paths(JSContext *ctx, const char *path) {
    JSValue paths = JS_NewArray(ctx);
    gyre_text folder = {gyre_js_allocator(ctx)};
    for (gyre_path_join(&folder, path); folder.length > 1;) {
        gyre_path_cut_last(&folder);
        if (strcmp(strrchr(folder.bytes, '/'), "/node_modules") == 0) continue;
        gyre_path_join(&folder, "node_modules");
        append(ctx, paths, JS_NewString(ctx, folder.bytes));
        gyre_path_cut_last(&folder);
    }
    gyre_text_free(&folder);
    return paths;
}

static void adopt(JSContext *ctx, JSValueConst parent, JSValueConst module) {
    JSValue children = JS_IsObject(parent) ? JS_GetPropertyStr(ctx, parent, "children") : JS_NULL;
    if (JS_IsArray(ctx, children) > 0) append(ctx, children, JS_DupValue(ctx, module));
    JS_FreeValue(ctx, children);
}

static JSValue new_module(JSContext *ctx, const char *path, JSValueConst parent) {
    JSValue module = JS_NewObjectProto(ctx, registry_of(ctx)->module_prototype);
    JS_SetPropertyStr(ctx, module, "id", JS_NewString(ctx, JS_IsNull(parent) ? "." : path));
    JS_SetPropertyStr(ctx, module, "path",
                      JS_NewStringLen(ctx, path, GYRE_MAX(strrchr(path, '/') - path, 1)));
    JS_SetPropertyStr(ctx, module, "exports", JS_NewObject(ctx));
    JS_SetPropertyStr(ctx, module, "filename", JS_NewString(ctx, path));
    JS_SetPropertyStr(ctx, module, "loaded", JS_FALSE);
    JS_SetPropertyStr(ctx, module, "children", JS_NewArray(ctx));
    JS_SetPropertyStr(ctx, module, "paths", search_paths(ctx, path));
    JS_DefinePropertyValueStr(ctx, module, "parent", JS_DupValue(ctx, parent),
                              JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE);
    JS_SetPropertyStr(ctx, registry_of(ctx)->cache, path, JS_DupValue(ctx, module));
    return module;
}

static JSValue run(JSContext *ctx, JSValue compiled, JSValueConst module) {
    JSValue function = JS_IsException(compiled) ? compiled : JS_EvalFunction(ctx, compiled);
    if (JS_IsException(function)) return function;
    JSValue path = JS_GetPropertyStr(ctx, module, "filename");
    JSValue arguments[] = {JS_GetPropertyStr(ctx, module, "exports"),
                           new_require(ctx, path, module), JS_DupValue(ctx, module), path,
                           JS_GetPropertyStr(ctx, module, "path")};
    JS_DefinePropertyValueStr(ctx, module, "require", JS_DupValue(ctx, arguments[1]),
                              JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE);
    JSValue result = gyre_js_call(ctx, function, arguments[0], GYRE_COUNT(arguments), arguments);
    for (size_t i = 0; i < GYRE_COUNT(arguments); i++) JS_FreeValue(ctx, arguments[i]);
    JS_FreeValue(ctx, function);
    if (!JS_IsException(result)) JS_SetPropertyStr(ctx, module, "loaded", JS_TRUE);
    return result;
}

static bool load(JSContext *ctx, const char *path, JSValueConst module) {
    size_t length;
    const char *text = gyre_node_read_source(ctx, path, &length);
    if (!text) return false;
    bool is_json = has_extension(path, ".json");
    JSValue compiled =
        is_json ? JS_UNDEFINED : compile_unless_module(ctx, path, text, length, GYRE_FORMAT_DETECT);
    if (!JS_IsUndefined(compiled)) {
        JSValue result = run(ctx, compiled, module);
        JS_FreeValue(ctx, result);
        return !JS_IsException(result);
    }
    JSValue exports = is_json ? JS_ParseJSON(ctx, text, length, gyre_node_name_of(ctx, path))
                              : gyre_node_require_module(ctx, path);
    return !JS_IsException(exports) && JS_SetPropertyStr(ctx, module, "exports", exports) >= 0;
}

JSValue gyre_node_cached_module(JSContext *ctx, const char *path) {
    return JS_GetPropertyStr(ctx, registry_of(ctx)->cache, path);
}

JSValue gyre_node_require_path(JSContext *ctx, const char *path, JSValueConst parent) {
    JSValue module = gyre_node_cached_module(ctx, path);
    bool loaded = JS_IsObject(module);
    if (!loaded) {
        gyre_js_assign(ctx, &module, new_module(ctx, path, parent));
        loaded = load(ctx, path, module);
        if (loaded) adopt(ctx, parent, module);
    }
    JSAtom key = JS_NewAtom(ctx, path);
    if (!loaded) JS_DeleteProperty(ctx, registry_of(ctx)->cache, key, 0);
    JS_FreeAtom(ctx, key);
    gyre_js_assign(ctx, &module, loaded ? JS_GetPropertyStr(ctx, module, "exports") : JS_EXCEPTION);
    return module;
}

bool gyre_node_main_is_waiting(JSContext *ctx) {
    return registry_of(ctx)->main_is_waiting;
}

static JSValue main_settled(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv,
                            int has_failed) {
    registry_of(ctx)->main_is_waiting = false;
    if (has_failed) gyre_node_hook(ctx, "mainModuleFailed", 1, argv);
    return JS_UNDEFINED;
}

static JSValue new_main_settled(JSContext *ctx, bool has_failed) {
    return JS_NewCFunctionMagic(ctx, main_settled, "", 1, JS_CFUNC_generic_magic, has_failed);
}

static JSValue evaluate_module(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv,
                               int magic, JSValue *data) {
    size_t length;
    const char *name = JS_ToCString(ctx, data[0]), *text = JS_ToCStringLen(ctx, &length, data[1]);
    gyre_text escaped = {gyre_js_allocator(ctx)};
    gyre_js_add_name_of_file(&escaped, name);
    JSValue exports = JS_UNDEFINED,
            promise = gyre_js_start_module(ctx, text, length, escaped.bytes, &exports);
    registry_of(ctx)->main_is_waiting = !JS_IsException(promise);
    if (JS_IsException(promise))
        gyre_js_report_pending(ctx);
    else
        gyre_js_react(ctx, promise, new_main_settled(ctx, false), new_main_settled(ctx, true));
    JS_FreeValue(ctx, promise);
    JS_FreeValue(ctx, exports);
    gyre_text_free(&escaped);
    JS_FreeCString(ctx, name);
    JS_FreeCString(ctx, text);
    return JS_UNDEFINED;
}

bool gyre_node_run_main(JSContext *ctx, const char *path, const char *text, size_t length,
                        gyre_module_format format) {
    JSValue compiled = compile_unless_module(ctx, path, text, length, format), result;
    if (JS_IsUndefined(compiled)) {
        gyre_loop_preload(gyre_js_loop(ctx), GYRE_FEATURE_FILE_IMPORT);
        /* Node's loader is itself a chain of promises, so a module starts within a microtask. */
        JSValue data[] = {JS_NewString(ctx, gyre_node_name_of(ctx, path)),
                          JS_NewStringLen(ctx, text, length)};
        result = JS_NewCFunctionData(ctx, evaluate_module, 0, 0, 2, data);
        gyre_js_queue_microtask(ctx, result);
        JS_FreeValue(ctx, data[0]);
        JS_FreeValue(ctx, data[1]);
    } else {
        registry_of(ctx)->main = new_module(ctx, path, JS_NULL);
        result = run(ctx, compiled, registry_of(ctx)->main);
    }
    JS_FreeValue(ctx, result);
    return !JS_IsException(result);
}

/* runMain(path, source), for a worker. With no source, the file is read. */
static JSValue run_main(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    size_t length;
    const char *path = JS_ToCString(ctx, argv[0]),
               *given = JS_IsString(argv[1]) ? JS_ToCStringLen(ctx, &length, argv[1]) : NULL;
    const char *text = given ? given : gyre_node_read_source(ctx, path, &length);
    bool returned = text && gyre_node_run_main(ctx, path, text, length,
                                               given ? GYRE_FORMAT_COMMONJS : GYRE_FORMAT_DETECT);
    JS_FreeCString(ctx, path);
    JS_FreeCString(ctx, given);
    return returned ? JS_UNDEFINED : JS_EXCEPTION;
}

static JSValue create_require(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    return new_require(ctx, argv[0], JS_UNDEFINED);
}

void gyre_node_add_module_natives(JSContext *ctx, JSValueConst native) {
    static const JSCFunctionListEntry functions[] = {
        GYRE_JS_METHOD("runMain", 2, run_main),
        GYRE_JS_METHOD("createRequire", 1, create_require),
    };
    JS_SetPropertyFunctionList(ctx, native, functions, GYRE_COUNT(functions));
}
