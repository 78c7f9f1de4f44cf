/* `import` on the Node host. A built-in or a CommonJS file becomes a module made of its exports. */
#include "base/map.h"
#include "js/engine/module_graph.h"
#include "js/modules/modules.h"
#include "node/file_tree.h"
#include "node/parts.h"
#include "node/resolve.h"

enum { DEEPEST_REEXPORT = 16 };
#define WHOLE_EXPORT "module.exports"

static gyre_text path_of(JSContext *ctx, const char *name) {
    gyre_text path = {gyre_js_allocator(ctx)}, file = {path.allocator};
    gyre_js_add_file_of_name(&file, name);
    gyre_path_join(&path, gyre_node_config_of(ctx)->disk->root);
    gyre_path_join(&path, name[0] == '<' ? gyre_node_config_of(ctx)->entry : file.bytes);
    gyre_text_free(&file);
    return path;
}

static bool resolve(gyre_module_loader *self, JSContext *ctx, const char *referrer,
                    const char *specifier, gyre_text *name) {
    if (strncmp(specifier, "file://", strlen("file://")) == 0) specifier += strlen("file://");
    size_t length = specifier[0] == '#' ? strlen(specifier) : strcspn(specifier, "?#");
    gyre_text from = path_of(ctx, referrer), wanted = {from.allocator}, path = {from.allocator};
    gyre_node_add_unescaped(&wanted, specifier, length);
    bool found = gyre_node_resolve(ctx, gyre_node_config_of(ctx)->disk, GYRE_RESOLVE_IMPORT,
                                   from.bytes, gyre_text_string(&wanted), &path);
    if (found) {
        gyre_js_add_name_of_file(name, gyre_node_name_of(ctx, path.bytes));
        gyre_text_add_string(name, specifier + length);
    }
    /* A built-in is a module for each importer, so as to read only the exports that it names. */
    if (found && path.bytes[0] != '/') gyre_text_format(name, "?%s", referrer);
    gyre_text_free(&from);
    gyre_text_free(&wanted);
    gyre_text_free(&path);
    return found;
}

static bool is_builtin(const char *name) {
    return strncmp(name, "node:", strlen("node:")) == 0;
}

/* How far Node's loader has got with each module, by a hash of its name. */
typedef struct {
    gyre_map asked, loaded, required;
    int requires_under_way;
} progress;

static void free_progress(JSContext *ctx, void *state) {
    gyre_map_free(gyre_js_allocator(ctx), &((progress *)state)->asked);
    gyre_map_free(gyre_js_allocator(ctx), &((progress *)state)->loaded);
    gyre_map_free(gyre_js_allocator(ctx), &((progress *)state)->required);
}

static progress *progress_of(JSContext *ctx) {
    static const gyre_js_state_type type = {sizeof(progress), NULL, free_progress};
    return gyre_js_state(ctx, &type);
}

static uint64_t key_of(const char *name) {
    return gyre_hash(0, name, is_builtin(name) ? strcspn(name, "?") : strlen(name));
}

static void note_loaded(JSContext *ctx, const char *name) {
    progress *known = progress_of(ctx);
    gyre_map_set(gyre_js_allocator(ctx),
                 known->requires_under_way ? &known->required : &known->loaded, key_of(name), ctx);
}

/* The numbers are measured in Node. Each further level of imports takes it more, and it runs a file
 * some microtasks before the import settles, where gyre does both at once. */
static gyre_import_delay import_delay(gyre_module_loader *self, JSContext *ctx, const char *name) {
    enum { NOT_FOUND = 3, REQUIRED = 3, LOADED = 5, FRESH = 8 };
    if (gyre_loop_is_model_1(gyre_js_loop(ctx))) return (gyre_import_delay){FRESH};
    if (!name) return (gyre_import_delay){NOT_FOUND, true};
    progress *known = progress_of(ctx);
    if (gyre_map_get(&known->loaded, key_of(name))) return (gyre_import_delay){LOADED};
    if (gyre_map_get(&known->required, key_of(name))) return (gyre_import_delay){REQUIRED, true};
    if (gyre_map_get(&known->asked, key_of(name))) return (gyre_import_delay){LOADED, true, true};
    gyre_map_set(gyre_js_allocator(ctx), &known->asked, key_of(name), ctx);
    if (!is_builtin(name)) gyre_loop_use(gyre_js_loop(ctx), GYRE_FEATURE_FILE_IMPORT);
    return (gyre_import_delay){FRESH, !is_builtin(name)};
}

static const char *load(gyre_module_loader *self, JSContext *ctx, const char *name,
                        size_t *length) {
    note_loaded(ctx, name);
    gyre_text path = path_of(ctx, name);
    const char *text = gyre_node_read_source(ctx, path.bytes, length);
    gyre_text_free(&path);
    return text;
}

static void url_of(gyre_module_loader *self, JSContext *ctx, const char *name, gyre_text *url) {
    if (is_builtin(name)) {
        gyre_text_add(url, name, strcspn(name, "?"));
        return;
    }
    gyre_text path = path_of(ctx, name);
    gyre_text_add_string(url, "file://");
    gyre_js_add_escaped_path(url, path.bytes);
    gyre_text_add_string(url, name + strcspn(name, "?#"));
    gyre_text_free(&path);
}

/* A path need not lead to a file. Its data are the usual `resolve` and the module's URL. */
static JSValue meta_resolve(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv,
                            int magic, JSValue *data) {
    JSValue result = JS_Call(ctx, data[0], self, 1, argv);
    if (!JS_IsException(result)) return result;
    JSValue error = JS_GetException(ctx);
    result = gyre_node_call_hook(ctx, "resolvePath", 3, (JSValueConst[]){argv[0], data[1], error});
    JS_FreeValue(ctx, error);
    return result;
}

static void add_meta(gyre_module_loader *self, JSContext *ctx, const char *name,
                     JSValueConst meta) {
    gyre_text path = path_of(ctx, name);
    JS_SetPropertyStr(
        ctx, meta, "main",
        JS_NewBool(ctx, !strpbrk(name, "?#") && strcmp(gyre_node_name_of(ctx, path.bytes),
                                                       gyre_node_config_of(ctx)->entry) == 0));
    JSValue data[] = {JS_GetPropertyStr(ctx, meta, "resolve"), JS_GetPropertyStr(ctx, meta, "url")};
    JS_SetPropertyStr(ctx, meta, "resolve", JS_NewCFunctionData(ctx, meta_resolve, 1, 0, 2, data));
    for (size_t i = 0; i < GYRE_COUNT(data); i++) JS_FreeValue(ctx, data[i]);
    JS_SetPropertyStr(ctx, meta, "filename", JS_NewString(ctx, path.bytes));
    gyre_path_cut_last(&path);
    JS_SetPropertyStr(ctx, meta, "dirname", JS_NewString(ctx, path.bytes));
    gyre_text_free(&path);
}

/* Calls `function` with the name alone, out of "node:NAME?IMPORTER". */
static JSValue ask_of_builtin(JSContext *ctx, const char *name,
                              JSValue (*function)(JSContext *ctx, const char *name)) {
    char *plain = js_strndup(ctx, name, strcspn(name, "?"));
    JSValue answer = function(ctx, gyre_node_builtin_name(plain));
    js_free(ctx, plain);
    return answer;
}

static JSValue exports_of(JSContext *ctx, const char *name) {
    if (is_builtin(name)) return ask_of_builtin(ctx, name, gyre_node_builtin);
    gyre_text path = path_of(ctx, name);
    JSValue exports = gyre_node_require_path(ctx, path.bytes, JS_UNDEFINED);
    gyre_text_free(&path);
    return exports;
}

/* Calls `each` with every key of `object`, or every item if it is an array. */
static void for_each_name(JSContext *ctx, JSValueConst object,
                          void (*each)(JSContext *ctx, const char *name, void *data), void *data) {
    JSPropertyEnum *keys;
    uint32_t count;
    if (!JS_IsObject(object) ||
        JS_GetOwnPropertyNames(ctx, &keys, &count, object, JS_GPN_STRING_MASK | JS_GPN_ENUM_ONLY))
        return;
    for (uint32_t i = 0; i < count; i++) {
        JSValue value = JS_IsArray(ctx, object) ? JS_GetProperty(ctx, object, keys[i].atom)
                                                : JS_AtomToString(ctx, keys[i].atom);
        const char *name = JS_ToCString(ctx, value);
        if (name) each(ctx, name, data);
        JS_FreeCString(ctx, name);
        JS_FreeValue(ctx, value);
    }
    JS_FreePropertyEnum(ctx, keys, count);
}

typedef struct {
    JSModuleDef *module;
    JSValue names, exports;
    const char *path;
    const char *importer; /* Its text, if it can see only the exports that this mentions. */
    int depth;
} synthesis;

static void collect_name(JSContext *ctx, const char *name, void *data) {
    JS_SetPropertyStr(ctx, ((synthesis *)data)->names, name, JS_TRUE);
}

static void declare_name(JSContext *ctx, const char *name, void *data) {
    JS_AddModuleExport(ctx, ((synthesis *)data)->module, name);
}

static void export_name(JSContext *ctx, const char *name, void *data) {
    const synthesis *self = data;
    /* Reading one may load a module, or be sampled. */
    if (self->importer && strcmp(name, "default") != 0 && !strstr(self->importer, name)) return;
    JSValue value = strcmp(name, "default") == 0 || strcmp(name, WHOLE_EXPORT) == 0
                        ? JS_DupValue(ctx, self->exports)
                    : JS_IsObject(self->exports) ? JS_GetPropertyStr(ctx, self->exports, name)
                                                 : JS_UNDEFINED;
    if (JS_IsException(value))
        JS_FreeValue(ctx, JS_GetException(ctx));
    else
        JS_SetModuleExport(ctx, self->module, name, value);
}

/* Whether what follows an `import` or an `export` might take the whole namespace of that module. */
static bool takes_namespace(const char *rest, const char *module, size_t length) {
    static const char spaces[] = " \t\r\n", quotes[] = "'\"";
    const char *start = rest + strspn(rest, spaces), *quote = rest + strcspn(rest, quotes);
    if (*start == '(' && quote != start + 1 + strspn(start + 1, spaces)) return true;
    if (!*quote || (*start != '(' && rest[strcspn(rest, "*{;'\"")] != '*')) return false;
    return memmem(quote, strcspn(quote + 1, quotes) + 1, module, length);
}

/* NULL if the importer might see more exports than it mentions. */
static const char *text_of_plain_importer(JSContext *ctx, const char *name) {
    if (!is_builtin(name)) return NULL;
    size_t length;
    const char *module = name + strlen("node:"), *query = strchr(name, '?'),
               *text = gyre_js_source_text(ctx, query + 1, &length);
    static const char *const words[] = {"import", "export"};
    for (size_t i = 0; i < GYRE_COUNT(words); i++)
        for (const char *at = text; at && (at = strstr(at, words[i]));)
            if (takes_namespace(at += strlen(words[i]), module, query - module)) return NULL;
    return text;
}

static int evaluate(JSContext *ctx, JSModuleDef *module) {
    JSAtom atom = JS_GetModuleName(ctx, module);
    const char *name = JS_AtomToCString(ctx, atom);
    synthesis self = {module, JS_GetModulePrivateValue(ctx, module), exports_of(ctx, name)};
    self.importer = text_of_plain_importer(ctx, name);
    if (!JS_IsException(self.exports)) for_each_name(ctx, self.names, export_name, &self);
    JS_FreeValue(ctx, self.names);
    JS_FreeValue(ctx, self.exports);
    JS_FreeCString(ctx, name);
    JS_FreeAtom(ctx, atom);
    return JS_IsException(self.exports) ? -1 : 0;
}

static void collect_reexport(JSContext *ctx, const char *specifier, void *data);

/* The names must be known before the file runs, so Node guesses them from its text. */
static void collect_from_source(JSContext *ctx, synthesis self) {
    size_t length;
    const char *text = gyre_node_read_source(ctx, self.path, &length);
    JSValue found = text ? gyre_node_lex_exports(ctx, text, length) : JS_EXCEPTION;
    if (JS_IsException(found)) {
        JS_FreeValue(ctx, JS_GetException(ctx));
        return;
    }
    JSValue own = JS_GetPropertyStr(ctx, found, "exports"),
            others = JS_GetPropertyStr(ctx, found, "reexports");
    for_each_name(ctx, own, collect_name, &self);
    if (self.depth++ < DEEPEST_REEXPORT) for_each_name(ctx, others, collect_reexport, &self);
    JS_FreeValue(ctx, own);
    JS_FreeValue(ctx, others);
    JS_FreeValue(ctx, found);
}

static void collect_reexport(JSContext *ctx, const char *specifier, void *data) {
    synthesis self = *(synthesis *)data;
    gyre_text path = {gyre_js_allocator(ctx)};
    if (gyre_node_resolve(ctx, gyre_node_config_of(ctx)->disk, GYRE_RESOLVE_REQUIRE, self.path,
                          specifier, &path)) {
        self.path = path.bytes;
        collect_from_source(ctx, self);
    } else {
        JS_FreeValue(ctx, JS_GetException(ctx));
    }
    gyre_text_free(&path);
}

static bool synthesize(gyre_module_loader *loader, JSContext *ctx, const char *name,
                       JSModuleDef **module) {
    note_loaded(ctx, name);
    gyre_text path = path_of(ctx, name);
    size_t length;
    const char *text = is_builtin(name) ? NULL : gyre_node_read_source(ctx, path.bytes, &length);
    bool applies = !text || !gyre_node_is_module(ctx, path.bytes, text, length);
    synthesis self = {.names = JS_NewObjectProto(ctx, JS_NULL), .path = path.bytes};
    self.exports = is_builtin(name) ? ask_of_builtin(ctx, name, gyre_node_builtin_exports)
                   : text           ? JS_UNDEFINED
                                    : JS_EXCEPTION;
    *module = NULL;
    if (applies && !JS_IsException(self.exports)) {
        if (text)
            collect_from_source(ctx, self);
        else
            for_each_name(ctx, self.exports, collect_name, &self);
        collect_name(ctx, "default", &self);
        if (text) collect_name(ctx, WHOLE_EXPORT, &self);
        *module = self.module = JS_NewCModule(ctx, name, evaluate);
        for_each_name(ctx, self.names, declare_name, &self);
        JS_SetModulePrivateValue(ctx, self.module, JS_DupValue(ctx, self.names));
    }
    JS_FreeValue(ctx, self.names);
    JS_FreeValue(ctx, self.exports);
    gyre_text_free(&path);
    return applies;
}

static bool has_export(JSContext *ctx, JSValueConst space, const char *name) {
    JSAtom key = JS_NewAtom(ctx, name);
    bool has = JS_HasProperty(ctx, space, key) > 0;
    JS_FreeAtom(ctx, key);
    return has;
}

/* Node looks before it runs any of the graph. Takes over the module. */
static JSValue run_at_once(JSContext *ctx, JSValue module, const char *path) {
    gyre_module_graph graph = gyre_engine_module_graph(module, gyre_js_allocator(ctx));
    if (!graph.is_running && !graph.has_await) return JS_EvalFunction(ctx, module);
    JS_FreeValue(ctx, module);
    return graph.is_running
               ? gyre_node_throw(ctx, "ERR_REQUIRE_CYCLE_MODULE",
                                 "Cannot require() ES Module %s in a cycle.", path)
               : gyre_node_throw(ctx, "ERR_REQUIRE_ASYNC_MODULE",
                                 "require() cannot be used on an ESM graph with top-level await. "
                                 "Use import() instead: %s",
                                 path);
}

/* Runs a module that exports the file's namespace as `all`, or else its exports and __esModule. */
static JSValue run_facade(JSContext *ctx, const char *path, bool is_marked) {
    gyre_text text = {gyre_js_allocator(ctx)}, url = {text.allocator};
    gyre_js_add_escaped_path(&url, path);
    if (is_marked) {
        gyre_text_add_string(&text, "export const __esModule = true; export { default } from ");
        gyre_text_add_json(&text, url.bytes, url.length);
    }
    gyre_text_add_string(&text, is_marked ? "; export * from " : "export * as all from ");
    gyre_text_add_json(&text, url.bytes, url.length);
    JSValue module = JS_Eval(ctx, text.bytes, text.length, "<require>",
                             JS_EVAL_TYPE_MODULE | JS_EVAL_FLAG_COMPILE_ONLY);
    gyre_text_free(&text);
    gyre_text_free(&url);
    JSValue result = JS_IsException(module) ? module : run_at_once(ctx, module, path);
    if (JS_IsException(result)) return result;
    JSPromiseStateEnum state = JS_PromiseState(ctx, result);
    gyre_js_react(ctx, result, JS_UNDEFINED, JS_UNDEFINED);
    gyre_js_assign(ctx, &result,
                   state == JS_PROMISE_FULFILLED
                       ? JS_GetModuleNamespace(ctx, JS_VALUE_GET_PTR(module))
                       : JS_PromiseResult(ctx, result));
    return state == JS_PROMISE_REJECTED ? JS_Throw(ctx, result) : result;
}

JSValue gyre_node_require_module(JSContext *ctx, const char *path) {
    progress_of(ctx)->requires_under_way++;
    JSValue space = run_facade(ctx, path, false);
    progress_of(ctx)->requires_under_way--;
    if (JS_IsException(space)) return space;
    gyre_js_assign(ctx, &space, JS_GetPropertyStr(ctx, space, "all"));
    if (has_export(ctx, space, WHOLE_EXPORT))
        gyre_js_assign(ctx, &space, JS_GetPropertyStr(ctx, space, WHOLE_EXPORT));
    else if (has_export(ctx, space, "default") && !has_export(ctx, space, "__esModule"))
        gyre_js_assign(ctx, &space, run_facade(ctx, path, true));
    return space;
}

void gyre_node_install_modules(JSContext *ctx) {
    static gyre_module_loader loader = {resolve, load, url_of, add_meta, synthesize, import_delay};
    gyre_js_set_module_loader(ctx, &loader);
}
